package ndp

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// A Controller answers states with controls. Every method of solving gives one.
type Controller interface {
	// Problem returns the problem that the controller was made for. It must not be changed.
	Problem() *Problem
	// Decide returns the controls for a state at the start of a stage, counted from 0.
	Decide(stage int, state []float64) (Decision, error)
}

// A Policy chooses controls by looking one stage ahead with the model, and valuing what it sees
// with a learned Bellman function. It is safe for goroutines. Package policyfile saves and loads it.
type Policy struct {
	task    *Task
	bellman *Bellman
}

// Policy returns the policy that is greedy for a Bellman function.
func (t *Task) Policy(b *Bellman) (*Policy, error) {
	if err := t.check(b); err != nil {
		return nil, err
	}
	return &Policy{t, b}, nil
}

// Problem implements [Controller].
func (p *Policy) Problem() *Problem { return &p.task.Model.Problem }

// Bellman returns the function that the policy is greedy for. It must not be changed.
func (p *Policy) Bellman() *Bellman { return p.bellman }

// A Decision is a policy's answer in one state.
type Decision struct {
	Controls []float64
	Value    float64 // the approximator's estimate of the objective from here on
	Feasible bool    // the model says that the constraints will hold at the end of the stage
	Outside  bool    // the state is unlike those that the policy learned from, so the controls may be poor
}

// Decide implements [Controller].
func (p *Policy) Decide(stage int, state []float64) (Decision, error) {
	t, m := p.task, p.task.Model
	if err := m.CheckState(stage, state); err != nil {
		return Decision{}, err
	}
	w := t.workspace()
	defer w.release()
	d := Decision{Controls: make([]float64, len(m.Controls))}
	x := make(Columns, len(state))
	for i := range x {
		x[i] = state[i : i+1]
	}
	d.Outside = p.outside(stage, w.featuresOf(x, 1).Lane(0, make([]float64, t.inputs())))
	w.greedy(p.bellman, stage, x, nil, 1, deciding)
	c := &w.search.climbers[0]
	if !c.outcome.possible() {
		return d, fmt.Errorf("no control is possible at stage %d in the state %v: none is allowed, or the model has no value there", stage, state)
	}
	copy(d.Controls, c.best)
	d.Value, d.Feasible = m.Sign()*c.outcome.gain, true
	// The search keeps a margin, so a violation of less than that breaks no constraint.
	if c.outcome.violation > 0 {
		w.trials.reset()
		w.trials.add(0, d.Controls)
		w.lookahead(&w.search.question)
		for i, limit := range p.bellman.Limits {
			d.Feasible = d.Feasible && w.trials.slack[i] >= -roundoff*limit.Size
		}
	}
	return d, nil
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
		if !(math.Abs(v) < maxGain) {
			return fmt.Errorf("got %v for the state %s, want a finite number", v, states[i].Name)
		}
		if states[i].Discrete() && !slices.Contains(states[i].Values, v) {
			return fmt.Errorf("got %v for the state %s, want one of its listed values", v, states[i].Name)
		}
	}
	return nil
}

func (p *Policy) outside(stage int, features []float64) bool {
	s := p.bellman.stage(p.task.layer(stage))
	if s == nil {
		return true
	}
	if s.Value != nil && s.Value.Guard != nil {
		return s.Value.Guard.Outside(features)
	}
	for i, v := range features {
		least, most := s.Guide.Least[i], s.Guide.Most[i]
		if leeway := (most-least)/10 + 1e-3*math.Abs(most) + 1e-9; v < least-leeway || v > most+leeway {
			return true
		}
	}
	return false
}

// Run follows the policy from a start, or from the initial state if that is nil, and scores it
// by accurate integration. With noise, the score is the mean of many runs drawn from the seed.
func (p *Policy) Run(ctx context.Context, start []float64, seed uint64) (*Score, error) {
	return p.task.score(ctx, p.law, start, p.bellman.Scale, seed)
}

func (p *Policy) law(w *workspace, c *cohort) { w.greedy(p.bellman, c.Stage, c.X, c.U, c.N, deciding) }

// guide returns a stage's guide, or one that knows only the controls' ranges.
func (t *Task) guide(b *Bellman, stage int) *Guide {
	if s := b.stage(t.layer(stage)); s != nil {
		return &s.Guide
	}
	g := &Guide{Temperature: 1e-9}
	for _, control := range t.Model.Controls {
		guess := make(Affine, 1+t.inputs())
		guess[0] = (control.Low + control.High) / 2
		g.Guess, g.Spread = append(g.Guess, guess), append(g.Spread, (control.High-control.Low)/4)
		g.Low, g.High = append(g.Low, control.Low), append(g.High, control.High)
	}
	return g
}

// greedy searches for the best controls in n states, and stores them in u unless that is nil.
func (w *workspace) greedy(b *Bellman, stage int, states, u Columns, n int, p precision) {
	s := &w.search
	s.question = question{bellman: b, stage: stage, states: states, precision: p}
	s.guide, s.scan, s.passes = w.guide(b, stage), 0, 2
	if p == deciding {
		s.scan, s.passes = 3+2*len(w.continuous), 6
	}
	climbers, features := w.begin(n), w.featuresOf(states, n)
	for lane, c := range climbers {
		for j, guess := range s.guide.Guess {
			c.centre[j] = w.Model.Controls[j].nearest(guess.at(features, lane))
		}
	}
	w.climb()
	if p == deciding && !w.infinite() {
		w.fallBack(states)
	}
	if u != nil {
		for lane, c := range climbers {
			u.SetLane(lane, c.best)
		}
	}
}

// lost is the guard's penalty, twice the samples' spacing away, from which a value means nothing.
const lost = 1

// fallBack mends the search where no control leads back among the samples. There the penalty
// alone would choose, and drive the controls to their bounds. Instead the policy follows its
// guide, as nearly as the constraints let it.
func (w *workspace) fallBack(states Columns) {
	s := &w.search
	ahead := s.bellman.value(s.stage + 1)
	if ahead == nil || s.bellman.stage(s.stage) == nil {
		return
	}
	isLost := func(c climber) bool { return c.outcome.penalty > lost*ahead.Caution }
	if !slices.ContainsFunc(s.climbers, isLost) {
		return
	}
	n, guide := len(s.climbers), s.guide
	features, edge := w.featuresOf(states, n), NewColumns(w.inputs(), n)
	values := make([]float64, n)
	s.aim = make([][]float64, n)
	for lane := range s.climbers {
		c := &s.climbers[lane]
		if !isLost(*c) {
			continue
		}
		// Feedback fades with the distance from the samples, until the mean controls remain.
		reach := 1.0
		for i, mean := range guide.Mean {
			if far := math.Abs(features[i][lane]-mean) * guide.Gain[i] / 3; far > 1 {
				reach = min(reach, 1/(far*far))
			}
		}
		for i, mean := range guide.Mean {
			edge[i][lane] = mean + reach*(features[i][lane]-mean)
		}
		for j, guess := range guide.Guess {
			c.centre[j] = w.Model.Controls[j].nearest(clamp(guess.at(edge, lane), guide.Low[j], guide.High[j]))
		}
		for a, j := range w.continuous {
			c.width[a] = (w.Model.Controls[j].High - w.Model.Controls[j].Low) / 20
		}
		s.aim[lane], values[lane] = slices.Clone(c.centre), guide.Value.at(edge, lane)
		c.next, c.outcome = survey, outcome{gain: math.Inf(-1)}
	}
	w.climb()
	for lane, aim := range s.aim {
		if c := &s.climbers[lane]; aim != nil && c.outcome.possible() {
			c.outcome.gain = values[lane]
		}
	}
}
