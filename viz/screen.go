package viz

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// How many shades of each colour smooth the edges. Fewer make a smaller file.
const pngShades, gifShades = 24, 6

// A screen shows the figure with one overlay after another, in a fixed palette.
// A change of overlay costs only the area that the overlays cover.
type screen struct {
	*image.Paletted
	canvas  *canvas
	under   []*image.RGBA // what the present overlay hides
	nearest map[uint32]uint8
}

func (f *Figure) newScreen(page overlay, scale, pixels float64, shades int) *screen {
	c := f.newCanvas(page, scale, pixels)
	// White comes first, so that blank paper is all zeros.
	palette := color.Palette{rgb(paper)}
	for _, name := range append([]string{ink, accent}, tokenColours...) {
		full := rgb(name)
		for i := 1; i <= shades; i++ {
			mix := func(v uint8) uint8 { return uint8(255 - (255-int(v))*i/shades) }
			palette = append(palette, color.RGBA{mix(full.R), mix(full.G), mix(full.B), 0xff})
		}
	}
	s := &screen{Paletted: image.NewPaletted(c.Rect, palette), canvas: c, nearest: map[uint32]uint8{}}
	s.refresh(c.Rect)
	return s
}

// show replaces the overlay, and returns the parts of the picture that may have changed.
func (s *screen) show(shapes []shape) []image.Rectangle {
	var changed []image.Rectangle
	for _, p := range slices.Backward(s.under) {
		draw.Draw(s.canvas.RGBA, p.Rect, p, p.Rect.Min, draw.Src)
		changed = append(changed, p.Rect)
	}
	s.under = s.under[:0]
	s.canvas.beforePaint = func(box image.Rectangle) {
		p := image.NewRGBA(box)
		draw.Draw(p, box, s.canvas.RGBA, box.Min, draw.Src)
		s.under = append(s.under, p)
		changed = append(changed, box)
	}
	s.canvas.draw(shapes)
	for _, box := range changed {
		s.refresh(box)
	}
	return changed
}

// refresh converts a part of the canvas to the nearest colours of the palette.
func (s *screen) refresh(box image.Rectangle) {
	last, index := uint32(0xffffffff), uint8(0)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		from, to := s.canvas.Pix[s.canvas.PixOffset(box.Min.X, y):], s.Pix[s.PixOffset(box.Min.X, y):][:box.Dx()]
		for x := range to {
			if pixel := binary.LittleEndian.Uint32(from[4*x:]); pixel != last {
				var known bool
				index, known = s.nearest[pixel]
				if !known {
					index = uint8(s.Palette.Index(s.canvas.RGBAAt(box.Min.X+x, y)))
					s.nearest[pixel] = index
				}
				last = pixel
			}
			to[x] = index
		}
	}
}
