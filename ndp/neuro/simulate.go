package neuro

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// Survey runs the process under suboptimal policies: constant controls, the user's initial
// policy, and the better ones among many simple profiles or feedback rules.
func (t *Task) Survey(ctx context.Context, seed uint64) (*Samples, error) {
	n, heuristics, err := t.suboptimal(ctx, seed)
	if err != nil {
		return nil, err
	}
	if len(heuristics) == 0 {
		return nil, ndp.ErrNoRun
	}
	// The lead stands in for a best merit that happens to be near 0, unless most runs are disasters.
	best, lead := math.Abs(heuristics[0].merit), lead(heuristics)
	scale := cmp.Or(num.Clamp(lead, best, mostLead*best), lead, 1)
	s := &Samples{
		Spread: n.spread(heuristics),
		Plan:   Plan{Scale: scale, Least: leastScale * scale, Loss: firstLoss * num.Clamp(lead, leastSize*scale, scale), Stages: n.stages, Limits: n.limits},
	}
	if t.infinite() {
		return s, t.simulateFeedback(ctx, s, n.law(func(int) heuristic { return heuristics[0] }), seed)
	}

	e := t.sampling(&s.Plan, seed)
	bred, users := n.law(func(run int) heuristic { return heuristics[run%len(heuristics)] }), e.Runs
	if t.Model.HasInitial {
		// The last cohort follows the user's policy.
		users = (e.Runs + ndp.CohortSize - 1) / ndp.CohortSize * ndp.CohortSize
		e.Runs = users + min(ndp.CohortSize, e.Runs/8)
	}
	noise := explorationNoise(e)
	law := func(w *workspace, c *ndp.Cohort) {
		if c.Runs[0] < users {
			bred(w, c)
		} else {
			c.FollowInitial()
		}
		w.disturb(c, s, noise)
	}
	runs, err := t.perform(ctx, law, s.Plan.Limits, e)
	if err != nil {
		return nil, err
	}
	return s, t.keep(s, runs, seed)
}

// suboptimal breeds the heuristics for the first simulations. Profiles that stay scattered are
// the sign of an unstable process, so feedback then gets its chance.
func (t *Task) suboptimal(ctx context.Context, seed uint64) (best *evolution, heuristics []heuristic, err error) {
	for _, feedback := range []bool{false, true} {
		if t.infinite() && !feedback {
			continue
		}
		n, err := t.newEvolution(ctx, feedback, seed)
		if err != nil {
			return nil, nil, err
		}
		bred, err := n.breed(ctx)
		if err != nil {
			return nil, nil, err
		}
		if len(heuristics) == 0 || len(bred) > 0 && bred[0].merit > heuristics[0].merit {
			best, heuristics = n, bred
		}
		if len(heuristics) > 0 && !scattered(heuristics) {
			break
		}
	}
	return best, heuristics, nil
}

// simulateFeedback samples an infinite horizon. One approximator can hold the cost-to-go of only
// one policy, so all runs follow the better of the heuristic and the user's policy. They differ
// by their starts, as noise on the controls would add to the cost for ever.
func (t *Task) simulateFeedback(ctx context.Context, s *Samples, heuristic law, seed uint64) error {
	laws, plan := []law{heuristic}, &s.Plan
	if t.Model.HasInitial {
		laws = append(laws, initialLaw)
	}
	var chosen law
	for _, law := range laws {
		runs, err := t.trial(ctx, law, plan.Scale, nil)
		if err != nil {
			return err
		}
		if merit := average(runs, plan.Scale).merit(plan.Limits); chosen == nil || merit > plan.Benchmark {
			chosen, plan.Benchmark, plan.Anchors = law, merit, t.anchors(runs)
		}
	}
	if plan.Anchors == nil {
		return ndp.ErrNoRun
	}
	plan.Loss = widest * plan.Scale
	runs, err := t.perform(ctx, chosen, plan.Limits, t.sampling(plan, seed))
	if err != nil {
		return err
	}
	return t.keep(s, runs, seed)
}

// spread is the noise for the first simulations: a part of how the heuristics differ.
func (n *evolution) spread(heuristics []heuristic) ndp.Columns {
	spread := ndp.NewColumns(n.layers(), len(n.Model.Controls))
	shares, least := make([]float64, len(heuristics)), leastFirstSpread
	if n.varied() || n.feedback {
		least = leastFirstSpreadVaried
	}
	for k := range spread {
		for j, control := range n.Model.Controls {
			for i, h := range heuristics {
				shares[i] = h.shares[j*n.width+n.slot(k)]
			}
			spread[k][j] = (control.High - control.Low) * num.Clamp(stat.PopStdDev(shares, nil)/2, least, widestSpread/2)
		}
	}
	return spread
}
