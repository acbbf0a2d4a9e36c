package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A number is written with a decimal point or a decimal comma. The other mark, or a space, may group its digits.
const point, comma = 0, 1

var (
	markOf    = [2]string{point: ".", comma: ","}
	spellings = [2]*regexp.Regexp{
		point: regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([, ]\d{3})+)(\.\d*)?([eE][-+]?\d+)? *$`),
		comma: regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([. ]\d{3})+)(,\d*)?([eE][-+]?\d+)? *$`),
	}
	plain = [2]*strings.Replacer{point: strings.NewReplacer(",", "", " ", ""), comma: strings.NewReplacer(".", "", " ", "", ",", ".")}
	signs = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
)

// readings returns what a cell is with a decimal point, and with a decimal comma.
func readings(cell string) (x [2]float64, ok [2]bool) {
	// Most numbers are as programs write them, and need no pattern unless they look like 1.234.
	if !strings.ContainsFunc(cell, func(c rune) bool { return (c < '0' || c > '9') && c != '.' && c != '-' }) {
		number, err := strconv.ParseFloat(cell, 64)
		digits, fraction, marked := strings.Cut(cell, ".")
		if err == nil && (len(fraction) != 3 || digits == "0") {
			return [2]float64{number, number}, [2]bool{true, !marked}
		}
	}
	if !strings.ContainsFunc(cell, unicode.IsDigit) || cell[0]|0x20-'a' < 26 {
		return x, ok // and most other cells are words
	}
	cell, percent := strings.CutSuffix(signs.Replace(width.Fold.String(cell)), "%")
	for mark, spelling := range spellings {
		if number, err := strconv.ParseFloat(plain[mark].Replace(cell), 64); err == nil && spelling.MatchString(cell) {
			x[mark], ok[mark] = number, true
		}
		if percent {
			x[mark] /= 100
		}
	}
	return x, ok
}

// marks says what the numbers that have only one reading show.
type marks struct {
	decimal [2]bool // some number needs this decimal mark
	grouped [2]bool // and has the other mark between its thousands
}

func (m *marks) note(cell string) {
	if !strings.Contains(cell, ",") && (!strings.Contains(cell, ".") || m.decimal[point] && strings.Count(cell, ".") == 1) {
		return // it can tell nothing new
	}
	_, ok := readings(cell)
	for mark := range ok {
		if ok[mark] && !ok[1-mark] {
			m.decimal[mark] = true
			m.grouped[mark] = m.grouped[mark] || strings.Contains(cell, markOf[1-mark])
		}
	}
}

// Value returns a cell of the current row as a number, a truth value or text, or expr.Missing if it is empty.
// It is an error if a number such as 1.234 has two readings, and the table does not settle which.
func (r *Reader) Value(column int) (expr.Value, error) {
	cell := r.Text(column)
	x, ok := readings(cell)
	switch {
	case cell == "":
		return expr.Missing, nil
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return expr.Truth(len(cell) == len("true")), nil
	case !ok[point] && !ok[comma]:
		return expr.Text(cell), nil
	case !ok[comma] || ok[point] && x[point] == x[comma]:
		return expr.Number(x[point]), nil
	case !ok[point]:
		return expr.Number(x[comma]), nil
	}
	mark := strings.Count(cell, ",") // the cell has one mark: a point or a comma
	// A point is decimal by default, but spreadsheets separate with semicolons where the comma is.
	shown, other := r.marks.decimal[mark], r.marks.decimal[1-mark]
	if !other && (shown || mark == point && r.csv.Comma != ';') || shown && mark == point && r.csv.Comma == ',' {
		return expr.Number(x[mark]), nil
	}
	if !shown && r.marks.grouped[1-mark] {
		return expr.Number(x[1-mark]), nil
	}
	return expr.Number(x[mark]), diag.Errorf(r.Pos(column), "in %s, the %q may mark decimals or thousands", cell, markOf[mark]).Under(cell).
		Remedy("write %s0 for decimals, or %s", cell, strings.Replace(cell, markOf[mark], "", 1))
}

// Number returns a cell of the current row that must be a number.
func (r *Reader) Number(column int) (float64, error) {
	v, err := r.Value(column)
	if x, ok := v.Number(); ok {
		return x, err
	}
	return 0, diag.Errorf(r.Pos(column), "got %s for %s, want a number", v.Short(), r.Columns[column]).Under(r.Text(column)).
		Remedy("write it like 1234.5, with no unit")
}
