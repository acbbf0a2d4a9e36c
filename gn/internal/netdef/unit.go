package netdef

import (
	"strings"
	"time"
)

const day = 24 * time.Hour

// timeUnits has each unit by its singular spellings. A year is the Julian one, and a month a twelfth of that.
var timeUnits = map[string]time.Duration{
	"ms": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": day, "day": day, "week": 7 * day, "month": 1461 * day / 48, "year": 1461 * day / 4,
}

// TimeUnit returns the length of a unit of time such as "min" or "hours", or 0 if it is none.
func TimeUnit(name string) time.Duration {
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	return max(timeUnits[name], timeUnits[strings.TrimSuffix(name, "s")])
}

// Origin returns the date and time of the clock's start, if the net's tables give one.
func (n *Net) Origin() (origin time.Time, ok bool) {
	for _, e := range n.Tokens {
		if e.From != nil && !e.From.Origin.IsZero() {
			return e.From.Origin, true
		}
	}
	return time.Time{}, false
}
