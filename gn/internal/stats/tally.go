package stats

import (
	"maps"
	"slices"
)

// A Tally is the running totals of one place. Snapshots store its exported fields by name.
type Tally struct {
	Arrivals int64
	Count    int64 // since the step Since
	Since    int64
	Area     float64 // token-steps up to Since
	Peak     int64   // up to Since
	Stay     sample
	Chars    map[string]*sample
	byID     []*sample
}

// Char returns the sample of a characteristic. Its id spares a look-up by name for each token.
func (t *Tally) Char(id int, name string) *sample {
	if id >= len(t.byID) {
		t.byID = slices.Grow(t.byID, id+1)[:id+1]
	}
	if t.byID[id] == nil {
		if t.Chars == nil {
			t.Chars = map[string]*sample{}
		}
		if t.Chars[name] == nil {
			t.Chars[name] = new(sample)
		}
		t.byID[id] = t.Chars[name]
	}
	return t.byID[id]
}

// SetCount records the count at the end of a step. Steps before from are the warm-up.
func (t *Tally) SetCount(from, step, count int64) {
	if t.Count != count {
		t.Area, t.Peak = t.upTo(from, step)
		t.Count, t.Since = count, step
	}
}

func (t *Tally) upTo(from, step int64) (area float64, peak int64) {
	if steps := step - max(t.Since, from); steps > 0 {
		return t.Area + float64(t.Count)*float64(steps), max(t.Peak, t.Count)
	}
	return t.Area, t.Peak
}

// Counts returns the time-averaged and the peak count over the steps from to step.
func (t *Tally) Counts(from, step int64) (mean float64, peak int64) {
	if step <= from {
		return float64(t.Count), t.Count
	}
	area, peak := t.upTo(from, step)
	return area / float64(step-from), max(peak, t.Count)
}

// Summary returns the statistics of the steps from to step, with characteristics in the given order.
func (t *Tally) Summary(name string, from, step int64, order map[string]int) PlaceStats {
	p := PlaceStats{Name: name, Arrivals: t.Arrivals}
	p.MeanCount, p.PeakCount = t.Counts(from, step)
	if t.Stay.Count > 0 {
		p.Stay = new(t.Stay.Summary())
	}
	for _, char := range slices.SortedFunc(maps.Keys(t.Chars), func(a, b string) int { return order[a] - order[b] }) {
		p.Chars = append(p.Chars, CharStats{char, t.Chars[char].Summary()})
	}
	return p
}
