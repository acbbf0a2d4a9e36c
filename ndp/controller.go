package ndp

import (
	"fmt"
	"math"
	"slices"

	"gnrun/ndp/internal/num"
)

// A Controller answers states with controls. Every method of solving gives one.
type Controller interface {
	// Problem returns the problem that the controller was made for. It must not be changed.
	Problem() *Problem
	// Decide returns the controls for a state at the start of a stage, counted from 0.
	Decide(stage int, state []float64) (Decision, error)
}

// A Decision is a policy's answer in one state.
type Decision struct {
	Controls []float64
	Value    float64 // the approximator's estimate of the objective from here on
	Feasible bool    // the model says that the constraints will hold at the end of the stage
	Outside  bool    // the state is unlike those that the policy learned from, so the controls may be poor
}

// CheckState makes sure that a decision can be asked for in a state at a stage.
func (p *Problem) CheckState(stage int, state []float64) error {
	if stage < 0 {
		return fmt.Errorf("got stage %d, want 0 or more", stage)
	}
	if p.Stages > 0 && stage >= p.Stages {
		return fmt.Errorf("got stage %d, want 0 to %d", stage, p.Stages-1)
	}
	states := p.States
	if len(state) != len(states) {
		return fmt.Errorf("got %d state variables, want %d", len(state), len(states))
	}
	for i, v := range state {
		if !(math.Abs(v) < num.MaxGain) {
			return fmt.Errorf("got %v for the state %s, want a finite number", v, states[i].Name)
		}
		if states[i].Discrete() && !slices.Contains(states[i].Values, v) {
			return fmt.Errorf("got %v for the state %s, want one of its listed values", v, states[i].Name)
		}
	}
	return nil
}

// A Law sets the first n lanes of u to the controls for the states in x. It is called from many
// goroutines at once.
type Law func(stage, n int, x, u Columns)

// Apply sets a cohort's controls.
func (l Law) Apply(c *Cohort) { l(c.Stage, c.N, c.X, c.U) }

// Replay returns the law that applies fixed controls, given by control and stage, whatever the
// state. Past their end it holds the last ones.
func Replay(controls Columns) Law {
	return func(stage, n int, _, u Columns) {
		for j, profile := range controls {
			for lane := range n {
				u[j][lane] = profile[min(stage, len(profile)-1)]
			}
		}
	}
}
