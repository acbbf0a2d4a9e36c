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

// An Adaptive controller does better when it is told a run's states in order, as it then corrects its
// model by how they came out.
type Adaptive interface {
	Controller
	// Begin returns a controller for one plant and one goroutine. It takes it that its answers are
	// applied, and starts afresh whenever a stage does not follow the one before.
	Begin() Controller
}

// Begin returns the controller to use for the successive states of one plant.
func Begin(c Controller) Controller {
	if adaptive, ok := c.(Adaptive); ok {
		return adaptive.Begin()
	}
	return c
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

// Follow returns the law by which a controller runs so many plants. If measure is not nil, it changes
// a copy of each state into what the controller is told. A run fails where the controller does.
func Follow(c Controller, runs int, measure func(run int, state []float64)) func(*Cohort) {
	controllers := make([]Controller, runs)
	return func(cohort *Cohort) {
		state := make([]float64, len(cohort.X))
		for lane, run := range cohort.Runs {
			if controllers[run] == nil {
				controllers[run] = Begin(c)
			}
			cohort.X.Lane(lane, state)
			if measure != nil {
				measure(run, state)
			}
			decision, err := controllers[run].Decide(cohort.Stage, state)
			if err != nil {
				decision.Controls = slices.Repeat([]float64{math.NaN()}, len(cohort.U))
			}
			cohort.U.SetLane(lane, decision.Controls)
			if cohort.Stage == cohort.model.Stages-1 {
				controllers[run] = nil
			}
		}
	}
}
