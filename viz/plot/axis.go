package plot

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// A span is the range of the numbers put in it.
type span struct {
	lo, hi     float64
	seen       bool
	fractional bool // some number was not whole
}

// drawable leaves out gaps, and numbers whose differences would overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e300 }

func (s *span) add(v float64) {
	if !s.seen {
		s.lo, s.hi, s.seen = v, v, true
	}
	s.lo, s.hi, s.fractional = min(s.lo, v), max(s.hi, v), s.fractional || v != math.Floor(v)
}

// widened returns a range of some length, so that values which differ only by rounding are drawn as a flat line.
func (s span) widened() (lo, hi float64) {
	size := max(math.Abs(s.lo), math.Abs(s.hi))
	switch {
	case size < 1e-300:
		return -1, 1
	case s.hi-s.lo > 1e-12*size:
		return s.lo, s.hi
	}
	return s.lo - size/10, s.hi + size/10
}

// set makes an axis for the span, or between the ends that a chart gives, and reports whether it holds logarithms.
func (s span) set(a *plot.Axis, room float64, log bool, ends []float64, names []string) bool {
	if len(ends) == 2 && drawable(ends[0]) && drawable(ends[1]) {
		s, room = span{lo: ends[0], hi: ends[1], seen: true, fractional: true}, 0
	}
	// Within a decade a logarithmic scale hardly differs, and has no ticks.
	if log && s.lo > 0 && s.hi > 10*s.lo {
		s.fitLog(a)
		return true
	}
	s.fit(a, room)
	if len(names) > 0 {
		a.Min, a.Max = -0.5, float64(len(names))-0.5
		a.Tick.Marker = cellTicks(nil, names, len(names), 1)
	}
	return false
}

// fit sets a linear axis to the span, with a share of it as room at each end.
func (s span) fit(a *plot.Axis, room float64) {
	lo, hi := s.widened()
	a.Min, a.Max = lo-room*(hi-lo), hi+room*(hi-lo)
	a.Tick.Marker = ticks(a.Min, a.Max, !s.fractional && s.lo < s.hi)
}

// fitLog sets an axis to the logarithms of a span of positive numbers. With its own
// LogScale, gonum would shrink the panel to make room for a misplaced label.
func (s span) fitLog(a *plot.Axis) {
	lo, hi := math.Log10(s.lo), math.Log10(s.hi)
	room := min(1, 0.04*(hi-lo))
	a.Min, a.Max = lo-room, hi+room
	multiples := []float64{1}
	if hi-lo < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	var marks plot.ConstantTicks
	for e := math.Floor(lo); e <= hi+room; e += math.Ceil((hi - lo) / 7) {
		for _, m := range multiples {
			if v := e + math.Log10(m); a.Min <= v && v <= a.Max {
				marks = append(marks, plot.Tick{Value: v, Label: number(m*math.Pow(10, e), 1)})
			}
		}
	}
	a.Tick.Marker = marks
}

// ticks marks multiples of 1, 2 or 5 times a power of ten. gonum's own choice is
// three labels, often with many zeros.
func ticks(lo, hi float64, whole bool) plot.ConstantTicks {
	size := max(math.Abs(lo), math.Abs(hi))
	most := 7.0
	if size > 1e4 || size < 1e-2 || size > 1e3*(hi-lo) {
		most = 5.5 // the labels are long
	}
	step := math.Pow(10, math.Floor(math.Log10((hi-lo)/most)))
	for _, m := range []float64{1, 2, 5, 10} {
		if (hi-lo)/(m*step) <= most || m == 10 {
			step *= m
			break
		}
	}
	if whole {
		step = max(step, 1)
	}
	digits := int(math.Floor(math.Log10(size))-math.Floor(math.Log10(step)+1e-9)) + 1
	var marks plot.ConstantTicks
	for k := math.Ceil(lo/step - 1e-9); k*step <= hi+1e-9*step; k++ {
		marks = append(marks, plot.Tick{Value: max(lo, min(hi, k*step)), Label: number(k*step, max(digits, 1))})
	}
	return marks
}

var superscripts = strings.NewReplacer("-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// number writes v to some significant digits, as print does: 0.25, −3, 2×10⁻⁶.
func number(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	if v == 0 {
		return "0"
	}
	s := strconv.FormatFloat(v, 'f', -1, 64)
	if size := math.Abs(v); size >= 1e6 || size < 1e-4 {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		s = strings.TrimPrefix(mantissa+"×10"+superscripts.Replace(strconv.Itoa(power)), "1×")
	}
	return strings.Replace(s, "-", "−", 1)
}
