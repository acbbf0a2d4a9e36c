// Package chart carries charts as ordinary values, so that a net can put one on a token and the
// player or a plot can draw it without knowing where it came from.
//
// A chart is a record with a field "chart". A net file can write one as an expression:
//
//	{chart: 'line', title: 'Height', series: [{name: 'h', y: history(h)}]}
//
// On a page, the charts that share a title are redraws of one panel. So what changes from one to
// the next, such as a stage's number, belongs in Note. The redraws share their axes and colours,
// unless one would fill less than a twelfth of an axis or half of the colours. With Steady they always do.
//
// A Go value on a token can instead make a page an [Offer] of charts, which are drawn only if it asks.
//
//	a bundle of trajectories   Line, with a Thin series for each and a Bold one on top
//	a function of two numbers  Heat, with Points or curves over it
//	an error by update         Line, with Log
//	a fit against its targets  Scatter, with Diagonal
//	an equation with numbers   Text
//	a policy on a board        Grid, with Labels
package chart

import (
	"math"
	"slices"

	"gnrun/internal/expr"
)

// A Kind is a way of drawing.
type Kind string

// The kinds of chart.
const (
	Line    Kind = "line"
	Steps   Kind = "steps" // Y[i] holds from X[i] to X[i+1]; X may have one more item than Y
	Scatter Kind = "scatter"
	Grid    Kind = "grid" // a coloured cell for each of Cells, first row at the top, with Labels written on them
	Heat    Kind = "heat" // Cells as a smooth function of X and Y, on ordinary axes, under any Series
	Text    Kind = "text" // Lines, and no picture
)

var kinds = []Kind{Line, Steps, Scatter, Grid, Heat, Text}

// A Chart is one panel. The fields of its record have the same names in lower case, but Kind is "chart".
type Chart struct {
	Kind           Kind
	Title          string
	Note           string // a sentence under the picture
	XLabel, YLabel string
	Log, LogX      bool // a logarithmic y axis, and x axis
	Diagonal       bool // draw y = x, to compare a fit with its targets
	Series         []Series

	Steady bool // every redraw has the axes and colours that hold them all
	// XRange and YRange fix the ends of an axis, and Range those of the colours, as {low, high}.
	// What lies beyond is cut off, or has the last colour.
	XRange, YRange, Range []float64
	// XNames and YNames stand on an axis in place of the numbers 0, 1, 2 and so on.
	XNames, YNames []string

	X, Y   []float64   // the centres of the columns and rows of Cells, each rising or falling
	Cells  [][]float64 // [row][column]; NaN, or false in a record, is a cell with no value
	Labels [][]string  // [row][column], such as a policy's arrows; optional

	// Lines are a Text's. One with a single item runs across, and the items of the others line up in
	// columns. In a record, a line is a text, or a list of texts and numbers.
	Lines [][]string
}

// A Series is one curve. Its record has the fields name, x, y, error and style.
type Series struct {
	Name  string
	X, Y  []float64 // a record without x counts from 0
	Error []float64 // half the length of each point's error bar; optional
	Style Style
}

// A Style sets a series apart from the ordinary ones.
type Style string

// The styles.
const (
	Thin   Style = "thin"   // one of a bundle: those with one name share a faint colour and a line of the key
	Bold   Style = "bold"   // the one to look at
	Points Style = "points" // not joined, in a chart of any kind
)

// Inks numbers the colour of each series.
func (c Chart) Inks() []int {
	inks, bundles, next := make([]int, len(c.Series)), map[string]int{}, 0
	for i, s := range c.Series {
		ink, known := bundles[s.Name]
		if !known || s.Style != Thin {
			ink = next
			next++
		}
		if s.Style == Thin {
			bundles[s.Name] = ink
		}
		inks[i] = ink
	}
	return inks
}

// Value returns the chart as a record.
func (c Chart) Value() expr.Value {
	var r record
	r.text("chart", string(c.Kind))
	r.text("title", c.Title)
	r.text("note", c.Note)
	r.text("xlabel", c.XLabel)
	r.text("ylabel", c.YLabel)
	r.add("log", expr.Truth(true), c.Log)
	r.add("logx", expr.Truth(true), c.LogX)
	r.add("diagonal", expr.Truth(true), c.Diagonal)
	r.add("steady", expr.Truth(true), c.Steady)
	r.numbers("xrange", c.XRange)
	r.numbers("yrange", c.YRange)
	r.numbers("range", c.Range)
	r.add("xnames", texts(c.XNames), len(c.XNames) > 0)
	r.add("ynames", texts(c.YNames), len(c.YNames) > 0)
	r.add("series", listOf(c.Series, Series.value), len(c.Series) > 0)
	r.numbers("x", c.X)
	r.numbers("y", c.Y)
	r.add("cells", listOf(c.Cells, numbers), len(c.Cells) > 0)
	r.add("labels", listOf(c.Labels, texts), len(c.Labels) > 0)
	r.add("lines", listOf(c.Lines, texts), len(c.Lines) > 0)
	return expr.Record(r...)
}

func (s Series) value() expr.Value {
	var r record
	r.text("name", s.Name)
	r.numbers("x", s.X)
	r.numbers("y", s.Y)
	r.numbers("error", s.Error)
	r.text("style", string(s.Style))
	return expr.Record(r...)
}

// List returns several charts as one value.
func List(charts ...Chart) expr.Value { return listOf(charts, Chart.Value) }

// From returns the charts in v, which may be a chart or a list of them. Any other value has none.
func From(v expr.Value) []Chart {
	if v.Kind() == expr.KindList {
		// Reading a long list whole copies it, so its first item is asked first.
		first, _ := v.Slice(0, 1).List()
		if len(first) == 0 || first[0].Kind() != expr.KindRecord {
			return nil
		}
	}
	items, ok := v.List()
	if !ok {
		items = []expr.Value{v}
	}
	var charts []Chart
	for _, item := range items {
		kind := Kind(text(field(item, "chart")))
		if !slices.Contains(kinds, kind) {
			return nil
		}
		c := Chart{
			Kind: kind, Title: text(field(item, "title")), Note: text(field(item, "note")),
			XLabel: text(field(item, "xlabel")), YLabel: text(field(item, "ylabel")),
			Series: each(field(item, "series"), seriesFrom),
			XRange: ends(field(item, "xrange")), YRange: ends(field(item, "yrange")), Range: ends(field(item, "range")),
			XNames: words(field(item, "xnames")), YNames: words(field(item, "ynames")),
			X: floats(field(item, "x")), Y: floats(field(item, "y")),
			Cells:  each(field(item, "cells"), floats),
			Labels: each(field(item, "labels"), words),
			Lines:  each(field(item, "lines"), line),
		}
		c.Log, _ = field(item, "log").Truth()
		c.LogX, _ = field(item, "logx").Truth()
		c.Diagonal, _ = field(item, "diagonal").Truth()
		c.Steady, _ = field(item, "steady").Truth()
		if len(c.Cells) > 0 {
			c.X, c.Y = counted(c.X, len(slices.MaxFunc(c.Cells, func(a, b []float64) int { return len(a) - len(b) }))), counted(c.Y, len(c.Cells))
		}
		charts = append(charts, c)
	}
	return charts
}

func seriesFrom(v expr.Value) Series {
	y := floats(field(v, "y"))
	return Series{text(field(v, "name")), counted(floats(field(v, "x")), len(y)), y, floats(field(v, "error")), Style(text(field(v, "style")))}
}

// counted makes up n coordinates, by giving each that is missing its own index.
func counted(xs []float64, n int) []float64 {
	for i := len(xs); i < n; i++ {
		xs = append(xs, float64(i))
	}
	return xs
}

// ends reads a range, which is two numbers, the lower first.
func ends(v expr.Value) []float64 {
	if xs := floats(v); len(xs) == 2 && xs[0] < xs[1] {
		return xs
	}
	return nil
}

func line(v expr.Value) []string {
	if _, ok := v.List(); !ok {
		v = expr.List(v)
	}
	return words(v)
}

// words reads a list of texts, in which a number is written out and false is blank.
func words(list expr.Value) []string {
	return each(list, func(v expr.Value) string {
		if _, ok := v.Number(); ok {
			return v.Short()
		}
		return text(v)
	})
}

func texts(row []string) expr.Value { return listOf(row, expr.Text) }

type record []expr.Field

func (r *record) add(name string, v expr.Value, present bool) {
	if present {
		*r = append(*r, expr.Field{Name: name, Value: v})
	}
}

func (r *record) text(name, s string)              { r.add(name, expr.Text(s), s != "") }
func (r *record) numbers(name string, x []float64) { r.add(name, numbers(x), len(x) > 0) }

// numbers writes a gap as false, because no value is NaN or infinite.
func numbers(xs []float64) expr.Value {
	return listOf(xs, func(x float64) expr.Value {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return expr.Truth(false)
		}
		return expr.Number(x)
	})
}

func floats(v expr.Value) []float64 {
	return each(v, func(item expr.Value) float64 {
		if x, ok := item.Number(); ok {
			return x
		}
		return math.NaN()
	})
}

func listOf[T any](xs []T, value func(T) expr.Value) expr.Value {
	items := make([]expr.Value, len(xs))
	for i, x := range xs {
		items[i] = value(x)
	}
	return expr.List(items...)
}

func each[T any](list expr.Value, convert func(expr.Value) T) []T {
	items, _ := list.List()
	var out []T
	for _, item := range items {
		out = append(out, convert(item))
	}
	return out
}

func field(v expr.Value, name string) expr.Value {
	f, _ := v.Field(name)
	return f
}

func text(v expr.Value) string {
	s, _ := v.Text()
	return s
}
