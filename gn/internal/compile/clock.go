package compile

import (
	"fmt"
	"math"

	"gnrun/internal/expr"
)

const (
	// Never is the step of something that does not come. The sum of two still fits an int64.
	Never = 1 << 61
	// slack stops floating-point error from pushing a whole number of ticks into the next step.
	slack = 1e-9
)

// A Clock turns times into steps.
type Clock struct {
	Start, Tick float64
	TickGiven   bool // the net chose its tick, so rounding is accepted
}

func (c Clock) Time(step int64) float64 { return c.Start + float64(float64(step)*c.Tick) }

// StepAt returns the step on which a time falls.
func (c Clock) StepAt(t float64) int64 { return bounded(math.Ceil((t-c.Start)/c.Tick-slack), 0) }

// LastStep returns the last step that is not after a time.
func (c Clock) LastStep(t float64) int64 { return bounded(math.Floor((t-c.Start)/c.Tick+slack), 0) }

// Steps returns how many steps a duration takes.
func (c Clock) Steps(d float64) int64 { return bounded(math.Ceil(d/c.Tick-slack), 1) }

func bounded(x float64, least int64) int64 {
	if x >= Never {
		return Never
	}
	if x <= float64(least) {
		return least
	}
	return int64(x)
}

const TickRemedy = "give the net a finer clock, such as clock: {tick: 1e-6}"

// CheckTime refuses a time or duration that the default tick would round.
func (c Clock) CheckTime(t float64) error {
	if !c.TickGiven && math.Abs(t-math.Round(t)) > slack {
		return fmt.Errorf("the time %s is not a whole number of ticks", expr.Number(t).Short())
	}
	return nil
}

// A Duration is a delay, or the gap between an entry's tokens.
type Duration struct {
	Term *expr.Term
	Eval func(*expr.Env) float64
}

func (c Clock) CheckDuration(term *expr.Term, length float64) *expr.Fault {
	if length < 0 {
		fault := term.Fault("the duration %s is negative", expr.Number(length).Short())
		fault.Hint = "use max(0, …), or a distribution that stays above 0"
		return fault
	}
	if err := c.CheckTime(length); err != nil {
		fault := term.Fault("%v", err)
		fault.Hint = TickRemedy
		return fault
	}
	return nil
}

// A Window is a transition's active periods. A length or period of +Inf is for ever, or never.
type Window struct{ at, length, period float64 }

// Locate returns the latest activation to have begun by step (-1 if none has), whether it is
// still open, and the step on which the next begins.
func (w *Window) Locate(c Clock, step int64) (activation int64, open bool, next int64) {
	begins := func(j int64) float64 {
		if j == 0 {
			return w.at
		}
		return w.at + float64(j)*w.period
	}
	j := int64(0)
	if !math.IsInf(w.period, 1) {
		j = bounded(math.Floor((c.Time(step)-w.at)/w.period), 0)
	}
	// The estimate is off by one at most, where a window begins within rounding of a step.
	if c.StepAt(begins(j+1)) <= step {
		j++
	} else if c.StepAt(begins(j)) > step {
		j--
	}
	return j, j >= 0 && step < c.StepAt(begins(j)+w.length), max(c.StepAt(begins(j+1)), step+1)
}

// Inactive says why the window is closed in a step, or nothing if it is open.
func (w *Window) Inactive(c Clock, step int64) string {
	switch _, open, next := w.Locate(c, step); {
	case open:
		return ""
	case next >= Never:
		return "is past its active window"
	default:
		return "is not active until time " + expr.Number(c.Time(next)).Short()
	}
}
