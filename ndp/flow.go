package ndp

import (
	"fmt"
	"slices"
	"sync"

	"gnrun/internal/lanes"
	"gnrun/internal/ode"
)

// A flow is one stage of a model's ODE, compiled.
//
// Its system's states are the problem's, then the running term unless there is none, then the time
// within the stage if any formula reads the time. Its parameters are the controls, the noise, the
// stage, and the two ends of the piece that is being crossed, as shares of the stage.
type flow struct {
	solver  *ode.Solver
	probing func() *ode.Solver // the same, with probes
	floors  []float64          // for each of the system's states, the size below which it counts as small
	// breaks has, by stage, the shares of it at which a formula of the time jumps or turns. It is nil if none can.
	breaks [][]float64
	// jumps says of each watched constraint whether it can change at the instant that a stage begins.
	jumps []bool
}

func (m *Model) compileFlow() error {
	f := m.formulas
	var moving []lanes.Node
	for i, rate := range f.Dynamics {
		if rate != lanes.Zero {
			moving = append(moving, f.X[i])
		}
	}
	changes := f.Graph.Dependents(append(moving, f.Time)...)
	jumps := f.Graph.Dependents(slices.Concat(f.U, f.W)...)
	m.flow = &flow{}
	var watched []lanes.Node
	for i, c := range m.Constraints {
		if c.Holds == Always && !c.Equal && changes[f.Slacks[i]] {
			m.Watched, watched = append(m.Watched, i), append(watched, f.Slacks[i])
			m.flow.jumps = append(m.flow.jumps, jumps[f.Slacks[i]] && m.Formulas != nil)
		}
	}
	if err := m.findBreaks(slices.Concat(f.Dynamics, watched, []lanes.Node{f.Running})); err != nil {
		return err
	}
	sys := m.system(watched)
	m.flow.solver = ode.Compile(sys)
	m.flow.probing = sync.OnceValue(func() *ode.Solver {
		if len(watched) == 0 {
			return m.flow.solver
		}
		sys.Probes = Probes
		return ode.Compile(sys)
	})
	m.findFloors()
	return nil
}

// findBreaks finds the switches and spikes in time, before any step is taken. Where the time is free
// they move from run to run, and only the integrator's guards look out for them.
func (m *Model) findBreaks(roots []lanes.Node) error {
	// The whole horizon is scanned at about this many points, and each stage at no fewer than the least.
	const points, least = 8192, 16
	f := m.formulas
	variables := slices.Concat(f.X, f.U, f.W)
	if m.Stages == 0 || m.FreeTime() {
		return nil
	}
	if m.Formulas == nil {
		// A Go function hides its parts, so its results at one usual point are the signals.
		roots = f.Graph.CopyFrom(f.Graph).Bind(f.inputs(), append(m.usualPoint(), f.Stage, f.Time)).Copy(roots...)
	}
	signals := ode.FindSignals(f.Graph, roots, f.Time, f.Stage, variables)
	if signals == nil {
		return nil
	}
	m.flow.breaks = make([][]float64, m.Stages)
	for stage := range m.Stages {
		from := float64(stage) * m.Step
		times, ok := signals.Breaks(stage, from, from+m.Step, max(points/m.Stages, least))
		if !ok {
			return fmt.Errorf("its formulas of the time switch or turn more than %d times within stage %d: use more stages, or the mean of so fast a signal", ode.MaxBreaks, stage)
		}
		for _, time := range times {
			m.flow.breaks[stage] = append(m.flow.breaks[stage], (time-from)/m.Step)
		}
	}
	return nil
}

// usualPoint returns the initial state, the middle of the controls and the median noise, as constants.
func (m *Model) usualPoint() (point []lanes.Node) {
	g := m.formulas.Graph
	for _, s := range m.States {
		point = append(point, g.Const(s.Initial))
	}
	for _, c := range m.Controls {
		point = append(point, g.Const(c.At(0.5)))
	}
	for _, n := range m.Noise {
		point = append(point, g.Const(n.Quantile(0.5)))
	}
	return point
}

// system returns one piece of a stage as an autonomous ODE. Whatever the piece's length, the system's
// span is Step, and its rates are scaled to match.
func (m *Model) system(watched []lanes.Node) ode.System {
	f, g := m.formulas, lanes.NewGraph()
	params := slices.Concat(f.U, f.W, []lanes.Node{f.Stage})
	sys := ode.System{Graph: g, States: g.Inputs(len(f.X)), Params: g.Inputs(len(params) + 2), Span: m.Step, Opaque: m.Formulas == nil}
	at := g.CopyFrom(f.Graph).Bind(f.X, sys.States).Bind(params, sys.Params)
	step, elapsed := at.Copy(f.step)[0], g.Input()
	stage, from, to := sys.Params[len(params)-1], sys.Params[len(params)], sys.Params[len(params)+1]
	pace := g.Div(step, g.Const(m.Step))
	if !m.FreeTime() {
		pace = lanes.One
	}
	time := g.Add(g.Mul(step, stage), g.Mul(pace, elapsed))
	if m.flow.breaks != nil {
		// The time keeps just inside the piece, so that a switch at either end is seen from this side.
		pace = g.Sub(to, from)
		inset := g.Scale(ode.Resolution, g.Add(stage, lanes.One))
		time = g.Add(g.Mul(step, g.Add(g.Add(stage, from), inset)), g.Mul(g.Sub(pace, g.Scale(2, inset)), elapsed))
	}
	at.Bind([]lanes.Node{f.Time}, []lanes.Node{time})
	sys.Rates, sys.Watched = at.Copy(f.Dynamics...), at.Copy(watched...)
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
	for i, rate := range sys.Rates {
		sys.Rates[i] = g.Mul(pace, rate)
	}
	timed := g.Dependents(elapsed)
	if slices.ContainsFunc(slices.Concat(sys.Rates, sys.Watched), func(r lanes.Node) bool { return timed[r] }) {
		// A switch whose time depends on a control or a noise has no break, but a step must not pass over it either.
		switches := g.Switches(sys.Rates, elapsed, sys.States[:len(m.OwnStates())])
		if m.flow.breaks != nil {
			chosen := g.Dependents(sys.Params[:len(params)-1]...)
			switches = slices.DeleteFunc(switches, func(n lanes.Node) bool { return !chosen[n] })
		}
		sys.Guards = append(sys.Guards, switches...)
		sys.States, sys.Rates = append(sys.States, elapsed), append(sys.Rates, lanes.One)
	}
	return sys
}
