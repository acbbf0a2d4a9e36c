package sheet

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

const (
	maxTitle    = 100    // rows searched for the header
	noSeparator = "\x1f" // for a table of one column, in which a comma can only be part of a value
)

var (
	sepLine   = regexp.MustCompile(`^(?i)"?sep=([^"\x00\x{FFFD}])`)
	figure    = regexp.MustCompile(`^[-+−]?[.,]?\d[-+\d.,:/%eETZ\p{Zs}]*$`)
	opensCell = regexp.MustCompile(`(^|[^\pL\pN])"`) // unlike the inches in a title
	hashWord  = regexp.MustCompile(`^#\D`)
	wordMarks = strings.NewReplacer("_", " ", "-", " ")
	withUnit  = regexp.MustCompile(`^(?s)(.*?)(?:\s*[(\[]([^()\[\]]+)[)\]])?$`)
)

// Heading splits a heading such as "weight (kg)" into its name and its unit, which may be "".
func Heading(text string) (name, unit string) {
	parts := withUnit.FindStringSubmatch(text)
	return parts[1], trim(parts[2])
}

// fold is the spelling in which a column is compared with the known names.
func fold(name string) string {
	return strings.Join(strings.Fields(wordMarks.Replace(strings.ToLower(expr.Normal(name)))), "_")
}

// Match gives each heading that differs from a known name only in letter case, or in spaces and
// dashes for underscores, as that name. NumPy puts "# " before the first.
func Match(headings, known []string) []string {
	folded, taken := map[string]string{}, map[string]bool{}
	for _, name := range slices.Backward(known) {
		folded[fold(name)] = name
	}
	names := make([]string, len(headings))
	for i, heading := range headings {
		names[i] = expr.Normal(heading)
		taken[names[i]] = true
	}
	for i, name := range names {
		// A table may have both s and S, and then neither stands for the other.
		if meant := folded[fold(strings.TrimPrefix(name, "# "))]; name != "" && meant != "" && !taken[meant] && !slices.Contains(known, name) {
			names[i] = meant
		}
	}
	return names
}

// A shape is what a row holds when it is cut at a separator. Figures are numbers, and dates and times in digits.
type shape struct {
	row
	separator                     rune
	cells, filled, known, figures int
}

// shapeOf cuts a row at the separator that gives the most known names, and then the most cells.
func shapeOf(row row, separators string, known map[string]bool) (best shape) {
	for _, separator := range separators {
		in := newCSV(strings.NewReader(row.text), separator)
		in.LazyQuotes = true
		record, _ := in.Read()
		s := shape{row: row, separator: separator, cells: len(record)}
		for _, cell := range record {
			cell = trim(cell)
			name, _ := Heading(cell)
			if cell != "" {
				s.filled++
			}
			if known[fold(cell)] || known[fold(name)] {
				s.known++
			} else if figure.MatchString(cell) {
				s.figures++
			}
		}
		if s.known > best.known || s.known == best.known && s.cells > best.cells {
			best = s
		}
	}
	return best
}

// findHeader reads up to the header, and returns its separator. A stream cannot wait for a better
// header than the first row with a known name.
func (r *Reader) findHeader(names []string) (rune, error) {
	known := map[string]bool{}
	for _, name := range names {
		known[fold(name)] = true
	}
	separators := noSeparator + "\t;,|"
	var rows []shape
	for len(rows) < maxTitle {
		row, err := r.nextRow()
		if err == io.EOF {
			break
		} else if err != nil {
			return 0, err
		}
		if named := sepLine.FindStringSubmatch(row.text); named != nil && len(rows) == 0 {
			separators, row.text = named[1], ""
		}
		s := shapeOf(row, separators, known)
		if r.stream && (s.known > 0 || s.figures > 1 && s.figures == s.filled) {
			rows = []shape{s}
			break
		}
		rows = append(rows, s)
	}
	header := pickHeader(rows)
	switch {
	case header.filled == 0:
		return 0, diag.Errorf(r.file.At(0, 0), "the table is empty").Remedy("start it with a row of column names")
	case header.known == 0 && r.stream:
		return 0, diag.Errorf(r.file.At(header.line, 0), "no row names the columns").Remedy("start with a header such as %s", strings.Join(names, ","))
	case header.known == 0 && 2*header.figures >= header.filled:
		return 0, diag.Errorf(r.file.At(header.line, 1), "the first row holds numbers, not the names of the columns").Remedy("add a header above it")
	}
	for _, s := range rows {
		if s.line >= header.line {
			r.ahead = append(r.ahead, s.row)
		} else if s.filled > 0 {
			r.Skipped = append(r.Skipped, s.line)
		}
	}
	return header.separator, nil
}

// pickHeader returns the row that names the most known columns. Of equals, it is the first with
// several words, or else the first. A row that fits under the one above is data, unless figures start under it.
func pickHeader(rows []shape) (header shape) {
	top, begun := shape{}, false // the first of the latest rows that fit together, and whether the others have a figure
	for i, s := range rows {
		under := s
		if top.cells > 1 {
			under = shapeOf(s.row, string(top.separator), nil)
		}
		fits := s.filled > 0 && under.cells == top.cells && under.filled <= top.filled
		begun = fits && (begun || s.figures > 0)
		comment := s.known == 0 && strings.HasPrefix(s.text, "# ")
		if comment || fits && (begun || i+1 == len(rows) || rows[i+1].figures == 0) {
			continue
		}
		top = s
		wordier := header.filled == 0 || header.filled == 1 && s.filled-s.figures > 1
		if s.known > header.known || s.known == header.known && wordier {
			header = s
		}
	}
	return header
}
