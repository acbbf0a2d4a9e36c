// Package mismatch says how a plant is taken to differ from its model, where the problem does not say.
package mismatch

import (
	"math"
	"slices"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// The usual errors. These are guesses at common practice.
const (
	Start       = 0.05 // the most by which a start is off, as a share of [StartScale]
	Measurement = 0.01 // an instrument's standard deviation, as a share of [MeasurementScale]
)

// Spans returns how far each of n states moves along a run.
func Spans(states []float64, n int) []float64 {
	spans := make([]float64, n)
	for i, column := range num.ByVariable(states, n) {
		spans[i] = slices.Max(column) - slices.Min(column)
	}
	return spans
}

// StartScale is the size of an initial state, or less if the state moves little.
func StartScale(x, span float64) float64 { return min(math.Abs(x), span) }

// MeasurementScale is the size of a measured state. An instrument's range suits the state, so one
// that moves little, as a temperature in kelvins does, is measured finely.
func MeasurementScale(x, span float64) float64 { return min(math.Abs(x), 2*span) }

// Parameters returns the share of its usual error that each of the last noises of m can have. They
// are the added ones of [ndp.Problem.Varied], and are judged along a run with the given noise. A rate may
// be a tenth off, but an activation energy that was would change the rate tenfold. So no parameter
// may change a state by more than that tenth of its flows: its change in a stage, and what its own
// value and the controls add to that.
func Parameters(m *ndp.Model, added int, states, controls, noise []float64) []float64 {
	const nudge, tolerance = 1e-4, 1e-6
	n, declared := len(m.States), len(noise)-added
	spans := Spans(states, n)
	stepper, b := m.NewStepper(tolerance), m.NewProbed(1+n+len(m.Continuous)+added)
	flows, effects := make([]float64, n), ndp.NewColumns(n, added)
	for b.Stage = range len(states)/n - 1 {
		state := states[b.Stage*n:][:n]
		for lane := range b.Valid {
			b.X.SetLane(lane, state)
			b.U.SetLane(lane, controls[b.Stage*len(b.U):])
			b.W.SetLane(lane, noise)
		}
		for i, x := range state {
			if !m.States[i].Discrete() {
				b.X[i][1+i] += nudge * min(math.Abs(x), spans[i])
			}
		}
		for v, j := range m.Continuous {
			u, control := &b.U[j][1+n+v], &m.Controls[j]
			*u += math.Copysign(nudge*min(math.Abs(*u), control.High-control.Low), control.At(0.5)-*u)
		}
		for w := range added {
			b.W[declared+w][1+n+len(m.Continuous)+w] += nudge
		}
		b.N = 1
		stepper.Probe(b, true)
		b.N = len(b.Valid)
		stepper.Follow(b, 0)
		if slices.Contains(b.Valid, false) {
			continue
		}
		for i, next := range b.Next {
			flows[i] += math.Abs(next[0]-state[i]) + math.Abs(next[1+i]-next[0]-(b.X[i][1+i]-state[i]))/nudge
			for lane := 1 + n; lane < b.N; lane++ {
				if w := lane - (b.N - added); w >= 0 {
					effects[i][w] += math.Abs(next[lane]-next[0]) / nudge
				} else {
					flows[i] += math.Abs(next[lane]-next[0]) / nudge
				}
			}
		}
	}
	shares := slices.Repeat([]float64{1}, added)
	for i, row := range effects {
		for w, effect := range row {
			if effect > 0 && m.States[i].Discrete() {
				shares[w] = 0 // the state would leave its listed values
			} else if effect > flows[i] && flows[i] > 0 {
				shares[w] = min(shares[w], flows[i]/effect)
			}
		}
	}
	return shares
}
