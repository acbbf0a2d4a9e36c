package chart

import (
	"math"
	"slices"
	"strconv"
)

// Thinned returns a series of at most so many points with the same outline. Of each run of
// neighbours it keeps the first, the last, the lowest, the highest and a gap, so no spike is lost.
func (s Series) Thinned(most int) Series {
	const keptOfRun = 5
	n := min(len(s.X), len(s.Y))
	if n <= most {
		return s
	}
	var kept []int
	runs := max(1, most/keptOfRun)
	for run := range runs {
		first, last := run*n/runs, (run+1)*n/runs-1
		low, high, gap := first, first, first
		for i := first; i <= last; i++ {
			if math.IsNaN(s.Y[i]) {
				gap = i
			}
			if s.Y[i] < s.Y[low] || math.IsNaN(s.Y[low]) {
				low = i
			}
			if s.Y[i] > s.Y[high] || math.IsNaN(s.Y[high]) {
				high = i
			}
		}
		kept = append(kept, first, low, high, gap, last)
	}
	slices.Sort(kept)
	kept = slices.Compact(kept)
	s.Y, s.Error = Pick(s.Y, kept), Pick(s.Error, kept)
	s.X = Pick(s.X, append(kept, n)) // a chart of steps may end in one more x
	return s
}

// Spread picks at most so many of n indexes, evenly spaced from the first to the last.
func Spread(n, most int) []int {
	indexes := make([]int, min(n, most))
	for i := range indexes {
		indexes[i] = int(math.Round(float64(i) * float64(n-1) / float64(max(1, len(indexes)-1))))
	}
	return indexes
}

// Pick returns the items at those of some rising indexes that exist.
func Pick[T any](items []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		if i < len(items) {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// Ranks turns the codes of named values into their places in a list, which is where XNames and YNames put their names.
func Ranks(codes, list []float64) []float64 {
	ranks := make([]float64, len(codes))
	for i, code := range codes {
		ranks[i] = float64(slices.Index(list, code))
	}
	return ranks
}

// Digits returns how many significant digits show the differences among some numbers to so many
// digits: 100.1 and 100.4 need more than 0.1 and 0.4 do.
func Digits(xs []float64, ofDifferences int) int {
	low, high := math.Inf(1), math.Inf(-1)
	for _, x := range xs {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			low, high = min(low, x), max(high, x)
		}
	}
	if low >= high {
		return ofDifferences
	}
	shared := math.Log10(max(-low, high) / (high - low))
	return min(15, ofDifferences+int(max(0, math.Round(shared))))
}

// Rounded keeps so many significant digits of each number that is not whole, which makes a page several times smaller.
func Rounded(xs []float64, digits int) []float64 {
	xs = slices.Clone(xs)
	var buffer [32]byte
	for i, x := range xs {
		if x != math.Trunc(x) {
			xs[i], _ = strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', digits-1, 64)), 64)
		}
	}
	return xs
}
