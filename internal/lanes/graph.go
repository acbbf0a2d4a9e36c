// Package lanes turns formulas into programs that evaluate them over many lanes at once.
//
// Formulas are built in a Graph, by its methods or from the expression language. A graph holds
// each distinct subexpression once and folds constants as it grows. Compile turns the part that
// some results need into code for the machine of package vec.
package lanes

import (
	"fmt"
	"math"

	"gnrun/internal/vec"
)

// A Node is a number per lane, within one Graph. Truth values are 1 and 0, or NaN if undecidable.
type Node int32

// Every graph starts with these constants.
const (
	Zero Node = iota
	One
)

// Operations that the machine does not have.
const (
	opConst vec.Op = 200 + iota
	opInput
	opCall   // of calls[bits]
	opResult // number bits of the call args[0]
)

type node struct {
	op   vec.Op
	n    uint8 // of args
	args [3]Node
	bits uint64
}

// A Func is Go code that a program calls lane by lane, for what the machine cannot do. A lane
// with a NaN argument gets NaN results without a call.
type Func struct {
	Results int
	// Stepwise says that the results are constant between jumps, as those of a table are.
	Stepwise bool
	// New returns the code for one goroutine, so that it may keep scratch space.
	New func() func(args, results []float64)
}

type call struct {
	fn   *Func
	args []Node
}

// A Graph is a set of formulas. A node's operands always come before it.
type Graph struct {
	nodes    []node
	known    map[node]Node
	calls    []call
	callKeys map[string]int
}

// NewGraph returns a graph that holds only Zero and One.
func NewGraph() *Graph {
	g := &Graph{known: map[node]Node{}, callKeys: map[string]int{}}
	g.Const(0)
	g.Const(1)
	return g
}

// Len is the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// Cost is the size of the graph, counting a call of Go code as the 50 operations that it costs.
func (g *Graph) Cost() int { return len(g.nodes) + 50*len(g.calls) }

func (g *Graph) intern(n node) Node {
	id, ok := g.known[n]
	if !ok {
		id = Node(len(g.nodes))
		g.nodes = append(g.nodes, n)
		g.known[n] = id
	}
	return id
}

func (g *Graph) operands(n Node) []Node {
	d := &g.nodes[n]
	if d.op == opCall {
		return g.calls[d.bits].args
	}
	return d.args[:d.n]
}

// Input returns a new variable.
func (g *Graph) Input() Node { return g.intern(node{op: opInput, bits: uint64(len(g.nodes))}) }

// Inputs returns n new variables.
func (g *Graph) Inputs(n int) []Node {
	in := make([]Node, n)
	for i := range in {
		in[i] = g.Input()
	}
	return in
}

// Const returns the node that is v in every lane.
func (g *Graph) Const(v float64) Node {
	if v == 0 {
		v = 0 // not −0
	}
	return g.intern(node{op: opConst, bits: math.Float64bits(v)})
}

// Value returns a node's value, if it is a constant.
func (g *Graph) Value(n Node) (float64, bool) {
	if !g.isConst(n) {
		return 0, false
	}
	return math.Float64frombits(g.nodes[n].bits), true
}

func (g *Graph) isConst(n Node) bool { return g.nodes[n].op == opConst }

// Call returns the results of f.
func (g *Graph) Call(f *Func, args ...Node) []Node {
	key := fmt.Sprintf("%p%v", f, args)
	index, ok := g.callKeys[key]
	if !ok {
		index = len(g.calls)
		g.callKeys[key] = index
		g.calls = append(g.calls, call{f, append([]Node(nil), args...)})
	}
	c := g.intern(node{op: opCall, bits: uint64(index)})
	results := make([]Node, f.Results)
	for i := range results {
		results[i] = g.intern(node{op: opResult, n: 1, args: [3]Node{c}, bits: uint64(i)})
	}
	return results
}

// apply returns the node for an operation of the machine, simplified.
func (g *Graph) apply(op vec.Op, args ...Node) Node {
	d := node{op: op, n: uint8(len(args))}
	copy(d.args[:], args)
	var v [3]float64
	constant := true
	for i, a := range args {
		value, ok := g.Value(a)
		v[i], constant = value, constant && ok
	}
	if constant {
		return g.Const(vec.Scalar(op, v[0], v[1], v[2]))
	}
	if op == vec.Add || op == vec.Mul {
		// One order for both operands lets a + b meet b + a. A constant goes second.
		if a, b := d.args[0], d.args[1]; g.isConst(a) || a > b && !g.isConst(b) {
			d.args[0], d.args[1] = b, a
		}
	}
	if simpler, ok := g.simplify(op, d.args[0], d.args[1], d.args[2]); ok {
		return simpler
	}
	return g.intern(d)
}

// simplify knows the identities that leave every finite result as it was.
func (g *Graph) simplify(op vec.Op, a, b, c Node) (Node, bool) {
	k, constant := g.Value(b)
	switch op {
	case vec.Add:
		if b == Zero {
			return a, true
		}
		if x, by := g.scaled(b); by == -1 {
			return g.Sub(a, x), true
		}
		if x, by := g.scaled(a); by == -1 {
			return g.Sub(b, x), true
		}
	case vec.Sub:
		if a == b {
			return Zero, true
		}
		if x, by := g.scaled(b); by != 1 || constant || a == Zero {
			return g.Add(a, g.Scale(-by, x)), true
		}
	case vec.Mul:
		if b == Zero {
			return Zero, true
		}
		if b == One {
			return a, true
		}
		if x, by := g.scaled(a); constant && (by == -1 || k == -1 && by != 1) {
			return g.Scale(k*by, x), true
		}
	case vec.Div:
		if fraction, _ := math.Frexp(k); constant && math.Abs(fraction) == 0.5 {
			return g.Scale(1/k, a), true
		}
	case vec.Select:
		switch {
		case a == Zero:
			return c, true
		case a == One:
			return b, true
		case b == One && c == Zero:
			return a, true
		}
	}
	return 0, false
}

// scaled splits n into a node and a constant factor.
func (g *Graph) scaled(n Node) (Node, float64) {
	if d := g.nodes[n]; d.op == vec.Mul {
		if k, ok := g.Value(d.args[1]); ok {
			return d.args[0], k
		}
	}
	return n, 1
}

// Add returns a + b.
func (g *Graph) Add(a, b Node) Node { return g.apply(vec.Add, a, b) }

// Sub returns a − b.
func (g *Graph) Sub(a, b Node) Node { return g.apply(vec.Sub, a, b) }

// Mul returns a · b.
func (g *Graph) Mul(a, b Node) Node { return g.apply(vec.Mul, a, b) }

// Scale returns k · a.
func (g *Graph) Scale(k float64, a Node) Node { return g.Mul(a, g.Const(k)) }

// Div returns a / b.
func (g *Graph) Div(a, b Node) Node { return g.apply(vec.Div, a, b) }

// Min returns the lesser of a and b.
func (g *Graph) Min(a, b Node) Node { return g.apply(vec.Min, a, b) }

// Max returns the greater of a and b.
func (g *Graph) Max(a, b Node) Node { return g.apply(vec.Max, a, b) }

// Less returns the truth of a < b.
func (g *Graph) Less(a, b Node) Node { return g.apply(vec.Less, a, b) }

// LessEq returns the truth of a ≤ b.
func (g *Graph) LessEq(a, b Node) Node { return g.apply(vec.LessEq, a, b) }

// Equal returns the truth of a = b.
func (g *Graph) Equal(a, b Node) Node { return g.apply(vec.Equal, a, b) }

// Select returns a where the truth value c holds, and b elsewhere. The other may be NaN.
func (g *Graph) Select(c, a, b Node) Node { return g.apply(vec.Select, c, a, b) }

// Not returns the opposite of a truth value.
func (g *Graph) Not(a Node) Node { return g.Sub(One, a) }

// And returns the truth of a and b; where a is false, b may be NaN.
func (g *Graph) And(a, b Node) Node { return g.Select(a, b, Zero) }

// Or returns the truth of a or b; where a is true, b may be NaN.
func (g *Graph) Or(a, b Node) Node { return g.Select(a, One, b) }

// Otherwise returns a, or b where a is NaN.
func (g *Graph) Otherwise(a, b Node) Node { return g.apply(vec.Otherwise, a, b) }

// Abs returns |a|.
func (g *Graph) Abs(a Node) Node { return g.apply(vec.Abs, a) }

// Sqrt returns √a.
func (g *Graph) Sqrt(a Node) Node { return g.apply(vec.Sqrt, g.radicand(a)) }

// radicand takes a number just below 0 for 0. A tank that empties, or a substrate that runs out,
// reaches 0 only to within the error of its integration, and must still have a root.
func (g *Graph) radicand(a Node) Node {
	return g.Select(g.Less(g.Abs(g.Add(a, g.Const(0.5e-9))), g.Const(0.5e-9)), Zero, a)
}

// Floor returns ⌊a⌋.
func (g *Graph) Floor(a Node) Node { return g.apply(vec.Floor, a) }

// Ceil returns ⌈a⌉.
func (g *Graph) Ceil(a Node) Node { return g.Scale(-1, g.Floor(g.Scale(-1, a))) }

// Exp returns eᵃ.
func (g *Graph) Exp(a Node) Node { return g.apply(vec.Exponential, a) }

// Log returns ln a.
func (g *Graph) Log(a Node) Node { return g.apply(vec.Logarithm, a) }

// Tanh returns tanh a.
func (g *Graph) Tanh(a Node) Node { return g.apply(vec.TanhOp, a) }

// RoughPow returns aᵏ within 7%, quickly, for a ≥ 0 and |k| ≤ ½.
func (g *Graph) RoughPow(a, k Node) Node { return g.apply(vec.RoughPow, a, k) }

// Pow returns aᵇ. Whole powers of whole numbers are exact as far as 10¹².
func (g *Graph) Pow(a, b Node) Node {
	k, constant := g.Value(b)
	if base, ok := g.Value(a); ok && constant {
		return g.Const(math.Pow(base, k))
	}
	switch {
	case !constant:
		return g.variablePow(a, b)
	case k == 0:
		return One
	case k < 0:
		return g.Div(One, g.Pow(a, g.Const(-k)))
	case k == 0.5:
		return g.Sqrt(a)
	case k != math.Floor(k):
		return g.Exp(g.Scale(k, g.Log(g.radicand(a))))
	case k > 1024:
		return g.variablePow(a, b)
	case math.Mod(k, 2) == 1:
		return g.Mul(a, g.Pow(a, g.Const(k-1)))
	}
	half := g.Pow(a, g.Const(k/2))
	return g.Mul(half, half)
}

func (g *Graph) variablePow(a, b Node) Node {
	whole := func(n Node) Node { return g.Equal(n, g.Floor(n)) }
	size := g.Exp(g.Mul(b, g.Log(g.Abs(a))))
	size = g.Select(g.And(whole(a), g.And(whole(b), g.Less(Zero, b))), g.Floor(g.Add(size, g.Const(0.5))), size)
	sign := g.Select(whole(g.Scale(0.5, b)), One, g.Select(whole(b), g.Const(-1), g.Const(math.NaN())))
	return g.Select(g.Equal(b, Zero), One, g.Mul(size, g.Select(g.Less(a, Zero), sign, One)))
}
