package gn

import (
	"math"

	"gnrun/internal/expr"
)

// A dependence is what an evaluation looked at besides its token.
// The result stands, and need not be evaluated again, until one of those things changes.
type dependence struct {
	on   causes
	wake int64 // the first step at which the clock alone may change the result; 0 if it cannot
}

type causes uint8

const (
	onPlace causes = 1 << iota
	onDraw
	onDeadline // a comparison with the time, whose next change Run.foresee can find
)

func (d *dependence) until(step int64) {
	if step != 0 && (d.wake == 0 || step < d.wake) {
		d.wake = step
	}
}

func (d *dependence) any() bool { return d.on != 0 || d.wake != 0 }

func (d *dependence) add(other dependence) {
	d.on |= other.on
	d.until(other.wake)
}

func (r *Run) readPlace(i int32) *place {
	r.seen.on |= onPlace
	return &r.places[i]
}

func (r *Run) readStep() int64 {
	r.seen.until(r.step + 1)
	return r.step
}

// foresee completes the dependence of a condition that has just been evaluated with the token
// now at hand. Finding when a comparison with the time changes takes a search, so it is done
// in this second pass, and only for results that make something wait.
func (r *Run) foresee(holds func(*expr.Env) bool, d dependence) dependence {
	if d.on&(onDeadline|onDraw) != onDeadline {
		return d
	}
	r.seen, r.foreseeing = dependence{}, true
	r.attempt++
	holds(&r.env)
	r.foreseeing = false
	r.attempt++
	return r.seen
}

// timeComparison binds comparisons such as `time >= 150` and `time - arrived > 5`, so that waiting
// for them skips the steps between. It returns nil for any other comparison.
func (s *scope) timeComparison(b *expr.Binder, n *expr.Node) *expr.Term {
	operands := n.Args
	if n.Op == expr.OpChain {
		operands = n.Operands()
	}
	timed := 0
	for _, operand := range operands {
		if followsClock(operand) && !b.Local("time") && !b.Local("step") {
			timed++
		}
	}
	if timed != 1 {
		return nil
	}
	term := b.BindOwn(n)
	var moving func(*expr.Env) Value
	var levels []func(*expr.Env) Value
	for i, operand := range term.Args() {
		switch {
		case term.Broken() || term.Uses&expr.UsesDraw != 0:
			return term
		case followsClock(operands[i]) && clockReads(operand) == 1:
			moving = operand.Value()
		case operand.Uses&expr.UsesClock != 0:
			return term
		default:
			levels = append(levels, operand.Value())
		}
	}
	holds := term.Truth()
	return expr.Reading(term.Uses, func(e *expr.Env) Value {
		r := host(e)
		wake := r.seen.wake
		result := holds(e)
		if r.foreseeing {
			change := r.nextCrossing(moving, levels)
			r.seen.wake = wake
			r.seen.until(change)
		} else {
			r.seen.wake, r.seen.on = wake, r.seen.on|onDeadline
		}
		return Truth(result)
	}, nil)
}

// followsClock matches the time or the step, with other terms added or subtracted.
// Such a sum moves one way only, even after rounding.
func followsClock(n *expr.Node) bool {
	if n.Op == expr.OpAdd || n.Op == expr.OpSub {
		return followsClock(n.Args[0]) || followsClock(n.Args[1])
	}
	return n.Op == expr.OpName && (n.Name == "time" || n.Name == "step")
}

// clockReads counts the terms of a sum that depend on the clock.
func clockReads(t *expr.Term) int {
	switch op := t.Node().Op; {
	case t.Uses&expr.UsesClock == 0:
		return 0
	case op == expr.OpAdd || op == expr.OpSub:
		return clockReads(t.Args()[0]) + clockReads(t.Args()[1])
	}
	return 1
}

// nextCrossing returns the first later step at which moving reaches or passes one of the levels.
func (r *Run) nextCrossing(moving func(*expr.Env) Value, levels []func(*expr.Env) Value) int64 {
	now, first := r.step, int64(never)
	fault := r.env.Try(func() {
		for _, level := range levels {
			r.step = now
			at, from := level(&r.env), moving(&r.env)
			side, _ := expr.Order(from, at)
			crossed := func(step int64) bool {
				r.step = step
				order, _ := expr.Order(moving(&r.env), at)
				return order != side
			}
			x, _ := from.Number()
			y, _ := at.Number()
			first = search(now, first, now+r.clock.steps(math.Abs(y-x)), crossed)
		}
	})
	if r.step = now; fault != nil {
		return now + 1
	}
	return first
}

// search returns the first step after lo at which crossed holds, or hi. The guess is nearly always right.
func search(lo, hi, guess int64, crossed func(int64) bool) int64 {
	if !crossed(hi) {
		return hi
	}
	for probe := guess; hi-lo > 1; probe = lo + (hi-lo)/2 {
		if lo == guess {
			probe = lo + 1
		} else if hi == guess {
			probe = hi - 1
		}
		if probe = min(probe, hi-1); crossed(probe) {
			hi = probe
		} else {
			lo = probe
		}
	}
	return hi
}
