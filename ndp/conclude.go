package ndp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Result is the best policy of a record, with its score and what it is to be compared with.
type Result struct {
	Bellman *Bellman `json:"bellman"`
	Score   *Score   `json:"score"`
	First   float64  `json:"first"` // as in [Performance]
	History []Update `json:"history"`
	// As from [Task.Baselines].
	Initial  *Score `json:"initial,omitempty"`
	Constant *Score `json:"constant,omitempty"`
}

var (
	// ErrInfeasible says that no policy was found that meets the constraints.
	ErrInfeasible = errors.New("no feasible policy was found")
	// ErrUnsettled says that the best policy's sum over an infinite horizon has no limit.
	ErrUnsettled = errors.New("the objective keeps growing under the best policy found: give the horizon a discount below 1, or a number of stages")

	errUnjudged = errors.New("no policy has been judged yet")
)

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
	if r.Score, err = policy.Run(ctx, nil, seed); err != nil {
		return nil, err
	}
	switch s := r.Score; {
	case !s.Feasible && len(s.Broken) == 0:
		return nil, fmt.Errorf("%w: under the best one the model blows up or leaves its domain", ErrInfeasible)
	case !s.Feasible && s.Runs > 1:
		return nil, fmt.Errorf("%w: the best one breaks %s in %.0f%% of the runs; loosen it, or widen the controls' ranges", ErrInfeasible, strings.Join(s.Broken, " and "), 100*(1-s.Kept))
	case !s.Feasible:
		return nil, fmt.Errorf("%w: the best one breaks %s; loosen it, or widen the controls' ranges", ErrInfeasible, strings.Join(s.Broken, " and "))
	case s.Unsettled:
		return nil, ErrUnsettled
	}
	r.Initial, r.Constant, err = t.Baselines(ctx, seed)
	return r, err
}

// Baselines scores the user's initial policy and the best constant controls. Each is nil if
// there is none, or if its sum over an infinite horizon has no limit.
func (t *Task) Baselines(ctx context.Context, seed uint64) (initial, constant *Score, err error) {
	baseline := func(law law) (*Score, error) {
		s, err := t.score(ctx, law, nil, 0, seed)
		if err != nil || s.Unsettled || s.Trajectory == nil {
			return nil, err
		}
		return s, nil
	}
	if t.Model.HasInitial {
		if initial, err = baseline((*workspace).initialLaw); err != nil {
			return nil, nil, err
		}
	}
	controls, err := t.bestConstant(ctx, seed)
	if err == nil {
		constant, err = baseline(Replay(byVariable(controls, len(controls))).apply)
	}
	return initial, constant, err
}

// bestConstant scans the controls' ranges, and then ever smaller boxes around the best point.
func (t *Task) bestConstant(ctx context.Context, seed uint64) ([]float64, error) {
	controls, limits := t.Model.Controls, t.plainLimits()
	points, draws := cohortSize*min(len(controls), 4), 1
	if t.noisy() {
		draws = 16
	}
	shrink := 0.6
	if len(controls) == 1 {
		shrink = 0.15
	}
	best, bestGain, leastViolation := make([]float64, len(controls)), math.Inf(-1), math.Inf(1)
	for j := range best {
		best[j] = 0.5
	}
	for size := 1.0; size > 1e-3; size *= shrink {
		shares := NewColumns(points, len(controls))
		for i, point := range shares {
			for j := range point {
				point[j] = clamp(best[j]+size*(scanShare(i, j)-0.5), 0, 1)
				if size == 1 && i >= points/2 {
					point[j] = math.Pow(point[j], 4) // ranges are often far wider than is good
				}
			}
		}
		runs, err := t.perform(ctx, experiment{
			runs: points * draws, stages: judgingStages, seed: seed, brief: true,
			luck: func(run int) int { return run % draws },
			law: func(_ *workspace, c *cohort) {
				for lane, r := range c.members {
					for j := range controls {
						c.U[j][lane] = controls[j].at(shares[r.index/draws][j])
					}
				}
			},
		})
		if err != nil {
			return nil, err
		}
		for i, point := range shares {
			gain, violation := 0.0, 0.0
			for _, r := range runs[i*draws : (i+1)*draws] {
				if r.Failed {
					violation = math.Inf(1)
					break
				}
				gain += r.Gain
				for c, limit := range limits {
					_, least := t.room(limit)
					violation += max(0, least-r.tightest[c]) / limit.Size
				}
			}
			if violation < leastViolation || violation == leastViolation && gain > bestGain {
				best, bestGain, leastViolation = point, gain, violation
			}
		}
	}
	for j := range best {
		best[j] = controls[j].at(best[j])
	}
	return best, nil
}
