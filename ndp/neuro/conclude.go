package neuro

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gnrun/ndp"
)

// A Result is the best policy of a record, with its score and what it is to be compared with.
type Result struct {
	Bellman *Bellman   `json:"bellman"`
	Score   *ndp.Score `json:"score"`
	First   float64    `json:"first"` // as in [Performance]
	History []Update   `json:"history"`
	// As from [ndp.Model.Baselines].
	Initial  *ndp.Score `json:"initial,omitempty"`
	Constant *ndp.Score `json:"constant,omitempty"`
}

var errUnjudged = errors.New("no policy has been judged yet")

// Conclude scores a record's best policy afresh, on noise that it was not chosen for, and the
// baselines on the same noise.
func (t *Task) Conclude(ctx context.Context, p *Performance, seed uint64) (*Result, error) {
	if p.Updates() == 0 {
		return nil, errUnjudged
	}
	policy, err := t.Policy(p.Best.Bellman)
	if err != nil {
		return nil, err
	}
	r := p.SoFar()
	r.Score, err = policy.Run(ctx, nil, seed)
	if err != nil {
		return nil, err
	}
	switch s := r.Score; {
	case !s.Feasible && len(s.Broken) == 0:
		return nil, fmt.Errorf("%w: under the best one the model blows up or leaves its domain", ndp.ErrInfeasible)
	case !s.Feasible && s.Runs > 1:
		return nil, fmt.Errorf("%w: the best one breaks %s in %.0f%% of the runs; loosen it, or widen the controls' ranges", ndp.ErrInfeasible, strings.Join(s.Broken, " and "), 100*(1-s.Kept))
	case !s.Feasible:
		return nil, fmt.Errorf("%w: the best one breaks %s; loosen it, or widen the controls' ranges", ndp.ErrInfeasible, strings.Join(s.Broken, " and "))
	case s.Unsettled:
		return nil, ndp.ErrUnsettled
	}
	r.Initial, r.Constant, err = t.Model.Baselines(ctx, seed)
	return r, err
}
