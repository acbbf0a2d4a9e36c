package sheet

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/infile"
)

// maxTitle is how many lines are searched for the header.
const maxTitle = 100

// A candidate is a line read as a header, with the separator that suits it best.
type candidate struct {
	separator              rune
	filled, known, numbers int // counts of its cells
}

// fold is the spelling in which a column is compared with the known names.
func fold(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(expr.Normal(name)), func(c rune) bool {
		return strings.ContainsRune(" _-\n\u00a0", c)
	}), "_")
}

func assess(line string, separators []rune, known map[string]bool) candidate {
	var best candidate
	for _, separator := range separators {
		in := newCSV(strings.NewReader(line), separator)
		in.LazyQuotes = true
		record, _ := in.Read()
		c := candidate{separator: separator}
		for _, cell := range record {
			if cell = trim(cell); cell == "" {
				continue
			}
			c.filled++
			if known[fold(cell)] {
				c.known++
			} else if _, form := scanNumber(cell); form != notNumber {
				c.numbers++
			}
		}
		if len(record) > 1 && c.filled == 0 {
			return c // a row of separators alone
		}
		if len(record) < 2 {
			c.separator = noSeparator
		}
		if best.separator == 0 || c.known > best.known || c.known == best.known && c.filled > best.filled ||
			best.separator == noSeparator && c.known == best.known {
			best = c
		}
	}
	return best
}

// noSeparator is for a table of one column, in which a comma can only be part of a value.
const noSeparator = '\x1f'

// findHeader returns the text from the header to where the search ended, and the separator.
func (r *Reader) findHeader(in *bufio.Reader, names []string, stream bool) (string, rune, error) {
	known := map[string]bool{}
	for _, name := range names {
		known[fold(name)] = true
	}
	separators := []rune{'\t', ';', ',', '|'}
	var text []string
	var found []candidate
	for len(text) < maxTitle {
		r.input.count = 0
		line, err := in.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return "", 0, r.inputFault(err)
		}
		if !infile.IsText(line) {
			return "", 0, infile.NotText(r.file.At(len(text)+1, 0))
		}
		var c candidate
		if named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, "\" \n")), "sep="); ok && named != "" && len(text) == 0 {
			if first, _ := utf8.DecodeRuneInString(named); first != '"' && first != utf8.RuneError {
				separators = []rune{first}
			}
		} else {
			c = assess(line, separators, known)
		}
		text, found = append(text, line), append(found, c)
		if err != nil || stream && (c.known > 0 || c.numbers > 1 && c.numbers == c.filled) {
			break
		}
	}
	at := pickHeader(found)
	switch {
	case at < 0:
		return "", 0, diag.Errorf(r.file.At(0, 0), "the table is empty").Remedy("start it with a row of column names")
	case stream && found[at].known == 0:
		return "", 0, diag.Errorf(r.file.At(at+1, 0), "no row names the columns").Remedy("start with a header such as %s", strings.Join(names, ","))
	case found[at].known == 0 && 2*found[at].numbers >= found[at].filled:
		return "", 0, diag.Errorf(r.file.At(at+1, 1), "the first row holds numbers, not the names of the columns").Remedy("add a header above it")
	}
	r.skipped = at
	return strings.Join(text[at:], ""), found[at].separator, nil
}

// pickHeader chooses among the lines that have only titles above them, a title being narrower
// than the header. Known names decide; without any, a title is a single cell.
func pickHeader(lines []candidate) int {
	first := slices.IndexFunc(lines, func(c candidate) bool { return c.filled > 0 })
	best, widest, numbers := first, 0, false
	for i, c := range lines {
		// A title with commas in it may be as wide as the header, but has no numbers under it.
		heads := i+1 < len(lines) && lines[i+1].numbers > 0 && !numbers
		titled := widest < c.filled || widest == 1 || c.known > 1 || heads
		if c.filled > 0 && titled && c.numbers == 0 && c.known > lines[best].known {
			best = i
		} else if c.known > 0 && lines[best].known == 0 && titled && c.numbers < c.known {
			best = i
		}
		widest, numbers = max(widest, c.filled), numbers || c.numbers > 0 && i > first
	}
	if first < 0 || lines[best].known > 0 {
		return best
	}
	wide := slices.IndexFunc(lines, func(c candidate) bool { return c.filled > 1 })
	if wide > first && lines[wide].numbers == 0 {
		return wide
	}
	return first
}

func (r *Reader) nameColumns(known []string) error {
	exact, folded := map[string]bool{}, map[string]string{}
	for _, name := range slices.Backward(known) {
		exact[name], folded[fold(name)] = true, name
	}
	written := map[string]bool{}
	for _, name := range r.header {
		written[expr.Normal(name)] = true
	}
	seen := map[string]bool{}
	for i, name := range r.header {
		if name == "" {
			continue
		}
		name = expr.Normal(name)
		// A table may have both s and S, and then neither stands for the other.
		if meant := folded[fold(name)]; meant != "" && !exact[name] && !written[meant] {
			name = meant
		}
		if seen[name] {
			return diag.Errorf(r.position(i), "two columns are named %q", name).Under(r.header[i]).Remedy("rename one")
		}
		seen[name] = true
		r.Columns, r.fields = append(r.Columns, name), append(r.fields, i)
	}
	return nil
}
