package plot

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"gnrun/internal/chart"
)

// A legend stands in rows above the axes, where it cannot hide data.
type legend struct {
	entries []entry
	rows    int
	marks   bool // the series are points, not lines
}

type entry struct {
	text   string
	ink    int // -1 for a note
	series chart.Series
	at     vg.Point
}

const (
	legendRow     = 12
	maxLegendRows = 4
	sampleWidth   = 22
)

// newLegend names the series, unless there is only one and the chart names it.
func newLegend(c chart.Chart, width vg.Length) legend {
	l := legend{marks: c.Kind == chart.Scatter}
	if len(c.Series) == 1 && c.Title+c.YLabel != "" {
		return l
	}
	style, x := textStyle(tickSize), width
	inks, named := c.Inks(), -1
	for i, s := range c.Series {
		if s.Name == "" || inks[i] <= named {
			continue
		}
		named = inks[i]
		e := entry{text: shorten(style, s.Name, width-sampleWidth), ink: inks[i], series: s}
		size := sampleWidth + style.Width(e.text)
		if x+size > width {
			if l.rows == maxLegendRows {
				last := &l.entries[len(l.entries)-1]
				last.text, last.ink = fmt.Sprintf("+%d more", slices.Max(inks)+1-last.ink), -1
				break
			}
			l.rows, x = l.rows+1, 0
		}
		e.at = vg.Point{X: x, Y: legendRow * (0.6 - vg.Length(l.rows))}
		l.entries, x = append(l.entries, e), x+size+10
	}
	return l
}

func (l legend) height() vg.Length { return vg.Length(l.rows) * legendRow }

func (l legend) draw(c draw.Canvas, corner vg.Point) {
	style := textStyle(tickSize)
	style.YAlign = middle
	for _, e := range l.entries {
		at := corner.Add(e.at)
		if e.ink >= 0 {
			if l.marks || e.series.Style == chart.Points {
				c.DrawGlyphNoClip(markOf(e.ink), at.Add(vg.Point{X: sampleWidth - 8}))
			} else {
				c.StrokeLine2(lineOf(e.ink, e.series), at.X, at.Y, at.X+sampleWidth-4, at.Y)
			}
			at.X += sampleWidth
		}
		c.FillText(style, at, e.text)
	}
}
