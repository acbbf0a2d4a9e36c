package sheet

import (
	"cmp"
	"regexp"
	"slices"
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
	shortDate = regexp.MustCompile(`^\d\d?-\d+-\d\d$`) // 26-02-20 may be in 2026 or in 2020
	dateWords = strings.NewReplacer("\u202f", " ", " г.", "", "г.", "", " ч.", "", " Uhr", "")
	dateMarks = strings.NewReplacer(". ", " ", ", ", " ", ".", " ", "/", " ", "-", " ")
	// The layouts of dates, with spaces for their marks.
	plainDates = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06"}
)

// ReadStamp reads a date or a time of day. One without a time zone is taken as UTC.
func ReadStamp(cell string) (s Stamp, ok bool) {
	cell = dateWords.Replace(cell)
	var since time.Duration
	parts := timeOfDay.FindStringSubmatch(cell)
	if parts != nil {
		cell = strings.TrimSuffix(cell, parts[0])
		s.Zoned = parts[5] != "" || parts[6] != ""
		hour, _ := strconv.Atoi(parts[1])
		half := strings.ToLower(parts[4])
		if half != "" && hour > 12 || parts[6] != "" && cell == "" { // 08:30-09:00 is no time with a zone
			return s, false
		} else if half != "" {
			hour = hour%12 + 12*strings.Index("ap", half)
		}
		since, _ = time.ParseDuration(strconv.Itoa(hour) + "h" + parts[2] + "m0" + strings.Replace(parts[3], ",", ".", 1) + "s")
		offset, _ := time.ParseDuration(parts[6] + "h0" + parts[7] + "m") // 0 if there is none
		since -= offset
	}
	s.Dated = cell != ""
	cell = cmp.Or(cell, "1970-01-01")
	read := func(layouts ...string) time.Time {
		for _, layout := range slices.Concat(plainDates, layouts) {
			if t, err := time.Parse(layout, strings.TrimSpace(dateMarks.Replace(cell))); err == nil {
				return t.Add(since)
			}
		}
		return time.Time{}
	}
	s.DayFirst, s.MonthFirst = read("2 1 2006", "2 1 06"), read("1 2 2006", "1 2 06")
	if strings.Contains(cell, ".") { // whoever writes points puts the day first
		s.MonthFirst = s.DayFirst
	}
	return s, (s.Dated || parts != nil) && !cmp.Or(s.DayFirst, s.MonthFirst).IsZero() && !shortDate.MatchString(cell)
}
