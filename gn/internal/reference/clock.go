package reference

import (
	"math"

	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

// Exact reports whether the net's time is exact.
func (n *Stepper) Exact() bool { return n.tick == 0 }

func (n *Stepper) start() float64 { return n.constant(n.Net.Clock.Start, 0) }

func (n *Stepper) findTick() float64 {
	timed := n.Net.Timed(func(src expr.Source) (float64, bool) {
		v, err := n.params.Eval(src, "a time")
		x, isNumber := v.Number()
		return x, err == nil && isNumber
	})
	if timed {
		return n.constant(n.Net.Clock.Tick, 0)
	}
	return n.constant(n.Net.Clock.Tick, 1)
}

// timeOf returns the time of a step. It rounds the product, so that no processor fuses it with the sum.
func (n *Stepper) timeOf(step float64) float64 {
	return expr.AddTimes(n.start(), expr.AsWritten(float64(step*n.tick)))
}

// ticks returns how many ticks a length of time is, rounded up.
func (n *Stepper) ticks(length float64) float64 {
	return math.Ceil(expr.AsWritten(length/n.tick) - 1e-9)
}

// at returns the time at which something that is due at t happens.
func (n *Stepper) at(t float64) float64 {
	if n.Exact() {
		return max(n.start(), expr.AsWritten(t))
	}
	return n.timeOf(max(0, n.ticks(expr.AddTimes(t, -n.start()))))
}

// after returns the time at which a duration ends. With a tick, that is at least one step on.
func (n *Stepper) after(from, duration float64) float64 {
	switch {
	case duration < 0:
		fail("the duration %v is negative", duration)
	case n.Exact():
		return expr.AsWritten(from + duration)
	}
	return n.timeOf(math.Round((from-n.start())/n.tick) + max(1, n.ticks(duration)))
}

// Last returns the last time that the clock's until allows.
func (n *Stepper) Last() float64 {
	until := n.constant(n.Net.Clock.Until, math.Inf(1))
	if n.Exact() {
		return n.at(until)
	}
	return n.timeOf(-n.ticks(expr.AddTimes(n.start(), -until)))
}

// advanceClock begins a step.
func (s *step) advanceClock() {
	s.Step++
	switch {
	case !s.Exact():
		s.Time = s.timeOf(float64(s.Step))
	case s.Idle:
		s.Time = s.Due
	}
	s.Idle, s.Due = true, math.Inf(1)
}

// reached reports whether a time has come. If not, the clock must not jump past it.
func (s *step) reached(t float64) bool {
	if t > s.Time {
		s.Due = min(s.Due, t)
	}
	return t <= s.Time
}

// watch keeps the clock from jumping past the first time at which a value may change.
func (s *step) watch(steady expr.Steady, e *expr.Env) {
	until := func(t float64) bool {
		return steady(e, &expr.Period{Time: expr.Range{Low: s.Time, High: expr.AsWritten(t)}})
	}
	low, high := s.Time, min(s.Due, 1e30)
	if until(high) {
		return
	}
	for middle := low/2 + high/2; low < middle && middle < high && high-low > 1e-38; middle = low/2 + high/2 {
		if until(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	if low < 0 && high > 0 { // floats lie too thick round 0 to bisect to it
		high = 0
	}
	s.reached(expr.AsWritten(high))
}

// activation returns the number of the transition's latest activation, and whether it is still open.
func (s *step) activation(t *netdef.Transition) (number int64, open bool) {
	if t.Active == nil {
		return s.Step, true
	}
	at := s.constant(t.Active.At, s.start())
	length := s.constant(t.Active.For, math.Inf(1))
	period := s.constant(t.Active.Every, math.Inf(1))
	for opens := at; s.reached(s.at(opens)); opens = expr.AddTimes(at, expr.AsWritten(float64(number)*period)) {
		open = s.Time < s.at(expr.AddTimes(opens, length))
		number++
	}
	return number, open
}
