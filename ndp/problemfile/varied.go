package problemfile

import (
	"slices"

	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/ndp"
)

// varied implements [ndp.Problem.Varied].
func (r *reader) varied() *ndp.Problem {
	var names []string
	for _, b := range r.declared {
		constant, _ := b.value.Constant()
		if x, ok := constant.Number(); ok && x != 0 && b.role == roleParam && b.used && !b.exact {
			names = append(names, b.name)
		}
	}
	// Only once they are noises does the graph show which of them reach the dynamics.
	all, err := read(*r.problem.Source, names)
	if err != nil {
		return nil
	}
	f := all.formulas
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		reached := f.Graph.Dependents(f.W[len(r.problem.Noise)+slices.Index(names, name)])
		return !slices.ContainsFunc(f.Dynamics, func(n lanes.Node) bool { return reached[n] })
	})
	some, err := read(*r.problem.Source, names)
	if err != nil || len(names) == 0 {
		return nil
	}
	return some.problem
}

// markExact notes the parameters that count or select, and so mean nothing when they are a little off.
func (r *reader) markExact(root *expr.Node) {
	for n := range root.All() {
		exact := n.Args
		switch n.Op {
		case expr.OpPow:
			exact = n.Args[1:]
		case expr.OpIndex, expr.OpSlice, expr.OpRange, expr.OpEq, expr.OpNe, expr.OpIn, expr.OpMod, expr.OpFloorDiv:
		default:
			continue
		}
		for _, arg := range exact {
			for part := range arg.All() {
				if b := r.names[part.Name]; part.Op == expr.OpName && b != nil {
					b.exact = true
				}
			}
		}
	}
}

// addFactors gives each varied parameter its noise.
func (r *reader) addFactors() {
	g := r.formulas.Graph
	for _, name := range r.vary {
		b, factor := r.names[name], g.Input()
		b.varied = new(lanes.Number(g.Mul(factor, r.translator.Node(b.value))))
		r.formulas.W = append(r.formulas.W, factor)
		r.problem.Noise = append(r.problem.Noise, ndp.Noise{Name: name, PerEpisode: true, Inverse: func(p float64) float64 {
			return 1 + ndp.ParameterError*(2*p-1)
		}})
	}
}

// removeFactors takes the factors, and a plant's offsets, out of the formulas that see no noise.
func (r *reader) removeFactors() {
	adjusted := len(r.linked) + len(r.alone)
	if len(r.vary)+adjusted == 0 {
		return
	}
	f := r.formulas
	kept := slices.Concat(f.X, f.U, []lanes.Node{f.Stage, f.Time})
	neutral := slices.Concat(slices.Repeat([]lanes.Node{lanes.One}, len(f.W)-2*adjusted), slices.Repeat([]lanes.Node{lanes.One, lanes.Zero}, adjusted))
	c := f.Graph.CopyFrom(f.Graph).Bind(kept, kept).Bind(f.W, neutral)
	single := c.Copy(f.Final, f.Terminal, f.Allowed)
	f.Final, f.Terminal, f.Allowed = single[0], single[1], single[2]
	f.Initial, f.Features = c.Copy(f.Initial...), c.Copy(f.Features...)
}
