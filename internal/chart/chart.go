// Package chart carries charts as ordinary values, so that a net can put one on a token and the
// player or a plot can draw it without knowing where it came from.
//
// A chart is a record with a field "chart". A net file can write one as an expression:
//
//	{chart: 'line', title: 'Height', series: [{name: 'h', y: history(h)}]}
package chart

import (
	"math"

	"gnrun/internal/expr"
)

// A Kind is a way of drawing.
type Kind string

// The kinds of chart.
const (
	Line    Kind = "line"
	Steps   Kind = "steps" // Y[i] holds from X[i] to X[i+1]; X may have one more item than Y
	Scatter Kind = "scatter"
	Grid    Kind = "grid" // a coloured cell for each of Cells, with Labels written on them
)

// A Chart is one panel. In its record the fields are chart, title, xlabel, ylabel, log, diagonal,
// series, and for a grid x, y, cells and labels.
type Chart struct {
	Kind           Kind
	Title          string
	XLabel, YLabel string
	Log            bool // a logarithmic y axis
	Diagonal       bool // draw y = x, to compare a fit with its targets
	Series         []Series

	X, Y   []float64   // the centres of a grid's columns and rows; its first row is drawn at the top
	Cells  [][]float64 // [row][column]; NaN, or false in a record, is a cell with no value
	Labels [][]string  // [row][column], such as a policy's arrows; optional
}

// A Series is one curve. Its record has the fields name, x, y and error.
type Series struct {
	Name  string
	X, Y  []float64 // a record without x counts from 0
	Error []float64 // half the length of each point's error bar; optional
}

// Value returns the chart as a record.
func (c Chart) Value() expr.Value {
	var r record
	r.text("chart", string(c.Kind))
	r.text("title", c.Title)
	r.text("xlabel", c.XLabel)
	r.text("ylabel", c.YLabel)
	r.add("log", expr.Truth(true), c.Log)
	r.add("diagonal", expr.Truth(true), c.Diagonal)
	r.add("series", listOf(c.Series, Series.value), len(c.Series) > 0)
	r.numbers("x", c.X)
	r.numbers("y", c.Y)
	r.add("cells", listOf(c.Cells, numbers), len(c.Cells) > 0)
	r.add("labels", listOf(c.Labels, func(row []string) expr.Value { return listOf(row, expr.Text) }), len(c.Labels) > 0)
	return expr.Record(r...)
}

func (s Series) value() expr.Value {
	var r record
	r.text("name", s.Name)
	r.numbers("x", s.X)
	r.numbers("y", s.Y)
	r.numbers("error", s.Error)
	return expr.Record(r...)
}

// List returns several charts as one value.
func List(charts ...Chart) expr.Value { return listOf(charts, Chart.Value) }

// From returns the charts in v, which may be a chart or a list of them. Any other value has none.
func From(v expr.Value) []Chart {
	items, ok := v.List()
	if !ok {
		items = []expr.Value{v}
	}
	var charts []Chart
	for _, item := range items {
		kind := Kind(text(field(item, "chart")))
		if kind != Line && kind != Steps && kind != Scatter && kind != Grid {
			return nil
		}
		c := Chart{
			Kind: kind, Title: text(field(item, "title")),
			XLabel: text(field(item, "xlabel")), YLabel: text(field(item, "ylabel")),
			Series: each(field(item, "series"), seriesFrom),
			X:      floats(field(item, "x")), Y: floats(field(item, "y")),
			Cells:  each(field(item, "cells"), floats),
			Labels: each(field(item, "labels"), func(row expr.Value) []string { return each(row, text) }),
		}
		c.Log, _ = field(item, "log").Truth()
		c.Diagonal, _ = field(item, "diagonal").Truth()
		charts = append(charts, c)
	}
	return charts
}

func seriesFrom(v expr.Value) Series {
	s := Series{text(field(v, "name")), floats(field(v, "x")), floats(field(v, "y")), floats(field(v, "error"))}
	for i := len(s.X); i < len(s.Y); i++ {
		s.X = append(s.X, float64(i))
	}
	return s
}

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
