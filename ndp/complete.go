package ndp

import (
	"slices"

	"gnrun/internal/lanes"
)

// stepState names the state that holds the duration of a stage in a model whose time is free. It is
// the last state, and never changes within a run.
const stepState = "(step)"

// A memory is a state that holds the previous value of a control.
type memory struct{ state, control int }

func (p *Problem) control(name string) int {
	return slices.IndexFunc(p.Controls, func(c Control) bool { return c.Name == name })
}

// OwnStates returns the states without the one that a model with a free time has for its duration.
func (p *Problem) OwnStates() []State {
	if last := len(p.States) - 1; last >= 0 && p.States[last].Name == stepState {
		return p.States[:last]
	}
	return p.States
}

// complete rewrites the model's own formulas so that a stage is the same job for every kind of problem.
func (m *Model) complete() {
	f, g := m.formulas, m.formulas.Graph
	for i, s := range m.States {
		if s.Previous != "" {
			m.memory = append(m.memory, memory{i, m.control(s.Previous)})
			f.Dynamics[i] = lanes.Zero
			if m.Step == 0 {
				f.Dynamics[i] = f.U[m.control(s.Previous)]
			}
		}
	}
	switch {
	case m.Step == 0:
		f.step = lanes.One
		f.Running, f.PerStage = g.Add(f.Running, f.PerStage), lanes.Zero
	case m.FreeTime():
		f.step = g.Input()
		f.X, f.Dynamics = append(f.X, f.step), append(f.Dynamics, lanes.Zero)
		m.States = append(m.States, State{Name: stepState, Initial: (m.Step + m.MaxStep) / 2, Domain: Domain{Low: m.Step, High: m.MaxStep}})
	default:
		f.step = g.Const(m.Step)
	}

	done := g.Add(f.Stage, lanes.One)
	after := f.at(f.X, done, f.Time)
	over := after.Copy(f.Terminal)[0]
	if m.Stages > 0 {
		over = g.Or(g.Equal(done, g.Const(float64(m.Stages))), over)
	}
	for i, c := range m.Constraints {
		if c.Holds == Finally {
			met := g.Const(c.Size())
			if c.Equal {
				met = lanes.Zero
			}
			f.Slacks[i] = g.Select(over, after.Copy(f.Slacks[i])[0], met)
		}
	}
}

// slacksAfter returns the slacks of a difference equation at the end of a stage, as formulas of its start.
func (m *Model) slacksAfter(f *Formulas) []lanes.Node {
	next := slices.Clone(f.Dynamics)
	for _, held := range m.memory {
		next[held.state] = f.X[held.state] // the stage's controls are not yet the previous ones
	}
	return f.at(next, f.Stage, f.Graph.Add(f.Time, lanes.One)).Copy(f.Slacks...)
}
