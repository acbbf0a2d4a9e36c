package neuro

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gnrun/ndp"
	"gnrun/ndp/tube"
)

// A Result is the best policy of a record, with its score and what it is to be compared with.
type Result struct {
	// The policy is the plan's, or else the one that is greedy for Bellman, or else that of the search's best path.
	Plan    *tube.Plan `json:"plan,omitempty"`
	Bellman *Bellman   `json:"bellman"`
	Search  *Search    `json:"search,omitempty"`

	Score    *ndp.Score `json:"score"`
	Evidence Evidence   `json:"evidence"`
	First    float64    `json:"first"` // as in [Performance]
	History  []Update   `json:"history"`
	// Compared are the policies that were run on the plants of a tube.
	Compared []tube.Outcome `json:"compared,omitempty"`
	// As from [ndp.Model.Baselines].
	Initial  *ndp.Score `json:"initial,omitempty"`
	Constant *ndp.Score `json:"constant,omitempty"`
}

// Evidence says whether a result can be taken for the optimum.
type Evidence struct {
	Converged bool `json:"converged"`
	// Residual is the share of the objective that a further backup or update promises to gain.
	Residual float64 `json:"residual"`
	// Of the Starts from which a path was sought, Agreeing came to the best one's objective.
	Starts   int `json:"starts,omitempty"`
	Agreeing int `json:"agreeing,omitempty"`
	// Unreached says that the policy never comes to the problem's terminal condition.
	Unreached bool `json:"unreached,omitempty"`
}

var errUnjudged = errors.New("no policy has been judged yet")

// SoFar returns the best policy as a result without baselines, or nil if none has had a run that got through.
func (p *Performance) SoFar() *Result {
	r := &Result{Search: p.Search, First: p.First, History: p.History}
	if p.Search != nil {
		r.Score, r.Evidence = p.Search.Score, p.Search.evidence()
		r.Evidence.Converged = p.Search.Over && r.Evidence.Agreeing >= min(r.Evidence.Starts, 2)
	}
	if p.Tube != nil {
		r.Plan, r.Score, r.Compared = p.Tube.Plan, p.Tube.Score, p.Tube.Compared
	}
	if p.Best.sampled() && (r.Score == nil || !r.Score.Feasible && p.Tube == nil) {
		r.Bellman, r.Search, r.Score, r.Evidence = p.Best.Bellman, nil, p.Best.Score, p.Sampled
	}
	if r.Score == nil || r.Score.Trajectory == nil {
		return nil
	}
	return r
}

// Controller returns a result's policy.
func (t *Task) Controller(r *Result) (ndp.Controller, error) {
	plan := r.Plan
	if plan == nil && r.Bellman != nil {
		return t.Policy(r.Bellman)
	}
	if plan == nil {
		var err error
		plan, err = t.newPlan(r.Search)
		if err != nil {
			return nil, err
		}
	}
	space, err := t.spaceOf(plan)
	if err != nil {
		return nil, err
	}
	return space.Policy(plan)
}

// Conclude scores a record's best policy afresh, on noise that it was not chosen for, and the
// baselines on the same noise. The result has converged if no more than the tolerance, as a share of
// the objective, is left to gain, and if any search for a path has run its course and found the best twice.
func (t *Task) Conclude(ctx context.Context, p *Performance, tolerance float64, seed uint64) (*Result, error) {
	if p.Updates() == 0 {
		return nil, errUnjudged
	}
	r := p.SoFar()
	if r == nil {
		return nil, infeasible(&ndp.Score{})
	}
	if r.Plan != nil && p.Best.sampled() {
		if err := t.preferSampled(ctx, r, p, seed); err != nil {
			return nil, err
		}
	}
	model, err := t.rescore(ctx, r, p.Best.Bellman, seed)
	if err != nil {
		return nil, err
	}
	if !r.Score.Feasible {
		return nil, infeasible(r.Score)
	}
	if r.Score.Unsettled {
		return nil, ndp.ErrUnsettled
	}
	e := &r.Evidence
	e.Unreached = r.Score.Unreached
	e.Converged = !e.Unreached && e.Residual <= max(tolerance, leastResidual) && e.Converged
	r.Initial, r.Constant, err = model.Baselines(ctx, seed)
	return r, err
}

// rescore sets a result's score, and returns the model of its policy, in which any free time is fixed.
// The Bellman function of sampled backups, if not nil, makes a noisy score more precise.
func (t *Task) rescore(ctx context.Context, r *Result, sampled *Bellman, seed uint64) (*ndp.Model, error) {
	policy, err := t.Controller(r)
	if err != nil {
		return nil, err
	}
	switch policy := policy.(type) {
	case *tube.Policy:
		r.Plan = policy.Plan()
		r.Score, err = policy.Run(ctx, ndp.Scoring{Seed: seed, Ahead: t.ahead(sampled)})
		return policy.Model(), err
	case *Policy:
		r.Score, err = policy.Run(ctx, nil, seed)
	}
	return t.Model, err
}

func infeasible(s *ndp.Score) error {
	broken := strings.Join(s.Broken, " and ")
	switch {
	case len(s.Broken) == 0:
		return fmt.Errorf("%w: under the best one the model blows up or leaves its domain", ndp.ErrInfeasible)
	case s.Runs > 1:
		return fmt.Errorf("%w: the best one breaks %s in %.0f%% of the runs; loosen it, narrow the noise, or widen the controls' ranges", ndp.ErrInfeasible, broken, 100*(1-s.Kept))
	}
	return fmt.Errorf("%w: the best one breaks %s; loosen it, or widen the controls' ranges", ndp.ErrInfeasible, broken)
}
