package plot

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"gnrun/internal/chart"
)

// heat draws cells at their own coordinates, to lie under a chart's curves.
type heat struct{ grid }

// addHeat adds the cells to a panel, and their coordinates to the spans of its axes.
func addHeat(p *panel, ch chart.Chart, xs, ys *span) {
	for s, centres := range map[*span][]float64{xs: ch.X, ys: ch.Y} {
		for _, v := range centres {
			if drawable(v) {
				s.add(v)
			}
		}
	}
	p.Add(heat{newGrid(ch)})
	p.area.Max.X -= barRoom
}

// Plot implements plot.Plotter.
func (h heat) Plot(area draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&area)
	columns, rows := chart.Spread(len(h.X), maxCells), chart.Spread(len(h.Y), maxCells)
	xs, ys := chart.Pick(h.X, columns), chart.Pick(h.Y, rows)
	for i, row := range rows {
		bottom, top := reach(ys, i)
		for j, column := range columns {
			left, right := reach(xs, j)
			cell := vg.Rectangle{
				Min: vg.Point{X: max(area.Min.X, toX(left)-grain), Y: max(area.Min.Y, toY(bottom)-grain)},
				Max: vg.Point{X: min(area.Max.X, toX(right)), Y: min(area.Max.Y, toY(top))},
			}
			if cell.Min.X < cell.Max.X && cell.Min.Y < cell.Max.Y {
				fill(area, h.colourAt(row, column), cell)
			}
		}
	}
	h.drawBar(area)
}

// reach returns the ends of a cell, which are half way to its neighbours.
func reach(centres []float64, i int) (low, high float64) {
	a, b := (centres[i]+centres[max(0, i-1)])/2, (centres[i]+centres[min(len(centres)-1, i+1)])/2
	return min(a, b), max(a, b)
}
