package lanes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gnrun/internal/vec"
)

// A pair is a node beside its value in each lane, worked out in plain Go.
type pair struct {
	node Node
	want vec.Reg
}

var sumAndProduct = &Func{Results: 2, New: func() func(args, results []float64) {
	return func(args, results []float64) { results[0], results[1] = args[0]+args[1], args[0]*args[1] }
}}

// grow adds random operations to a pool of formulas, keeping their values moderate.
func grow(r *rand.Rand, g *Graph, pool []pair, count int) []pair {
	type op struct {
		build func(a, b, c Node) Node
		want  func(a, b, c float64) float64
	}
	ops := []op{
		{func(a, b, _ Node) Node { return g.Add(a, b) }, func(a, b, _ float64) float64 { return a + b }},
		{func(a, b, _ Node) Node { return g.Sub(a, b) }, func(a, b, _ float64) float64 { return a - b }},
		{func(a, b, _ Node) Node { return g.Mul(a, b) }, func(a, b, _ float64) float64 { return a * b }},
		{func(a, b, _ Node) Node { return g.Div(a, b) }, func(a, b, _ float64) float64 { return a / b }},
		{func(a, b, c Node) Node { return g.Add(g.Mul(a, b), c) }, func(a, b, c float64) float64 { return a*b + c }},
		{func(a, b, c Node) Node { return g.Sub(c, g.Mul(a, b)) }, func(a, b, c float64) float64 { return c - a*b }},
		{func(a, b, _ Node) Node { return g.Min(a, b) }, func(a, b, _ float64) float64 { return min(a, b) }},
		{func(a, _, _ Node) Node { return g.Scale(-1, a) }, func(a, _, _ float64) float64 { return -a }},
		{func(a, _, _ Node) Node { return g.Tanh(a) }, func(a, _, _ float64) float64 { return math.Tanh(a) }},
		{func(a, b, _ Node) Node { return g.Pow(g.Abs(a), b) }, func(a, b, _ float64) float64 { return math.Pow(math.Abs(a), b) }},
		{func(a, b, _ Node) Node { return g.Call(sumAndProduct, a, b)[1] }, func(a, b, _ float64) float64 { return a * b }},
		{func(a, b, c Node) Node { return g.Select(g.Less(g.Const(0.123), a), b, c) }, func(a, b, c float64) float64 {
			if a > 0.123 {
				return b
			}
			return c
		}},
	}
	for range count {
		pick := func() pair { return pool[max(r.IntN(len(pool)), r.IntN(len(pool)))] }
		o, a, b, c := ops[r.IntN(len(ops))], pick(), pick(), pick()
		var p pair
		for i := range p.want {
			p.want[i] = o.want(a.want[i], b.want[i], c.want[i])
		}
		if !slices.ContainsFunc(p.want[:], func(v float64) bool { return !(math.Abs(v) < 50 && math.Abs(v) > 1e-3) }) {
			p.node = o.build(a.node, b.node, c.node)
			pool = append(pool, p)
		}
	}
	return pool
}

func TestRandomFormulasMatchPlainGo(t *testing.T) {
	const inputs, outputs = 4, 4
	for seed := range uint64(400) {
		r, g := rand.New(rand.NewPCG(seed, 0)), NewGraph()
		var pool []pair
		in := g.Inputs(inputs)
		for _, n := range in {
			p := pair{node: n}
			for i := range p.want {
				p.want[i] = 0.5 + r.Float64()
			}
			pool = append(pool, p)
		}
		for _, k := range []float64{1, -1, 2, 0.7} {
			pool = append(pool, pair{g.Const(k), vec.Reg(slices.Repeat([]float64{k}, vec.Width))})
		}
		pool = grow(r, g, pool, r.IntN(80))
		var results []pair
		var roots []Node
		for range inputs + outputs {
			results = append(results, pool[r.IntN(len(pool))])
			roots = append(roots, results[len(results)-1].node)
		}
		if seed%2 == 1 {
			regrouped := NewGraph()
			copies := regrouped.Inputs(inputs)
			roots = regrouped.CopyFrom(g).Bind(in, copies).Regroup(roots, in[:2]).Copy(roots...)
			g, in = regrouped, copies
		}
		slots := make([]Slot, len(roots))
		for i := range slots {
			slots[i].Out = roots[i]
			if i < inputs {
				slots[i].In = in[i]
			}
		}
		f, n := g.Compile(slots).NewFrame(), 1+r.IntN(vec.Width)
		for range 2 { // a frame can be used again
			for i := range inputs {
				f.Regs[i] = pool[i].want
			}
			f.Run(n)
			for i, result := range results {
				for lane, got := range f.Regs[i][:n] {
					if !(math.Abs(got-result.want[lane]) < 1e-8) {
						t.Fatalf("seed %d, slot %d, lane %d: got %v, want %v", seed, i, lane, got, result.want[lane])
					}
				}
			}
		}
	}
}

func TestPowersMatchTheLibrary(t *testing.T) {
	for _, x := range []float64{-3, -0.5, 0, 0.5, 2, 10} {
		for _, y := range []float64{-3, -0.5, 0, 0.5, 1, 1.7, 2, 11} {
			g := NewGraph()
			a, b := g.Input(), g.Input()
			f := g.Compile([]Slot{{a, g.Pow(a, b)}, {b, g.Pow(a, g.Const(y))}}).NewFrame()
			f.Fill(0, x)
			f.Fill(1, y)
			f.Run(1)
			want := math.Pow(x, y)
			for _, got := range []float64{f.Regs[0][0], f.Regs[1][0]} {
				whole := want == math.Floor(want) && y > 0
				if got != want && !(math.IsNaN(got) && math.IsNaN(want)) && (whole || !(math.Abs(got/want-1) < 1e-14)) {
					t.Errorf("%v^%v = %v, want %v", x, y, got, want)
				}
			}
		}
	}
}
