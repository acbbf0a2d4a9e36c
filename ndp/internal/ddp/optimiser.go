package ddp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
	"gnrun/ndp/internal/lq"
)

// An Optimiser improves paths of one model, for one goroutine.
type Optimiser struct {
	Setting
	m       *ndp.Model
	stepper *ndp.Stepper
	batch   *ndp.Probed

	// The variables that have derivatives: states, noises that count as constant states, and controls.
	states, params, controls []int
	discrete                 []int // the other controls that offer a choice
	owners                   []int // by slack, its constraint

	stencil
	backups   lq.Problem
	stages    []lq.Stage // kept for paths of any length
	rows      [][]int    // by stage, the slack of each row of its backup; complemented for an equality's second row
	trials    [len(stepLengths)]Path
	sizes     []float64 // of each state, along the path being expanded
	used      []float64 // the share of each control's range that counts along it
	blur      float64   // the change in its cost when each variable moves by the spacing
	spacing   float64
	ends      []float64
	proposal  Path // the gains, multipliers and weights of the latest backups
	tolerance float64
}

// A Setting is what a path is optimised for, beside the model. It may change between calls.
type Setting struct {
	Sizes   []float64 // the least size that each state is taken to have; along a path it may be greater
	Backoff []float64 // by stage and constraint, a slack to keep in hand; may be nil
	// End sets the cost-to-go of len(cost) states where a path ends before the horizon does.
	End func(stage int, x ndp.Columns, cost []float64)
	// Tolerance is the gain, in units of a path's scale, that is not worth another iteration.
	Tolerance float64
	// Rescale has a path's scale follow its cost, which may fall by many powers of ten from a poor start.
	Rescale bool
	// Sharpen has the corners of a rounded model grow sharper whenever a path comes to rest.
	Sharpen bool
}

// Suits reports whether the method can solve a model: one with a fixed number of stages whose
// states move continuously, and whose controls may always be chosen.
func Suits(m *ndp.Model) bool {
	return m.Stages > 0 && !m.HasTerminal && !m.HasAllowed &&
		!slices.ContainsFunc(m.States, func(s ndp.State) bool { return s.Discrete() && s.Previous == "" })
}

// New returns an optimiser that integrates to the given tolerance. Its cost-to-go and its gains also
// answer to the noises in params, which come after the states.
func New(m *ndp.Model, tolerance float64, params ...int) *Optimiser {
	o := &Optimiser{m: m, tolerance: tolerance, stepper: m.NewStepper(tolerance), batch: m.NewProbed(0), params: params, controls: m.Continuous}
	for i := range m.States {
		if !m.States[i].Discrete() {
			o.states = append(o.states, i)
		}
	}
	for j := range m.Controls {
		if len(m.Controls[j].Values) > 1 {
			o.discrete = append(o.discrete, j)
		}
	}
	for c := range m.Constraints {
		o.owners = append(o.owners, c)
	}
	for _, c := range m.Watched {
		o.owners = append(o.owners, slices.Repeat([]int{c}, ndp.Probes)...)
	}
	return o
}

// Start returns the path that some controls give from a state at a stage, or nil if its run fails.
func (o *Optimiser) Start(first int, state, controls, noise []float64, scale float64) *Path {
	stages := len(controls) / len(o.m.Controls)
	p := &Path{
		First: first, Noise: noise, States: slices.Repeat(state, stages+1), Controls: slices.Clone(controls), Costs: make([]float64, stages+1),
		Slacks: make([]float64, stages*len(o.owners)), Multipliers: make([]float64, stages*len(o.owners)),
		Costates: make([]float64, stages*len(o.states)),
		Progress: Progress{Scale: scale, Price: firstPrice, Weights: make([]float64, len(o.m.Constraints))},
	}
	for i := range stages * len(o.m.Watched) * ndp.Probes {
		p.Probes = append(p.Probes, float64(1+i%ndp.Probes)/(ndp.Probes+1))
	}
	if !o.Restart(p, state) {
		return nil
	}
	return p
}

// Restart simulates a path anew from a state, under its own feedback, and opens it to further
// iterations. It reports false, and leaves the path as it was, if the run fails.
func (o *Optimiser) Restart(p *Path, state []float64) bool {
	o.simulate(p, state, []float64{0})
	if !finite(o.trials[0].Cost) {
		return false
	}
	p.take(&o.trials[0])
	p.Damping, p.Spacing, p.Residual, p.Done = firstDamping, finestSpacing, 1, false
	p.Gained = backupShare
	return true
}

// Afresh is Restart for a path that has been changed so much that what was learned along it is of no use.
func (o *Optimiser) Afresh(p *Path, state []float64) bool {
	p.forget()
	p.Rounder = nil
	p.Iterations, p.Widened, p.Price = 0, false, firstPrice
	return o.Restart(p, state)
}

// Resume is Restart for a path that is nearly optimal already, as when the accuracy has been raised.
func (o *Optimiser) Resume(p *Path) bool {
	if !o.Restart(p, at(p.States, 0, len(o.m.States))) {
		return false
	}
	p.Iterations, p.Widened, p.Damping, p.Gained = 0, false, calmDamping, nearlyMet
	return true
}

// lanes returns the batch with n lanes in use, at one stage of a path: its probes, and the noise.
func (o *Optimiser) lanes(n int, p *Path, k int) *ndp.Probed {
	if n > len(o.batch.Valid) {
		o.batch = o.m.NewProbed(n)
	}
	b := o.batch
	b.N, b.Stage, b.Stages = n, p.First+k, nil
	fill(b.W, p.Noise, n)
	if k < p.Stages() {
		fill(b.Times, at(p.Probes, k, len(b.Times)), n)
	}
	return b
}

// fill sets the first n lanes of some columns to one vector.
func fill(columns ndp.Columns, v []float64, n int) {
	for i, column := range columns {
		for lane := range column[:n] {
			column[lane] = v[i]
		}
	}
}

// worth is the cost of a unit of the objective at a stage.
func (o *Optimiser) worth(stage int) float64 {
	return -o.m.Sign() * math.Pow(o.m.Discount, float64(stage))
}

// end sets the cost of len(cost) states in which a path ends.
func (o *Optimiser) end(stage int, x ndp.Columns, cost []float64) {
	if stage < o.m.Stages {
		o.End(stage, x, cost)
		return
	}
	o.stepper.FinalWith(stage, x, o.batch.W, cost)
	floats.Scale(o.worth(stage), cost)
}

// slackColumn returns the batch's column for one of a stage's slacks, in the constraint's own units.
func (o *Optimiser) slackColumn(r int) []float64 {
	if ends := o.batch.Batch.Slack; r < len(ends) {
		return ends[r]
	}
	return o.batch.Slack[r-len(o.m.Constraints)]
}

// slack turns a value of constraint c at a stage into what is left of it beyond the slack kept in hand.
func (o *Optimiser) slack(stage, c int, value float64) float64 {
	constraint := &o.m.Constraints[c]
	value /= constraint.Size()
	switch {
	case constraint.Equal:
		return value
	case o.Backoff != nil:
		value -= o.Backoff[stage*len(o.m.Constraints)+c]
	}
	switch {
	case !o.m.Adjustable[c]:
		return value // discrete choices often meet a bound exactly, and cannot give way by a margin
	case o.m.Step == 0:
		return value - exactMargin
	}
	return value - margin
}

// excess is how far a slack of constraint c breaks it.
func (o *Optimiser) excess(c int, slack float64) float64 {
	if o.m.Constraints[c].Equal {
		return math.Abs(slack)
	}
	return max(0, -slack)
}

// penalty is the weighted excess of some stages' slacks.
func (o *Optimiser) penalty(slacks, weights []float64) float64 {
	sum := 0.0
	for i, slack := range slacks {
		c := o.owners[i%len(o.owners)]
		sum += weights[c] * o.excess(c, slack)
	}
	return sum
}

// Keeps reports whether the model says that a path's stage k meets the constraints themselves,
// whatever slack was to be kept in hand.
func (o *Optimiser) Keeps(p *Path, k int) bool {
	for r, slack := range at(p.Slacks, k, len(o.owners)) {
		c := o.owners[r]
		if o.excess(c, slack-o.slack(p.First+k, c, 0)) > nearlyMet {
			return false
		}
	}
	return true
}

// Meets reports whether a whole path keeps its constraints as strictly as a score asks.
func (o *Optimiser) Meets(p *Path) bool {
	for i, slack := range p.Slacks {
		stage, c := p.First+i/len(o.owners), o.owners[i%len(o.owners)]
		constraint := &o.m.Constraints[c]
		if !constraint.Equal && o.m.Breaks(c, (slack-o.slack(stage, c, 0))*constraint.Size()) {
			return false
		}
	}
	return p.Met()
}
