package ndp

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gnrun/ndp/internal/num"
)

// The limits of a Screen are generous guesses: it is there to catch a failed sensor or a wrong unit.
const (
	sensorNoise = 0.05 // how far a measurement may be below 0, as a share of the state's largest size
	farOff      = 10   // how far it may be past the states that were reached, in such sizes
	pastLimit   = 1e-3 // how far it may break a constraint, as a share of the constraint's size

	surveyRuns   = 256
	surveyStages = 20 // of an infinite horizon; in many more, an unstable plant reaches anything
	screenLanes  = 8
)

// A Screen judges measured states for any kind of policy. A policy answers whatever state it is given,
// and its Feasible looks only a stage ahead. A Screen is for one goroutine.
type Screen struct {
	model   *Model
	stepper *Stepper
	batch   *Batch
	reach   func() []Domain
}

// NewScreen returns the screen for a problem's states.
func NewScreen(p *Problem) (*Screen, error) {
	m, err := Compile(p)
	if err != nil {
		return nil, err
	}
	s := &Screen{model: m, stepper: m.NewStepper(Fast), batch: m.NewBatch(screenLanes), reach: sync.OnceValue(m.reach)}
	for lane := range screenLanes {
		for j := range m.Controls {
			s.batch.U[j][lane] = m.Controls[j].At(num.Scan(lane, j))
		}
		for k := range m.Noise {
			s.batch.W[k][lane] = m.Noise[k].Quantile(num.Halton(lane+1, k))
		}
	}
	return s, nil
}

// Judge clears the Feasible of a decision that was made in a state that is impossible or already breaks
// a constraint, and says why. For any other state it returns "".
func (s *Screen) Judge(stage int, state []float64, d *Decision) (why string) {
	// A state like those that the policy learned from is possible, unless features hide part of it.
	if !s.model.Finite() && (d.Outside || len(s.model.Features) > 0) {
		why = s.impossible(state)
		d.Outside = d.Outside || why != ""
	}
	if why == "" {
		why = s.broken(stage, state, pastLimit)
	}
	d.Feasible = d.Feasible && why == ""
	return why
}

func (s *Screen) impossible(state []float64) string {
	for i, r := range s.reach() {
		name, size := s.model.States[i].Name, max(math.Abs(r.Low), math.Abs(r.High))
		if size == 0 { // only a disturbance moves it, so its scale is unknown
			continue
		}
		// The integrator may take a state a little below 0.
		if r.Low >= -10*Fast*size && state[i] < -sensorNoise*size {
			return fmt.Sprintf("the model never makes %s negative", name)
		}
		if state[i] < r.Low-farOff*size || state[i] > r.High+farOff*size {
			return fmt.Sprintf("%s is far from the range that the model reaches, about %.3g to %.3g", name, r.Low, r.High)
		}
	}
	return ""
}

// Admits reports whether a run may start in a state: it breaks no constraint that the initial state keeps.
func (s *Screen) Admits(start []float64) bool { return s.broken(0, start, 0) == "" }

// broken names a constraint that the state, as the end of the stage before, breaks by more than a share of its size.
func (s *Screen) broken(stage int, state []float64, share float64) string {
	broken := s.breaks(max(stage-1, 0), state, share)
	if stage == 0 && len(broken) > 0 { // a problem may start outside a constraint
		excused := s.breaks(0, s.model.Start(), share)
		broken = slices.DeleteFunc(broken, func(k int) bool { return slices.Contains(excused, k) })
	}
	if len(broken) == 0 {
		return ""
	}
	return "this state already breaks " + s.model.Constraints[broken[0]].Name
}

// breaks lists the constraints on the states alone that a stage's end breaks. The stage's controls and
// noise are unknown, so a constraint whose slack changes with them is not judged.
func (s *Screen) breaks(stage int, state []float64, share float64) (broken []int) {
	m, b := s.model, s.batch
	if len(m.Constraints) == 0 {
		return nil
	}
	for lane := range screenLanes {
		b.Next.SetLane(lane, state)
	}
	s.stepper.evaluate(m.slacks, screenLanes, s.stepper.arguments(b.Next, b.U, b.W, s.stepper.stageColumn(screenLanes, stage, nil)), b.Slack, nil)
	for k := range m.Constraints {
		slack := b.Slack[k][:screenLanes]
		if most := slices.Max(slack); most == slices.Min(slack) && most < -share*m.Constraints[k].Size() {
			broken = append(broken, k)
		}
	}
	return broken
}

// reach returns the range of each state over runs from all kinds of start. A third of them hold their
// controls, a third draw them anew at each stage, and a third take each to one end or the other.
func (m *Model) reach() []Domain {
	law := func(c *Cohort) {
		for lane, run := range c.Runs[:c.N] {
			draws := num.Stream(uint64(run), uint64(c.Stage))
			for j := range m.Controls {
				shares := [...]float64{num.Scan(run/3, j), draws.Float64(), float64(draws.IntN(2))}
				c.U[j][lane] = m.Controls[j].At(shares[run%3])
			}
		}
		c.KeepAllowed()
	}
	start := func(run int, x []float64) {
		for i := range x {
			x[i] = m.States[i].At(num.Scan(run, len(m.Controls)+i))
		}
	}
	// Only its context can fail a simulation.
	runs, _ := m.Simulate(context.Background(), law, Experiment{Runs: surveyRuns, Start: start, Stages: surveyStages})
	reach := make([]Domain, len(m.States))
	for i, x := range m.Start() {
		reach[i] = Domain{Low: x, High: x}
	}
	for _, run := range runs {
		for k, x := range run.States {
			if r := &reach[k%len(reach)]; math.Abs(x) < num.MaxGain {
				r.Low, r.High = min(r.Low, x), max(r.High, x)
			}
		}
	}
	return reach
}
