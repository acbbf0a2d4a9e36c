package sheet

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// maxTitle is how many lines are searched for the header.
const maxTitle = 100

// noSeparator is for a table of one column, in which a comma can only be part of a value.
const noSeparator = '\x1f'

var (
	sepLine  = regexp.MustCompile(`^(?i)"?sep=([^"\x00\x{FFFD}])`)
	withUnit = regexp.MustCompile(`^(?s)(.+?)\s*[(\[]([^()\[\]]+)[)\]]$`)
)

// Heading splits a heading such as "weight (kg)" into its name and its unit, which may be "".
func Heading(text string) (name, unit string) {
	if parts := withUnit.FindStringSubmatch(text); parts != nil {
		return parts[1], trim(parts[2])
	}
	return text, ""
}

// fold is the spelling in which a column is compared with the known names.
func fold(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(expr.Normal(name)), func(c rune) bool {
		return strings.ContainsRune(" _-\n\u00a0", c)
	}), "_")
}

// Match gives each heading that differs from a known name only in letter case, or in spaces and
// dashes for underscores, as that name.
func Match(headings, known []string) []string {
	exact, folded, written := map[string]bool{}, map[string]string{}, map[string]bool{}
	for _, name := range slices.Backward(known) {
		exact[name], folded[fold(name)] = true, name
	}
	names := make([]string, len(headings))
	for i, heading := range headings {
		names[i] = expr.Normal(heading)
		written[names[i]] = true
	}
	for i, name := range names {
		// A table may have both s and S, and then neither stands for the other.
		if meant := folded[fold(name)]; name != "" && meant != "" && !exact[name] && !written[meant] {
			names[i] = meant
		}
	}
	return names
}

// A shape is what a row holds, when it is cut at the separator that suits it best.
type shape struct {
	text                          string
	line                          int
	separator                     rune
	cells, filled, known, numbers int
}

func cut(text string, separator rune) []string {
	in := newCSV(strings.NewReader(text), separator)
	in.LazyQuotes = true
	record, _ := in.Read()
	return record
}

func shapeOf(text string, separators []rune, known map[string]bool) (best shape) {
	for _, separator := range separators {
		record := cut(text, separator)
		s := shape{text: text, separator: separator, cells: len(record)}
		for _, cell := range record {
			if cell = trim(cell); cell == "" {
				continue
			}
			s.filled++
			if name, _ := Heading(cell); known[fold(cell)] || known[fold(name)] {
				s.known++
			} else if isNumber(cell) {
				s.numbers++
			}
		}
		if s.known > best.known || s.known == best.known && s.cells > best.cells {
			best = s
		}
	}
	return best
}

// findHeader reads up to the header, and returns its separator.
func (r *Reader) findHeader(names []string) (rune, error) {
	known := map[string]bool{}
	for _, name := range names {
		known[fold(name)] = true
	}
	separators := []rune{noSeparator, '\t', ';', ',', '|'}
	var rows []shape
	for len(rows) < maxTitle {
		text, err := r.nextRow()
		if err == io.EOF {
			break
		} else if err != nil {
			return 0, err
		}
		s := shapeOf(text, separators, known)
		if named := sepLine.FindStringSubmatch(text); named != nil && len(rows) == 0 {
			separators, s = []rune(named[1]), shape{}
		}
		s.line = r.first
		rows = append(rows, s)
		if r.stream && (s.known > 0 || s.numbers > 1 && s.numbers == s.filled) {
			break
		}
	}
	at := pickHeader(rows, r.stream)
	if at < 0 {
		return 0, diag.Errorf(r.file.At(0, 0), "the table is empty").Remedy("start it with a row of column names")
	}
	header := rows[at]
	if header.known == 0 && r.stream {
		return 0, diag.Errorf(r.file.At(header.line, 0), "no row names the columns").Remedy("start with a header such as %s", strings.Join(names, ","))
	}
	if header.known == 0 && 2*header.numbers >= header.filled {
		return 0, diag.Errorf(r.file.At(header.line, 1), "the first row holds numbers, not the names of the columns").Remedy("add a header above it")
	}
	for i, s := range rows {
		if i >= at {
			r.ahead = append(r.ahead, strings.Split(s.text, "\n")...)
		} else if s.filled > 0 {
			r.Skipped = append(r.Skipped, s.line)
		}
	}
	r.line = header.line - 1
	return header.separator, nil
}

// pickHeader returns the row that names the most known columns, unless it could be a row of data.
// Without one, the header is the first row of several words, or else the first row.
func pickHeader(rows []shape, stream bool) int {
	first, wide, named, most := -1, -1, -1, 0
	for i, s := range rows {
		comment := strings.HasPrefix(s.text, "# ") && i+1 < len(rows) && (s.cells == 1 || s.cells != rows[i+1].cells)
		if s.filled == 0 || comment && s.known == 0 {
			continue
		}
		if first < 0 {
			first = i
		}
		if wide < 0 && s.filled > 1 {
			wide = i
		}
		if s.known > most && (stream || !couldBeData(rows, i)) {
			named, most = i, s.known
		}
	}
	// One cell above a wider table is its title, even if it is also the name of a column.
	titled := wide > first && rows[wide].numbers == 0 && rows[wide].known >= most && heads(rows, wide)
	switch {
	case titled && (named < 0 || rows[named].filled == 1):
		return wide
	case named >= 0:
		return named
	}
	return first
}

// heads reports whether the rows under row i are cut by its separator too, and there are some.
func heads(rows []shape, i int) bool {
	below := slices.DeleteFunc(slices.Clone(rows[i+1:]), func(s shape) bool { return s.filled == 0 })
	return len(below) > 0 && len(cut(below[0].text, rows[i].separator)) > 1
}

// couldBeData reports whether row i fits under an earlier one, with no empty row between,
// and is not where the numbers begin.
func couldBeData(rows []shape, i int) bool {
	s := rows[i]
	numbersBegin := s.numbers == 0 && i+1 < len(rows) && rows[i+1].numbers > 0
	fits := false
	for j := i - 1; j >= 0 && rows[j].filled > 0; j-- {
		above := rows[j]
		if above.filled > 1 && above.separator != s.separator {
			fits = fits || len(cut(s.text, above.separator)) == above.cells
		} else if above.cells == s.cells && above.filled >= s.filled {
			fits = true
			numbersBegin = numbersBegin && above.numbers == 0
		}
	}
	return fits && !numbersBegin
}
