// Package search finds the controls that maximise the right-hand side of Bellman's equation. It
// needs no derivatives, so it copes with discrete controls and with kinks.
package search

import (
	"math"
	"slices"

	"gnrun/ndp"
	"gnrun/ndp/internal/lookahead"
	"gnrun/ndp/internal/num"
)

// A Search finds the greedy controls of many states at once, so that each of its few passes
// is one long batch for the stepper. The first pass tries a stencil around a guess, the discrete
// choices and a coarse scan. Later passes follow the top of the quadratic through the latest
// stencil, until the quadratic predicts what is found there.
type Search struct {
	*lookahead.Lookahead
	Question
	Options

	Climbers []Climber
	Outcomes []Outcome // by trial
	Slacks   []float64 // of the constraints, trial after trial

	model   *ndp.Model
	choices [][]float64 // settings of the discrete controls; the other entries are unused
	numbers []float64   // behind the climbers' slices
	local   localProblem
	values  []float64
	offset  []float64
	plain   quadratic
}

// Options say where and how hard to search.
type Options struct {
	Spread      []float64 // by control, the width of the first stencil
	Low, High   []float64 // by control, the bounds of the coarse scan
	Temperature float64   // a loss of gain that counts as small
	Scan        int       // points of the coarse scan
	Passes      int       // the most, but for extraPasses
}

// New returns a search for one goroutine. The caller sets its Stepper.
func New(m *ndp.Model, s lookahead.Scenarios) *Search {
	return &Search{Lookahead: lookahead.New(m, s), model: m, choices: discreteChoices(m.Controls)}
}

// strict multiplies the prices of constraints in a search, so that no gain is worth a violation.
const strict = 1e4

// extraPasses are added while a constraint is broken, or the centre's controls are impossible.
const extraPasses = 3

// trust is the radius of the trust region, in stencil widths.
const trust = 3

// A Climber is the search's progress in one state.
type Climber struct {
	Best    []float64 // controls
	Outcome Outcome   // of best
	Spread  []float64 // per control, the change that loses the temperature; 0 if unknown

	Centre    []float64
	Width     []float64 // of the stencil, per continuous control
	near, far []float64
	next      move
	first     int     // this pass's first trial
	predicted float64 // the merit expected at the centre
}

type move int

const (
	tryStencil move = iota // try a stencil around the centre
	tryCentre              // try the centre alone
	done
)

// tolerance is the gain that is not worth another pass.
func (s *Search) tolerance() float64 { return s.Temperature / 10 }

// Begin prepares to search n states. The caller then sets each climber's centre to its guess.
func (s *Search) Begin(n int) []Climber {
	m, free := len(s.model.Controls), len(s.model.Continuous)
	s.Climbers, s.numbers = num.Resize(s.Climbers, n), num.Resize(s.numbers, n*3*(m+free))
	clear(s.numbers)
	numbers := s.numbers
	take := func(n int) []float64 {
		part := numbers[:n:n]
		numbers = numbers[n:]
		return part
	}
	for i := range s.Climbers {
		c := &s.Climbers[i]
		*c = Climber{Best: take(m), Spread: take(m), Centre: take(m), Width: take(free), near: take(free), far: take(free)}
		c.Outcome.Gain, c.predicted = math.Inf(-1), math.Inf(-1)
		for a, j := range s.model.Continuous {
			span := s.model.Controls[j].High - s.model.Controls[j].Low
			c.Width[a] = num.Clamp(s.Spread[j], 1e-7*span, span/4)
		}
	}
	return s.Climbers
}

// Climb leaves the greedy controls in each climber's best.
func (s *Search) Climb() {
	for pass := 0; ; pass++ {
		s.Reset()
		for i := range s.Climbers {
			c := &s.Climbers[i]
			if c.next == done {
				continue
			}
			c.first = len(s.From)
			s.Add(i, c.Centre)
			if c.next == tryStencil {
				s.addStencil(i)
			}
			if pass == 0 {
				copy(c.Best, c.Centre)
				s.addScan(i, s.Scan, s.Low, s.High)
			} else if !c.Outcome.Possible() {
				s.addScan(i, rescueScan, nil, nil)
			}
		}
		if len(s.From) == 0 {
			return
		}
		s.Evaluate()
		for i := range s.Climbers {
			if s.Climbers[i].next != done {
				s.advance(i, pass)
			}
		}
	}
}

// rescueScan is the size of the scan over all controls when none near the guess is possible.
const rescueScan = 64

func (s *Search) addStencil(i int) {
	c := &s.Climbers[i]
	for a, j := range s.model.Continuous {
		control, h := &s.model.Controls[j], c.Width[a]
		switch {
		case c.Centre[j]-h < control.Low:
			c.near[a], c.far[a] = h, 2*h
		case c.Centre[j]+h > control.High:
			c.near[a], c.far[a] = -h, -2*h
		default:
			c.near[a], c.far[a] = h, -h
		}
		s.Add(i, c.Centre)[j] += c.near[a]
		s.Add(i, c.Centre)[j] += c.far[a]
	}
	for a, j := range s.model.Continuous {
		for b, k := range s.model.Continuous[:a] {
			u := s.Add(i, c.Centre)
			u[j] += c.near[a]
			u[k] += c.near[b]
		}
	}
}

// addScan tries each discrete choice at the centre, and n points between low and high, or
// between the controls' bounds if those are nil.
func (s *Search) addScan(i, n int, low, high []float64) {
	c := &s.Climbers[i]
	for _, choice := range s.choices {
		u := s.Add(i, choice)
		for _, j := range s.model.Continuous {
			u[j] = c.Centre[j]
		}
	}
	if len(s.model.Continuous) == 0 {
		return
	}
	for k := range n {
		u := s.Add(i, c.Centre)
		if low == nil && s.choices != nil {
			copy(u, s.choices[k%len(s.choices)])
		}
		for a, j := range s.model.Continuous {
			lo, hi := s.model.Controls[j].Low, s.model.Controls[j].High
			if low != nil {
				lo, hi = low[j], high[j]
			}
			u[j] = min(lo+num.Scan(k, a)*(hi-lo), hi)
		}
	}
}

// advance reads one climber's trials and chooses its next move.
func (s *Search) advance(i, pass int) {
	m := len(s.model.Controls)
	c := &s.Climbers[i]
	before, winner := c.Outcome.merit(), -1
	for trial := c.first; trial < len(s.From) && s.From[trial] == i; trial++ {
		if s.Outcomes[trial].merit() > c.Outcome.merit() {
			c.Outcome, winner = s.Outcomes[trial], trial
		}
	}
	if winner >= 0 {
		copy(c.Best, s.Chosen[winner*m:])
	}
	left := s.Passes - 1 - pass
	if c.Outcome.Violation > 0 || s.Outcomes[c.first].Violation > 0 || !s.Outcomes[c.first].Possible() {
		left += extraPasses
	}
	found, tolerance := s.Outcomes[c.first].merit(), s.tolerance()
	switch {
	case !c.Outcome.Possible():
		if pass > 0 || len(s.model.Continuous) == 0 {
			c.next = done
		}
	case left <= 0 || len(s.model.Continuous) == 0:
		c.next = done
	case c.next == tryCentre && math.Abs(found-c.predicted) <= tolerance:
		c.next = done
	case c.next == tryCentre || found < before-tolerance:
		c.retreat(1.0 / trust)
	case !s.follow(c, left):
		if winner >= c.first+stencilSize(len(s.model.Continuous)) {
			c.retreat(1)
		} else {
			c.retreat(1.0 / trust)
		}
	}
	if left == 1 && c.next == tryStencil {
		c.next = done // no pass is left to try what a stencil would suggest
	}
}

// retreat plans a stencil around the best controls so far.
func (c *Climber) retreat(narrowing float64) {
	copy(c.Centre, c.Best)
	for a := range c.Width {
		c.Width[a] *= narrowing
	}
	c.next = tryStencil
}

// follow moves the centre to the top of the stencil's quadratic. It reports false if there is
// no quadratic, or if a trial has already done better than it promises.
func (s *Search) follow(c *Climber, left int) bool {
	l := &s.local
	if !s.fitStencil(c) {
		return false
	}
	s.offset = num.Resize(s.offset, len(s.model.Continuous))
	l.solve(s.offset)
	predicted := l.gain.at(s.offset)
	for k, limit := range s.Limits {
		aim, least := s.model.Margins(limit.Size)
		predicted -= l.prices[k] * max(0, least-aim-l.slacks[k].at(s.offset))
	}
	if predicted < c.Outcome.merit()-s.tolerance() {
		return false
	}
	c.predicted, c.next = predicted, tryCentre
	still := true
	for a, j := range s.model.Continuous {
		control, d := &s.model.Controls[j], s.offset[a]
		still = still && math.Abs(d) < 1e-6*c.Width[a]
		c.Centre[j] = num.Clamp(c.Centre[j]+d, control.Low, control.High)
		if math.Abs(d) >= 0.99*trust*c.Width[a] && left > 1 {
			c.next, c.Width[a] = tryStencil, min(2*c.Width[a], (control.High-control.Low)/4)
		}
	}
	if still {
		c.next = done
	}
	return true
}

// fitStencil sets the search's local problem, and the climber's spread, from its latest stencil.
func (s *Search) fitStencil(c *Climber) bool {
	l, n := &s.local, len(s.model.Continuous)
	outcomes := s.Outcomes[c.first:][:stencilSize(n)]
	s.values = num.Resize(s.values, len(outcomes))
	for k, o := range outcomes {
		if !o.Possible() {
			return false
		}
		s.values[k] = o.Gain
	}
	s.plain.through(s.values, c.near, c.far)
	for k, o := range outcomes {
		s.values[k] -= o.Penalty
	}
	l.gain.through(s.values, c.near, c.far)

	limits := s.Limits
	l.slacks, l.prices = num.Resize(l.slacks, len(limits)), num.Resize(l.prices, len(limits))
	for i, limit := range limits {
		aim, _ := s.model.Margins(limit.Size)
		for k := range outcomes {
			s.values[k] = s.Slacks[(c.first+k)*len(limits)+i] - aim
		}
		l.slacks[i].through(s.values, c.near, c.far)
		l.prices[i] = strict * limit.Price
	}

	l.low, l.high = num.Resize(l.low, n), num.Resize(l.high, n)
	for a, j := range s.model.Continuous {
		control := &s.model.Controls[j]
		l.low[a] = max(control.Low-c.Centre[j], -trust*c.Width[a])
		l.high[a] = min(control.High-c.Centre[j], trust*c.Width[a])
		// Only against a bound does the slope count as a loss: elsewhere it is a way to gain.
		slope, hessian := s.plain.slope[a], math.Abs(s.plain.hessian[a*n+a])
		if atBound := c.near[a]*c.far[a] > 0; !atBound || slope*c.near[a] > 0 {
			slope = 0
		}
		loss := s.Temperature
		c.Spread[j] = 2 * loss / (math.Abs(slope) + math.Sqrt(slope*slope+2*hessian*loss))
	}
	return true
}

// Restart plans a new search around the centre.
func (c *Climber) Restart() { c.next, c.Outcome = tryStencil, Outcome{Gain: math.Inf(-1)} }

// maxChoices bounds the settings of the discrete controls that one search tries.
const maxChoices = 512

// discreteChoices lists every setting of the discrete controls, or an even selection of too many.
func discreteChoices(controls []ndp.Control) [][]float64 {
	count := 1
	for j := range controls {
		count = min(count*max(len(controls[j].Values), 1), maxChoices+1)
	}
	if !slices.ContainsFunc(controls, func(c ndp.Control) bool { return c.Discrete() }) {
		return nil
	}
	choices := make([][]float64, min(count, maxChoices))
	for i := range choices {
		choices[i] = make([]float64, len(controls))
		rest := i
		for j := range controls {
			if n := len(controls[j].Values); count > maxChoices {
				choices[i][j] = controls[j].At(num.Halton(i, j))
			} else if n > 0 {
				choices[i][j] = controls[j].Values[rest%n]
				rest /= n
			} else {
				choices[i][j] = controls[j].Low
			}
		}
	}
	return choices
}
