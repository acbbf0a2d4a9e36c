package viz

import (
	"encoding/json"
	"fmt"
	"slices"

	"gnrun/internal/graphviz"
	"gnrun/viz/layout"
)

// A rendered is a node or an edge in graphviz's JSON, with the operations that draw it.
type rendered struct {
	Body  []operation `json:"_draw_"`
	Head  []operation `json:"_hdraw_"`
	Label []operation `json:"_ldraw_"`
}

// An operation is one of xdot's: c, C and F set the pen, the fill and the font; the others draw.
type operation struct {
	Op, Color, Text string
	Size            float64
	Rect            [4]float64
	Pt              [2]float64
	Points          [][2]float64
}

// renderShapes returns graphviz's drawing of the figure, for pictures made of pixels.
// The library's own PNG output loses outlines and fills curves.
func (f *Figure) renderShapes() ([]shape, error) {
	data, err := graphviz.Render(f.dot(overlay{}), "json")
	if err != nil {
		return nil, err
	}
	var graph struct{ Objects, Edges []rendered }
	if err := json.Unmarshal(data, &graph); err != nil {
		return nil, fmt.Errorf("graphviz's drawing: %w", err)
	}
	point := func(x, y float64) layout.Point { return layout.Point{X: x, Y: f.Height - y} }
	var shapes []shape
	for _, part := range append(graph.Edges, graph.Objects...) {
		var pen, fill string
		var font float64
		for _, o := range slices.Concat(part.Body, part.Head, part.Label) {
			s := shape{size: lineWidth, stroke: pen}
			for _, p := range o.Points {
				s.points = append(s.points, point(p[0], p[1]))
			}
			switch o.Op {
			case "c":
				pen = o.Color
			case "C":
				fill = o.Color
			case "F":
				font = o.Size
			case "e":
				s.form, s.points, s.size = circle, []layout.Point{point(o.Rect[0], o.Rect[1])}, o.Rect[2]
			case "P":
				s.form, s.fill = polygon, fill
			case "p":
				s.form = polygon
			case "b": // the pieces of these splines are straight
				s.form, s.points = line, slices.Compact(s.points)
			case "T":
				s = write(point(o.Pt[0], o.Pt[1]+baselineDrop*font), o.Text, font, pen)
			}
			if s.points != nil && s.text != " " {
				shapes = append(shapes, s)
			}
		}
	}
	return shapes, nil
}
