package layout

import "math"

// A program asks for whole numbers y that minimise Σ cost[v]·y[v], subject to rules of the form
// y[lower] − y[upper] ≥ gap. Its dual is a minimum-cost flow, so the network simplex method solves
// it in a sparse tree where a general solver would need a dense matrix.
type program struct {
	cost   []int
	rules  []rule
	effort int // spent by solve, in the units of the search
}

type rule struct{ upper, lower, gap int }

func (p *program) variable() int {
	p.cost = append(p.cost, 0)
	return len(p.cost) - 1
}

// below keeps lower at least gap under upper. Such rules must not form a cycle.
func (p *program) below(upper, lower, gap int) { p.rules = append(p.rules, rule{upper, lower, gap}) }

// stretch is below, with a price on the distance.
func (p *program) stretch(upper, lower, gap, price int) {
	p.below(upper, lower, gap)
	p.cost[lower] += price
	p.cost[upper] -= price
}

// near puts a price on |y[a] − y[b]|, through a variable that rests on the higher of the two.
func (p *program) near(a, b, price int) {
	top := p.variable()
	p.stretch(top, a, 0, price)
	p.stretch(top, b, 0, price)
}

// A knot is a variable in the spanning tree of rules that hold exactly.
type knot struct {
	parent, child, next, previous *knot
	y, depth                      int
	flow                          int  // on the rule that ties it to its parent
	up                            bool // that rule points from it to its parent
}

func (p *program) solve() []int {
	const far = 1 << 28
	knots, root := make([]knot, len(p.cost)), &knot{}
	for v, cost := range p.cost {
		knots[v] = knot{y: far, depth: 1, flow: -cost, up: true}
		if cost > 0 {
			knots[v] = knot{y: -far, depth: 1, flow: cost}
		}
		knots[v].hang(root)
	}
	// The most broken rule of each block enters the tree, until a whole round finds none.
	block := int(math.Sqrt(float64(len(p.rules))))/2 + 1
	for at, sound := 0, 0; sound < len(p.rules); {
		worst, slack := 0, 0
		for range block {
			r := p.rules[at]
			if s := knots[r.lower].y - knots[r.upper].y - r.gap; s < slack {
				worst, slack = at, s
			}
			if at++; at == len(p.rules) {
				at = 0
			}
		}
		p.effort += block
		if sound += block; slack < 0 {
			p.effort += 20 + 2*pivot(&knots[p.rules[worst].upper], &knots[p.rules[worst].lower], slack)
			sound = 0
		}
	}
	y := make([]int, len(knots))
	for v := range knots {
		y[v] = knots[v].y
	}
	return y
}

// pivot sends flow around the cycle that a broken rule closes, and swaps that rule for the one
// which runs dry. Taking the last such rule from the cycle's apex keeps the method from cycling.
// It returns how many knots moved.
func pivot(upper, lower *knot, slack int) int {
	var dry *knot
	amount, onLower := math.MaxInt, false
	u, l := upper, lower
	for u != l {
		if u.depth > l.depth {
			if u.up && u.flow < amount {
				dry, amount, onLower = u, u.flow, false
			}
			u = u.parent
		} else {
			if !l.up && l.flow <= amount {
				dry, amount, onLower = l, l.flow, true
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
	for k := top; parent != dry; {
		next := k.parent
		k.unhang()
		k.hang(parent)
		k.flow, amount = amount, k.flow
		k.up, up = up, !k.up
		parent, k = k, next
	}
	return top.shift(shift)
}

// send adds flow towards the root, from k as far as apex.
func (k *knot) send(apex *knot, amount int) {
	for ; k != apex; k = k.parent {
		if k.up {
			k.flow += amount
		} else {
			k.flow -= amount
		}
	}
}

func (k *knot) hang(parent *knot) {
	k.parent, k.previous, k.next = parent, nil, parent.child
	if k.next != nil {
		k.next.previous = k
	}
	parent.child = k
}

func (k *knot) unhang() {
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
func (k *knot) shift(by int) int {
	k.y, k.depth = k.y+by, k.parent.depth+1
	size := 1
	for c := k.child; c != nil; c = c.next {
		size += c.shift(by)
	}
	return size
}
