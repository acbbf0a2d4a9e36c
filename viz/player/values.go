package player

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"weak"

	"gnrun/gn"
	"gnrun/internal/chart"
)

// A page shows no more of a value than a reader can take in.
const (
	maxItems  = 400  // numbers and the like in a value written out in full
	maxPoints = 1000 // in a series
	maxCells  = 100  // along each side of a grid
)

// values turns values into what the page shows of them, and notes the charts among them.
type values struct {
	shown, charts table[rawJSON]
	plots         plots
	frame         int // in which values are now being made
	buffer        []byte

	offered map[weak.Pointer[chart.Offer]][]int64 // the charts of each offer that was taken
	memory  chart.Memory
}

// A compound is a value whose short form leaves something out.
type compound struct {
	Short  string  `json:"short"`
	Full   string  `json:"full,omitempty"`
	Charts []int64 `json:"charts,omitempty"`
}

// add returns the index of a field's value. A number is stored as a number, to be plotted, and
// anything else as text or a compound.
func (vs *values) add(f gn.Field) int64 {
	var text []byte
	if _, ok := f.Value.Number(); ok {
		vs.buffer = f.Value.AppendJSON(vs.buffer[:0])
		text = vs.buffer
	} else {
		text, _ = json.Marshal(vs.describe(f))
	}
	return vs.shown.find(text, func() rawJSON { return rawJSON(text) })
}

// addShort is add for a value that is only ever shown in a line of text.
func (vs *values) addShort(v gn.Value) int64 {
	if _, ok := v.Number(); ok {
		return vs.add(gn.Field{Value: v})
	}
	text, _ := json.Marshal(v.Short())
	return vs.shown.find(text, func() rawJSON { return rawJSON(text) })
}

func (vs *values) describe(f gn.Field) any {
	if vs.shown.bytes+vs.charts.bytes > maxSize { // within one step, which the recorder cannot cut
		return f.Value.Short()
	}
	if charts := chart.From(f.Value); len(charts) > 0 {
		return vs.plot(f.Name, charts)
	}
	short := f.Value.Short()
	if offer := chart.Offered(f.Value); offer != nil {
		return compound{Short: short, Charts: vs.take(f.Name, offer)}
	}
	if room := maxItems; fits(f.Value, &room) && f.Value.String() != short {
		return compound{Short: short, Full: f.Value.String()}
	}
	return short
}

// take plots an offer's charts the first time only, so that a value which lingers on a token does not
// cover those of later ones.
func (vs *values) take(name string, offer *chart.Offer) []int64 {
	if vs.offered == nil {
		vs.offered, vs.memory = map[weak.Pointer[chart.Offer]][]int64{}, chart.Memory{}
	}
	key := weak.Make(offer)
	if _, taken := vs.offered[key]; !taken {
		vs.offered[key] = vs.plot(name, offer.Draw(vs.memory)).Charts
	}
	return vs.offered[key]
}

// fits subtracts the items of v from room, and reports false as soon as room runs out.
func fits(v gn.Value, room *int) bool {
	text, _ := v.Text()
	items, _ := v.List()
	fields, _ := v.Fields()
	for _, f := range fields {
		items = append(items, f.Value)
	}
	*room -= 1 + len(text)/16
	for _, item := range items {
		if *room < 0 || !fits(item, room) {
			return false
		}
	}
	return *room >= 0
}

func (vs *values) plot(name string, charts []chart.Chart) compound {
	value := compound{Short: "‹chart›"}
	if len(charts) > 1 {
		value.Short = "‹" + strconv.Itoa(len(charts)) + " charts›"
	}
	for i, c := range charts {
		if c.Title == "" {
			c.Title = name
			if len(charts) > 1 {
				c.Title += " " + strconv.Itoa(i+1)
			}
		}
		text := reduce(c).Value().AppendJSON(nil)
		index := vs.charts.find(text, func() rawJSON { return rawJSON(text) })
		value.Charts = append(value.Charts, index)
		vs.plots.Frame.add(vs.frame)
		vs.plots.Chart = append(vs.plots.Chart, index)
	}
	return value
}

// reduce thins a chart to what a screen can show. It overwrites the chart's slices.
func reduce(c chart.Chart) chart.Chart {
	round := func(xs []float64) []float64 { return chart.Rounded(xs, chart.Digits(xs, 7)) }
	for i, s := range c.Series {
		s = s.Thinned(maxPoints)
		s.X, s.Y, s.Error = round(s.X), round(s.Y), round(s.Error)
		c.Series[i] = s
	}
	if len(c.Cells) == 0 {
		return c
	}
	columns, rows := chart.Spread(len(c.X), maxCells), chart.Spread(len(c.Cells), maxCells)
	if len(columns) < len(c.X) || len(rows) < len(c.Cells) {
		c.Note = strings.TrimSpace(fmt.Sprintf("%s (%d × %d of its %d × %d cells)", c.Note, len(columns), len(rows), len(c.X), len(c.Cells)))
	}
	c.X, c.Y, c.Cells, c.Labels = chart.Pick(c.X, columns), chart.Pick(c.Y, rows), chart.Pick(c.Cells, rows), chart.Pick(c.Labels, rows)
	digits := chart.Digits(slices.Concat(c.Cells...), 7)
	for i := range c.Cells {
		c.Cells[i] = chart.Rounded(chart.Pick(c.Cells[i], columns), digits)
	}
	for i := range c.Labels {
		c.Labels[i] = chart.Pick(c.Labels[i], columns)
	}
	return c
}
