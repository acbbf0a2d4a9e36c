package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Stamp is a date, a time of day, or both. A time of day is on 1 January 1970, and may pass 24:00.
type Stamp struct {
	// DayFirst and MonthFirst are the two readings of a date such as 02/03/2026. One that is
	// impossible is zero. For any other spelling they are the same.
	DayFirst, MonthFirst time.Time
	Dated, Zoned         bool
}

var (
	timeOfDay = regexp.MustCompile(`(?i)(?:^|[ T,]+)(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:(Z|UTC|GMT)|([-+]\d\d):?(\d\d)?)?$`)
	dateMarks = strings.NewReplacer(". ", " ", ", ", " ", ".", " ", "/", " ", "-", " ")
	// The layouts of dates, with spaces for their marks.
	plainDates = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06"}
)

// ReadStamp reads a date or a time of day. One without a time zone is taken as UTC.
func ReadStamp(cell string) (s Stamp, ok bool) {
	cell = strings.ReplaceAll(cell, "\u202f", " ")
	var since time.Duration
	parts := timeOfDay.FindStringSubmatch(cell)
	if parts != nil {
		cell = strings.TrimSuffix(cell, parts[0])
		s.Zoned = parts[5] != "" || parts[6] != ""
		hour, _ := strconv.Atoi(parts[1])
		if half := strings.ToLower(parts[4]); half != "" && hour > 12 {
			return s, false
		} else if half == "a" {
			hour %= 12
		} else if half == "p" {
			hour = hour%12 + 12
		}
		since, _ = time.ParseDuration(strconv.Itoa(hour) + "h" + parts[2] + "m0" + strings.Replace(parts[3], ",", ".", 1) + "s")
		offset, _ := time.ParseDuration(parts[6] + "h0" + parts[7] + "m") // 0 if there is none
		since -= offset
	}
	read := func(layouts ...string) time.Time {
		for _, layout := range layouts {
			if day, err := time.Parse(layout, strings.TrimSpace(dateMarks.Replace(cell))); err == nil {
				return day.Add(since)
			}
		}
		return time.Time{}
	}
	s.Dated = cell != "" || parts == nil
	s.DayFirst = time.Unix(0, 0).UTC().Add(since)
	if s.Dated {
		s.DayFirst = read(plainDates...)
	}
	s.MonthFirst = s.DayFirst
	switch {
	case !s.DayFirst.IsZero():
	case strings.Contains(cell, "."): // whoever writes points puts the day first
		s.DayFirst = read("2 1 2006", "2 1 06")
		s.MonthFirst = s.DayFirst
	case strings.Contains(cell, "/"):
		s.DayFirst, s.MonthFirst = read("2 1 2006", "2 1 06"), read("1 2 2006", "1 2 06")
	default:
		s.DayFirst, s.MonthFirst = read("2 1 2006"), read("1 2 2006")
	}
	return s, !s.DayFirst.IsZero() || !s.MonthFirst.IsZero()
}
