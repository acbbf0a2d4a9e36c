package stats

import (
	"maps"
	"math"
	"slices"
)

// A sample keeps moments and a histogram, so its memory does not grow with the observations.
type sample struct {
	Count             int64
	Sum, Mean, Spread float64 // Spread is Welford's sum of squared deviations
	Min, Max          float64
	// Bins are numbered by the leading bits of a float: 128 to each doubling.
	Bins map[uint32]*bin
}

// A bin knows its extremes, so a percentile of a few distinct values is exact.
type bin struct {
	Count    int64
	Min, Max float64
}

// Add records an observation.
func (s *sample) Add(x float64) {
	s.Count++
	if s.Count == 1 {
		s.Min, s.Max, s.Bins = x, x, map[uint32]*bin{}
	}
	delta := x - s.Mean
	s.Sum, s.Mean = s.Sum+x, s.Mean+delta/float64(s.Count)
	s.Spread += delta * (x - s.Mean)
	s.Min, s.Max = min(s.Min, x), max(s.Max, x)
	key := uint32(math.Float64bits(x) >> (52 - 7))
	if b := s.Bins[key]; b != nil {
		b.Count, b.Min, b.Max = b.Count+1, min(b.Min, x), max(b.Max, x)
	} else {
		s.Bins[key] = &bin{1, x, x}
	}
}

// Percentiles returns, for each percent in rising order, the least value with that share at or below it.
func (s *sample) Percentiles(percents ...float64) []float64 {
	bins := slices.SortedFunc(maps.Values(s.Bins), func(a, b *bin) int { return int(math.Copysign(1, a.Min-b.Min)) })
	var values []float64
	below := int64(0)
	for _, percent := range percents {
		rank := min(max(int64(math.Ceil(percent*float64(s.Count)/100)), 1), s.Count)
		for len(bins) > 1 && below+bins[0].Count < rank {
			below, bins = below+bins[0].Count, bins[1:]
		}
		b := bins[0]
		values = append(values, b.Min+(b.Max-b.Min)*float64(rank-below-1)/float64(max(b.Count-1, 1)))
	}
	return values
}

// Summary describes a sample that is not empty.
func (s *sample) Summary() Summary {
	p := s.Percentiles(50, 90, 95, 99)
	// The bounds always hold, and keep the figures finite where a sum has overflowed.
	mean := min(max(s.Sum/float64(s.Count), s.Min), s.Max)
	sd := min(math.Sqrt(math.Abs(s.Spread)/float64(max(s.Count-1, 1))), s.Max-s.Min)
	return Summary{s.Count, mean, sd, s.Min, p[0], p[1], p[2], p[3], s.Max}
}
