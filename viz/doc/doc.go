// Package doc writes a net as papers do: the figure, each transition as Z = ⟨inputs, outputs, r, type⟩
// with its index matrix and predicates, and what the tokens obtain in each place.
//
// describe.go says all this once, to a writer. Each format is a writer that knows only how to set
// headings, lists and matrices, and how to keep the net's text from being read as markup.
package doc

import (
	"fmt"
	"io"
	"strings"

	"gnrun/gn"
	"gnrun/viz"
)

// Formats lists the formats of a document.
var Formats = []string{"md", "tex", "html"}

// A writer sets a document in one format.
type writer interface {
	heading(level int, text phrase) // level 1 is the title
	paragraph(text phrase)
	formula(parts ...phrase) // with commas between them, where a line breaks best
	list(items []item)
	matrix(m matrix)
	figure(caption string) error
	finish() string
}

// An item is an entry of a list, with its own entries under it.
type item struct {
	text    phrase
	details []phrase
}

// A matrix is an index matrix.
type matrix struct {
	name          phrase
	rows, columns []phrase
	cells         [][]phrase
}

// parts cuts the columns into ranges that are each at most so many characters wide, or one column.
func (m matrix) parts(characters int) (parts [][2]int) {
	for from, to := 0, 0; from < len(m.columns); from = to {
		for room := characters; to < len(m.columns); to++ {
			width := m.columns[to].cellWidth()
			for _, cells := range m.cells {
				width = max(width, cells[to].cellWidth())
			}
			room -= width
			if room < 0 && to > from {
				break
			}
		}
		parts = append(parts, [2]int{from, to})
	}
	return parts
}

// cellWidth counts a phrase's characters, and two for the space around it in a table.
func (p phrase) cellWidth() int {
	n := 2
	for _, s := range p {
		n += len([]rune(s.text + s.index))
	}
	return n
}

// Write describes a net in one of Formats. LaTeX and HTML hold the figure themselves. Markdown
// cannot, and links to figureFile, a relative path to which the caller writes the figure as SVG.
func Write(w io.Writer, format string, net *gn.Net, figure *viz.Figure, figureFile string) error {
	var out writer
	switch format {
	case "md":
		out = &markdown{figureFile: figureFile}
	case "tex":
		out = &latex{layout: figure.Layout}
	case "html":
		out = &page{drawing: figure}
	default:
		return fmt.Errorf("unknown format %q for a document; want one of %s", format, strings.Join(Formats, ", "))
	}
	if err := describe(out, net); err != nil {
		return err
	}
	_, err := io.WriteString(w, out.finish())
	return err
}

// An Exhibit is a net in a gallery.
type Exhibit struct {
	Net        *gn.Net
	FigureFile string   // as for Write
	Commands   []string // that try the net
}

// WriteGallery writes a Markdown page that shows each shipped net with its figure and commands.
func WriteGallery(w io.Writer, exhibits []Exhibit) error {
	out := &markdown{}
	out.heading(1, say("Gallery"))
	out.paragraph(say("These nets are built into gnrun. Each runs by its name, and ", styled(code, "gnrun examples NAME -o ."),
		" copies its file to edit. This page is made by ", styled(code, "gnrun doc --gallery"), "."))
	for _, e := range exhibits {
		d := newDescriber(out, e.Net)
		out.heading(2, say(d.title()))
		d.paragraphs(e.Net.Doc)
		out.figureFile = e.FigureFile
		if err := out.figure(d.title()); err != nil {
			return err
		}
		fmt.Fprintf(out, "```sh\n%s\n```\n\n", strings.Join(e.Commands, "\n"))
	}
	_, err := io.WriteString(w, out.finish())
	return err
}
