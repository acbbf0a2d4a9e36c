package gn

import (
	"fmt"
	"math"

	"gnrun/internal/expr"
)

const (
	// never is the step of what is pending but does not come. Two of them still fit an int64.
	never = 1 << 61
	// slack keeps a time that is a whole number of ticks, but for rounding, on its own step.
	slack = 1e-9
)

// A clock turns times into steps.
type clock struct {
	start, tick float64
	ticked      bool // the net chose its tick, so rounding is accepted
}

func (c clock) time(step int64) float64 { return c.start + float64(float64(step)*c.tick) }

// stepAt returns the step on which a time falls.
func (c clock) stepAt(t float64) int64 { return bounded(math.Ceil((t-c.start)/c.tick-slack), 0) }

// lastStep returns the last step that is not after a time.
func (c clock) lastStep(t float64) int64 { return bounded(math.Floor((t-c.start)/c.tick+slack), 0) }

// steps returns how many steps a duration takes.
func (c clock) steps(d float64) int64 { return bounded(math.Ceil(d/c.tick-slack), 1) }

func bounded(x float64, least int64) int64 {
	if x >= never {
		return never
	}
	if x <= float64(least) {
		return least
	}
	return int64(x)
}

const tickRemedy = "give the net a finer clock, such as clock: {tick: 1e-6}"

// checkTime refuses a time or duration that the default tick would round.
func (c clock) checkTime(t float64) error {
	if !c.ticked && math.Abs(t-math.Round(t)) > slack {
		return fmt.Errorf("the time %s is not a whole number of ticks", Number(t).Short())
	}
	return nil
}

// A duration is a delay, or the gap between an entry's tokens.
type duration struct {
	term *expr.Term
	eval func(*expr.Env) float64
}

// measure evaluates a duration to steps, and adds its rounding to tally.
func (r *Run) measure(d *duration, tally *rounding) int64 {
	length := d.eval(&r.env)
	steps := r.span(d.term, length)
	tally.Asked += length
	tally.Steps += float64(steps)
	return steps
}

func (r *Run) span(term *expr.Term, length float64) int64 {
	if length < 0 || !r.clock.ticked {
		if fault := r.clock.checkDuration(term, length); fault != nil {
			panic(fault)
		}
	}
	return r.clock.steps(length)
}

func (c clock) checkDuration(term *expr.Term, length float64) *expr.Fault {
	if length < 0 {
		fault := term.Fault("the duration %s is negative", Number(length).Short())
		fault.Hint = "use max(0, …), or a distribution that stays above 0"
		return fault
	}
	if err := c.checkTime(length); err != nil {
		fault := term.Fault("%v", err)
		fault.Hint = tickRemedy
		return fault
	}
	return nil
}

// rounding compares the time that durations asked for with the steps that they took.
type rounding struct{ Asked, Steps float64 }

// note says so if the tick added more than 1%.
func (t rounding) note(c clock, what string) []string {
	added := t.Steps*c.tick/t.Asked - 1
	if !c.ticked || t.Asked == 0 || added <= 0.01 {
		return nil
	}
	return []string{fmt.Sprintf("the tick of %s added %.1f%% to %s; a finer one costs nothing",
		Number(c.tick).Short(), 100*added, what)}
}

// A window is a transition's active periods. A length or period of +Inf is for ever, or never.
type window struct{ at, length, period float64 }

// locate returns the latest activation to have begun by step (-1 if none has), whether it is
// still open, and the step on which the next begins.
func (w *window) locate(c clock, step int64) (activation int64, open bool, next int64) {
	begins := func(j int64) float64 {
		if j == 0 {
			return w.at
		}
		return w.at + float64(j)*w.period
	}
	j := int64(0)
	if !math.IsInf(w.period, 1) {
		j = bounded(math.Floor((c.time(step)-w.at)/w.period), 0)
	}
	// The estimate is off by one at most, where a window begins within rounding of a step.
	if c.stepAt(begins(j+1)) <= step {
		j++
	} else if c.stepAt(begins(j)) > step {
		j--
	}
	return j, j >= 0 && step < c.stepAt(begins(j)+w.length), max(c.stepAt(begins(j+1)), step+1)
}
