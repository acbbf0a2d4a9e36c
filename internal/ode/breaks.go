package ode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/lanes"
	"gnrun/internal/vec"
)

// Signals are the parts of some formulas that depend on the time alone. An integrator sees them only
// where its steps fall, so it may pass over a pulse. Breaks says where to cut the span so that it cannot.
type Signals struct {
	program         *lanes.Program // its slots are the time, the stage, and then the signals
	stepwise, count int            // the first signals are constant between jumps
}

// FindSignals returns the signals within the roots, or nil if there are none. They may read the stage
// too, but none of the other inputs.
func FindSignals(from *lanes.Graph, roots []lanes.Node, time, stage lanes.Node, others []lanes.Node) *Signals {
	stepwise, rest := from.Signals(roots, time, others)
	if len(stepwise)+len(rest) == 0 {
		return nil
	}
	g := lanes.NewGraph()
	in := g.Inputs(2)
	slots := []lanes.Slot{{In: in[0], Out: in[0]}, {In: in[1], Out: in[1]}}
	for _, n := range g.CopyFrom(from).Bind([]lanes.Node{time, stage}, in).Copy(append(stepwise, rest...)...) {
		slots = append(slots, lanes.Slot{Out: n})
	}
	return &Signals{g.Compile(slots), len(stepwise), len(slots) - 2}
}

// MaxBreaks limits the switches and spikes within one span.
const MaxBreaks = 2000

// Resolution is the share of the latest time within which a break is located. A formula read that far
// from a break is on the right side of it.
const Resolution = 1e-12

// Breaks returns, in order, the times strictly between from and to at which a signal jumps or turns. It
// scans the given number of points, and then ever more finely each gap that holds a jump or a turn. Since every part
// of a formula is a signal, the turn of (t − 7)² leads it to a spike exp(−(t − 7)²/w) of any width.
// It reports false if there are more than MaxBreaks.
func (s *Signals) Breaks(stage int, from, to float64, points int) ([]float64, bool) {
	const zoom = 8 // the parts into which a gap is cut
	frame := s.program.NewFrame()
	frame.Fill(1, float64(stage))
	finest := Resolution * to / 4
	type window struct {
		from, to float64
		gaps     int
	}
	var breaks, poles []float64
	work := 0
	for windows := []window{{from, to, points}}; len(windows) > 0; windows = windows[1:] {
		w := windows[0]
		work += w.gaps
		if work > points+MaxBreaks*pointsPerBreak {
			return nil, false
		}
		times := floats.Span(make([]float64, w.gaps+1), w.from, w.to)
		values := s.evaluate(frame, times)
		found, wide := s.scan(values, times, finest)
		breaks = append(breaks, found...)
		if times[1]-times[0] <= zoom*finest && slices.ContainsFunc(values[s.stepwise:], soars) {
			poles = append(poles, times[0])
		}
		for i, gap := range wide {
			if i == 0 || gap != wide[i-1]+1 {
				windows = append(windows, window{from: times[gap]})
			}
			last := &windows[len(windows)-1]
			last.to, last.gaps = times[gap+1], last.gaps+zoom
		}
	}
	// A cut at a pole would let the integrator pass it unawares.
	for _, pole := range poles {
		breaks = slices.DeleteFunc(breaks, func(t float64) bool { return math.Abs(t-pole) < zoom*zoom*finest })
	}
	slices.Sort(breaks)
	breaks = slices.CompactFunc(breaks, func(a, b float64) bool { return math.Abs(a-b) <= 4*finest })
	return slices.DeleteFunc(breaks, func(t float64) bool { return t < from+2*finest || t > to-2*finest }), len(breaks) <= MaxBreaks
}

// pointsPerBreak is more than it takes to locate one break.
const pointsPerBreak = 500

// evaluate returns each signal's values at some times.
func (s *Signals) evaluate(frame *lanes.Frame, times []float64) [][]float64 {
	values := make([][]float64, s.count)
	for lo := 0; lo < len(times); lo += vec.Width {
		n := copy(frame.Regs[0][:], times[lo:])
		frame.Run(n)
		for i := range values {
			values[i] = append(values[i], frame.Regs[2+i][:n]...)
		}
	}
	return values
}

// soars reports whether a signal is far greater within a window than at both its ends. In the narrowest
// window, only a pole is.
func soars(v []float64) bool {
	return floats.Norm(v, math.Inf(1)) > 2*max(math.Abs(v[0]), math.Abs(v[len(v)-1])) && floats.Norm(v, math.Inf(1)) > 1/math.Sqrt(Resolution)
}

// scan returns the breaks that are located, and the gaps between times that need a closer look.
func (s *Signals) scan(values [][]float64, times []float64, finest float64) (found []float64, wide []int) {
	const (
		roundoff = 1e-12 // a signal that changes by less is level
		flat     = 1e-6  // a turn is located when the signal changes by less beside it
	)
	examine := func(time float64, located bool, gaps ...int) {
		gaps = slices.DeleteFunc(gaps, func(gap int) bool { return located || times[gap+1]-times[gap] <= finest })
		if len(gaps) == 0 {
			found = append(found, time)
		}
		wide = append(wide, gaps...)
	}
	for signal, v := range values {
		for i := 1; i < len(times); i++ {
			before := v[i] - v[i-1]
			if signal < s.stepwise {
				if math.Abs(before) > 0 {
					examine(times[i], false, i-1)
				}
			} else if i+1 < len(times) {
				after := v[i+1] - v[i]
				change := max(math.Abs(before), math.Abs(after))
				if turns := (before > 0) != (after > 0) || (before < 0) != (after < 0); turns && change > roundoff*math.Abs(v[i]) {
					examine(times[i], change < flat*math.Abs(v[i]), i-1, i)
				}
			}
		}
	}
	slices.Sort(wide)
	return found, slices.Compact(wide)
}
