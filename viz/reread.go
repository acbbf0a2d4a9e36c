package viz

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gnrun/viz/layout"
)

// An element is one of the few that graphviz's SVG uses for a figure.
type element struct {
	XMLName xml.Name
	Fill    string  `xml:"fill,attr"`
	Points  string  `xml:"points,attr"`
	Path    string  `xml:"d,attr"`
	X       float64 `xml:"x,attr"`
	Y       float64 `xml:"y,attr"`
	CX      float64 `xml:"cx,attr"`
	CY      float64 `xml:"cy,attr"`
	Radius  float64 `xml:"rx,attr"`
	Font    float64 `xml:"font-size,attr"`
	Text    string  `xml:",chardata"`
}

// readShapes reads graphviz's drawing back, for pictures made of pixels.
// The library's own PNG output loses outlines and fills curves.
func (f *Figure) readShapes() ([]shape, error) {
	body, err := f.svgBody()
	if err != nil {
		return nil, err
	}
	var graph struct {
		Groups []struct {
			Elements []element `xml:",any"`
		} `xml:"g"`
	}
	if err := xml.Unmarshal(body, &graph); err != nil {
		return nil, fmt.Errorf("graphviz's drawing: %w", err)
	}
	var shapes []shape
	for _, group := range graph.Groups {
		for _, e := range group.Elements {
			s := shape{size: lineWidth, stroke: ink}
			switch e.XMLName.Local {
			case "ellipse":
				s.form, s.points, s.size = circle, []layout.Point{{X: e.CX, Y: f.Height + e.CY}}, e.Radius
			case "polygon":
				if s.form, s.points = polygon, f.points(e.Points); e.Fill != "none" {
					s.fill = ink
				}
			case "path": // the pieces of these splines are straight
				s.form, s.points = line, f.points(e.Path)
			case "text":
				s = write(layout.Point{X: e.X, Y: f.Height + e.Y - baselineDrop*e.Font}, e.Text, e.Font, ink)
			default:
				continue
			}
			shapes = append(shapes, s)
		}
	}
	return shapes, nil
}

// points reads a list of coordinates, and drops repeats.
func (f *Figure) points(list string) []layout.Point {
	var points []layout.Point
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ' ' || r == 'M' || r == 'C' }) {
		left, right, _ := strings.Cut(pair, ",")
		x, _ := strconv.ParseFloat(left, 64)
		y, _ := strconv.ParseFloat(right, 64)
		points = append(points, layout.Point{X: x, Y: f.Height + y})
	}
	return slices.Compact(points)
}
