package layout

import (
	"cmp"
	"slices"
)

// A diagram is a graph whose transitions have columns. Column 0 holds only source places,
// and channel c lies to the right of column c.
type diagram struct {
	*graph
	order    []*item   // from top to bottom; items that share no column may stand at one height
	bars     []*item   // by transition
	routes   [][]*link // by place: the way to the transition that reads it
	channels [][]*link
	work     int // spent on the search so far
}

type kind uint8

const (
	bar    kind = iota // a transition with its output places
	source             // a place that no transition fills
	wire               // the long horizontal part of an arc
)

// An item takes up some height in the columns from first to last.
type item struct {
	kind        kind
	index       int // of the transition, or of the place
	first, last int
	links       []*link
	row         int // the hint, or 0
	rank        int // grows with the position in order
	top, bottom int // the variables for its highest and lowest line
}

func (a *item) sharesColumn(b *item) bool { return a.first <= b.last && b.first <= a.last }

// A link is the part of an arc that lies in a channel. With both ends on one side it is a U-turn.
type link struct {
	place, channel int
	from, to       end
}

// An end is where a link meets an item, on the left or right side of the channel.
type end struct {
	*item
	right bool
	level int // the variable for its height
}

func (l *link) turns() bool { return l.from.right == l.to.right }

// newDiagram makes the items and links. After width columns the figure goes on in a new band.
func newDiagram(g *graph, columns []int, visits []visit, width int) *diagram {
	d := &diagram{graph: g, routes: make([][]*link, len(g.edges))}
	d.channels = make([][]*link, min(slices.Max(columns)+1, width)+1)
	for t, c := range columns {
		d.bars = append(d.bars, &item{kind: bar, index: t, first: c%width + 1, last: c%width + 1, row: max(g.nodes[t].hint.Row, 0)})
	}
	for _, v := range visits {
		if v.node != none {
			d.order = append(d.order, d.bars[v.node])
		} else if it := d.route(v.edge); it != nil {
			d.order = append(d.order, it)
		}
	}
	band := func(it *item) int {
		if it.kind == bar {
			return 2 * (columns[it.index] / width)
		}
		e := g.edges[it.index]
		if it.kind == source || columns[e.from]/width == columns[e.to]/width {
			return 2 * (columns[e.to] / width)
		}
		return 2*(columns[e.from]/width) + 1
	}
	slices.SortStableFunc(d.order, func(a, b *item) int { return cmp.Compare(band(a), band(b)) })
	d.obeyRows()
	return d
}

// route links a place to its reader, and returns the source or wire that this takes, if any.
func (d *diagram) route(place int) *item {
	join := func(channel int, from, to end) {
		l := &link{place, channel, from, to}
		d.routes[place] = append(d.routes[place], l)
		d.channels[channel] = append(d.channels[channel], l)
		from.links, to.links = append(from.links, l), append(to.links, l)
	}
	e := d.edges[place]
	to := d.bars[e.to]
	input := end{item: to, right: true}
	if e.from == none {
		it := &item{kind: source, index: place, first: to.first - 1, last: to.first - 1}
		join(it.last, end{item: it}, input)
		return it
	}
	from := d.bars[e.from]
	if to.first == from.first+1 {
		join(from.first, end{item: from}, input)
		return nil
	}
	it, back := &item{kind: wire, index: place, first: from.first + 1, last: to.first - 1}, to.first <= from.first
	if back {
		it.first, it.last = to.first, from.first
	}
	join(from.first, end{item: from}, end{item: it, right: !back})
	join(to.first-1, end{item: it, right: back}, input)
	return it
}

// obeyRows sorts the bars that have a row hint among themselves, and renews the ranks.
func (d *diagram) obeyRows() {
	var hinted []*item
	for _, it := range d.order {
		if it.row > 0 {
			hinted = append(hinted, it)
		}
	}
	slices.SortStableFunc(hinted, func(a, b *item) int { return cmp.Compare(a.row, b.row) })
	for i, it := range d.order {
		if it.row > 0 {
			d.order[i], hinted = hinted[0], hinted[1:]
		}
	}
	d.renumber()
}

// renumber leaves a free rank between neighbours, for trying an item there.
func (d *diagram) renumber() {
	for i, it := range d.order {
		it.rank = 2*i + 2
	}
}

func (d *diagram) position(it *item) int { return it.rank/2 - 1 }

func (d *diagram) move(it *item, to int) {
	from := d.position(it)
	d.order = slices.Insert(slices.Delete(d.order, from, from+1), to, it)
	d.renumber()
}

func (d *diagram) restore(order []*item) {
	copy(d.order, order)
	d.renumber()
}
