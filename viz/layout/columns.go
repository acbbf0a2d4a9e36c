package layout

import "slices"

// A visit is a transition or a place, as a walk along the flow meets it.
// The walk's order is the first guess at the order from top to bottom.
type visit struct{ node, edge int }

// The orders in which a walk may take a transition's outputs. Authors list transitions along the
// flow, so byReader usually cuts each loop where its author would.
func (g *graph) byReader(a, b int) int     { return g.edges[a].to - g.edges[b].to }
func (g *graph) byColumn(a, b int) int     { return g.edges[a].column - g.edges[b].column }
func (g *graph) byLastReader(a, b int) int { return g.byReader(b, a) }

// A cut breaks the net's loops. It marks the places whose arcs run back, and lists each transition
// after all those that its other outputs lead to.
type cut struct {
	finished []int
	back     []bool
}

// cutAsWritten runs an arc back if it leads to a transition earlier in the file.
func (g *graph) cutAsWritten() (c cut) {
	for t := range slices.Backward(g.nodes) {
		c.finished = append(c.finished, t)
	}
	for _, e := range g.edges {
		c.back = append(c.back, e.joins() && e.to < e.from)
	}
	return c
}

// returns counts the arcs that run back.
func (g *graph) returns(columns []int) (n int) {
	for _, e := range g.edges {
		if e.joins() && columns[e.to] <= columns[e.from] {
			n++
		}
	}
	return n
}

// columns gives each transition a column from 0, so that the arcs that are not cut run to the right.
func (g *graph) columns(c cut) []int {
	finished, back := c.finished, c.back
	columns := make([]int, len(g.nodes))
	forward := func(e int) bool { return g.edges[e].joins() && !back[e] }
	for _, t := range slices.Backward(finished) {
		for _, e := range g.nodes[t].inputs {
			if forward(e) {
				columns[t] = max(columns[t], columns[g.edges[e].from]+1)
			}
		}
		if hint := g.nodes[t].hint.Column; hint > 0 {
			columns[t] = min(hint, MaxTransitions) - 1
		}
	}
	// A transition with more forward outputs than inputs moves right, to shorten its arcs.
	for _, t := range finished {
		pull, nearest := 0, 2*MaxTransitions
		for _, e := range g.nodes[t].outputs {
			if forward(e) {
				pull, nearest = pull+1, min(nearest, columns[g.edges[e].to])
			}
		}
		for _, e := range g.nodes[t].inputs {
			if g.edges[e].joins() {
				pull--
			}
		}
		if pull > 0 && g.nodes[t].hint.Column <= 0 {
			columns[t] = max(columns[t], nearest-1)
		}
	}
	used := slices.Compact(slices.Sorted(slices.Values(columns)))
	for t, c := range columns {
		columns[t], _ = slices.BinarySearch(used, c)
	}
	return columns
}

// walk goes depth first through the transitions, from the first in the file, and takes outputs in
// the given order. It cuts a loop where it returns to a transition.
func (g *graph) walk(order func(a, b int) int) (c cut, visits []visit) {
	c.back = make([]bool, len(g.edges))
	seen, open := make([]bool, len(g.nodes)), make([]bool, len(g.nodes))
	closing := make([][]visit, len(g.nodes))
	var enter func(t int)
	enter = func(t int) {
		seen[t], open[t] = true, true
		visits = append(visits, visit{t, none})
		for _, e := range slices.SortedStableFunc(slices.Values(g.nodes[t].outputs), order) {
			switch to := g.edges[e].to; {
			case !g.edges[e].joins():
			case open[to]:
				c.back[e] = true
				closing[to] = append(closing[to], visit{none, e})
			default:
				visits = append(visits, visit{none, e})
				if !seen[to] {
					enter(to)
				}
			}
		}
		// A returning arc passes under all that it loops around.
		slices.Reverse(closing[t])
		visits = append(visits, closing[t]...)
		open[t] = false
		c.finished = append(c.finished, t)
	}
	for t := range g.nodes {
		if !seen[t] {
			enter(t)
		}
	}
	return c, visits
}
