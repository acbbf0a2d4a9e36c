package netfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gnrun/gn"
	"gnrun/internal/sheet"
)

// schedule turns the column at of each table into times on the net's clock. Dates and times of day
// count from the earliest in any table, so that the tables keep in step.
func (t *tables) schedule(clock gn.Clock) {
	var first *sheet.Stamp
	var origin time.Time
	stamps, common := map[*draftTable][]time.Time{}, clock.Unit
	for _, table := range t.drafts {
		row := slices.IndexFunc(table.Rows, func(row gn.TableRow) bool { return table.at >= 0 && row.Values[table.at] != gn.Absent })
		if row < 0 {
			continue
		}
		stamp, stamped := sheet.ReadStamp(table.cell(row, table.at))
		switch {
		case !stamped:
			common = cmp.Or(common, table.unit)
			t.numbers(table, common)
		case !stamp.Dated && minutesFirst(table.unit):
			t.fault(table, row, table.at, "the heading says %s, but a time such as 08:30 is read as hours and minutes", table.unit).
				Remedy("write times like 0:08:30, under the heading at")
		case clock.Unit == "":
			t.fault(table, row, table.at, "the column at has dates or times of day, and the clock has no unit").
				Remedy("add one to the net, as in clock: {unit: min}")
		default:
			first = cmp.Or(first, &stamp)
			stamps[table] = t.stamps(table, *first)
		}
		for _, at := range stamps[table] {
			if !at.IsZero() && (origin.IsZero() || at.Before(origin)) {
				origin = at
			}
		}
	}
	unit := max(gn.TimeUnit(clock.Unit), 1).Seconds() // an unknown unit has been reported
	for table, times := range stamps {
		table.Origin = origin
		for i, at := range times {
			if !at.IsZero() {
				seconds := float64(at.Unix()-origin.Unix()) + float64(at.Nanosecond()-origin.Nanosecond())/1e9
				table.Rows[i].Values[table.at] = gn.Number(seconds / unit)
			}
		}
	}
	// A column with anything else than numbers has been reported.
	for _, table := range t.drafts {
		for _, row := range table.Rows {
			if table.at >= 0 && !isNumber(row.Values[table.at]) {
				row.Values[table.at] = gn.Absent
			}
		}
	}
}

// minutesFirst reports whether a heading's unit, such as min or mm:ss, says that 08:30 has no hours.
func minutesFirst(unit string) bool {
	length := gn.TimeUnit(unit)
	return length > 0 && length < time.Hour || strings.HasPrefix(strings.TrimLeft(strings.ToLower(unit), "min"), ":s")
}

// numbers reads a column at of plain numbers, and converts them from the unit in its heading.
func (t *tables) numbers(table *draftTable, unit string) {
	from, to := gn.TimeUnit(table.unit).Seconds(), gn.TimeUnit(unit).Seconds()
	if table.unit != "" && from == 0 {
		t.Faults.Errorf(table.header, "the column at has no dates, and %s is not a unit of time", table.unit).
			Remedy("save dates like 2026-02-20 08:30; over numbers, write at alone or with ms, s, min, h, day, week, month or year")
		return
	}
	if from == 0 || to == 0 || from == to {
		from, to = 1, 1
	}
	for i, row := range table.Rows {
		if x, ok := row.Values[table.at].Number(); ok {
			row.Values[table.at] = gn.Number(x * from / to)
		} else if row.Values[table.at] != gn.Absent {
			t.fault(table, i, table.at, "got %s for at, want a number, a date or a time of day", row.Values[table.at].Short()).
				Remedy("write all of the column in one way: like 12.5, 2026-02-20 08:30 or 08:30")
			return
		}
	}
}

// stamps reads a column at of dates or times of day, which must all be of one kind. An empty cell gives the zero time.
func (t *tables) stamps(table *draftTable, kind sheet.Stamp) []time.Time {
	dayFirst, monthFirst := make([]time.Time, len(table.Rows)), make([]time.Time, len(table.Rows))
	canDayFirst, canMonthFirst, doubtful := true, true, -1
	var above time.Time
	for i := range table.Rows {
		cell := table.cell(i, table.at)
		if cell == "" {
			continue
		}
		s, ok := sheet.ReadStamp(cell)
		dayFirst[i], monthFirst[i] = s.DayFirst, s.MonthFirst
		canDayFirst, canMonthFirst = canDayFirst && !s.DayFirst.IsZero(), canMonthFirst && !s.MonthFirst.IsZero()
		if !ok || s.Dated != kind.Dated || s.Zoned != kind.Zoned || !canDayFirst && !canMonthFirst {
			t.fault(table, i, table.at, "got %q for at, want a date or time written like those before it", cell).
				Remedy("give all or none a date, and all or none a time zone, as in 2026-02-20 08:30")
			return nil
		}
		if !s.Dated && above.Sub(s.DayFirst) >= 12*time.Hour {
			t.fault(table, i, table.at, "%s may be on the day of the row above, or on the next", cell).Remedy("add the dates, or sort the rows by time")
			return nil
		}
		above = s.DayFirst
		if doubtful < 0 && !s.DayFirst.Equal(s.MonthFirst) {
			doubtful = i
		}
	}
	if canDayFirst && canMonthFirst && doubtful >= 0 {
		t.fault(table, doubtful, table.at, "in %s, the day or the month may come first", table.cell(doubtful, table.at)).
			Remedy("write dates like %s", dayFirst[doubtful].Format(time.DateOnly))
		return nil
	}
	if canDayFirst {
		return dayFirst
	}
	return monthFirst
}
