// Package plot draws charts as the panels of one SVG or PNG picture.
package plot

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"gnrun/internal/chart"
	"gnrun/viz/typeface"
)

// Formats are the kinds of picture, named as their files' extensions.
var Formats = []string{"svg", "png"}

const (
	maxPanels = 200
	margin    = vg.Length(12)
	dpi       = 144
)

// Write draws the charts side by side, in rows, in one of [Formats].
func Write(w io.Writer, format string, charts []chart.Chart) error {
	switch {
	case len(charts) == 0:
		return errors.New("there is nothing to plot")
	case len(charts) > maxPanels:
		return fmt.Errorf("%d charts are too many for one picture: the limit is %d", len(charts), maxPanels)
	}
	s := sheetFor(charts)
	width, height := s.size()
	switch format {
	case "png":
		c := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))
		s.draw(draw.New(c))
		_, err := vgimg.PngCanvas{Canvas: c}.WriteTo(w)
		return err
	case "svg":
		c := vgsvg.New(width, height)
		s.draw(draw.New(c))
		var svg bytes.Buffer
		if _, err := c.WriteTo(&svg); err != nil {
			return err
		}
		// A reader without the font would otherwise get the browser's serif.
		_, err := w.Write(bytes.ReplaceAll(svg.Bytes(),
			[]byte(`"font-family:`+typeface.Name), []byte(`"font-family:`+typeface.Family)))
		return err
	}
	return fmt.Errorf("a plot is svg or png, not %q", format)
}

// A sheet is a table of equal panels.
type sheet struct {
	charts        []chart.Chart
	columns       int
	width, height vg.Length // of a panel
}

func sheetFor(charts []chart.Chart) sheet {
	n := len(charts)
	s := sheet{charts, int(math.Ceil(math.Sqrt(float64(n)))), 340, 230}
	if n <= 3 {
		s.columns = n
	}
	if n <= 2 || slices.ContainsFunc(charts, func(c chart.Chart) bool { return c.Kind == chart.Grid }) {
		s.width, s.height = 460, 340
	}
	return s
}

func (s sheet) size() (width, height vg.Length) {
	rows := (len(s.charts) + s.columns - 1) / s.columns
	return vg.Length(s.columns) * s.width, vg.Length(rows) * s.height
}

// A panel is a chart's axes and the part of the sheet that they get.
type panel struct {
	*plot.Plot
	area   draw.Canvas
	title  string
	legend legend
}

func (p panel) inset() vg.Length { return p.DataCanvas(p.area).Min.X - p.area.Min.X }

func (s sheet) draw(c draw.Canvas) {
	fill(c, color.White, c.Rectangle)
	panels, insets := make([]panel, len(s.charts)), make([]vg.Length, s.columns)
	for i, ch := range s.charts {
		left, top := vg.Length(i%s.columns)*s.width, c.Max.Y-vg.Length(i/s.columns)*s.height
		area := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
			Min: vg.Point{X: left + margin, Y: top - s.height + margin},
			Max: vg.Point{X: left + s.width - margin, Y: top - margin - titleHeight},
		}}
		p := panel{Plot: newAxes(ch, area.Size()), area: area, title: ch.Title}
		if ch.Note != "" {
			style := textStyle(tickSize)
			c.FillText(style, area.Min, shorten(style, ch.Note, area.Size().X))
			p.area.Min.Y += legendRow + 2
		}
		switch ch.Kind {
		case chart.Grid:
			addGrid(&p, ch)
		case chart.Text:
			p.HideAxes()
			p.Add(card(ch.Lines))
		default:
			addCurves(&p, ch)
		}
		panels[i], insets[i%s.columns] = p, max(insets[i%s.columns], p.inset())
	}
	for i, p := range panels {
		if s.charts[i].Kind != chart.Text {
			p.area.Min.X += insets[i%s.columns] - p.inset() // line up the axes of a column
		}
		p.Draw(p.area)
		corner := vg.Point{X: p.DataCanvas(p.area).Min.X, Y: p.area.Max.Y + p.legend.height()}
		title := textStyle(titleSize)
		c.FillText(title, corner.Add(vg.Point{Y: 6}), shorten(title, p.title, p.area.Max.X+margin-corner.X))
		p.legend.draw(c, corner)
	}
}

func newAxes(c chart.Chart, size vg.Point) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		for style, size := range map[*draw.TextStyle]vg.Length{&a.Label.TextStyle: labelSize, &a.Tick.Label: tickSize} {
			own := textStyle(size)
			style.Font, style.Handler, style.Color = own.Font, own.Handler, own.Color
		}
		a.LineStyle, a.Tick.LineStyle = axisLine, axisLine
		a.Padding, a.Tick.Length, a.Label.Padding = 0, 3, 4
	}
	p.X.Label.Text = shorten(p.X.Label.TextStyle, c.XLabel, 0.8*size.X)
	p.Y.Label.Text = shorten(p.Y.Label.TextStyle, c.YLabel, 0.85*size.Y)
	return p
}

func fill(c draw.Canvas, colour color.Color, r vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(r.Path())
}
