package ndp

import (
	"context"
	"math"

	"gnrun/ndp/internal/num"
)

// Baselines scores the user's initial policy and the best constant controls. Each is nil if
// there is none, or if its sum over an infinite horizon has no limit.
func (m *Model) Baselines(ctx context.Context, seed uint64) (initial, constant *Score, err error) {
	baseline := func(law func(*Cohort)) (*Score, error) {
		s, err := m.score(ctx, law, Scoring{Seed: seed})
		if err != nil || s.Unsettled || s.Trajectory == nil {
			return nil, err
		}
		return s, nil
	}
	if m.HasInitial {
		initial, err = baseline((*Cohort).FollowInitial)
		if err != nil {
			return nil, nil, err
		}
	}
	controls, err := m.bestConstant(ctx, seed)
	if err == nil {
		constant, err = baseline(Replay(num.ByVariable(controls, len(controls))).Apply)
	}
	return initial, constant, err
}

// FirstControls returns, by control and stage, what the user's initial policy does when the noise is
// at its median. If there is no such policy, or its run fails, it holds the middle of each control's range.
func (m *Model) FirstControls() Columns {
	if m.HasInitial && m.Stages > 0 {
		runs, _ := m.Simulate(context.Background(), (*Cohort).FollowInitial, Experiment{Runs: 1, Median: true}) // never cancelled
		if !runs[0].Failed && len(runs[0].Controls) > 0 {
			return m.Trajectory(&runs[0]).Controls
		}
	}
	middle := NewColumns(len(m.Controls), 1)
	for j, c := range m.Controls {
		middle[j][0] = c.At(0.5)
	}
	return middle
}

// bestConstant scans the controls' ranges, and then ever smaller boxes around the best point.
func (m *Model) bestConstant(ctx context.Context, seed uint64) ([]float64, error) {
	const longest = 1280 // where an infinite horizon is cut off
	controls := m.Controls
	points, draws := CohortSize*min(len(controls), 4), 1
	if len(m.Noise) > 0 {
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
				point[j] = num.Clamp(best[j]+size*(num.Scan(i, j)-0.5), 0, 1)
				if size == 1 && i >= points/2 {
					point[j] = math.Pow(point[j], 4) // ranges are often far wider than is good
				}
			}
		}
		law := func(c *Cohort) {
			for lane, run := range c.Runs {
				for j := range controls {
					c.U[j][lane] = controls[j].At(shares[run/draws][j])
				}
			}
		}
		runs, err := m.Simulate(ctx, law, Experiment{Runs: points * draws, Stages: longest, Seed: seed, Draws: draws, Brief: true})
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
				for c, constraint := range m.Constraints {
					_, least := m.Margins(constraint.Size())
					violation += max(0, least-r.Tightest[c]) / constraint.Size()
				}
			}
			if violation < leastViolation || violation == leastViolation && gain > bestGain {
				best, bestGain, leastViolation = point, gain, violation
			}
		}
	}
	for j := range best {
		best[j] = controls[j].At(best[j])
	}
	return best, nil
}
