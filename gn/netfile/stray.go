package netfile

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/sheet"
)

var (
	dressedNumber = regexp.MustCompile(`^(\([\d.,]+\)|[\d.,]+-|-?\p{Sc} ?-?[\d.,]+|-?[\d., ]+\p{Sc})$`)
	noNumber      = regexp.MustCompile(`^(?i:#.*|n/?a|nan|null|none|-?inf(inity)?|[-–—?]|.*\d[.,]\d.*|-?\d+ \S+)$`)
	totalLabel    = regexp.MustCompile(`^(?i:(grand |sub-?)?total[es]?|sum[ma]?[ae]?|somm[ae]|soma|gesamt(summe)?|totaal|totalt|razem|celkem|spolu|ukupno|` +
		`összesen|yhteensä|toplam|σύνολο|общо|всичко|сума|сумма|итого?|всего|разом|всього|合计|合計|总计|總計|합계|المجموع)( .*|:)?$`)
)

// strayText reports the first cell of a column that was meant as a number but is text,
// which the net would silently find unequal to every number.
func (t *tables) strayText(table *draftTable, column int) {
	numbers := 0
	for _, row := range table.Rows {
		if _, ok := row.Values[column].Number(); ok {
			numbers++
		}
	}
	for i, row := range table.Rows {
		text, _ := row.Values[column].Text()
		if text != "" && (dressedNumber.MatchString(text) || 2*numbers >= len(table.Rows) && noNumber.MatchString(text)) {
			t.fault(table, i, column, "got %s for %s, want a number", row.Values[column].Short(), table.Columns[column]).
				Remedy("write it like -1234.5, with no unit, or leave the cell empty")
			return
		}
	}
}

// A tally sums up the cells of a column.
type tally struct {
	filled, numbers, nonzero int
	sum                      float64
}

func (c *tally) add(v gn.Value) {
	x, isNumber := v.Number()
	if v != gn.Absent {
		c.filled++
	}
	if isNumber {
		c.numbers++
		c.sum += x
	}
	if isNumber && x != 0 {
		c.nonzero++
	}
}

// strayRows reports a row that would silently enter as one more token: a total, units under the header,
// or a note under the table.
func (t *tables) strayRows(table *draftTable) {
	rows := table.Rows
	if len(rows) < 2 || len(table.Columns) < 2 {
		return
	}
	const remedy = "remove it, as each row is a token"
	above, last := make([]tally, len(table.Columns)), len(rows)-1
	for i := range rows {
		row := rows[i].Values
		if i > 0 && isTotal(row, above, rows[:i], i == last) {
			t.Faults.Errorf(rows[i].Pos, "this row looks like a total").Remedy("%s; if it is data, put it above another row", remedy)
			return
		}
		if i == last && i > 1 && isNote(row, above, rows[i]) {
			t.Faults.Errorf(rows[i].Pos, "the last row looks like a note").Remedy(remedy)
			return
		}
		for j, v := range row {
			above[j].add(v)
		}
	}
	// The first row is units if it has no number or date, and has text over a column of numbers.
	overNumbers := false
	for j, v := range rows[0].Values {
		text, isText := v.Text()
		if _, isStamp := sheet.ReadStamp(text); isStamp || !isText && v != gn.Absent {
			return
		}
		overNumbers = overNumbers || isText && above[j].numbers == last && last > 1
	}
	if overNumbers {
		t.Faults.Errorf(rows[0].Pos, "the first row looks like units or a second header").Remedy(remedy)
	}
}

// isTotal reports whether a row sums those above it. In a short table a sum may be chance, so there must be
// a second sign: a label that says so, a gap or a word in a column that has none above, or many terms.
func isTotal(row []gn.Value, above []tally, earlier []gn.TableRow, last bool) bool {
	var sums, others, terms int
	var gap bool
	for j, v := range row {
		x, isNumber := v.Number()
		// The total of rounded figures may differ from their sum in its last digits.
		if c := above[j]; isNumber && c.nonzero > 1 && math.Abs(x-c.sum) <= 1e-3*math.Abs(x) {
			sums++
			terms += c.nonzero
		} else if isNumber {
			others++
		} else if c.numbers == len(earlier) || v == gn.Absent && c.filled == len(earlier) {
			gap = true
		}
	}
	if sums == 0 && !last {
		return false
	}
	var labelled, named bool
	for j, v := range row {
		text, isText := v.Text()
		isTotalLabel := isText && totalLabel.MatchString(text) && (sums > 0 || !strings.Contains(text, " "))
		if (isTotalLabel || isText && last) && !slices.ContainsFunc(earlier, func(r gn.TableRow) bool { return r.Values[j].Equal(v) }) {
			labelled, named = labelled || isTotalLabel, true
		}
	}
	const manyTerms = 6 // a guess at where chance ends
	return labelled || last && sums > 0 && (gap && (named || others == 0) || named && others == 0 && terms >= manyTerms)
}

// isNote reports whether a row has text in its first cell alone, and either stands apart from the table
// or has that text under numbers. Any other such row is data with gaps.
func isNote(row []gn.Value, above []tally, at gn.TableRow) bool {
	if _, isText := row[0].Text(); !isText || slices.ContainsFunc(row[1:], func(v gn.Value) bool { return v != gn.Absent }) {
		return false
	}
	before := at.Pos.File.At(int(at.Pos.Line)-1, 0).Text()
	return above[0].numbers == above[0].filled || strings.Trim(before, ",;|\t ") == ""
}
