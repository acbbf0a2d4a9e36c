// Package sheet reads CSV as spreadsheets really save it, and writes CSV that they open safely.
//
// A Reader finds the header under any title, and takes the separator from it. It skips empty rows
// and columns, and reads numbers with a decimal point or a decimal comma. Where a number could
// be read two ways and the file does not settle which, that is an error.
package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gnrun/internal/diag"
	"gnrun/internal/infile"
)

// MaxRowBytes is the length of the longest row.
const MaxRowBytes = 1 << 20

// A Reader gives the rows of a table one at a time. Errors in the file are *diag.Diagnostic.
type Reader struct {
	// Columns are the names in the header. One that differs from a known name only in letter case,
	// or in spaces and dashes for underscores, is given as that name.
	Columns []string
	Header  diag.Pos

	file    *diag.File
	input   *lines
	csv     *csv.Reader
	skipped int      // lines before the header
	header  []string // as written, with the unnamed columns
	fields  []int    // where each of Columns is in a record
	cells   []string // the current row, by column
	width   int      // cells in its record
	marks   marks
}

// NewReader starts on a stream, whose header must name at least one of the known columns.
// It never waits for input beyond the row that it returns.
func NewReader(name string, in io.Reader, known ...string) (*Reader, error) {
	return open(diag.NewFile(name, ""), infile.Decode(in), known, true)
}

// Parse starts on a whole file. Its header need not name any known column, errors quote their
// line, and any row may settle how the numbers of the others are written.
func Parse(name string, data []byte, known ...string) (*Reader, error) {
	text, err := infile.Text(name, data)
	if err != nil {
		return nil, err
	}
	file := diag.NewFile(name, text)
	survey, err := open(file, strings.NewReader(text), known, false)
	if err != nil {
		return nil, err
	}
	for survey.Next() == nil {
	}
	r, err := open(file, strings.NewReader(text), known, false)
	if err == nil {
		r.marks = survey.marks
	}
	return r, err
}

func open(file *diag.File, in io.Reader, known []string, stream bool) (*Reader, error) {
	r := &Reader{file: file, input: &lines{in: in}}
	rest := bufio.NewReaderSize(r.input, 64<<10)
	head, separator, err := r.findHeader(rest, known, stream)
	if err != nil {
		return nil, err
	}
	r.csv = newCSV(io.MultiReader(strings.NewReader(head), rest), separator)
	r.csv.ReuseRecord = true
	record, err := r.read()
	if err != nil {
		return nil, err
	}
	r.header = slices.Clone(record)
	r.Header = r.position(0)
	if err := r.nameColumns(known); err != nil {
		return nil, err
	}
	return r, nil
}

func newCSV(in io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(in)
	c.Comma, c.FieldsPerRecord = separator, -1
	c.TrimLeadingSpace = separator != '\t'
	return c
}

// read returns the next record that is not blank, with its cells trimmed.
func (r *Reader) read() ([]string, error) {
	for {
		r.input.count = 0
		record, err := r.csv.Read()
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, diag.Errorf(r.file.At(r.skipped+parseErr.StartLine, 0), "a quote in this row is not closed, or is in the middle of a cell").
				Remedy(`put "quotes" round the whole cell, and write each quote in it twice`)
		} else if err != nil {
			return nil, r.inputFault(err)
		}
		blank := true
		for i, cell := range record {
			if !infile.IsText(cell) {
				return nil, infile.NotText(r.file.At(int(r.position(i).Line), 0))
			}
			record[i] = trim(cell)
			blank = blank && record[i] == ""
		}
		if !blank {
			return record, nil
		}
	}
}

func trim(cell string) string {
	if n := len(cell); n == 0 || cell[0]-'!' < 94 && cell[n-1]-'!' < 94 {
		return cell // it starts and ends with visible ASCII, as nearly every cell does
	}
	return strings.TrimFunc(cell, func(c rune) bool { return unicode.IsSpace(c) || c == '\u200b' || c == '\ufeff' || c == '\x1a' })
}

var errLongRow = errors.New("long row")

func (r *Reader) inputFault(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, errLongRow):
		return diag.Errorf(r.file.At(0, 0), "a row is longer than the limit of %d MB", MaxRowBytes>>20).Remedy("look for a quote that is not closed")
	}
	return infile.Fault(r.file.Name, err)
}

// Next moves to the next row. It returns io.EOF after the last. After a fault in one row,
// the next call goes on with the row after it.
func (r *Reader) Next() error {
	record, err := r.read()
	for err == nil && r.isAside(record) {
		record, err = r.read()
	}
	if err != nil {
		return err
	}
	for i, cell := range record {
		// An unnamed first column holds the row numbers that R and pandas write.
		if cell != "" && i > 0 && (i >= len(r.header) || r.header[i] == "") {
			d := diag.Errorf(r.position(i), "the header has no name for the cell %q", cell).Under(cell)
			if r.csv.Comma == ',' {
				return d.Remedy(`name its column; write numbers with a decimal point, and put "quotes" round text with a comma`)
			}
			return d.Remedy("name its column")
		}
	}
	r.cells, r.width = r.cells[:0], len(record)
	for _, i := range r.fields {
		cell := ""
		if i < len(record) {
			cell = record[i]
		}
		r.marks.note(cell)
		r.cells = append(r.cells, cell)
	}
	return nil
}

var comment = regexp.MustCompile(`^# *\pL+( |$)`)

// isAside reports whether a record is a # comment, or the header again where files were joined
// end to end. In a table of one column, either may be a value.
func (r *Reader) isAside(record []string) bool {
	isComment := len(record) == 1 && comment.MatchString(record[0])
	return len(r.header) > 1 && (isComment || slices.Equal(record, r.header))
}

// Column returns the index of the column with this name, or -1.
func (r *Reader) Column(name string) int { return slices.Index(r.Columns, name) }

// Text returns a cell of the current row, without the apostrophe that guard adds. An empty cell is "".
func (r *Reader) Text(column int) string {
	cell := strings.ReplaceAll(r.cells[column], "\u00a0", " ")
	if rest, ok := strings.CutPrefix(cell, "'"); ok && guard(rest) == cell {
		return rest
	}
	return cell
}

// Pos returns where a cell of the current row is.
func (r *Reader) Pos(column int) diag.Pos { return r.position(min(r.fields[column], r.width-1)) }

func (r *Reader) position(field int) diag.Pos {
	line, offset := r.csv.FieldPos(field)
	pos := r.file.At(r.skipped+line, offset)
	if field > 0 {
		if text := pos.Text(); offset <= len(text) {
			pos.Col = int32(len([]rune(text[:offset-1])) + 1)
		}
	}
	return pos
}

// lines ends every line with \n, and fails once a row has taken more than MaxRowBytes.
type lines struct {
	in      io.Reader
	count   int
	afterCR bool
	failed  bool
}

func (l *lines) Read(p []byte) (int, error) {
	if l.count > MaxRowBytes && !l.failed {
		l.failed = true
		return 0, errLongRow
	} else if l.failed {
		return 0, io.EOF
	}
	n, err := l.in.Read(p)
	l.count += n
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, c := range p[:n] {
		if c == '\r' {
			p[kept] = '\n'
			kept++
		} else if c != '\n' || !l.afterCR {
			p[kept] = c
			kept++
		}
		l.afterCR = c == '\r'
	}
	return kept, err
}
