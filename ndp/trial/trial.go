// Package trial runs a policy on simulated plants that differ from its model, beside a replay of fixed
// controls and the user's present policy.
//
// All of them meet the same plants, disturbances and errors of measurement, so the differences
// between them are their own. A result depends on the policy and the options alone.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// Options say what the plants are like. The zero value gives the problem's own ranges and noise,
// and plausible errors where it has none.
type Options struct {
	Plants int // 0 stands for DefaultPlants
	Stages int // where an infinite horizon is cut off; 0 lets the run on the model decide
	Seed   uint64

	Set    []string // parameters that have another value in every plant, each NAME=VALUE
	Vary   []Spread // of parameters, and of the values of noises
	Starts []Spread
	Noise  []Noise
	Steps  []Step
}

// A Spread is how a parameter or start differs from plant to plant, evenly. One with no name takes
// the place of the usual share for all that are not named.
type Spread struct {
	Name  string    `json:"name"`
	Share float64   `json:"share,omitempty"` // the most by which it is off, as a share of the model's value
	Range []float64 `json:"range,omitempty"` // or its least and greatest value
}

// A Noise is the normal error with which a state is measured. One with no name takes the place of
// the usual share for all that are not named.
type Noise struct {
	Name      string  `json:"name"`
	Share     float64 `json:"share,omitempty"`     // the standard deviation as a share of the state,
	Most      float64 `json:"most,omitempty"`      // but no more than this, if it is given;
	Deviation float64 `json:"deviation,omitempty"` // or in the state's own unit
}

// A Step changes a parameter in the course of every run, at the start of the stage nearest to its time.
type Step struct {
	Name  string   `json:"name"`
	Share float64  `json:"share,omitempty"` // by this share of its value,
	To    *float64 `json:"to,omitempty"`    // or to this value
	Time  *float64 `json:"time"`            // nil for half way; without an ODE, the stage
}

// DefaultPlants is the number of plants, unless the options give one.
const DefaultPlants = 100

const (
	// A run over an infinite horizon that does not end by itself is cut off at longerRun times the
	// length of that on the model, within these bounds.
	longerRun, shortestCutoff, longestRun = 20, 500, 5000

	mostValues = 20 << 20 // that one policy's runs may hold: 160 MB
	cohort     = 4        // decisions take the time, so small cohorts spread best over the cores
)

// An OptionError says that the options do not fit the problem.
type OptionError struct{ error }

func (e OptionError) Unwrap() error { return e.error }

// Run makes a trial. The policy's problem must come from a file if a parameter is to change.
func Run(ctx context.Context, policy ndp.Controller, o Options) (*Result, error) {
	model, err := ndp.Compile(policy.Problem())
	if err != nil {
		return nil, err
	}
	// A random policy draws from one stream, so its runs must come in a fixed order.
	random, oneByOne := policy.(interface{ Seeded(uint64) ndp.Controller })
	if oneByOne {
		policy = random.Seeded(o.Seed)
	}
	runs, err := model.Simulate(ctx, allowed(ndp.Follow(policy, 1, nil)), ndp.Experiment{
		Runs: 1, Median: true, Stages: cmp.Or(max(o.Stages, 0), longestRun), Tolerance: ndp.Accurate,
	})
	if err != nil {
		return nil, err
	}
	nominal := &runs[0]
	if len(nominal.Controls) == 0 {
		return nil, errors.New("there is nothing to try: on the model itself, the run ends before its first decision")
	}
	p, err := newPlants(model, nominal, o)
	if err != nil {
		return nil, OptionError{err}
	}
	if oneByOne {
		p.cohort = p.Count
	}
	result := &Result{Problem: model.Name, Plants: p.Plants, model: p.model, nominal: nominal}
	try := func(name string, law func(*ndp.Cohort)) error {
		runs, err := p.simulate(ctx, allowed(law))
		if err == nil {
			result.add(name, runs)
		}
		return err
	}
	err = try("policy", ndp.Follow(policy, p.Count, p.instruments()))
	if err == nil {
		err = try("replay", ndp.Replay(num.ByVariable(nominal.Controls, len(model.Controls))).Apply)
	}
	if err == nil && model.HasInitial {
		err = try("initial", ndp.Follow(present{model: model}, p.Count, p.instruments()))
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// allowed has a plant take the nearest allowed controls, where a law asks for others.
func allowed(law func(*ndp.Cohort)) func(*ndp.Cohort) {
	return func(c *ndp.Cohort) {
		law(c)
		c.KeepAllowed()
	}
}

// present is the user's initial policy. Like any other, it knows only the model and the measurements.
type present struct {
	model   *ndp.Model
	stepper *ndp.Stepper
}

func (p present) Problem() *ndp.Problem { return &p.model.Problem }

func (p present) Begin() ndp.Controller { return present{p.model, p.model.NewStepper(ndp.Fast)} }

func (p present) Decide(stage int, state []float64) (ndp.Decision, error) {
	u := ndp.NewColumns(len(p.model.Controls), 1)
	p.stepper.Initial(1, stage, num.ByVariable(state, len(state)), u)
	return ndp.Decision{Controls: u.Lane(0, make([]float64, len(u)))}, nil
}

// simulate runs a law on all the plants.
func (p *plants) simulate(ctx context.Context, law func(*ndp.Cohort)) ([]ndp.Run, error) {
	return p.model.Simulate(ctx, func(c *ndp.Cohort) {
		law(c)
		p.adjust(c)
	}, ndp.Experiment{
		Runs: p.Count, Start: p.start, Stages: p.limit, Seed: p.Seed, Tolerance: ndp.Accurate,
		Cohort: p.cohort, Given: 2 * len(p.parameters),
	})
}

// checkSize refuses a trial whose runs would not fit in memory.
func (p *plants) checkSize() error {
	m := p.model
	most := mostValues / ((p.limit + 10) * (len(m.States) + len(m.Controls) + len(m.Constraints) + 2))
	if p.Count < 1 || p.Count > most {
		return fmt.Errorf("got %d plants, want 1 to %d for runs of up to %d stages", p.Count, most, p.limit)
	}
	return nil
}
