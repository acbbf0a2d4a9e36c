package doc

import (
	"fmt"
	"slices"
	"strings"

	"gnrun/viz/layout"
)

// The room for a figure on an A4 page with its caption, in points.
const pageWidth, pageHeight = 450, 665

// Font sizes of labels. When a figure is shrunk to fit the page, its symbols are enlarged from
// labelFont so as to print at printedFont, but never past largestFont, for which the layout has room.
const labelFont, printedFont, largestFont = 12.0, 8.0, 24.0

// figure draws the layout in TikZ, turned on its side if it would otherwise be too small to read.
// The coordinates are scaled here, since TeX cannot hold those of a large net.
func (l *latex) figure(caption string) error {
	const gain = 1.2
	f, legible := l.layout, 0.45
	if slices.ContainsFunc(f.Places, func(p layout.Place) bool { return !isSymbol(p.Name) }) {
		legible = 0.58 // a word has no room to grow
	}
	scale, turn := min(1, pageWidth/f.Width, pageHeight/f.Height), 0
	if sideways := min(pageHeight/f.Width, pageWidth/f.Height); scale < legible && sideways > gain*scale {
		scale, turn = sideways, 90
	}
	at := func(p layout.Point) string { return fmt.Sprintf("(%.2f,%.2f)", p.X*scale, p.Y*scale) }
	path := func(points ...layout.Point) string { return strings.Join(each(points, at), " -- ") }
	// An enlarged symbol is anchored at the side nearest to what it names, so that it does not cover it.
	growth := min(max(printedFont/scale, labelFont), largestFont) / labelFont
	label := func(owner string, label layout.Label, of layout.Point) {
		if isSymbol(owner) {
			anchor, foot := "south", layout.Point{X: label.Box.Centre().X, Y: label.Box.Max.Y - 1}
			if label.Box.Max.X < of.X {
				anchor, foot.X = "south east", label.Box.Max.X
			}
			fmt.Fprintf(l, "\\node[anchor=%s, scale=%.2f] at %s {%s};\n", anchor, growth, at(foot), l.set(name(owner)))
			return
		}
		for i, line := range label.Lines {
			fmt.Fprintf(l, "\\node at %s {\\gnfit{%.0fpt}{\\strut %s}};\n", at(label.LineCentre(i)), label.Box.Max.X-label.Box.Min.X+1, l.set(name(line)))
		}
	}

	fmt.Fprintf(l, "\\begin{figure}[!htp]\\centering\n\\gnfit{\\linewidth}{\\rotatebox{%d}{%%\n", turn)
	fmt.Fprintf(l, "\\begin{tikzpicture}[x=1pt, y=-1pt, line width=%.3fpt, >={Triangle[length=%.2fpt, width=%.2fpt]},\n"+
		"  bar/.style={line width=%.3fpt}, every node/.style={scale=%.4f, inner sep=0pt, font=\\large}]\n",
		0.7*scale*growth, 8*scale, 5*scale, layout.BarWidth*0.8*scale, scale)
	for _, t := range f.Transitions {
		fmt.Fprintf(l, "\\draw[bar] %s; \\draw %s -- cycle;\n", path(t.Top, t.Bottom), path(t.Mark()...))
		label(t.Name, t.Label, t.Top)
	}
	for _, p := range f.Places {
		fmt.Fprintf(l, "\\draw %s circle (%.2fpt);\n", at(p.Centre), layout.Radius*scale)
		for _, arc := range p.Arcs() {
			fmt.Fprintf(l, "\\draw[->] %s;\n", path(arc.Points...))
		}
		label(p.Name, p.Label, p.Centre)
	}
	fmt.Fprintf(l, "\\end{tikzpicture}}}\n\\caption[]{%s}\n\\end{figure}\n\n", l.escape(caption, false))
	return nil
}

func isSymbol(name string) bool {
	_, _, indexed := layout.Indexed(name)
	return indexed
}
