package lanes

import "gnrun/internal/vec"

// Partials returns the derivative of each root by an input. Where a call of Go code hides a
// formula, its part is a central difference over which the input moves by nudge.
func (g *Graph) Partials(roots []Node, input, nudge Node) []Node {
	d := differentiator{Graph: g, nudge: nudge, known: map[Node]Node{input: One}}
	return d.all(roots)
}

type differentiator struct {
	*Graph
	nudge Node
	known map[Node]Node
}

func (d *differentiator) all(nodes []Node) []Node {
	slopes := make([]Node, len(nodes))
	for i, n := range nodes {
		slope, ok := d.known[n]
		if !ok {
			slope = d.slope(n)
			d.known[n] = slope
		}
		slopes[i] = slope
	}
	return slopes
}

func (d *differentiator) slope(n Node) Node {
	def := d.nodes[n]
	switch def.op {
	case opConst, opInput, vec.Floor, vec.Less, vec.LessEq, vec.Equal:
		return Zero
	case opResult:
		return d.difference(d.calls[d.nodes[def.args[0]].bits], int(def.bits))
	}
	var slopes [3]Node
	copy(slopes[:], d.all(def.args[:def.n]))
	if slopes == [3]Node{} {
		return Zero
	}
	a, b, da, db := def.args[0], def.args[1], slopes[0], slopes[1]
	switch def.op {
	case vec.Add, vec.Sub:
		return d.apply(def.op, da, db)
	case vec.Mul:
		return d.Add(d.Mul(da, b), d.Mul(a, db))
	case vec.Div:
		return d.Mul(d.Sub(da, d.Mul(n, db)), d.Div(One, b))
	case vec.Abs:
		return d.Select(d.Less(a, Zero), d.Scale(-1, da), da)
	case vec.Sqrt:
		return d.Div(d.Scale(0.5, da), n)
	case vec.Exponential:
		return d.Mul(n, da)
	case vec.Logarithm:
		return d.Div(da, a)
	case vec.TanhOp:
		return d.Mul(d.Sub(One, d.Mul(n, n)), da)
	case vec.Min, vec.Max:
		return d.Select(d.Equal(n, a), da, db)
	case vec.Otherwise:
		return d.Select(d.Otherwise(d.Equal(a, a), Zero), da, db)
	case vec.Select:
		return d.Select(a, db, slopes[2])
	}
	panic("lanes: an operation has no derivative")
}

func (d *differentiator) difference(c call, result int) Node {
	if c.fn.Stepwise {
		return Zero
	}
	ahead, behind := make([]Node, len(c.args)), make([]Node, len(c.args))
	for i, slope := range d.all(c.args) {
		move := d.Mul(slope, d.nudge)
		ahead[i], behind[i] = d.Add(c.args[i], move), d.Sub(c.args[i], move)
	}
	change := d.Sub(d.Call(c.fn, ahead...)[result], d.Call(c.fn, behind...)[result])
	return d.Mul(change, d.Div(d.Const(0.5), d.nudge))
}
