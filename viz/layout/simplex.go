package layout

import "math"

// A program asks for whole numbers y that minimise Σ cost[v]·y[v], subject to constraints of the form
// y[lower] − y[upper] ≥ gap. Its dual is a minimum-cost flow, so the network simplex method solves
// it in a sparse tree where a general solver would need a dense matrix.
type program struct {
	cost        []int
	constraints []constraint
	effort      int // spent by solve, in the units of the search
}

type constraint struct{ upper, lower, gap int }

func (p *program) variable() int {
	p.cost = append(p.cost, 0)
	return len(p.cost) - 1
}

// below keeps lower at least gap under upper. Such constraints must not form a cycle.
func (p *program) below(upper, lower, gap int) {
	p.constraints = append(p.constraints, constraint{upper, lower, gap})
}

// stretch is below, with a price on the distance.
func (p *program) stretch(upper, lower, gap, price int) {
	p.below(upper, lower, gap)
	p.cost[lower] += price
	p.cost[upper] -= price
}

// near puts a price on |y[a] − y[b]|, through an extra variable that is at most both.
func (p *program) near(a, b, price int) {
	top := p.variable()
	p.stretch(top, a, 0, price)
	p.stretch(top, b, 0, price)
}

// A treeNode is a variable in the spanning tree of constraints that are tight.
type treeNode struct {
	parent, child, next, previous *treeNode
	y, depth                      int
	flow                          int  // on the constraint that ties it to its parent
	up                            bool // that constraint points from it to its parent
}

func (p *program) solve() []int {
	const far = 1 << 28
	nodes, root := make([]treeNode, len(p.cost)), &treeNode{}
	for v, cost := range p.cost {
		nodes[v] = treeNode{y: far, depth: 1, flow: -cost, up: true}
		if cost > 0 {
			nodes[v] = treeNode{y: -far, depth: 1, flow: cost}
		}
		nodes[v].attach(root)
	}
	// Block pivoting: the most violated constraint of each block enters the tree, until a whole round finds none.
	block := int(math.Sqrt(float64(len(p.constraints))))/2 + 1
	for at, satisfied := 0, 0; satisfied < len(p.constraints); {
		worst, slack := 0, 0
		for range block {
			r := p.constraints[at]
			if s := nodes[r.lower].y - nodes[r.upper].y - r.gap; s < slack {
				worst, slack = at, s
			}
			at++
			if at == len(p.constraints) {
				at = 0
			}
		}
		p.effort += block
		satisfied += block
		if slack < 0 {
			p.effort += 20 + 2*pivot(&nodes[p.constraints[worst].upper], &nodes[p.constraints[worst].lower], slack)
			satisfied = 0
		}
	}
	y := make([]int, len(nodes))
	for v := range nodes {
		y[v] = nodes[v].y
	}
	return y
}

// pivot sends flow around the cycle that a violated constraint closes, and swaps that constraint for the one
// whose flow falls to zero. Taking the last such constraint from the cycle's apex keeps the method from cycling.
// It returns how many nodes moved.
func pivot(upper, lower *treeNode, slack int) int {
	var leaving *treeNode
	amount, onLower := math.MaxInt, false
	u, l := upper, lower
	for u != l {
		if u.depth > l.depth {
			if u.up && u.flow < amount {
				leaving, amount, onLower = u, u.flow, false
			}
			u = u.parent
		} else {
			if !l.up && l.flow <= amount {
				leaving, amount, onLower = l, l.flow, true
			}
			l = l.parent
		}
	}
	upper.send(u, -amount)
	lower.send(u, amount)

	top, parent, up, shift := upper, lower, true, slack
	if onLower {
		top, parent, up, shift = lower, upper, false, -slack
	}
	for k := top; parent != leaving; {
		next := k.parent
		k.detach()
		k.attach(parent)
		k.flow, amount = amount, k.flow
		k.up, up = up, !k.up
		parent, k = k, next
	}
	return top.shift(shift)
}

// send adds flow towards the root, from k as far as apex.
func (k *treeNode) send(apex *treeNode, amount int) {
	for ; k != apex; k = k.parent {
		if k.up {
			k.flow += amount
		} else {
			k.flow -= amount
		}
	}
}

func (k *treeNode) attach(parent *treeNode) {
	k.parent, k.previous, k.next = parent, nil, parent.child
	if k.next != nil {
		k.next.previous = k
	}
	parent.child = k
}

func (k *treeNode) detach() {
	if k.previous != nil {
		k.previous.next = k.next
	} else {
		k.parent.child = k.next
	}
	if k.next != nil {
		k.next.previous = k.previous
	}
}

// shift moves a subtree, and returns its size.
func (k *treeNode) shift(by int) int {
	k.y, k.depth = k.y+by, k.parent.depth+1
	size := 1
	for c := k.child; c != nil; c = c.next {
		size += c.shift(by)
	}
	return size
}
