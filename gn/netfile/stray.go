package netfile

import (
	"regexp"
	"slices"

	"gnrun/gn"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

var (
	dressedNumber = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-|-?\p{Sc} ?-?[\d.,]+|-?[\d., ]+\p{Sc})$`)
	noNumber      = regexp.MustCompile(`^(?i:#.*|n/?a|nan|null|none|-?inf(inity)?|[-–—?]|.*\d[.,]\d.*|-?\d+ \S+)$`)
	total         = regexp.MustCompile(`^(?i:(grand )?totals?|sum|общо|итого):?$`)
)

// strayText reports the first cell of a column that was meant as a number but is text,
// which the net would silently find unequal to every number.
func strayText(table *gn.Table, column int) error {
	numbers := 0
	for _, row := range table.Rows {
		if _, ok := row.Values[column].Number(); ok {
			numbers++
		}
	}
	for _, row := range table.Rows {
		v := row.Values[column]
		if text, ok := v.Text(); ok && (dressedNumber.MatchString(text) || 2*numbers >= len(table.Rows) && noNumber.MatchString(text)) {
			return diag.Errorf(row.Pos.Within(text, 0), "got %s for %s, want a number", v.Short(), table.Columns[column]).Under(text).
				Remedy("write it like -1234.5, with no unit, or leave the cell empty")
		}
	}
	return nil
}

// strayRow reports a row of units under the header, or a total or note under the last row.
// It would silently enter as one more token.
func strayRow(table *gn.Table) error {
	rows := table.Rows
	if len(rows) < 3 || len(table.Columns) < 2 {
		return nil
	}
	first, last := rows[0], rows[len(rows)-1]
	const remedy = "remove it, as each row is a token"
	// A note fills one cell. A fuller row is more likely data with a gap.
	isNote := !slices.ContainsFunc(last.Values[1:], func(v gn.Value) bool { return v != gn.Absent }) && isProse(last, rows[:len(rows)-1])
	if label, _ := last.Values[0].Text(); isNote || total.MatchString(label) {
		return diag.Errorf(last.Pos, "the last row looks like a total or a note").Remedy(remedy)
	}
	if isProse(first, rows[1:]) {
		return diag.Errorf(first.Pos, "the first row looks like units or a second header").Remedy(remedy)
	}
	return nil
}

// isProse reports whether a row has no number, and has text in a column where all the others have numbers.
func isProse(row gn.TableRow, others []gn.TableRow) bool {
	isNumber := func(v gn.Value) bool { return v.Kind() == expr.KindNumber }
	if slices.ContainsFunc(row.Values, isNumber) {
		return false
	}
	for i, v := range row.Values {
		if v.Kind() == expr.KindText && !slices.ContainsFunc(others, func(other gn.TableRow) bool { return !isNumber(other.Values[i]) }) {
			return true
		}
	}
	return false
}
