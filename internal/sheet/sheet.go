// Package sheet reads CSV as spreadsheets save it, and writes CSV that they open safely.
//
// The header gives the separator, and every row under it that is not empty is data, but for
// comments and repeats of the header. A Reader lists the lines that it passes over. What could be
// read in two ways is an error.
package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gnrun/internal/diag"
	"gnrun/internal/infile"
)

// MaxRowBytes is the length of the longest row.
const MaxRowBytes = 1 << 20

// A Reader gives the rows of a table one at a time. Errors in the file are *diag.Diagnostic.
type Reader struct {
	// Columns are the names in the header, as Match gives them.
	Columns []string
	Header  diag.Pos
	// Skipped has the lines, up to the current row, that are titles, comments or the header again.
	Skipped []int

	file   *diag.File
	stream bool
	lines  *bufio.Scanner
	line   int   // the number of the latest of them
	ahead  []row // what the search for the header has taken from lines

	row    row
	text   strings.Reader // what csv reads: one row at a time, so that a stray quote spoils no more
	csv    *csv.Reader
	header []string // as written, with the unnamed columns
	fields []int    // where each of Columns is in a record
	record []string
	marks  marks
}

// A row is the text of a record, and the line on which it starts.
type row struct {
	text string
	line int
}

// NewReader starts on a stream, whose header must name at least one of the known columns.
// Each line is a row, so it never waits for input beyond the row that it returns.
func NewReader(name string, in io.Reader, known ...string) (*Reader, error) {
	return open(diag.NewFile(name, ""), infile.Decode(in), known, true)
}

// Parse starts on a whole file. Its header need not name any known column, a quoted cell may have
// several lines, and any row may settle how the numbers of the others are written.
func Parse(name string, data []byte, known ...string) (*Reader, error) {
	text, err := infile.Text(name, data)
	if err != nil {
		return nil, err
	}
	file := diag.NewFile(name, text)
	r, err := open(file, strings.NewReader(text), known, false)
	if err != nil {
		return nil, err
	}
	survey, _ := open(file, strings.NewReader(text), known, false)
	for survey.Next() == nil {
	}
	r.marks = survey.marks
	return r, nil
}

func open(file *diag.File, in io.Reader, known []string, stream bool) (*Reader, error) {
	r := &Reader{file: file, stream: stream, lines: scanLines(in)}
	separator, err := r.findHeader(known)
	if err != nil {
		return nil, err
	}
	r.csv = newCSV(&r.text, separator)
	if err := r.read(); err != nil {
		return nil, err
	}
	r.header, r.Header = slices.Clone(r.record), r.position(0)
	seen := map[string]bool{}
	for i, name := range Match(r.header, known) {
		if seen[name] {
			return nil, diag.Errorf(r.position(i), "two columns are named %q", name).Under(r.header[i]).Remedy("rename one")
		}
		if name != "" {
			seen[name] = true
			r.Columns, r.fields = append(r.Columns, name), append(r.fields, i)
		}
	}
	return r, nil
}

func newCSV(in io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(in)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = separator, -1, true
	c.TrimLeadingSpace = separator != '\t'
	return c
}

// scanLines ends a line at LF, CR or both, without waiting to see what follows a CR.
func scanLines(in io.Reader) *bufio.Scanner {
	lines, afterCR := bufio.NewScanner(in), false
	lines.Buffer(nil, MaxRowBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && bytes.HasPrefix(data, []byte("\n")) {
			start = 1
		}
		if n := bytes.IndexAny(data[start:], "\r\n"); n >= 0 {
			afterCR = data[start+n] == '\r'
			return start + n + 1, data[start : start+n], nil
		}
		if atEOF && len(data) > start {
			return len(data), data[start:], nil
		}
		return 0, nil, nil
	})
	return lines
}

// nextRow returns a line, and in a whole file those that its open quote takes in.
func (r *Reader) nextRow() (row, error) {
	if len(r.ahead) > 0 {
		next := r.ahead[0]
		r.ahead = r.ahead[1:]
		return next, nil
	}
	if !r.lines.Scan() {
		err := r.lines.Err()
		r.lines = bufio.NewScanner(strings.NewReader("")) // a fault ends the table
		if errors.Is(err, bufio.ErrTooLong) {
			return row{}, diag.Errorf(r.file.At(0, 0), "a row is longer than the limit of %d MB", MaxRowBytes>>20)
		} else if err != nil {
			return row{}, infile.Fault(r.file.Name, err)
		}
		return row{}, io.EOF
	}
	r.line++
	next := row{r.lines.Text(), r.line}
	if r.stream && !infile.IsText(next.text) {
		return row{}, infile.NotText(r.file.At(r.line, 0))
	}
	if quotes := strings.Count(next.text, `"`); quotes%2 == 1 && !r.stream && opensCell.MatchString(next.text) {
		text := []byte(next.text)
		for quotes%2 == 1 && len(text) < MaxRowBytes && r.lines.Scan() {
			r.line++
			text = append(append(text, '\n'), r.lines.Bytes()...)
			quotes += bytes.Count(r.lines.Bytes(), []byte(`"`))
		}
		next.text = string(text) // if the quote is still open, parsing says so
	}
	return next, nil
}

// read moves to the next record that is not empty, and trims its cells.
func (r *Reader) read() (err error) {
	for {
		r.row, err = r.nextRow()
		if err != nil {
			return err
		}
		r.text.Reset(r.row.text)
		r.record, err = r.csv.Read()
		if err != nil && err != io.EOF {
			r.csv = newCSV(&r.text, r.csv.Comma) // the old one may hold the rest of the row
			return diag.Errorf(r.file.At(r.row.line, 0), "a quote in this row is not closed, or is in the middle of a cell").
				Remedy(`put "quotes" round the whole cell, and write each quote in it twice`)
		}
		for i, cell := range r.record {
			r.record[i] = trim(cell)
		}
		if cmp.Or(r.record...) != "" {
			return nil
		}
	}
}

func trim(cell string) string {
	return strings.TrimFunc(cell, func(c rune) bool { return unicode.IsSpace(c) || c == '\u200b' || c == '\ufeff' || c == '\x1a' })
}

// Next moves to the next row. It returns io.EOF after the last. After a fault in one row,
// the next call goes on with the row after it.
func (r *Reader) Next() error {
	err := r.read()
	for ; err == nil && r.isAside(); err = r.read() {
		r.Skipped = append(r.Skipped, r.row.line)
	}
	if err != nil {
		return err
	}
	for i, cell := range r.record {
		// An unnamed first column holds the row numbers that R and pandas write.
		if cell != "" && i > 0 && (i >= len(r.header) || r.header[i] == "") {
			return diag.Errorf(r.position(i), "the header has no name for the cell %q", cell).Under(cell).
				Remedy(`name its column, or put "quotes" round text that has the separator; between commas, write numbers with a decimal point`)
		}
		r.marks.note(cell)
	}
	return nil
}

// isAside reports whether the record is a comment, or the header again where files were joined end to end.
// A cell such as #12, or #red with a separator after it, is data.
func (r *Reader) isAside() bool {
	first, short := r.record[0], len(r.record) < len(r.header)
	return strings.HasPrefix(first, "# ") && (short || cmp.Or(r.record[1:]...) == "") ||
		short && len(r.record) == 1 && hashWord.MatchString(first) || len(r.header) > 1 && slices.Equal(r.record, r.header)
}

// Column returns the index of the column with this name, or -1.
func (r *Reader) Column(name string) int { return slices.Index(r.Columns, name) }

// Text returns a cell of the current row, without the apostrophe that guard adds. An empty cell is "".
func (r *Reader) Text(column int) string {
	if r.fields[column] >= len(r.record) {
		return ""
	}
	cell := strings.ReplaceAll(r.record[r.fields[column]], "\u00a0", " ")
	if rest, ok := strings.CutPrefix(cell, "'"); ok && guard(rest) == cell {
		return rest
	}
	return cell
}

// Pos returns where a cell of the current row is.
func (r *Reader) Pos(column int) diag.Pos { return r.position(min(r.fields[column], len(r.record)-1)) }

func (r *Reader) position(field int) diag.Pos {
	top, _ := r.csv.FieldPos(0)
	line, offset := r.csv.FieldPos(field)
	before := strings.Split(r.row.text, "\n")[line-top][:offset-1]
	return r.file.At(r.row.line+line-top, utf8.RuneCountInString(before)+1)
}
