package neuro

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/internal/search"
)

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

// Problem implements [ndp.Controller].
func (p *Policy) Problem() *ndp.Problem { return &p.task.Model.Problem }

// Bellman returns the function that the policy is greedy for. It must not be changed.
func (p *Policy) Bellman() *Bellman { return p.bellman }

// Decide implements [ndp.Controller].
func (p *Policy) Decide(stage int, state []float64) (ndp.Decision, error) {
	t, m := p.task, p.task.Model
	if err := m.CheckState(stage, state); err != nil {
		return ndp.Decision{}, err
	}
	w := t.workspace()
	defer w.release()
	d := ndp.Decision{Controls: make([]float64, len(m.Controls))}
	x := ndp.Columns(num.ByVariable(state, len(state)))
	d.Outside = p.outside(stage, w.featuresOf(x, 1).Lane(0, make([]float64, t.inputs())))
	w.greedy(p.bellman, stage, x, nil, 1, deciding)
	c := &w.search.Climbers[0]
	if !c.Outcome.Possible() {
		return d, fmt.Errorf("no control is possible at stage %d in the state %v: none is allowed, or the model has no value there", stage, state)
	}
	copy(d.Controls, c.Best)
	d.Value, d.Feasible = m.Sign()*c.Outcome.Gain, true
	// The search keeps a margin, so a violation of less than that breaks no constraint.
	if c.Outcome.Violation > 0 {
		w.search.Reset()
		w.search.Add(0, d.Controls)
		w.search.Evaluate()
		for i, limit := range p.bellman.Limits {
			d.Feasible = d.Feasible && w.search.Slacks[i] >= -num.Roundoff*limit.Size
		}
	}
	return d, nil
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
		if leeway := boxLeeway*(most-least) + valueLeeway*math.Abs(most) + tiny; v < least-leeway || v > most+leeway {
			return true
		}
	}
	return false
}

// Run follows the policy from a start, or from the initial state if that is nil, and scores it
// by accurate integration. With noise, the score is the mean of many runs drawn from the seed.
func (p *Policy) Run(ctx context.Context, start []float64, seed uint64) (*ndp.Score, error) {
	return p.task.Model.Score(ctx, p.decide, ndp.Scoring{Start: start, Seed: seed, Scale: p.bellman.Scale, Ahead: p.task.ahead(p.bellman)})
}

// decide is the policy as an [ndp.Law].
func (p *Policy) decide(stage, n int, x, u ndp.Columns) {
	w := p.task.workspace()
	w.greedy(p.bellman, stage, x, u, n, deciding)
	w.release()
}

// ahead returns a Bellman function's estimate, or nil if there is no function.
func (t *Task) ahead(b *Bellman) ndp.Estimate {
	if b == nil {
		return nil
	}
	return func(stage int, x ndp.Columns, gain []float64) {
		w := t.workspace()
		defer w.release()
		clear(gain)
		if value := b.value(t.layer(stage)); value != nil {
			w.predict(value, x, gain, nil)
			w.capOutside(b.stage(t.layer(stage)), x, gain)
			for lane, v := range gain {
				gain[lane] = num.Clamp(v, value.Floor, value.Ceiling)
			}
		}
	}
}

func (p *Policy) law(w *workspace, c *ndp.Cohort) {
	w.greedy(p.bellman, c.Stage, c.X, c.U, c.N, deciding)
}

// guide returns a stage's guide, or one that knows only the controls' ranges.
func (t *Task) guide(b *Bellman, stage int) *Guide {
	if s := b.stage(t.layer(stage)); s != nil {
		return &s.Guide
	}
	g := &Guide{Temperature: tiny}
	for _, control := range t.Model.Controls {
		guess := make(Affine, 1+t.inputs())
		guess[0] = (control.Low + control.High) / 2
		g.Guess, g.Spread = append(g.Guess, guess), append(g.Spread, (control.High-control.Low)/4)
		g.Low, g.High = append(g.Low, control.Low), append(g.High, control.High)
	}
	return g
}

// scanPoints is the size of the coarse scan with which a search begins.
func (t *Task) scanPoints() int { return scanPerControl * (1 + len(t.Model.Continuous)) }

// greedy searches for the best controls in n states, and stores them in u unless that is nil.
func (w *workspace) greedy(b *Bellman, stage int, states, u ndp.Columns, n int, p precision) {
	s, guide := w.ask(b, stage, states, p), w.guide(b, stage)
	s.Options = search.Options{Spread: guide.Spread, Low: guide.Low, High: guide.High, Temperature: guide.Temperature, Passes: exploringPasses}
	if p == deciding {
		s.Scan, s.Passes = w.scanPoints()+1, decidingPasses
	}
	climbers, features := s.Begin(n), w.featuresOf(states, n)
	for lane, c := range climbers {
		for j, guess := range guide.Guess {
			c.Centre[j] = w.Model.Controls[j].Nearest(guess.at(features, lane))
		}
	}
	s.Climb()
	if p == deciding && !w.infinite() {
		w.fallBack(b, stage, states)
	}
	if u != nil {
		for lane, c := range climbers {
			u.SetLane(lane, c.Best)
		}
	}
}

// fallBack repeats the search where no control leads back among the samples. There the penalty
// alone would choose, and drive the controls to their bounds. Instead the policy follows its
// guide, as nearly as the constraints let it.
func (w *workspace) fallBack(b *Bellman, stage int, states ndp.Columns) {
	s := w.search
	ahead := b.value(stage + 1)
	if ahead == nil || b.stage(stage) == nil {
		return
	}
	isFar := func(c search.Climber) bool { return c.Outcome.Penalty > farPenalty*ahead.Caution }
	if !slices.ContainsFunc(s.Climbers, isFar) {
		return
	}
	n, guide := len(s.Climbers), w.guide(b, stage)
	features, edge := w.featuresOf(states, n), ndp.NewColumns(w.inputs(), n)
	values := make([]float64, n)
	s.Aim = make([][]float64, n)
	for lane := range s.Climbers {
		c := &s.Climbers[lane]
		if !isFar(*c) {
			continue
		}
		// Feedback fades with the distance from the samples, until the mean controls remain.
		reach := 1.0
		for i, mean := range guide.Mean {
			if far := math.Abs(features[i][lane]-mean) * guide.Gain[i] / feedbackReach; far > 1 {
				reach = min(reach, 1/(far*far))
			}
		}
		for i, mean := range guide.Mean {
			edge[i][lane] = mean + reach*(features[i][lane]-mean)
		}
		for j, guess := range guide.Guess {
			c.Centre[j] = w.Model.Controls[j].Nearest(num.Clamp(guess.at(edge, lane), guide.Low[j], guide.High[j]))
		}
		for a, j := range w.Model.Continuous {
			c.Width[a] = fallBackWidth * (w.Model.Controls[j].High - w.Model.Controls[j].Low)
		}
		s.Aim[lane], values[lane] = slices.Clone(c.Centre), guide.Value.at(edge, lane)
		c.Restart()
	}
	s.Climb()
	for lane, aim := range s.Aim {
		if c := &s.Climbers[lane]; aim != nil && c.Outcome.Possible() {
			c.Outcome.Gain = values[lane]
		}
	}
}
