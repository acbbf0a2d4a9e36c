// Package typeface holds the one font of figures and plots, DejaVu Sans. It is embedded, so
// pictures are the same on every machine, and it has Greek, Cyrillic, subscripts, ∧ and ∨.
package typeface

import (
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// Name is the font's family, and Family a CSS list of it and the fonts nearest in width.
const (
	Name   = "DejaVu Sans"
	Family = Name + ", Verdana, sans-serif"
)

// Font returns the parsed font, which is also an *opentype.Font.
var Font = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(dejavusans.TTF)
	if err != nil {
		panic(err) // the data is compiled in
	}
	return f
})

// Width returns the length of a line of text at a font size. A character that the font lacks
// counts as a full square, which is what a browser's fallback for Chinese or Japanese takes.
func Width(text string, size float64) float64 {
	f := Font()
	em := fixed.Int26_6(f.UnitsPerEm())
	var buf sfnt.Buffer
	var total float64
	for _, r := range text {
		advance := em
		if glyph, err := f.GlyphIndex(&buf, r); err == nil && glyph != 0 {
			advance, _ = f.GlyphAdvance(&buf, glyph, em, font.HintingNone)
		}
		total += float64(advance)
	}
	return total * size / float64(em)
}
