package plot

import (
	"image/color"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"gnrun/internal/chart"
	"gnrun/viz/typeface"
)

const (
	titleSize, titleHeight = 11, 18
	labelSize              = 9.5
	// middle centres the digits of this font, which draw.YCenter sets too low.
	middle   = -0.39
	tickSize = 8.5
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

var (
	ink      = rgb(0x222222)
	axisLine = draw.LineStyle{Color: rgb(0x777777), Width: 0.5}
	gridLine = draw.LineStyle{Color: rgb(0xe6e6e6), Width: 0.5}

	// Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and
	// marks differ too, for print in grey.
	colours = []color.RGBA{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000)}
	dashes  = [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {6, 2, 1.5, 2}}
	marks   = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}}
)

func lineOf(ink int, s chart.Series) draw.LineStyle {
	c := colours[ink%len(colours)]
	switch {
	case s.Style == chart.Thin:
		return draw.LineStyle{Color: color.NRGBA{c.R, c.G, c.B, 90}, Width: 0.5}
	case s.Style == chart.Bold:
		return draw.LineStyle{Color: c, Width: 2.2}
	case len(s.Y) > 200: // dashes dissolve in a jagged line
		return draw.LineStyle{Color: c, Width: 0.9}
	}
	return draw.LineStyle{Color: c, Width: 1.4, Dashes: dashes[ink%len(dashes)]}
}

func markOf(series int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colours[series%len(colours)], Radius: 2, Shape: marks[series%len(marks)]}
}

var fonts = sync.OnceValue(func() *font.Cache {
	return font.NewCache(font.Collection{{Font: font.Font{Typeface: typeface.Name}, Face: typeface.Font()}})
})

func textStyle(size vg.Length) draw.TextStyle {
	return draw.TextStyle{Color: ink, Font: font.Font{Typeface: typeface.Name, Size: size}, Handler: text.Plain{Fonts: fonts()}}
}

// shorten makes s one line, of characters that XML allows, no wider than width.
func shorten(style draw.TextStyle, s string, width vg.Length) string {
	const longest = 200
	var runes []rune
	for _, r := range strings.Join(strings.Fields(s), " ") {
		if unicode.IsGraphic(r) && len(runes) < longest {
			runes = append(runes, r)
		}
	}
	s = string(runes)
	for n := len(runes) - 1; n > 0 && style.Width(s) > width; n-- {
		s = string(runes[:n]) + "…"
	}
	return s
}
