package compile

import (
	"fmt"

	"gnrun/internal/expr"
)

// A Stepwise is a part of an expression that follows the clock but changes only now and then, such as
// time - came > 5 or time // 480. The moment at which it changes can be found without visiting those before.
type Stepwise struct {
	Eval     Read
	Steady   expr.Steady
	Distance func(*expr.Env) float64 // a guess at the time until it changes, or nil
	Term     *expr.Term
}

func (s *scope) stepwise(term *expr.Term) *expr.Term {
	steady := term.Steady()
	if steady == nil {
		return term
	}
	code := &Stepwise{term.Value(), steady, term.Distance(), term}
	reading := expr.Reading(term.Uses&^expr.UsesFlow, s.runtime.Stepwise(code), nil)
	if code.Distance == nil {
		return reading
	}
	return reading.StandsFor(term)
}

// mayDraw reports whether a node is one whose value a waiting token keeps, if it draws.
// Within a comprehension that is the whole list, as the parts are evaluated many times.
func (s *scope) mayDraw(b *expr.Binder, n *expr.Node) bool {
	if !s.keeps || b.InComprehension() {
		return false
	}
	return n.Op == expr.OpFor || n.Op == expr.OpCall && (s.funcs[n.Name] != nil || expr.Builtin(n.Name) != nil && expr.Builtin(n.Name).Draws)
}

func (s *scope) kept(term *expr.Term, n *expr.Node) *expr.Term {
	if term.Broken() || term.Uses&expr.UsesDraw == 0 {
		return term
	}
	uses := term.Uses
	if n.Op == expr.OpCall && s.funcs[n.Name] == nil {
		uses &^= expr.UsesFlow // it always draws, so its value is always kept
	}
	reading := expr.Reading(uses, s.runtime.Kept(s.drawAt(n), term.Value()), nil)
	if n.Op == expr.OpCall {
		return reading.CalledWith(term.Args()...)
	}
	return reading
}

// drawAt returns the number under which a token keeps the value of a part of this expression.
func (s *scope) drawAt(n *expr.Node) int32 { return s.draw(fmt.Sprint(s.label(), "\x00", n.Start)) }

// draw numbers a value that tokens keep. Snapshots store it by its label.
func (c *compiler) draw(label string) int32 {
	i, ok := c.drawIndex[label]
	if !ok {
		i = int32(len(c.Layout.Draws))
		c.drawIndex[label] = i
		c.Layout.Draws = append(c.Layout.Draws, label)
	}
	return i
}
