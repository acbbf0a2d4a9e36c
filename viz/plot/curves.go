package plot

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"gnrun/internal/chart"
)

// curves draws a chart of lines, steps or points.
type curves struct {
	chart.Chart
	xDecades, yDecades bool // the axis holds logarithms
	inks               []int
}

const (
	// maxMarked is the most points that a line shows one by one.
	maxMarked = 25
	// maxBars is the most error bars; a longer line gets a band.
	maxBars = 60
	// grain is the distance, in points, below which marks look alike.
	grain = 0.5
)

func addCurves(p *panel, ch chart.Chart) {
	if ch.Kind == chart.Heat {
		ch.Log, ch.LogX = false, false
	}
	c := curves{Chart: ch, inks: ch.Inks()}
	var xs, ys span
	for _, s := range c.Series {
		c.each(s, func(i int) {
			xs.add(s.X[i])
			ys.add(s.Y[i])
			if c.Kind == chart.Steps {
				xs.add(stepEnd(s, i))
			}
			if e := errorAt(s, i); e > 0 {
				ys.add(s.Y[i] + e)
				if !c.Log || s.Y[i] > e {
					ys.add(s.Y[i] - e)
				}
			}
		})
	}
	room := 0.03
	if c.Kind == chart.Steps {
		room = 0
	}
	if c.Diagonal && ys.seen && !c.Log {
		xs.add(ys.lo)
		xs.add(ys.hi)
		ys = xs
	}
	yRoom := 0.05
	if c.Kind == chart.Heat {
		room, yRoom = 0, 0
		addHeat(p, ch, &xs, &ys)
	}
	c.xDecades = xs.set(&p.X, room, c.LogX, c.XRange, c.XNames)
	c.yDecades = ys.set(&p.Y, yRoom, c.Log, c.YRange, c.YNames)
	p.Add(c)
	p.legend = newLegend(ch, p.area.Size().X-max(p.inset(), 50))
	p.area.Max.Y -= p.legend.height()
}

// each visits the points of s that can be drawn.
func (c curves) each(s chart.Series, visit func(i int)) {
	for i := range min(len(s.X), len(s.Y)) {
		if drawable(s.X[i]) && drawable(s.Y[i]) && (!c.Log || s.Y[i] > 1e-300) && (!c.LogX || s.X[i] > 1e-300) {
			visit(i)
		}
	}
}

func stepEnd(s chart.Series, i int) float64 {
	if i+1 < len(s.X) && drawable(s.X[i+1]) {
		return s.X[i+1]
	}
	return s.X[i]
}

func errorAt(s chart.Series, i int) float64 {
	if i < len(s.Error) && drawable(s.Error[i]) {
		return math.Abs(s.Error[i])
	}
	return 0
}

// Plot implements plot.Plotter.
func (c curves) Plot(area draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&area)
	at := func(x, y float64) vg.Point {
		if c.xDecades {
			x = math.Log10(max(x, 1e-300))
		}
		if c.yDecades {
			y = math.Log10(max(y, 1e-300))
		}
		return vg.Point{X: toX(x), Y: toY(y)}
	}
	for _, t := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		if c.Kind != chart.Heat {
			area.StrokeLine2(gridLine, area.Min.X, toY(t.Value), area.Max.X, toY(t.Value))
		}
	}
	if c.Diagonal {
		var line []vg.Point
		for i := range 51 {
			v := p.X.Min + (p.X.Max-p.X.Min)*float64(i)/50
			if c.xDecades {
				v = math.Pow(10, v)
			}
			if point := at(v, v); area.Min.Y < point.Y && point.Y <= area.Max.Y {
				line = append(line, point)
			}
		}
		area.StrokeLines(axisLine, line)
	}
	for k, s := range c.Series {
		c.drawErrors(area, k, at)
		if c.Kind == chart.Scatter || s.Style == chart.Points {
			c.drawMarks(area, k, at)
			continue
		}
		var runs [][]vg.Point
		last := -2
		c.each(s, func(i int) {
			if i != last+1 {
				runs = append(runs, nil)
			}
			run := &runs[len(runs)-1]
			*run = append(*run, at(s.X[i], s.Y[i]))
			last = i
			if c.Kind == chart.Steps {
				*run = append(*run, at(stepEnd(s, i), s.Y[i]))
			}
		})
		for _, run := range runs {
			area.StrokeLines(lineOf(c.inks[k], s), loosely(area).ClipLinesXY(thin(run))...)
			if len(run) <= 2 && run[0] == run[len(run)-1] {
				loosely(area).DrawGlyph(markOf(c.inks[k]), run[0])
			}
		}
		if c.Kind == chart.Line && len(s.Y) <= maxMarked && s.Style == "" {
			c.drawMarks(area, k, at)
		}
	}
}

// loosely widens an area, so that what lies on its edge is not cut off by rounding.
func loosely(area draw.Canvas) *draw.Canvas {
	return new(draw.Crop(area, -grain, grain, -grain, grain))
}

func (c curves) drawMarks(area draw.Canvas, k int, at func(x, y float64) vg.Point) {
	s, mark, cell := c.Series[k], markOf(c.inks[k]), vg.Length(grain)
	if len(s.Y) > 100 {
		mark.Radius, cell = 1.3, 3*grain
	} else if c.Kind == chart.Scatter {
		mark.Radius = 3
	}
	drawn := make(map[[2]int]bool)
	c.each(s, func(i int) {
		p := at(s.X[i], s.Y[i])
		if key := [2]int{int(p.X / cell), int(p.Y / cell)}; !drawn[key] {
			drawn[key] = true
			loosely(area).DrawGlyph(mark, p)
		}
	})
}

func (c curves) drawErrors(area draw.Canvas, k int, at func(x, y float64) vg.Point) {
	s := c.Series[k]
	if len(s.Error) == 0 {
		return
	}
	var lower, upper []vg.Point
	c.each(s, func(i int) {
		e := errorAt(s, i)
		lo, hi := at(s.X[i], s.Y[i]-e), at(s.X[i], s.Y[i]+e)
		lo.Y, hi.Y = max(lo.Y, area.Min.Y), min(hi.Y, area.Max.Y)
		if loosely(area).ContainsX(lo.X) {
			lower, upper = append(lower, lo), append(upper, hi)
		}
	})
	colour := colours[c.inks[k]%len(colours)]
	if len(lower) > maxBars && c.Kind != chart.Scatter {
		lower, upper = thin(lower), thin(upper)
		slices.Reverse(upper)
		colour.R, colour.G, colour.B, colour.A = colour.R/4, colour.G/4, colour.B/4, colour.A/4
		area.FillPolygon(colour, append(lower, upper...))
		return
	}
	for i, lo := range lower {
		if hi := upper[i]; hi.Y > lo.Y {
			end := vg.Point{X: 2.5}
			area.StrokeLines(draw.LineStyle{Color: colour, Width: 0.8},
				[]vg.Point{lo.Sub(end), lo.Add(end), lo, hi, hi.Sub(end), hi.Add(end)})
		}
	}
}

// thin keeps, of the points that follow each other within one grain of x, the
// first, lowest, highest and last. The line looks the same, spikes included.
func thin(line []vg.Point) []vg.Point {
	var kept []vg.Point
	for len(line) > 0 {
		n, low, high := 1, 0, 0
		for ; n < len(line) && math.Abs(float64(line[n].X-line[0].X)) < grain; n++ {
			if line[n].Y < line[low].Y {
				low = n
			} else if line[n].Y > line[high].Y {
				high = n
			}
		}
		for _, i := range slices.Compact([]int{0, min(low, high), max(low, high), n - 1}) {
			kept = append(kept, line[i])
		}
		line = line[n:]
	}
	return kept
}
