package doc

import (
	"fmt"
	"strings"

	"gnrun/viz/layout"
)

// The room for a figure on an A4 page, in points.
const pageWidth, pageHeight = 450, 620

// figure draws the layout in TikZ, turned on its side if it would otherwise be too small to read.
// The coordinates are scaled here, since TeX cannot hold those of a large net.
func (l *latex) figure(caption string) error {
	const legible, gain = 0.45, 1.2
	f := l.layout
	scale, turn := min(1, pageWidth/f.Width, pageHeight/f.Height), 0
	if sideways := min(pageHeight/f.Width, pageWidth/f.Height); scale < legible && sideways > gain*scale {
		scale, turn = sideways, 90
	}
	at := func(p layout.Point) string { return fmt.Sprintf("(%.2f,%.2f)", p.X*scale, p.Y*scale) }
	path := func(points ...layout.Point) string {
		texts := make([]string, len(points))
		for i, p := range points {
			texts[i] = at(p)
		}
		return strings.Join(texts, " -- ")
	}
	label := func(owner string, label layout.Label) {
		for i, line := range label.Lines {
			text := l.set(name(owner))
			if _, _, indexed := layout.Indexed(owner); !indexed {
				text = fmt.Sprintf(`\gnfit{%.0fpt}{\strut %s}`, label.Box.Max.X-label.Box.Min.X+1, l.set(name(line)))
			} else if scale < 0.6 { // a symbol has room to make up for some of the shrinking
				text = `\Large ` + text
			}
			fmt.Fprintf(l, "\\node at %s {%s};\n", at(label.LineCentre(i)), text)
		}
	}

	fmt.Fprintf(l, "\\begin{figure}[!htp]\\centering\n\\gnfit{\\linewidth}{\\rotatebox{%d}{%%\n", turn)
	fmt.Fprintf(l, "\\begin{tikzpicture}[x=1pt, y=-1pt, line width=%.3fpt, >={Triangle[length=%.2fpt, width=%.2fpt]},\n"+
		"  bar/.style={line width=%.3fpt}, every node/.style={scale=%.4f, inner sep=0pt, font=\\large}]\n",
		0.7*scale, 8*scale, 5*scale, layout.BarWidth*0.8*scale, scale)
	for _, t := range f.Transitions {
		fmt.Fprintf(l, "\\draw[bar] %s; \\draw %s -- cycle;\n", path(t.Top, t.Bottom), path(t.Mark()...))
		label(t.Name, t.Label)
	}
	for _, p := range f.Places {
		fmt.Fprintf(l, "\\draw %s circle (%.2fpt);\n", at(p.Centre), layout.Radius*scale)
		for _, arc := range p.Arcs() {
			fmt.Fprintf(l, "\\draw[->] %s;\n", path(arc.Points...))
		}
		label(p.Name, p.Label)
	}
	fmt.Fprintf(l, "\\end{tikzpicture}}}\n\\caption[]{%s}\n\\end{figure}\n\n", l.escape(caption, false))
	return nil
}
