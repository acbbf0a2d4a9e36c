package lanes

import (
	"math"

	"gnrun/internal/vec"
)

// A Corner is a node that is smooth but where Gap is 0. That of abs, min or max is smooth but for Weight
// times the magnitude of Gap. That of an if has no Weight, and may be a jump.
type Corner struct {
	Node, Gap Node
	Weight    float64
}

func (t *Translator) corner(n, gap Node, weight float64) Node {
	t.Corners = append(t.Corners, Corner{n, gap, weight})
	return n
}

func (t *Translator) abs(a Node) Node    { return t.corner(t.Graph.Abs(a), a, 1) }
func (t *Translator) max(a, b Node) Node { return t.corner(t.Graph.Max(a, b), t.Graph.Sub(a, b), 0.5) }
func (t *Translator) min(a, b Node) Node { return t.corner(t.Graph.Min(a, b), t.Graph.Sub(a, b), -0.5) }

// branch returns a where the condition holds, and b elsewhere. An inequality makes it a corner.
func (t *Translator) branch(condition, a, b Node) Node {
	g := t.Graph
	n, test := g.Select(condition, a, b), g.nodes[condition]
	if n == condition || test.op != vec.Less && test.op != vec.LessEq {
		return n
	}
	return t.corner(n, g.Sub(test.args[0], test.args[1]), 0)
}

// Weight copies the weight of a corner's gap. It reports false for an if whose branches do not plainly meet.
func (c *Copier) Weight(corner Corner) (weight Node, continuous bool) {
	const nudge, roundoff = 1e-6, 1e-12
	g := c.to
	if corner.Weight != 0 {
		return g.Const(corner.Weight), true
	}
	choice := c.from.nodes[corner.Node].args
	test := c.from.nodes[choice[0]].args
	side, other, half := c.one(test[0]), c.one(test[1]), -0.5
	if g.isConst(side) {
		side, other, half = other, side, 0.5
	}
	difference := g.Sub(c.one(choice[1]), c.one(choice[2]))
	there := g.CopyFrom(g)
	for n, def := range g.nodes {
		if def.op == opInput {
			there.copies[Node(n)] = Node(n)
		}
	}
	there.copies[side] = other
	if jump, known := g.Value(there.one(difference)); !known || !(math.Abs(jump) < roundoff) {
		return Zero, false
	}
	slope := there.one(g.Partials([]Node{difference}, side, g.Const(nudge))[0])
	// A root rises from 0 with no finite slope, and is left as it is.
	return g.Select(g.Less(g.Abs(slope), g.Const(math.MaxFloat64)), g.Scale(half, slope), Zero), true
}

// Round has the copier replace a corner, of the given weight, by a hyperbola that is about as wide as the
// given node. Corners within it must have been rounded before.
func (c *Copier) Round(corner Corner, weight, width Node) {
	g, gap := c.to, c.one(corner.Gap)
	excess := g.Sub(g.Sqrt(g.Add(g.Mul(gap, gap), g.Mul(width, width))), g.Abs(gap))
	// An infinite gap, as of a list's absent item, has no corner near.
	c.copies[corner.Node] = g.Add(c.one(corner.Node), g.Otherwise(g.Mul(weight, excess), Zero))
}
