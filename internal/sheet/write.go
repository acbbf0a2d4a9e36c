package sheet

import (
	"bufio"
	"io"
	"math"
	"strings"

	"gnrun/internal/expr"
)

// guard puts an apostrophe before text that a spreadsheet would run as a formula.
func guard(text string) string {
	rest := strings.TrimLeft(text, "' ")
	if rest != "" && strings.IndexByte("=+-@\t\r\n", rest[0]) >= 0 {
		return "'" + text
	}
	return text
}

// A Writer writes CSV a cell at a time, with commas and decimal points. It buffers,
// and keeps the first error for EndRow and Flush.
type Writer struct {
	out     *bufio.Writer
	row     []byte
	started bool
}

// NewWriter starts a table.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(w, 64<<10)} }

func (w *Writer) separate() {
	if w.started {
		w.row = append(w.row, ',')
	}
	w.started = true
}

// Text adds cells of text, guarded and quoted as needed.
func (w *Writer) Text(cells ...string) {
	for _, text := range cells {
		w.separate()
		// Semicolons and tabs are quoted too, as some spreadsheets would start a cell after one.
		if text = guard(text); strings.ContainsAny(text, ",\"\n\r;\t") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		w.row = append(w.row, text...)
	}
}

// Number adds numbers, with all their digits. One that is not finite leaves its cell empty.
func (w *Writer) Number(cells ...float64) {
	for _, x := range cells {
		w.separate()
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			w.row = expr.Number(x).AppendJSON(w.row)
		}
	}
}

// Value adds a cell of any kind. A list or record is written as in expressions, and expr.Missing as nothing.
func (w *Writer) Value(v expr.Value) {
	if x, ok := v.Number(); ok {
		w.Number(x)
	} else if text, ok := v.Text(); ok || v == expr.Missing {
		w.Text(text)
	} else {
		w.Text(v.String())
	}
}

// EndRow finishes a row.
func (w *Writer) EndRow() error {
	w.row = append(w.row, '\n')
	_, err := w.out.Write(w.row)
	w.row, w.started = w.row[:0], false
	return err
}

// Flush sends on the finished rows.
func (w *Writer) Flush() error { return w.out.Flush() }
