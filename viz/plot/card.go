package plot

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A card draws the lines of a chart of text.
type card [][]string

// Plot implements plot.Plotter.
func (c card) Plot(area draw.Canvas, _ *plot.Plot) {
	const leading, gap = 13, 10
	style := textStyle(tickSize)
	var widths []vg.Length
	for _, line := range c {
		for i, item := range line {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if len(line) > 1 {
				widths[i] = max(widths[i], style.Width(item)+gap)
			}
		}
	}
	if room := max(1, int(area.Size().Y/leading)); len(c) > room {
		c = append(c[:room-1:room-1], []string{fmt.Sprintf("+%d more lines", len(c)-room+1)})
	}
	for row, line := range c {
		at := vg.Point{X: area.Min.X, Y: area.Max.Y - vg.Length(row+1)*leading}
		for i, item := range line {
			if at.X < area.Max.X {
				area.FillText(style, at, shorten(style, item, area.Max.X-at.X))
			}
			at.X += widths[i]
		}
	}
}
