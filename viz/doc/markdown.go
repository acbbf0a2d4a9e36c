package doc

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"gnrun/viz/layout"
)

// markdown writes GitHub's dialect. Symbols are Unicode and not TeX, so the file reads well as text too.
type markdown struct {
	strings.Builder
	figureFile string
}

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$#]")
	listStart = regexp.MustCompile(`^([0-9]*)([-+.)=])`)
	backticks = regexp.MustCompile("`+")
)

func escapeMarkdown(text string) string { return markup.ReplaceAllString(text, `\$0`) }

func (m *markdown) set(p phrase, inTable bool) string {
	text := p.set(func(s span) string {
		switch {
		case s.style == code:
			return codeSpan(s.text, inTable)
		case s.style == italic, s.style == symbol && utf8.RuneCountInString(s.text) > 1: // or a name would read as a word
			return "*" + escapeMarkdown(s.text) + "*"
		case s.index == "":
			return escapeMarkdown(s.text)
		case strings.Trim(s.index, "0123456789") == "":
			return layout.Display(s.text + s.index)
		}
		return s.text + "<sub>" + escapeMarkdown(s.index) + "</sub>"
	})
	return listStart.ReplaceAllString(text, `$1\$2`)
}

func codeSpan(text string, inTable bool) string {
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if inTable {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func (m *markdown) heading(level int, text phrase) {
	fmt.Fprintf(m, "%s %s\n\n", strings.Repeat("#", level), m.set(text, false))
}

func (m *markdown) paragraph(text phrase) { fmt.Fprintf(m, "%s\n\n", m.set(text, false)) }

func (m *markdown) formula(parts ...phrase) { m.paragraph(commas(parts)) }

func (m *markdown) list(items []item) {
	for _, it := range items {
		fmt.Fprintf(m, "- %s\n", m.set(it.text, false))
		for _, detail := range it.details {
			fmt.Fprintf(m, "  - %s\n", m.set(detail, false))
		}
	}
	m.WriteString("\n")
}

func (m *markdown) matrix(x matrix) {
	row := func(head string, cells []phrase) {
		fmt.Fprintf(m, "| %s |", head)
		for _, cell := range cells {
			fmt.Fprintf(m, " %s |", m.set(cell, true))
		}
		m.WriteString("\n")
	}
	row(m.set(x.name, true)+" =", x.columns)
	fmt.Fprintf(m, "|--:|%s\n", strings.Repeat(":-:|", len(x.columns)))
	for i, cells := range x.cells {
		row("<b>"+m.set(x.rows[i], true)+"</b>", cells)
	}
	m.WriteString("\n")
}

func (m *markdown) figure(caption string) error {
	link := (&url.URL{Path: m.figureFile}).String()
	fmt.Fprintf(m, "![%s](%s)\n\n", escapeMarkdown(caption), strings.NewReplacer("(", "%28", ")", "%29", "&", "%26").Replace(link))
	return nil
}

func (m *markdown) finish() string { return strings.TrimSuffix(m.String(), "\n") }
