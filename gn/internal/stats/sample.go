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
	// recent spares a large sample most look-ups in Bins. It is indexed by the last bits of the number.
	recent *[recentBins]*bin
}

const recentBins = 1 << 11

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
	if x < s.Min {
		s.Min = x
	} else if x > s.Max {
		s.Max = x
	}
	b := s.bin(x)
	b.Count++
	if x < b.Min {
		b.Min = x
	} else if x > b.Max {
		b.Max = x
	}
}

func binNumber(x float64) uint32 { return uint32(math.Float64bits(x) >> (52 - 7)) }

// bin returns the bin of a value, and makes it if need be.
func (s *sample) bin(x float64) *bin {
	number := binNumber(x)
	if s.recent != nil {
		if b := s.recent[number%recentBins]; b != nil && binNumber(b.Min) == number {
			return b
		}
	} else if s.Count > 4*recentBins {
		s.recent = new([recentBins]*bin)
	}
	b := s.Bins[number]
	if b == nil {
		b = &bin{0, x, x}
		s.Bins[number] = b
	}
	if s.recent != nil {
		s.recent[number%recentBins] = b
	}
	return b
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
