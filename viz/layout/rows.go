package layout

import (
	"cmp"
	"math"
	"slices"
)

// Heights are whole units, and places stand a row apart.
const (
	unit = 14.0
	row  = 3 // units

	barEnd    = 16.0 // how far a bar goes on past its first and last line
	labelLift = 2.0  // between a label and what it names
	cornerGap = 8.0  // between a corner label and its arc
	leastGap  = 4.0
)

// What a unit of length costs. A bar would rather stretch than let an arc bend.
const (
	barCost    = 2
	heightCost = 2
	turnCost   = 1
	jogCost    = 8
	rowCost    = 100 // between bars with the same row hint
)

// A port is where a place's arc meets a bar.
type port struct {
	place int
	end   *end // nil for an output that no transition reads
	key   int
}

// A heights gives the level of every line, for one order of a diagram.
type heights struct {
	*diagram
	program
	level    []int // by variable, in units
	placeAt  []int // each place's variable
	ceiling  int
	floor    int
	disorder int // neighbouring ports that are not in the file's order
}

// rows finds the best heights for the present order.
func (d *diagram) rows() *heights {
	h := &heights{diagram: d, placeAt: make([]int, len(d.edges))}
	h.ceiling, h.floor = h.variable(), h.variable()
	h.stretch(h.ceiling, h.floor, 0, heightCost)
	previous := make([]*item, len(d.channels))
	var hinted *item
	for _, it := range d.order {
		h.addItem(it)
		h.below(h.ceiling, it.top, 0)
		h.below(it.bottom, h.floor, 0)
		var last *item
		for c := it.first; c <= it.last; c++ {
			if above := previous[c]; above != nil && above != last {
				h.below(above.bottom, it.top, d.separation(above, it))
			}
			last, previous[c] = previous[c], it
		}
		if it.row > 0 {
			if hinted != nil && hinted.row == it.row {
				h.near(hinted.top, it.top, rowCost)
			} else if hinted != nil {
				h.below(hinted.top, it.top, 2*row)
			}
			hinted = it
		}
	}
	for _, links := range d.channels {
		for _, l := range links {
			switch {
			case !l.turns():
				h.near(l.from.level, l.to.level, jogCost)
			case l.from.rank < l.to.rank:
				h.stretch(l.from.level, l.to.level, 0, turnCost)
			default:
				h.stretch(l.to.level, l.from.level, 0, turnCost)
			}
		}
	}
	h.level = h.solve()
	d.work += h.effort
	return h
}

// addItem makes the variables of an item and of the link ends at it.
func (h *heights) addItem(it *item) {
	it.top = h.variable()
	if it.kind != bar {
		it.bottom = it.top
		for _, l := range it.links {
			l.at(it).level = it.top
		}
		if it.kind == source {
			h.placeAt[it.index] = it.top
		}
		return
	}
	it.bottom = h.variable()
	h.stretch(it.top, it.bottom, 0, barCost)
	inputs, outputs := h.ports(it)
	above, gap := it.top, 0
	for _, p := range inputs {
		p.end.level = h.variable()
		h.below(above, p.end.level, gap)
		above, gap = p.end.level, row
	}
	h.below(above, it.bottom, 0)
	above, gap = it.top, 0
	for _, p := range outputs {
		v := h.variable()
		if h.placeAt[p.place] = v; p.end != nil {
			p.end.level = v
		}
		h.below(above, v, gap+len(h.edges[p.place].label.lines)-1)
		above, gap = v, row
	}
	h.below(above, it.bottom, 0)
}

// at returns the end of l that is at it.
func (l *link) at(it *item) *end {
	if l.from.item == it {
		return &l.from
	}
	return &l.to
}

// ports sorts a bar's inputs and outputs so that their links do not cross each other: first those
// that turn upwards, then those that go over the channel, then those that turn downwards.
func (h *heights) ports(it *item) (inputs, outputs []port) {
	for _, l := range it.links {
		sweep := (l.from.angle() - l.to.angle() + around) % around
		if l.to.item == it {
			inputs = append(inputs, port{l.place, &l.to, sweep})
		} else {
			outputs = append(outputs, port{l.place, &l.from, sweep})
		}
	}
	column := func(p port) int { return h.edges[p.place].column }
	compare := func(a, b port) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(column(a), column(b))) }
	slices.SortFunc(inputs, compare)
	slices.SortFunc(outputs, compare)

	// An output that nobody reads crosses nothing. It keeps its turn in the file, outside any loop.
	at := 0
	for _, place := range h.nodes[it.index].outputs {
		if h.edges[place].to != none {
			continue
		}
		for ; at < len(outputs); at++ {
			l := h.routes[outputs[at].place][0]
			if l.turns() && l.to.rank > it.rank || !l.turns() && column(outputs[at]) > h.edges[place].column {
				break
			}
		}
		outputs = slices.Insert(outputs, at, port{place: place})
		at++
	}
	for i := 1; i < len(outputs); i++ {
		if column(outputs[i-1]) > column(outputs[i]) {
			h.disorder++
		}
	}
	for i := 1; i < len(inputs); i++ {
		a, b := h.edges[inputs[i-1].place], h.edges[inputs[i].place]
		if a.from == none && b.from == none && a.row > b.row {
			h.disorder += 2
		}
	}
	return inputs, outputs
}

// separation returns the units between the lowest line of an item and the highest of the next.
func (d *diagram) separation(upper, lower *item) int {
	room := leastGap
	switch upper.kind {
	case bar:
		room += barEnd
	case source:
		room += Radius
	}
	switch lower.kind {
	case bar:
		room += barEnd + MarkHeight + labelLift + d.nodes[lower.index].label.height()
	case source:
		room += d.labelRise() + d.edges[lower.index].label.height()
	}
	units := int(math.Ceil(room / unit))
	if upper.kind != wire && lower.kind != wire {
		return (units + row - 1) / row * row
	}
	return units
}

// labelRise is how far a place's label stands above its arcs.
func (g *graph) labelRise() float64 {
	if g.centred {
		return Radius + labelLift
	}
	return cornerGap
}

// ugliness scores the result: length, bends, ports out of order, and loops that pass over the
// top, where papers draw them underneath.
func (h *heights) ugliness() int {
	const bendCost, disorderCost, overCost, selfOverCost = 40, 12, 5, 30
	score := h.disorder * disorderCost
	for v, cost := range h.cost {
		score += cost * h.level[v]
	}
	for _, links := range h.channels {
		for _, l := range links {
			if !l.turns() && h.level[l.from.level] != h.level[l.to.level] {
				score += bendCost
			} else if l.turns() && l.from.kind == bar && l.to.rank < l.from.rank {
				score += overCost
				if e := h.edges[l.place]; e.from == e.to {
					score += selfOverCost
				}
			}
		}
	}
	return score
}

// y returns a variable's height in points.
func (h *heights) y(v int) float64 { return unit * float64(h.level[v]-h.level[h.ceiling]) }
