package lanes

import (
	"slices"

	"gnrun/internal/vec"
)

// A Copier copies formulas from one graph into another, replacing some nodes on the way. It only
// reads the first graph.
type Copier struct {
	to, from *Graph
	copies   map[Node]Node
	product  func(Node) Node // if set, copies products and quotients
}

// CopyFrom returns a copier into g. Every input that a copied formula needs must be bound.
func (g *Graph) CopyFrom(from *Graph) *Copier {
	return &Copier{to: g, from: from, copies: map[Node]Node{}}
}

// Bind has each of old replaced by the same element of with.
func (c *Copier) Bind(old, with []Node) *Copier {
	for i, n := range old {
		c.copies[n] = with[i]
	}
	return c
}

// Copy returns the copies of some nodes.
func (c *Copier) Copy(nodes ...Node) []Node {
	copies := make([]Node, len(nodes))
	for i, n := range nodes {
		copies[i] = c.one(n)
	}
	return copies
}

func (c *Copier) one(n Node) Node {
	made, ok := c.copies[n]
	if ok {
		return made
	}
	switch d := c.from.nodes[n]; {
	case d.op == opInput:
		panic("lanes: an input is not bound")
	case d.op == opConst:
		made = c.to.intern(d)
	case d.op == opResult:
		call := c.from.calls[c.from.nodes[d.args[0]].bits]
		results := c.to.Call(call.fn, c.Copy(call.args...)...)
		for i, r := range results {
			// A call's results are numbered in a row.
			if sibling := n - Node(d.bits) + Node(i); c.copies[sibling] == Zero {
				c.copies[sibling] = r
			}
		}
		made = results[d.bits]
	case c.product != nil && c.from.isProduct(n):
		made = c.product(n)
	default:
		made = c.to.apply(d.op, c.Copy(d.args[:d.n]...)...)
	}
	c.copies[n] = made
	return made
}

func (g *Graph) isProduct(n Node) bool { return g.nodes[n].op == vec.Mul || g.nodes[n].op == vec.Div }

// uses counts how often each node is an operand on the way to the roots, or is a root.
func (g *Graph) uses(roots []Node) []int {
	uses := make([]int, len(g.nodes))
	for _, r := range roots {
		uses[r]++
	}
	for n := len(g.nodes) - 1; n >= 0; n-- {
		if uses[n] > 0 {
			for _, a := range g.operands(Node(n)) {
				uses[a]++
			}
		}
	}
	return uses
}

// Dependents reports, for each node, whether it is or depends on one of the given nodes.
func (g *Graph) Dependents(of ...Node) []bool {
	depends := make([]bool, len(g.nodes))
	for _, n := range of {
		depends[n] = true
	}
	for n := range g.nodes {
		for _, a := range g.operands(Node(n)) {
			depends[n] = depends[n] || depends[a]
		}
	}
	return depends
}

// Kinked reports whether the roots may have a kink or a jump in the varying nodes. A called function may.
func (g *Graph) Kinked(roots, varying []Node) bool {
	varies, uses := g.Dependents(varying...), g.uses(roots)
	for n, node := range g.nodes {
		if varies[n] && uses[n] > 0 && slices.Contains([]vec.Op{vec.Min, vec.Max, vec.Abs, vec.Less, vec.LessEq, opCall}, node.op) {
			return true
		}
	}
	return false
}

// Invariants returns the largest parts of the roots that are not constants and do not depend on
// the varying nodes: what a loop over those can compute beforehand.
func (g *Graph) Invariants(roots, varying []Node) []Node {
	varies, uses := g.Dependents(varying...), g.uses(roots)
	parts := slices.Clone(roots)
	for n := range g.nodes {
		if varies[n] && uses[n] > 0 {
			parts = append(parts, g.operands(Node(n))...)
		}
	}
	parts = slices.DeleteFunc(parts, func(n Node) bool { return varies[n] || g.isConst(n) })
	slices.Sort(parts)
	return slices.Compact(parts)
}

// Poles returns the parts of the roots that depend on the varying nodes and must keep their sign
// for the roots to stay smooth: factors of denominators, and arguments of √ and ln.
func (g *Graph) Poles(roots, varying []Node) []Node {
	varies, uses := g.Dependents(varying...), g.uses(roots)
	divides := make([]bool, len(g.nodes))
	var poles []Node
	for n := Node(len(g.nodes) - 1); n >= 0; n-- {
		d := g.nodes[n]
		if uses[n] == 0 || !varies[n] {
			continue
		}
		if d.op == vec.Div {
			divides[d.args[1]] = true
		}
		if d.op == vec.Sqrt || d.op == vec.Logarithm {
			poles = append(poles, d.args[0])
		}
		switch {
		case !divides[n] || d.op == vec.Exponential || d.op == vec.Sqrt:
		case d.op == vec.Abs:
			divides[d.args[0]] = true
		case g.isProduct(n):
			divides[d.args[0]], divides[d.args[1]] = true, true
		default:
			poles = append(poles, n)
		}
	}
	return poles
}

// Switches returns formulas that change sign at each switch, and at the middle of each pulse, within
// the roots that depends on the clock and on none of the others. The new nodes join g.
func (g *Graph) Switches(roots []Node, clock Node, others []Node) []Node {
	timed, mixed := g.Dependents(clock), g.Dependents(others...)
	var switches []Node
	for i, uses := range g.uses(roots) {
		n, d := Node(i), g.nodes[i]
		if uses == 0 || !timed[n] || mixed[n] {
			continue
		}
		switch {
		case d.op == vec.Less || d.op == vec.LessEq:
			switches = append(switches, g.Sub(n, g.Const(0.5)))
		case d.op == vec.Abs || d.op == vec.Mul && d.args[0] == d.args[1]:
			switches = append(switches, d.args[0])
		case d.op == vec.Floor:
			// A step may span several jumps, so the floor is watched modulo more than 2.
			for _, modulus := range []float64{2, 7, 31} {
				rest := g.Sub(n, g.Scale(modulus, g.Floor(g.Scale(1/modulus, g.Add(n, g.Const(0.5))))))
				switches = append(switches, g.Sub(rest, g.Const(modulus/2-0.25)))
			}
		}
	}
	return switches
}

// Signals returns the parts of the roots that depend on the clock and on none of the others: those
// that are constant between jumps, and the rest.
func (g *Graph) Signals(roots []Node, clock Node, others []Node) (stepwise, rest []Node) {
	timed, mixed := g.Dependents(clock), g.Dependents(others...)
	for i, uses := range g.uses(roots) {
		n, d := Node(i), g.nodes[i]
		switch {
		case uses == 0 || !timed[n] || mixed[n] || n == clock || d.op == opCall:
		case d.op == vec.Floor || d.op == vec.Less || d.op == vec.LessEq,
			d.op == opResult && g.calls[g.nodes[d.args[0]].bits].fn.Stepwise:
			stepwise = append(stepwise, n)
		default:
			rest = append(rest, n)
		}
	}
	return stepwise, rest
}

// Regroup has the copier rearrange the products and quotients within the roots, which changes
// only their rounding. Factors that do not depend on the varying nodes come together, a product
// divides at most once, and a denominator that several share is inverted once.
func (c *Copier) Regroup(roots, varying []Node) *Copier {
	from, to := c.from, c.to
	varies, uses := from.Dependents(varying...), from.uses(roots)
	divisions := make([]int, len(from.nodes))
	for n, d := range from.nodes {
		if d.op == vec.Div && uses[n] > 0 {
			divisions[d.args[1]]++
		}
	}
	multiply := func(factors []Node) Node {
		slices.Sort(factors)
		product := One
		for _, f := range factors {
			product = to.Mul(product, f)
		}
		return product
	}
	c.product = func(root Node) Node {
		steady := One
		var above, below []Node
		var gather func(n Node, inverted bool)
		gather = func(n Node, inverted bool) {
			switch d := from.nodes[n]; {
			case n == root || varies[n] && uses[n] == 1 && from.isProduct(n):
				gather(d.args[0], inverted)
				gather(d.args[1], inverted != (d.op == vec.Div))
			case !varies[n] && inverted:
				steady = to.Div(steady, c.one(n))
			case !varies[n]:
				steady = to.Mul(steady, c.one(n))
			case !inverted:
				above = append(above, c.one(n))
			case divisions[n] > 1:
				above = append(above, to.Div(One, c.one(n)))
			default:
				below = append(below, c.one(n))
			}
		}
		gather(root, false)
		if len(above) == 0 {
			return to.Div(steady, multiply(below))
		}
		return to.Mul(to.Div(multiply(above), multiply(below)), steady)
	}
	return c
}

// Terms writes n as a sum whose terms each depend on as few of the varying nodes as linearity
// allows, so that its expectation can be taken term by term. The new nodes join g.
func (g *Graph) Terms(n Node, varying []Node) []Node {
	varies := g.Dependents(varying...)
	budget := 1000 // a shared subexpression can double the count at every level
	var split func(n Node) []Node
	each := func(n Node, f func(Node) Node) []Node {
		terms := split(n)
		for i := range terms {
			terms[i] = f(terms[i])
		}
		return terms
	}
	split = func(n Node) []Node {
		d := g.nodes[n]
		a, b, c := d.args[0], d.args[1], d.args[2]
		budget--
		if !varies[n] || budget < 0 {
			return []Node{n}
		}
		switch {
		case d.op == vec.Add:
			return append(split(a), split(b)...)
		case d.op == vec.Sub:
			return append(split(a), each(b, func(t Node) Node { return g.Scale(-1, t) })...)
		case g.isProduct(n) && !varies[b]:
			return each(a, func(t Node) Node { return g.apply(d.op, t, b) })
		case d.op == vec.Mul && !varies[a]:
			return each(b, func(t Node) Node { return g.Mul(a, t) })
		case d.op == vec.Select && !varies[a]:
			return append(each(b, func(t Node) Node { return g.Select(a, t, Zero) }),
				each(c, func(t Node) Node { return g.Select(a, Zero, t) })...)
		}
		return []Node{n}
	}
	return split(n)
}
