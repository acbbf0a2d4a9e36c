package gn

import (
	"math"
	"slices"

	"gnrun/internal/expr"
)

// A deadline is a comparison such as `time >= 150`, `time - arrived > 5` or `time % 24 < 8`.
// One side follows the clock, so the step at which it changes can be found without taking those between.
type deadline struct {
	moving func(*expr.Env) Value
	levels []func(*expr.Env) Value // the other operands
	// laps count the turns of each % in moving, innermost first. Within a lap, moving goes one way only.
	laps []func(*expr.Env) Value
}

// timeComparison binds a deadline. It returns nil for a comparison that does not name the clock.
func (s *scope) timeComparison(b *expr.Binder, n *expr.Node) *expr.Term {
	operands := n.Args
	if n.Op == expr.OpChain {
		operands = n.Operands()
	}
	if !slices.ContainsFunc(operands, namesClock) {
		return nil
	}
	term := b.BindOwn(n)
	if term.Broken() || term.Uses&(expr.UsesDraw|expr.UsesClock) != expr.UsesClock {
		return term
	}
	var d deadline
	for _, operand := range term.Args() {
		switch {
		case operand.Uses&expr.UsesClock == 0:
			d.levels = append(d.levels, operand.Value())
		case d.moving == nil && d.follow(operand):
			d.moving = operand.Value()
		default:
			return term
		}
	}
	holds := term.Truth()
	return expr.Reading(term.Uses, func(e *expr.Env) Value {
		r := host(e)
		wake := r.seen.wake
		result := holds(e)
		if r.foreseeing {
			change := r.nextChange(&d)
			r.seen.wake = wake
			r.seen.until(change)
		} else {
			r.seen.wake, r.seen.on = wake, r.seen.on|onDeadline
		}
		return Truth(result)
	}, nil)
}

func isClock(n *expr.Node) bool { return n.Op == expr.OpName && (n.Name == "time" || n.Name == "step") }

func arithmetic(n *expr.Node) bool { return n.Op >= expr.OpAdd && n.Op <= expr.OpMod }

func namesClock(n *expr.Node) bool {
	return isClock(n) || arithmetic(n) && slices.ContainsFunc(n.Args, namesClock)
}

// follow reports whether a term is the clock under operations that keep or reverse order,
// as they do even after rounding, and notes its laps.
func (d *deadline) follow(t *expr.Term) bool {
	n := t.Node()
	if !arithmetic(n) {
		return isClock(n)
	}
	left, right := t.Args()[0], t.Args()[1]
	if right.Uses&expr.UsesClock != 0 {
		return left.Uses&expr.UsesClock == 0 && n.Op <= expr.OpMul && d.follow(right)
	}
	if !d.follow(left) {
		return false
	}
	if n.Op == expr.OpMod {
		x, period := left.Number(), right.Number()
		d.laps = append(d.laps, func(e *expr.Env) Value { return Number(expr.FloorDiv(x(e), period(e))) })
	}
	return true
}

// nextChange returns the first later step at which a deadline may have another value.
func (r *Run) nextChange(d *deadline) int64 {
	now, first := r.step, int64(never)
	cross := func(moving, level func(*expr.Env) Value) {
		r.step = now
		at, from := level(&r.env), moving(&r.env)
		side, _ := expr.Order(from, at)
		x, _ := from.Number()
		y, _ := at.Number()
		first = search(now, first, now+r.clock.steps(math.Abs(y-x)), func(step int64) bool {
			r.step = step
			order, _ := expr.Order(moving(&r.env), at)
			return order != side
		})
	}
	fault := r.env.Try(func() {
		for _, lap := range d.laps {
			cross(lap, lap)
		}
		for _, level := range d.levels {
			cross(d.moving, level)
		}
	})
	if r.step = now; fault != nil {
		return now + 1
	}
	return first
}

// search returns the first step between lo and hi at which crossed holds, or hi. The guess is usually right.
func search(lo, hi, guess int64, crossed func(int64) bool) int64 {
	if !crossed(hi - 1) {
		return hi
	}
	hi--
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
