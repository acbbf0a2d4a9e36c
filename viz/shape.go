package viz

import (
	"gnrun/viz/layout"
)

const (
	ink        = "#000000"
	paper      = "#ffffff"
	lineWidth  = 1.0
	headLength = 8.0 // of an arrow
)

type form uint8

const (
	circle form = iota
	polygon
	line
	words
)

// A shape is one thing to draw, in the layout's coordinates. Colours are "#rrggbb", or "" for none.
type shape struct {
	form         form
	class        string
	points       []layout.Point // the centre of a circle or of words
	size         float64        // a circle's radius, a line's width, or a font size
	text         string
	stroke, fill string // words have only a fill
}

func disc(at layout.Point, radius float64, fill string) shape {
	return shape{form: circle, points: []layout.Point{at}, size: radius, fill: fill}
}

func write(at layout.Point, text string, size float64, fill string) shape {
	return shape{form: words, points: []layout.Point{at}, text: text, size: size, fill: fill}
}

// baselineDrop is how far under the middle of a line of text its baseline lies, in font sizes.
const baselineDrop = 0.35
