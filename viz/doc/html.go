package doc

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"gnrun/viz"
)

//go:embed page.css
var pageStyle string

// A figure wider than the page's text may use the whole window. One that would still be too
// small to read keeps its size, and scrolls.
const columnWidth, windowWidth = 700, 2200 // in points

// page writes one HTML file that needs no other, and has no script.
type page struct {
	strings.Builder
	drawing *viz.Figure
}

func setHTML(p phrase) string {
	return p.set(func(s span) string {
		text := html.EscapeString(s.text)
		switch {
		case s.style == plain:
			return text
		case s.style == code:
			return "<code>" + text + "</code>"
		case s.index != "":
			return "<i>" + text + "</i><sub>" + html.EscapeString(s.index) + "</sub>"
		}
		return "<i>" + text + "</i>"
	})
}

func (p *page) heading(level int, text phrase) {
	if level == 1 {
		fmt.Fprintf(p, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"+
			"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>%s</title>\n<style>\n%s</style>\n", setHTML(text), pageStyle)
	}
	fmt.Fprintf(p, "<h%d>%s</h%[1]d>\n", level, setHTML(text))
}

func (p *page) paragraph(text phrase) { fmt.Fprintf(p, "<p>%s</p>\n", setHTML(text)) }

func (p *page) formula(parts ...phrase) {
	fmt.Fprintf(p, "<p class=\"formula\"><span>%s</span></p>\n", strings.Join(each(parts, setHTML), ",</span> <span>"))
}

func (p *page) list(items []item) {
	p.WriteString("<ul>\n")
	for _, it := range items {
		p.WriteString("<li>" + setHTML(it.text))
		if len(it.details) > 0 {
			p.WriteString("<ul>")
			for _, detail := range it.details {
				p.WriteString("<li>" + setHTML(detail) + "</li>")
			}
			p.WriteString("</ul>")
		}
		p.WriteString("</li>\n")
	}
	p.WriteString("</ul>\n")
}

// Paper cannot scroll. So a matrix that is wider than a printed line is set in parts, unless it has
// so few columns that their text can wrap.
const lineCharacters, fewColumns = 84, 3

func (p *page) matrix(m matrix) {
	heads := 0
	for _, row := range m.rows {
		heads = max(heads, row.cellWidth())
	}
	lead := setHTML(m.name) + " ="
	if len(m.columns) <= fewColumns {
		p.matrixPart(m, lead, 0, len(m.columns))
		return
	}
	for _, part := range m.parts(lineCharacters - heads) {
		p.matrixPart(m, lead, part[0], part[1])
		lead = setHTML(m.name) + ", continued"
	}
}

func (p *page) matrixPart(m matrix, lead string, from, to int) {
	fmt.Fprintf(p, "<div class=\"matrix\"><table>\n<thead><tr><th>%s</th>", lead)
	for _, column := range m.columns[from:to] {
		fmt.Fprintf(p, `<th scope="col">%s</th>`, setHTML(column))
	}
	p.WriteString("</tr></thead>\n")
	closed := styled(italic, "false")
	for i, cells := range m.cells {
		fmt.Fprintf(p, `<tr><th scope="row">%s</th>`, setHTML(m.rows[i]))
		for _, cell := range cells[from:to] {
			tag := "<td>"
			if slices.Equal(cell, closed) {
				tag = `<td class="false">`
			}
			p.WriteString(tag + setHTML(cell) + "</td>")
		}
		p.WriteString("</tr>\n")
	}
	p.WriteString("</table></div>\n")
}

func (p *page) figure(string) error {
	svg, err := p.drawing.SVG()
	tag := "<figure>"
	if p.drawing.Width > windowWidth {
		tag = `<figure class="wide vast">`
	} else if p.drawing.Width > columnWidth {
		tag = `<figure class="wide">`
	}
	fmt.Fprintf(p, "%s\n%s</figure>\n", tag, svg)
	return err
}

func (p *page) finish() string { return p.String() + "</html>\n" }
