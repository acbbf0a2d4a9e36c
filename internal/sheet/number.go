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

// A form says which decimal mark a number shows.
type form uint8

const (
	notNumber    form = iota
	whole             // 1234, 1 234
	point             // 1.5
	comma             // 1,5
	groupedPoint      // 1,234.5 and 1,234,567
	groupedComma      // 1.234,5 and 1.234.567
	maybePoint        // 1.234
	maybeComma        // 1,234
)

// marks is the set of forms seen in a table.
type marks uint8

func (m marks) has(forms ...form) bool {
	for _, f := range forms {
		if m&(1<<f) != 0 {
			return true
		}
	}
	return false
}

func (m *marks) note(cell string) {
	// Most cells are plain digits, or a point where one has been seen, and tell nothing new.
	if strings.IndexByte(cell, ',') >= 0 || !m.has(point) && strings.IndexByte(cell, '.') >= 0 || strings.Count(cell, ".") > 1 {
		_, f := scanNumber(cell)
		*m |= 1 << f
	}
}

var (
	spelled = regexp.MustCompile(`^([-+]?)(\d*|[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+))([.,]\d*)?([eE][-+]?\d+)?( ?%)?$`)
	signs   = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
)

// scanNumber reads a cell. A doubtful form is read with its mark as the decimal one.
func scanNumber(cell string) (float64, form) {
	if x, f := scanPlain(cell); f != notNumber || !strings.ContainsFunc(cell, unicode.IsDigit) || len(cell) > 400 {
		return x, f
	}
	parts := spelled.FindStringSubmatch(signs.Replace(width.Fold.String(cell)))
	if parts == nil {
		return 0, notNumber
	}
	sign, digits, fraction, exponent := parts[1], parts[2], parts[3], parts[4]
	f := whole
	if fraction != "" {
		f = map[byte]form{'.': point, ',': comma}[fraction[0]]
		if strings.IndexByte(digits, fraction[0]) >= 0 {
			return 0, notNumber
		}
		if doubtful(digits, fraction[1:]+exponent) {
			f += maybePoint - point
		}
		fraction = "." + fraction[1:]
	}
	if i := strings.IndexAny(digits, ",. "); i >= 0 {
		switch digits[i] {
		case ',':
			f = groupedPoint
		case '.':
			f = groupedComma
		}
		digits = strings.ReplaceAll(digits, digits[i:i+1], "")
	}
	x, err := strconv.ParseFloat(sign+digits+fraction+exponent, 64)
	if err != nil {
		return 0, notNumber
	}
	if parts[5] != "" {
		x /= 100
	}
	return x, f
}

// scanPlain is the quick way for a number as programs write it.
func scanPlain(cell string) (float64, form) {
	for _, c := range []byte(cell) {
		if c-'0' > 9 && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return 0, notNumber
		}
	}
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, notNumber
	}
	switch digits, fraction, found := strings.Cut(cell, "."); {
	case !found:
		return x, whole
	case doubtful(digits, fraction):
		return x, maybePoint
	}
	return x, point
}

// doubtful reports whether the mark between two runs of digits could separate thousands.
func doubtful(digits, fraction string) bool {
	if len(fraction) != 3 || strings.ContainsAny(fraction, "eE") {
		return false
	}
	digits = strings.TrimLeft(digits, "+-")
	return len(digits) >= 1 && len(digits) <= 3 && digits[0] != '0'
}

// number reads a cell of the current row, if it is a number.
func (r *Reader) number(column int) (x float64, ok bool, err error) {
	cell := r.cells[column]
	x, f := scanNumber(cell)
	if f < maybePoint {
		return x, f != notNumber, nil
	}
	points, commas := r.marks.has(point, groupedPoint), r.marks.has(comma, groupedComma)
	mark, decimal, thousands := ",", commas && !points, !commas && r.marks.has(groupedPoint)
	if f == maybePoint {
		// Spreadsheets separate with semicolons where the comma is the decimal mark.
		mark, decimal, thousands = ".", !commas && (points || r.csv.Comma != ';'), !points && r.marks.has(groupedComma)
		decimal = decimal || points && r.csv.Comma == ','
	}
	if decimal {
		return x, true, nil
	}
	without := strings.Replace(cell, mark, "", 1)
	if thousands {
		x, _ = scanNumber(without)
		return x, true, nil
	}
	return 0, true, diag.Errorf(r.Pos(column), "in %s, the %q may mark decimals or thousands", cell, mark).Under(cell).
		Remedy("write %s0 for decimals, or %s", cell, without)
}

// Number returns a cell of the current row that must be a number.
func (r *Reader) Number(column int) (float64, error) {
	x, ok, err := r.number(column)
	if cell := r.cells[column]; cell == "" {
		return 0, diag.Errorf(r.Pos(column), "got an empty cell for %s, want a number", r.Columns[column]).Remedy("fill it in, or remove the row")
	} else if !ok {
		return 0, diag.Errorf(r.Pos(column), "got %s for %s, want a number", expr.Text(cell).Short(), r.Columns[column]).Under(cell).
			Remedy("write it like 1234.5, with no unit")
	}
	return x, err
}

// Value returns a cell of the current row as a number, a truth value or text, or expr.Missing if it is empty.
func (r *Reader) Value(column int) (expr.Value, error) {
	cell := r.cells[column]
	x, ok, err := r.number(column)
	switch {
	case cell == "":
		return expr.Missing, nil
	case ok && (len(cell) <= 15 || strings.Trim(cell, "0123456789") != ""): // a longer serial number would lose digits
		return expr.Number(x), err
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		return expr.Truth(len(cell) == len("true")), nil
	}
	return expr.Text(r.Text(column)), nil
}
