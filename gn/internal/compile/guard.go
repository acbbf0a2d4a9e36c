package compile

import (
	"math"

	"gnrun/internal/expr"
)

// A Guard is a comparison that a cell requires, between a value of the token and a value of the
// marking, such as id == next.k. The tokens that fail it can be found again by their value.
type Guard struct {
	Own, Shared Read    // either may give Missing, if it is of no use
	Op          expr.Op // ==, <, <=, > or >=
	// Before is a condition on the marking alone that the cell requires first, or nil.
	Before func(*expr.Env) bool
}

var mirrored = map[expr.Op]expr.Op{expr.OpEq: expr.OpEq, expr.OpLt: expr.OpGt, expr.OpLe: expr.OpGe, expr.OpGt: expr.OpLt, expr.OpGe: expr.OpLe}

// findGuard returns a guard of a condition, an equality if there is one, or nil.
func (c *compiler) findGuard(term *expr.Term) *Guard {
	const both = expr.UsesToken | expr.UsesPlaces
	if term == nil || term.Broken() || term.Uses&both != both || term.Uses&expr.UsesDraw != 0 {
		return nil
	}
	switch op := term.Node().Op; {
	case op == expr.OpName:
		return c.findGuard(c.referred[term].term)
	case op == expr.OpAnd:
		var best *Guard
		for _, part := range term.Args() {
			if g := c.findGuard(part); g != nil && (best == nil || g.Op == expr.OpEq && best.Op != expr.OpEq) {
				best = g
			}
		}
		if first := term.Args()[0]; best != nil && first.Uses == expr.UsesPlaces {
			best.Before = first.Truth()
		}
		return best
	case mirrored[op] == 0 || term.Uses != both:
		return nil
	}
	left, right, op := term.Args()[0], term.Args()[1], term.Node().Op
	switch {
	case left.Uses == expr.UsesToken && right.Uses == expr.UsesPlaces:
		return &Guard{left.Value(), right.Value(), op, nil}
	case left.Uses == expr.UsesPlaces && right.Uses == expr.UsesToken:
		return &Guard{right.Value(), left.Value(), mirrored[op], nil}
	}
	var own, shared sum
	if !separate(left, 1, &own, &shared) || !separate(right, -1, &own, &shared) {
		return nil
	}
	return &Guard{own.eval, shared.eval, op, nil}
}

// A sum is some terms with their signs.
type sum []addend

type addend struct {
	sign float64
	eval Read
}

// separate moves the terms of a sum to the token's side of a comparison or to the marking's.
// It reports false if one reads both.
func separate(t *expr.Term, sign float64, own, shared *sum) bool {
	switch op := t.Node().Op; {
	case t.Uses&expr.UsesPlaces == 0:
		*own = append(*own, addend{sign, t.Value()})
	case t.Uses&expr.UsesToken == 0:
		*shared = append(*shared, addend{-sign, t.Value()})
	case op == expr.OpAdd:
		return separate(t.Args()[0], sign, own, shared) && separate(t.Args()[1], sign, own, shared)
	case op == expr.OpSub:
		return separate(t.Args()[0], sign, own, shared) && separate(t.Args()[1], -sign, own, shared)
	default:
		return false
	}
	return true
}

// eval gives Missing unless the terms are whole numbers, whose sum is the same in any order.
func (s sum) eval(e *expr.Env) expr.Value {
	total := 0.0
	for _, a := range s {
		x, ok := a.eval(e).Number()
		if !ok || x != math.Trunc(x) || math.Abs(x) > 1<<40 {
			return expr.Missing
		}
		total += a.sign * x
	}
	return expr.Number(total)
}
