package lanes

// A Corner is a node that is smooth but for Weight times the magnitude of Gap.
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

// Round has the copier replace a corner by a hyperbola that is about as wide as the given node. Corners
// within it must have been rounded before.
func (c *Copier) Round(corner Corner, width Node) {
	g, gap := c.to, c.one(corner.Gap)
	excess := g.Sub(g.Sqrt(g.Add(g.Mul(gap, gap), g.Mul(width, width))), g.Abs(gap))
	// An infinite gap, as of a list's absent item, has no corner near.
	c.copies[corner.Node] = g.Add(c.one(corner.Node), g.Otherwise(g.Scale(corner.Weight, excess), Zero))
}
