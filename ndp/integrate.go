package ndp

import (
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/internal/lanes"
	"gnrun/internal/ode"
)

// smallShare of a state's size early in a run is where its error control turns from relative to
// absolute. The early size counts because an error made then grows with the state.
const smallShare = 1e-2

// system returns one stage as an autonomous ODE. Its states are the problem's, then the running
// term unless there is none, then the time within the stage if any formula reads the time. Its
// parameters are the controls, the noise and the stage.
func (m *Model) system() ode.System {
	f, g := m.formulas, lanes.NewGraph()
	params := slices.Concat(f.U, f.W, []lanes.Node{f.Stage})
	sys := ode.System{Graph: g, States: g.Inputs(len(f.X)), Params: g.Inputs(len(params)), Span: m.Step}
	elapsed := g.Input()
	time := g.Add(g.Scale(m.Step, sys.Params[len(params)-1]), elapsed)
	at := g.CopyFrom(f.Graph).Bind(f.X, sys.States).Bind(params, sys.Params).Bind([]lanes.Node{f.Time}, []lanes.Node{time})
	sys.Rates = at.Copy(f.Dynamics...)
	if m.Formulas == nil {
		// A Go function hides its denominators. The usual one, K + S, vanishes just below S = 0.
		for i, s := range m.States {
			if s.Low >= 0 && s.Initial >= 0 {
				sys.Guards = append(sys.Guards, g.Add(sys.States[i], g.Const(1e-7*max(s.High, s.Initial, 1e-3))))
			}
		}
	}
	if f.Running != lanes.Zero {
		sys.States, sys.Rates = append(sys.States, g.Input()), append(sys.Rates, at.Copy(f.Running)...)
	}
	if timed := g.Dependents(elapsed); slices.ContainsFunc(sys.Rates, func(r lanes.Node) bool { return timed[r] }) {
		sys.States, sys.Rates = append(sys.States, elapsed), append(sys.Rates, lanes.One)
	}
	return sys
}

// integrate takes the lanes of b through a stage of the ODE.
func (s *Stepper) integrate(b *Batch, stages []float64) {
	in, out := append(s.in[:0], b.X...), append(s.out[:0], b.Next...)
	if s.m.formulas.Running != lanes.Zero {
		out = append(out, b.Reward)
	} else {
		clear(b.Reward[:b.N])
	}
	for len(in) < len(s.m.floors) {
		in = append(in, nil)
	}
	s.in, s.out = append(append(append(in, b.U...), b.W...), stages), out
	s.integrator.Advance(b.N, s.in, s.out, b.Valid)
}

// findFloors measures how large each state is early in a run, so that no problem needs error
// scales set by hand. A state that starts at 0 takes the size it first reaches under a few
// constant controls.
func (m *Model) findFloors() {
	const runs, stages, tiny = 8, 50, 1e-12
	sizes := make([]float64, len(m.States), len(m.States)+1)
	for i, s := range m.States {
		if sizes[i] = math.Abs(s.Initial); s.Initial == 0 {
			sizes[i] = (s.High - s.Low) / 10
		}
	}
	if m.formulas.Running != lanes.Zero {
		sizes = append(sizes, 0)
	}
	m.floors = slices.Repeat([]float64{m.Step}, len(m.solver.States))
	update := func() {
		for i, size := range sizes {
			m.floors[i] = smallShare * size
			if size == 0 {
				m.floors[i] = tiny
			}
		}
	}
	update()
	if !slices.Contains(sizes, 0) {
		return
	}
	b, r := m.NewBatch(runs), rand.New(rand.NewPCG(1, 1))
	for lane := range runs {
		b.X.SetLane(lane, m.Start())
		for i, c := range m.Controls {
			if b.U[i][lane] = c.Low + (c.High-c.Low)*r.Float64(); c.Discrete() {
				b.U[i][lane] = c.Values[r.IntN(len(c.Values))]
			}
		}
		for i := range m.Noise {
			b.W[i][lane] = m.Noise[i].Sample(r)
		}
	}
	b.Next = b.X
	pilot, columns := m.NewStepper(1e-3), append(slices.Clone(b.X), b.Reward)
	for ; b.Stage < stages && (m.Stages == 0 || b.Stage < m.Stages) && slices.Contains(sizes, 0); b.Stage++ {
		pilot.Step(b)
		for i := range sizes {
			if sizes[i] == 0 {
				sizes[i] = medianSize(columns[i], b.Valid)
			}
		}
	}
	update()
}

// medianSize returns the median magnitude of the valid values that are not 0, or 0 if there is none.
func medianSize(values []float64, valid []bool) float64 {
	var sizes []float64
	for i, v := range values {
		if valid[i] && math.Abs(v) > 1/huge {
			sizes = append(sizes, math.Abs(v))
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}
