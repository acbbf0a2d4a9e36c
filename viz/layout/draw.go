package layout

import "math"

// Widths, in points.
const (
	margin      = 14.0
	trackGap    = 10.0
	inputLength = 38.0 // of the straight line into a bar
	placeOffset = 60.0 // from a bar to the centres of its places
	countWidth  = 30.0
	labelIndent = 12.0 // from a bar to its places' labels
)

// A column has the x of its bars and of its places, and the channel to its right starts at right.
type column struct{ bar, place, right float64 }

// draw turns the present order into coordinates.
func (d *diagram) draw() *Layout {
	h := d.rows()
	columns := d.measure()
	corners := map[*link][]Point{}
	x := 0.0
	for c, links := range d.channels {
		columns[c] = column{x + columns[c].bar, x + columns[c].place, x + columns[c].right}
		risers, tracks := h.tracks(links)
		for _, r := range risers {
			at := columns[c].right + trackGap*float64(r.track+1)
			corners[r.link] = append(corners[r.link], Point{at, r.from}, Point{at, r.to})
		}
		x = columns[c].right + trackGap*float64(max(tracks, 1))
	}

	l := &Layout{Crossings: d.crossings()}
	for t, it := range d.bars {
		x, top := columns[it.first].bar, h.y(it.top)-barEnd
		l.Transitions = append(l.Transitions, Transition{
			Name: d.nodes[t].name, Top: Point{x, top}, Bottom: Point{x, h.y(it.bottom) + barEnd},
			Label: d.nodes[t].label.at(x, top-MarkHeight-labelLift),
		})
	}
	for i, e := range d.edges {
		p := Place{Name: e.name, Centre: Point{Y: h.y(h.placeAt[i])}}
		if e.from == none {
			p.Centre.X = columns[d.bars[e.to].first-1].place
		} else {
			at := columns[d.bars[e.from].first]
			p.Centre.X = at.place
			start := Point{at.bar, p.Centre.Y}
			p.In = &Arc{e.from, []Point{start, {at.place - Radius, start.Y}}, countBox(start, 1)}
		}
		if e.to != none {
			points := []Point{{p.Centre.X + Radius, p.Centre.Y}}
			for _, link := range d.routes[i] {
				points = append(points, corners[link]...)
			}
			last := Point{l.Transitions[e.to].Top.X, points[len(points)-1].Y}
			p.Out = &Arc{e.to, append(points, last), countBox(last, -1)}
		}
		p.Label = e.label.at(p.Centre.X+d.labelShift(e.label), p.Centre.Y-d.labelRise())
		l.Places = append(l.Places, p)
	}
	l.crop()
	return l
}

// labelShift is how far the middle of a place's label is from the circle's.
func (g *graph) labelShift(label text) float64 {
	if g.centred {
		return 0
	}
	return 1 - Radius - label.width/2
}

// countBox is the room under an arc, on the right (side 1) or left (side −1) of its bar.
func countBox(at Point, side float64) Box {
	x := at.X + side*(leastGap+countWidth/2)
	return Box{Point{x - countWidth/2, at.Y + leastGap}, Point{x + countWidth/2, at.Y + leastGap + CountFont + 1}}
}

// measure sizes each column, as if it began at 0.
func (d *diagram) measure() []column {
	type extent struct{ bar, before, after float64 } // half a bar's label; left and right of a place's centre
	extents := make([]extent, len(d.channels))
	fit := func(e *extent, place int) {
		label := d.edges[place].label
		e.before = max(e.before, Radius, label.width/2-d.labelShift(label))
		e.after = max(e.after, Radius, label.width/2+d.labelShift(label))
	}
	for _, it := range d.order {
		e := &extents[it.first]
		switch it.kind {
		case source:
			fit(e, it.index)
		case bar:
			e.bar = max(e.bar, d.nodes[it.index].label.width/2+leastGap)
			for _, place := range d.nodes[it.index].outputs {
				fit(e, place)
			}
		}
	}
	columns := make([]column, len(extents))
	for c, e := range extents {
		at := &columns[c]
		at.place = math.Ceil(e.before)
		if e.bar > 0 {
			at.bar = math.Ceil(max(inputLength, e.bar))
			at.place = at.bar + max(placeOffset, labelIndent+at.place)
		}
		at.right = math.Ceil(max(at.place+e.after, at.bar+e.bar))
	}
	return columns
}

// crop moves the figure into the corner and gives it its size.
func (l *Layout) crop() {
	var points []*Point
	for i := range l.Transitions {
		t := &l.Transitions[i]
		points = append(points, &t.Top, &t.Bottom, &t.Label.Box.Min, &t.Label.Box.Max)
	}
	low, high := l.Transitions[0].Top, l.Transitions[0].Top
	include := func(p Point, r float64) {
		low, high = Point{min(low.X, p.X-r), min(low.Y, p.Y-r)}, Point{max(high.X, p.X+r), max(high.Y, p.Y+r)}
	}
	for i := range l.Places {
		p := &l.Places[i]
		include(p.Centre, Radius)
		points = append(points, &p.Centre, &p.Label.Box.Min, &p.Label.Box.Max)
		for _, arc := range p.Arcs() {
			points = append(points, &arc.Count.Min, &arc.Count.Max)
			for j := range arc.Points {
				points = append(points, &arc.Points[j])
			}
		}
	}
	for _, p := range points {
		include(*p, 0)
	}
	dx, dy := margin-math.Floor(low.X), margin-math.Floor(low.Y)
	for _, p := range points {
		p.X, p.Y = p.X+dx, p.Y+dy
	}
	l.Width, l.Height = math.Ceil(high.X+dx+margin), math.Ceil(high.Y+dy+margin)
}
