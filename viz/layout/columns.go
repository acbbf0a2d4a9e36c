package layout

import "slices"

// A visit is a transition or a place, as a walk along the flow meets it.
// The walk's order is the first guess at the order from top to bottom.
type visit struct{ node, edge int }

// columns gives each transition a column from 0, so that as many arcs as possible run to the right.
func (g *graph) columns() ([]int, []visit) {
	finished, back, visits := g.walk()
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
	// A transition that sends more arcs on than it receives moves up to its readers.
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
	return columns, visits
}

// walk goes depth first through the transitions. It returns them in the order finished, and
// marks the places that close a loop. Authors list transitions along the flow, so the walk
// starts from the first in the file, and a loop is cut where it returns to its first transition.
func (g *graph) walk() (finished []int, back []bool, visits []visit) {
	back = make([]bool, len(g.edges))
	seen, open := make([]bool, len(g.nodes)), make([]bool, len(g.nodes))
	closing := make([][]visit, len(g.nodes))
	var enter func(t int)
	enter = func(t int) {
		seen[t], open[t] = true, true
		visits = append(visits, visit{t, none})
		for _, e := range g.nodes[t].outputs {
			switch to := g.edges[e].to; {
			case !g.edges[e].joins():
			case open[to]:
				back[e], closing[to] = true, append(closing[to], visit{none, e})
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
		open[t], finished = false, append(finished, t)
	}
	for t := range g.nodes {
		if !seen[t] {
			enter(t)
		}
	}
	return finished, back, visits
}
