package viz

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gnrun/viz/layout"
	"gnrun/viz/typeface"
)

// tokenColours stay distinct for colour-blind readers, and are dark enough to bear white letters.
// They are from the palettes of Okabe and Ito, and of Paul Tol.
var tokenColours = []string{"#0072b2", "#d55e00", "#009e73", "#aa4499", "#b07d00", "#332288", "#666666"}

const (
	accent       = "#0b57d0" // for counts and firing bars
	tokenRadius  = 7.5
	fewTokens    = 4 // more are shown as a number
	captionFont  = 10.0
	captionPitch = 18.0
	pageMargin   = 14.0
)

// A heap is the contents of a place: how many tokens, and the names of the first few.
type heap struct {
	count int
	names []string
}

func (h *heap) add(name string) {
	if h.count++; len(h.names) < fewTokens {
		h.names = append(h.names, name)
	}
}

// A legend gives token names their colours, in the order in which they were added.
type legend []string

// add gives the last colour to all the names that come too late for one of their own.
func (l *legend) add(heaps []heap) {
	for _, h := range heaps {
		for _, name := range h.names {
			if len(*l) <= len(tokenColours) && !slices.Contains(*l, name) {
				*l = append(*l, name)
			}
		}
	}
}

func (l legend) colour(name string) string {
	if i := slices.Index(l, name); i >= 0 && i < len(tokenColours) {
		return tokenColours[i]
	}
	return tokenColours[len(tokenColours)-1]
}

// heap draws one token with its initial, a few as dots, and many as their number.
func (l legend) heap(at layout.Point, h heap) []shape {
	var shapes []shape
	switch {
	case h.count == 0:
	case h.count == 1:
		initial := string([]rune(layout.Display(h.names[0]))[0])
		shapes = append(shapes, disc(at, tokenRadius, l.colour(h.names[0])), write(at, initial, 9, paper))
	case h.count <= fewTokens:
		for i, name := range h.names {
			sin, cos := math.Sincos(math.Pi + 2*math.Pi*float64(i)/float64(h.count))
			shapes = append(shapes, disc(layout.Point{X: at.X + 5*cos, Y: at.Y + 5*sin}, 3.3, l.colour(name)))
		}
	default:
		text := compact(int64(h.count))
		size := min(9, math.Floor(2*17/typeface.Width(text, 1))/2)
		colour := l.colour(h.names[0])
		if slices.Min(h.names) != slices.Max(h.names) {
			colour = ink
		}
		shapes = append(shapes, disc(at, layout.Radius-1.5, colour), write(at, text, size, paper))
	}
	return classed("token", shapes...)
}

func classed(class string, shapes ...shape) []shape {
	for i := range shapes {
		shapes[i].class = class
	}
	return shapes
}

// compact writes a count in at most five characters.
func compact(n int64) string {
	if n < 100_000 {
		return strconv.FormatInt(n, 10)
	}
	x, prefixes := float64(n)/1000, "kMGTPE"
	for x >= 999.5 {
		x, prefixes = x/1000, prefixes[1:]
	}
	return fmt.Sprintf("%.3g%c", x, prefixes[0])
}

func (f *Figure) marking(heaps []heap, l legend) (shapes []shape) {
	for i, h := range heaps {
		shapes = append(shapes, l.heap(f.Places[i].Centre, h)...)
	}
	return shapes
}

// A traffic says how many tokens came into a place from its bar, and how many left it.
type traffic struct{ in, out int64 }

// counts writes each number under its arc, against the bar.
func (f *Figure) counts(flow []traffic) (shapes []shape) {
	for i, p := range f.Places {
		if text := compact(flow[i].in); flow[i].in > 0 {
			at := layout.Point{X: p.In.Count.Min.X + 1 + typeface.Width(text, layout.CountFont)/2, Y: p.In.Count.Centre().Y}
			shapes = append(shapes, write(at, text, layout.CountFont, accent))
		}
		if text := compact(flow[i].out); flow[i].out > 0 {
			at := layout.Point{X: p.Out.Count.Max.X - 1 - typeface.Width(text, layout.CountFont)/2, Y: p.Out.Count.Centre().Y}
			shapes = append(shapes, write(at, text, layout.CountFont, accent))
		}
	}
	return classed("count", shapes...)
}

// moment names a step, and its time if that says more.
func moment(step int64, time float64) string {
	if time == float64(step) {
		return fmt.Sprint("step ", step)
	}
	return fmt.Sprintf("step %d, time %.6g", step, time)
}

// page returns an overlay with the legend under the figure. Its last line is left for a caption
// of the given width.
func (f *Figure) page(l legend, captionWidth float64) overlay {
	const dot, gap, longest = 4.0, 12.0, 24
	page := overlay{width: math.Ceil(max(f.Width, captionWidth+2*pageMargin)), height: f.Height + captionPitch}
	x := math.Inf(1)
	for i, name := range l[:min(len(l), len(tokenColours))] {
		text := layout.Display(name)
		if runes := []rune(text); len(runes) > longest {
			text = string(runes[:longest-1]) + "…"
		}
		if i == len(tokenColours)-1 && len(l) > len(tokenColours) {
			text = "others"
		}
		width := typeface.Width(text, captionFont)
		if x+3*dot+width > page.width-pageMargin {
			x, page.height = pageMargin, page.height+captionPitch
		}
		y := page.height - 2*captionPitch + dot
		page.shapes = append(page.shapes, classed("legend",
			disc(layout.Point{X: x + dot, Y: y}, dot, l.colour(name)),
			write(layout.Point{X: x + 3*dot + width/2, Y: y}, text, captionFont, ink))...)
		x += 3*dot + width + gap
		page.width = math.Ceil(max(page.width, x-gap+pageMargin))
	}
	return page
}

func (o overlay) caption(text string) []shape {
	at := layout.Point{X: pageMargin + typeface.Width(text, captionFont)/2, Y: o.height - pageMargin}
	return classed("caption", write(at, text, captionFont, ink))
}

func (o overlay) with(shapes ...[]shape) overlay {
	o.shapes = slices.Concat(append(shapes, o.shapes)...)
	return o
}
