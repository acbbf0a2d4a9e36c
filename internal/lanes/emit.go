package lanes

import "gnrun/internal/vec"

// A step is an instruction whose registers are still named by the nodes they hold, or a call.
type step struct {
	op   vec.Op
	a, b Node
}

const nothing Node = -1

// An emitter orders a graph's operations for the accumulator machine. A node that is used once is
// computed where it is needed and stays in the accumulator; any other is stored.
type emitter struct {
	g      *Graph
	uses   []int
	stored []bool
	holds  Node // what the accumulator holds
	steps  []step
}

func emit(g *Graph, results []Node) []step {
	e := &emitter{g: g, uses: g.uses(results), stored: make([]bool, len(g.nodes)), holds: nothing}
	for _, r := range results {
		e.uses[r]++
	}
	for i, d := range g.nodes {
		switch n := Node(i); {
		case d.op == opConst || d.op == opInput || d.op == opResult:
			e.stored[n] = true
		case d.op == opCall && e.uses[n] > 0:
			e.store(g.operands(n)...)
			e.add(opCall, n, nothing)
			e.holds = nothing
		case e.uses[n] > 1:
			e.store(n)
		}
	}
	return e.steps
}

func (e *emitter) add(op vec.Op, a, b Node) { e.steps = append(e.steps, step{op, a, b}) }

func (e *emitter) store(nodes ...Node) {
	for _, n := range nodes {
		if n != nothing && !e.stored[n] {
			e.load(n)
			e.add(vec.Store, n, nothing)
			e.stored[n] = true
		}
	}
}

// chain leaves op's result in the accumulator, with x passing through it and a and b in registers.
func (e *emitter) chain(x Node, op vec.Op, a, b Node) {
	e.store(a, b)
	e.load(x)
	e.add(op, a, b)
}

// ready reports whether n is best read from its register.
func (e *emitter) ready(n Node) bool { return e.stored[n] && e.holds != n }

// ordered returns first the operand that should pass through the accumulator.
func (e *emitter) ordered(a, b Node) (x, other Node) {
	if e.g.isConst(a) || e.stored[a] && !e.stored[b] || e.ready(a) && !e.ready(b) && !e.g.isConst(b) {
		return b, a
	}
	return a, b
}

// uniform picks an operation's cheaper form when n is a constant.
func (e *emitter) uniform(n Node, general, constant vec.Op) vec.Op {
	if e.g.isConst(n) {
		return constant
	}
	return general
}

// factors returns the operands of a product that can be fused into its only user.
func (e *emitter) factors(n Node) (x, other Node, ok bool) {
	d := e.g.nodes[n]
	if d.op != vec.Mul || e.stored[n] {
		return 0, 0, false
	}
	x, other = e.ordered(d.args[0], d.args[1])
	return x, other, true
}

var mirrored = map[vec.Op]vec.Op{
	vec.Div: vec.DivInto, vec.Less: vec.Greater, vec.LessEq: vec.GreaterEq,
	vec.Min: vec.Min, vec.Max: vec.Max, vec.Equal: vec.Equal,
}

func (e *emitter) load(n Node) {
	d := e.g.nodes[n]
	a, b := d.args[0], d.args[1]
	mirror, mirrors := mirrored[d.op]
	switch x, other := e.ordered(a, b); {
	case e.holds == n:
	case e.stored[n]:
		e.add(e.uniform(n, vec.Load, vec.LoadK), n, nothing)
	case d.op == vec.Add:
		e.sum(x, other)
	case d.op == vec.Sub:
		e.difference(a, b)
	case d.op == vec.Mul && e.ready(x):
		e.add(e.uniform(other, vec.LoadMul, vec.LoadMulK), x, other)
	case d.op == vec.Mul && a == b:
		e.chain(x, vec.Square, nothing, nothing)
	case d.op == vec.Mul:
		e.chain(x, e.uniform(other, vec.Mul, vec.MulK), other, nothing)
	case d.n == 1:
		e.chain(a, d.op, nothing, nothing)
	case d.n == 3:
		e.chain(a, d.op, b, d.args[2])
	case mirrors && x != a:
		e.chain(b, mirror, a, nothing)
	default:
		e.chain(a, d.op, b, nothing)
	}
	e.holds = n
}

func (e *emitter) sum(a, b Node) {
	pairs := [2][2]Node{{b, a}, {a, b}}
	for _, p := range pairs {
		if x, y, ok := e.factors(p[0]); ok && (e.ready(x) || e.stored[x] && !e.stored[p[1]]) {
			e.chain(p[1], e.uniform(y, vec.AddMul, vec.AddMulK), x, y)
			return
		}
	}
	for _, p := range pairs {
		if x, y, ok := e.factors(p[0]); ok {
			e.chain(x, e.uniform(y, e.uniform(p[1], vec.MulAdd, vec.MulAddK), vec.MulKAdd), y, p[1])
			return
		}
	}
	if e.ready(a) && e.g.isConst(b) {
		e.add(vec.LoadAddK, a, b)
		return
	}
	e.chain(a, e.uniform(b, vec.Add, vec.AddK), b, nothing)
}

func (e *emitter) difference(a, b Node) {
	if x, y, ok := e.factors(b); ok && e.stored[x] {
		e.chain(a, vec.SubMul, x, y)
	} else if ok {
		e.chain(x, vec.MulSubFrom, y, a)
	} else if x, y, ok := e.factors(a); ok {
		e.chain(x, vec.MulSub, y, b)
	} else if x, _ := e.ordered(a, b); x == a {
		e.chain(a, vec.Sub, b, nothing)
	} else {
		e.chain(b, e.uniform(a, vec.SubFrom, vec.SubFromK), a, nothing)
	}
}
