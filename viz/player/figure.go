package player

import (
	"gnrun/viz"
	"gnrun/viz/layout"
)

// A figure is graphviz's drawing of the empty net, and the geometry that the page draws tokens by.
type figure struct {
	SVG    string  `json:"svg"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Radius float64 `json:"radius"`
	Places []spot  `json:"places"`
	Bars   []bar   `json:"bars"`
}

type point [2]float64

type spot struct {
	Centre point   `json:"centre"`
	In     []point `json:"in"`
	Out    []point `json:"out"`
}

type bar struct {
	Top    point `json:"top"`
	Bottom point `json:"bottom"`
}

func newFigure(f *viz.Figure) (figure, error) {
	svg, err := f.SVG()
	out := figure{SVG: string(svg), Width: f.Width, Height: f.Height, Radius: layout.Radius}
	for _, p := range f.Places {
		out.Places = append(out.Places, spot{pointAt(p.Centre), course(p.In), course(p.Out)})
	}
	for _, t := range f.Transitions {
		out.Bars = append(out.Bars, bar{pointAt(t.Top), pointAt(t.Bottom)})
	}
	return out, err
}

func pointAt(p layout.Point) point { return point{p.X, p.Y} }

func course(arc *layout.Arc) (points []point) {
	if arc != nil {
		for _, p := range arc.Points {
			points = append(points, pointAt(p))
		}
	}
	return points
}
