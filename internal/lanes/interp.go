package lanes

import (
	"slices"
	"sort"

	"gnrun/internal/expr"
)

// interpolate returns interp(x, xs, ys) for a constant table. A call of Go code finds the segment, and
// the graph draws its line, so that the result has a derivative and its corners can be found.
func (t *Translator) interpolate(n *expr.Node) (Node, bool) {
	knots, fixedKnots := t.value(n.Args[1]).Constant()
	heights, fixedHeights := t.value(n.Args[2]).Constant()
	if !fixedKnots || !fixedHeights {
		return Zero, false
	}
	if _, err := expr.Builtin(n.Name).Call(nil, []expr.Value{expr.Number(0), knots, heights}); err != nil {
		panic(t.refuse(n, "", "%v", err))
	}
	xs, _ := knots.Numbers()
	ys, _ := heights.Numbers()
	xs, ys = slices.Clone(xs), slices.Clone(ys)
	segment := func(args, results []float64) {
		next := sort.Search(len(xs), func(i int) bool { return xs[i] > args[0] })
		i := max(next-1, 0)
		results[0], results[1], results[2] = xs[i], ys[i], 0
		if next > 0 && next < len(xs) {
			results[2] = (ys[next] - ys[i]) / (xs[next] - xs[i])
		}
	}
	g, x := t.Graph, t.number(n.Args[0])
	line := g.Call(&Func{Results: 3, Stepwise: true, New: func() func(args, results []float64) { return segment }}, x)
	return g.Add(line[1], g.Mul(line[2], g.Sub(x, line[0]))), true
}
