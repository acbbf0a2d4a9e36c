package ndp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/lanes"
	"gnrun/internal/ode"
)

// smallShare of a state's usual size is where its error control turns from relative to absolute.
const smallShare = 0.03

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
	sys.Opaque = m.Formulas == nil
	if sys.Opaque {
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
		// A step could pass over a short pulse without sampling it.
		sys.Guards = append(sys.Guards, g.Switches(sys.Rates, elapsed, sys.States)...)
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

// findFloors sets the size below which each state's error is judged absolutely, so that no problem
// needs error scales set by hand. It is a share of the initial value or, for a state that starts
// at 0, of the most that it reaches under the best of some constant controls. That is too coarse
// for a state that grows exponentially, as early errors grow with it. So the floor is lowered until
// a run with it agrees with a run without.
func (m *Model) findFloors() {
	const tiny, tolerance = 1e-20, 1e-5
	m.floors = slices.Repeat([]float64{m.Step}, len(m.solver.States))
	var unknown []int
	for i, s := range m.States {
		m.floors[i] = smallShare * cmp.Or(math.Abs(s.Initial), (s.High-s.Low)/10)
		if m.floors[i] == 0 {
			unknown = append(unknown, i)
		}
	}
	if m.formulas.Running != lanes.Zero {
		unknown = append(unknown, len(m.States))
	}
	if len(unknown) == 0 {
		return
	}
	for _, i := range unknown {
		m.floors[i] = tiny
	}
	careful := m.pilot(tolerance)
	best := 0
	for lane, objective := range careful.objectives {
		if m.Sign()*objective > m.Sign()*careful.objectives[best] || math.IsNaN(careful.objectives[best]) {
			best = lane
		}
	}
	for _, share := range []float64{smallShare, 1e-5, 1e-10} {
		for _, i := range unknown {
			// Other runs count too, within reason: the best may be one that keeps this state low.
			peaks := careful.peaks[i]
			size := min(max(peaks[best], slices.Sorted(slices.Values(peaks))[len(peaks)*3/4]), 1e3*peaks[best])
			m.floors[i] = max(share*size, tiny)
		}
		quick, agree := m.pilot(tolerance), true
		for _, i := range unknown {
			peak := careful.peaks[i][best]
			agree = agree && math.Abs(quick.peaks[i][best]-peak) <= 100*tolerance*(peak+m.floors[i])
		}
		if agree {
			return
		}
	}
}

// pilotRuns are runs under constant controls.
type pilotRuns struct {
	objectives []float64 // NaN for a run that failed
	peaks      Columns   // the greatest magnitude of each state, then of the reward
}

func (m *Model) pilot(tolerance float64) pilotRuns {
	const runs, longest, endless = 16, 1000, 30
	b, r := m.NewBatch(runs), rand.New(rand.NewPCG(1, 1))
	for lane := range runs {
		b.X.SetLane(lane, m.Start())
		for i, c := range m.Controls {
			// Feeds are often best near their lower bound, so half of the runs keep close to it.
			share := math.Pow(r.Float64(), float64(1+lane%2*3))
			b.U[i][lane] = c.Low + (c.High-c.Low)*share
			if c.Discrete() {
				b.U[i][lane] = c.Values[r.IntN(len(c.Values))]
			}
		}
		for i := range m.Noise {
			b.W[i][lane] = m.Noise[i].Sample(r)
		}
	}
	b.Next = b.X
	s, watched := m.NewStepper(tolerance), append(slices.Clone(b.X), b.Reward)
	result := pilotRuns{make([]float64, runs), NewColumns(len(watched), runs)}
	for ; b.Stage < min(cmp.Or(m.Stages, endless), longest); b.Stage++ {
		s.Step(b)
		for lane, valid := range b.Valid {
			if !valid {
				b.X[0][lane], result.objectives[lane] = math.NaN(), math.NaN()
				continue
			}
			result.objectives[lane] += b.Reward[lane]
			for i, column := range watched {
				result.peaks[i][lane] = max(result.peaks[i][lane], math.Abs(column[lane]))
			}
		}
	}
	s.Final(b.Stage, b.X, b.Reward)
	floats.Add(result.objectives, b.Reward)
	return result
}
