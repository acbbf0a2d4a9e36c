package plot

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"gnrun/internal/chart"
)

// grid draws cells coloured by value, with labels such as a policy's arrows. Cell
// (row, column) is centred on (column, −row).
type grid struct {
	chart.Chart
	rows, columns int
	lo, hi        float64
}

const (
	// maxCells is the most rows or columns drawn. A larger grid is sampled evenly.
	maxCells = 150
	barRoom  = 62
)

func newGrid(ch chart.Chart) grid {
	g := grid{Chart: ch, rows: max(1, len(ch.Cells)), columns: 1}
	var values span
	for _, row := range ch.Cells {
		g.columns = max(g.columns, len(row))
		for _, v := range row {
			if drawable(v) {
				values.add(v)
			}
		}
	}
	g.lo, g.hi = values.widened()
	if len(ch.Range) == 2 {
		g.lo, g.hi = ch.Range[0], ch.Range[1]
	}
	return g
}

func addGrid(p *panel, ch chart.Chart) {
	g := newGrid(ch)
	p.X.Min, p.X.Max, p.X.Tick.Marker = -0.5, float64(g.columns)-0.5, cellTicks(ch.X, ch.XNames, g.columns, 1)
	p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0.5-float64(g.rows), 0.5, cellTicks(ch.Y, ch.YNames, g.rows, -1)
	p.X.Width, p.Y.Width = 0, 0
	p.Add(g)
	p.area.Max.X -= barRoom
	// A board of few cells, such as a maze, keeps them square.
	if size := p.DataCanvas(p.area).Size(); max(g.rows, g.columns) <= 25 {
		side := min(size.X/vg.Length(g.columns), size.Y/vg.Length(g.rows))
		p.area.Max.X -= size.X - max(120, side*vg.Length(g.columns))
		p.area.Min.Y += size.Y - max(70, side*vg.Length(g.rows))
	}
}

// cellTicks labels some of n cells, with as many digits as tell neighbours apart.
func cellTicks(centres []float64, names []string, n int, direction float64) plot.ConstantTicks {
	var marks plot.ConstantTicks
	every := 1
	if n > 12 {
		every = max(2, int(math.Round(float64(n-1)/5)))
	}
	digits := chart.Digits(centres, 3)
	for i := 0; i < n; i += every {
		v := float64(i)
		if i < len(centres) && drawable(centres[i]) {
			v = centres[i]
		}
		label := number(v, digits)
		switch whole := v == math.Floor(v); {
		case whole && v >= 0 && v < float64(len(names)):
			label = shorten(textStyle(tickSize), names[int(v)], 80)
		case whole:
			label = number(v, max(digits, 7))
		}
		marks = append(marks, plot.Tick{Value: direction * float64(i), Label: label})
	}
	return marks
}

// Plot implements plot.Plotter.
func (g grid) Plot(area draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&area)
	down, across := (g.rows+maxCells-1)/maxCells, (g.columns+maxCells-1)/maxCells
	for r := 0; r < g.rows; r += down {
		for c := 0; c < g.columns; c += across {
			// Each cell reaches under the next, or smoothing would leave seams.
			fill(area, g.colourAt(r, c), vg.Rectangle{
				Min: vg.Point{X: toX(float64(c) - 0.5), Y: max(area.Min.Y, toY(0.5-float64(r+down))-grain)},
				Max: vg.Point{X: min(area.Max.X, toX(float64(c+across)-0.5)+grain), Y: toY(0.5 - float64(r))},
			})
		}
	}
	if style, legible := g.labelStyle(toX(1)-toX(0), toY(1)-toY(0)); legible {
		for r, row := range g.Labels[:min(len(g.Labels), g.rows)] {
			for c, label := range row[:min(len(row), g.columns)] {
				style.Color = color.Black
				if color.GrayModel.Convert(g.colourAt(r, c)).(color.Gray).Y < 125 {
					style.Color = color.White
				}
				area.FillText(style, vg.Point{X: toX(float64(c)), Y: toY(-float64(r))}, shorten(style, label, toX(1)-toX(0)))
			}
		}
	}
	g.drawBar(area)
}

// labelStyle sizes the labels so that the widest fits its cell.
func (g grid) labelStyle(width, height vg.Length) (style draw.TextStyle, legible bool) {
	const smallest = 4
	size := min(16, 0.7*height, 0.9*width)
	if size < smallest {
		return style, false
	}
	for _, row := range g.Labels {
		for _, label := range row {
			if w := textStyle(size).Width(label); w > 0.85*width {
				size = max(smallest, size*0.85*width/w)
			}
		}
	}
	style = textStyle(size)
	style.XAlign, style.YAlign = draw.XCenter, middle
	return style, true
}

func (g grid) colourAt(row, column int) color.Color {
	if row >= len(g.Cells) || column >= len(g.Cells[row]) || !drawable(g.Cells[row][column]) {
		return rgb(0xdddddd)
	}
	return g.shade(max(0, min(1, (g.Cells[row][column]-g.lo)/(g.hi-g.lo))))
}

// viridis grows steadily lighter, so it suits colour-blind readers and print in grey.
var viridis = []color.RGBA{rgb(0x440154), rgb(0x472d7b), rgb(0x3b528b), rgb(0x2c728e), rgb(0x21918c), rgb(0x28ae80), rgb(0x5ec962), rgb(0xaddc30), rgb(0xfde725)}

// shade returns the colour of a share from 0 to 1. A heat map is paler, so that curves show on it.
func (g grid) shade(share float64) color.Color {
	position := share * float64(len(viridis)-1)
	i := min(int(position), len(viridis)-2)
	white := 0.0
	if g.Kind == chart.Heat {
		white = 0.45
	}
	mix := func(a, b uint8) uint8 {
		return uint8((1-white)*(float64(a)+(position-float64(i))*(float64(b)-float64(a))) + 255*white + 0.5)
	}
	a, b := viridis[i], viridis[i+1]
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

func (g grid) drawBar(area draw.Canvas) {
	const bands = 48
	left, right := area.Max.X+10, area.Max.X+20
	for i := range bands {
		fill(area, g.shade((float64(i)+0.5)/bands), vg.Rectangle{
			Min: vg.Point{X: left, Y: area.Y(float64(i) / bands)},
			Max: vg.Point{X: right, Y: min(area.Max.Y, area.Y(float64(i+1)/bands)+grain)},
		})
	}
	style := textStyle(tickSize)
	style.YAlign = middle
	for _, t := range ticks(g.lo, g.hi, false) {
		y := area.Y((t.Value - g.lo) / (g.hi - g.lo))
		area.StrokeLine2(axisLine, right, y, right+3, y)
		area.FillText(style, vg.Point{X: right + 5, Y: y}, t.Label)
	}
}
