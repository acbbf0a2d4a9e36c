package engine

import (
	"fmt"

	"gnrun/gn/internal/compile"
	"gnrun/internal/expr"
)

// measure evaluates a duration to steps, and adds its rounding to tally.
func (r *Run) measure(d *compile.Duration, tally *rounding) int64 {
	length := d.Eval(&r.env)
	steps := r.span(d.Term, length)
	tally.Asked += length
	tally.Steps += float64(steps)
	return steps
}

func (r *Run) span(term *expr.Term, length float64) int64 {
	if length < 0 || !r.clock.TickGiven {
		if fault := r.clock.CheckDuration(term, length); fault != nil {
			panic(fault)
		}
	}
	return r.clock.Steps(length)
}

// rounding compares the time that durations asked for with the steps that they took.
type rounding struct{ Asked, Steps float64 }

// note says so if the tick added more than 1%.
func (t rounding) note(c compile.Clock, what string) []string {
	added := t.Steps*c.Tick/t.Asked - 1
	if !c.TickGiven || t.Asked == 0 || added <= 0.01 {
		return nil
	}
	return []string{fmt.Sprintf("the tick of %s added %.1f%% to %s; a finer one costs nothing",
		expr.Number(c.Tick).Short(), 100*added, what)}
}
