package compile

import (
	"slices"

	"gnrun/internal/expr"
)

// A Deadline is a comparison such as `time >= 150`, `time - arrived > 5` or `time % 24 < 8`.
// One side follows the clock, so the step at which it changes can be found without taking those between.
type Deadline struct {
	Holds  func(*expr.Env) bool
	Moving Read   // the operand that follows the clock
	Levels []Read // the other operands
	// Periods give the number of whole periods of each % in Moving, innermost first. Within one period,
	// Moving only rises or only falls.
	Periods []Read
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
	var d Deadline
	for _, operand := range term.Args() {
		switch {
		case operand.Uses&expr.UsesClock == 0:
			d.Levels = append(d.Levels, operand.Value())
		case d.Moving == nil && d.follow(operand):
			d.Moving = operand.Value()
		default:
			return term
		}
	}
	d.Holds = term.Truth()
	return expr.Reading(term.Uses, s.runtime.Deadline(&d), nil).StandsFor(term)
}

func isClock(n *expr.Node) bool { return n.Op == expr.OpName && (n.Name == "time" || n.Name == "step") }

func arithmetic(n *expr.Node) bool { return n.Op >= expr.OpAdd && n.Op <= expr.OpMod }

func namesClock(n *expr.Node) bool {
	return isClock(n) || arithmetic(n) && slices.ContainsFunc(n.Args, namesClock)
}

// follow reports whether a term is the clock under operations that keep or reverse order, even
// in floating point. It adds each % to d.Periods.
func (d *Deadline) follow(t *expr.Term) bool {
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
		d.Periods = append(d.Periods, func(e *expr.Env) expr.Value { return expr.Number(expr.FloorDiv(x(e), period(e))) })
	}
	return true
}
