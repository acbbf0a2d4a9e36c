package ndp

import (
	"context"
	"math"
	"slices"
)

// A Performance is the record of the policies judged so far. The zero value has none.
type Performance struct {
	Best     *Bellman `json:"best"`    // of the best policy
	Score    *Score   `json:"score"`   // of that policy, from the initial state
	Average  Average  `json:"average"` // of that policy, over all starts
	BestPath *Run     `json:"best_path,omitempty"`
	History  []Update `json:"history"`

	// Doubt is the share of the objective that further updates may still gain: the measure of
	// the default stopping rule.
	Doubt float64 `json:"doubt"`
	// Change is the measure of the paper's rule: the summed absolute change of the values in the
	// latest sweep, as a share of the largest value.
	Change float64 `json:"change"`

	// For the next simulations: the latest policy, unless it is clearly worse than the best.
	Favoured *Bellman `json:"favoured"`
	Path     *Run     `json:"path,omitempty"` // its run, if it has but one
	Plan     Plan     `json:"plan"`
}

// An Update is one policy's line in the record.
type Update struct {
	Finished  bool    `json:"finished"`  // its run from the initial state did not fail
	Objective float64 `json:"objective"` // of that run
	Best      float64 `json:"best"`      // the objective of the best policy until then
}

// Updates is the number of policies judged.
func (p *Performance) Updates() int { return len(p.History) }

// SoFar returns the best policy as a result without baselines.
func (p *Performance) SoFar() *Result {
	return &Result{Bellman: p.Best, Score: p.Score, History: p.History}
}

// Judge simulates the policy that is greedy for a Bellman function and adds it to the record.
// Updates do not always improve a policy, so the record keeps the best.
func (t *Task) Judge(ctx context.Context, record *Performance, s *Samples, bellman *Bellman) (*Performance, error) {
	bellman = bellman.under(&s.Plan)
	policy, err := t.Policy(bellman)
	if err != nil {
		return nil, err
	}
	runs, err := t.trial(ctx, policy.law, s.Plan.Scale)
	if err != nil {
		return nil, err
	}
	nominal, _ := t.trialSize()
	score, latest := t.tally(runs[:nominal]), average(runs, s.Plan.Scale)
	latest.Feasible = t.tally(runs).Kept == 1
	p := &Performance{Best: bellman, Score: score, Average: latest, Favoured: bellman, Change: bellman.change(), Plan: s.Plan}

	if t.single() && !runs[0].Failed {
		p.BestPath, p.Path = &runs[0], &runs[0]
	}
	p.Plan.Loss *= firstCooling
	if record.Updates() > 0 {
		progress := latest.merit(s.Plan.Limits) - record.Average.merit(s.Plan.Limits)
		if p.rank() > record.rank() {
			progress = math.Abs(progress)
		} else if p.rank() < record.rank() || progress <= 0 {
			p.Best, p.Score, p.Average, p.BestPath = record.Best, record.Score, record.Average, record.BestPath
		}
		if progress < -s.Plan.Loss {
			p.Favoured, p.Path = record.Best, record.BestPath
		}
		p.Plan.Loss = t.nextLoss(&s.Plan, progress)
	}
	p.History = append(slices.Clip(record.History), Update{score.Trajectory != nil, score.Objective, p.Score.Objective})
	t.revise(p, s, runs, latest)
	return p, nil
}

// rank puts feasible policies first, whatever they gain.
func (p *Performance) rank() int {
	switch {
	case p.Average.Feasible:
		return 2
	case p.Score.Feasible:
		return 1
	}
	return 0
}

// Exploration narrows by these factors from one update to the next.
const (
	firstCooling = 0.7
	fastCooling  = 0.35
	slowCooling  = 0.6
	widest       = 0.05 // the share of the objective's scale up to which it may widen again
)

// nextLoss works like a trust region: exploration stays about twice as wide as the latest
// update's progress. After a setback it narrows slowly, to give the fits another chance.
func (t *Task) nextLoss(p *Plan, progress float64) float64 {
	least, most := fastCooling*p.Loss, clamp(widest*p.Scale, p.Loss, 2*p.Loss)
	if t.ranged() && !t.infinite() {
		least = slowCooling * p.Loss // the mean hides the few starts that have further to go
	}
	if progress < 0 {
		most = slowCooling * p.Loss
	}
	return max(clamp(2*math.Abs(progress), least, most), 1e-12*p.Scale)
}

// patience is the number of updates for which an infeasible policy counts as unfinished.
const patience = 16

// revise completes the plan for the next simulations, and the doubt.
func (t *Task) revise(p *Performance, s *Samples, runs []Run, latest Average) {
	plan, limits := &p.Plan, s.Plan.Limits
	merit, lag := p.Average.merit(limits), 0.0
	if t.single() {
		lag = t.Model.Sign()*s.Best - merit
		plan.Astray = lag > s.Plan.Loss/2 && s.States() > 0
		if plan.Astray {
			plan.Loss = min(plan.Loss, fastCooling*s.Plan.Loss)
		}
		plan.Scale = clamp(math.Abs(merit+max(lag, 0)), s.Plan.Scale/3, 3*s.Plan.Scale)
	} else if t.infinite() {
		lag = plan.Benchmark - merit - plan.Scale/1000
		plan.Astray = lag > plan.Scale
		if anchors := t.anchors(runs); anchors != nil && latest.merit(limits) >= max(merit, plan.Benchmark)-widest*plan.Scale {
			plan.Stages, plan.Anchors = t.memory(runs), anchors
		}
	}

	// Gains far below the standard error of a noisy objective are not worth waiting for.
	p.Doubt = max(0, max(plan.Loss, lag)-0.03*p.Score.StdErr) / clamp(math.Abs(merit), plan.Scale/100, plan.Scale)
	if p.Score.Unsettled {
		p.Doubt = max(p.Doubt, 1)
	}
	if p.Updates() >= patience {
		return
	}
	if !p.Average.Feasible {
		p.Doubt, plan.Loss = max(p.Doubt, 1), max(plan.Loss, plan.Scale/1000)
	}
	// A constraint is too cheap if the policy breaks it, or if a sample run gains by doing so.
	if latest.Feasible {
		runs = nil
		if t.single() {
			runs = slices.DeleteFunc(slices.Clone(s.Runs), func(r Run) bool { return r.merit(limits) < merit+max(lag, 0)+s.Plan.Loss/10 })
		}
	}
	plan.Limits = slices.Clone(limits)
	for c, limit := range limits {
		if slices.ContainsFunc(runs, func(r Run) bool { return limit.brokenBy(r.Shortfall[c]) }) {
			plan.Limits[c].Price *= 2
		}
	}
}

// Policies are judged on the same starts and noise, so that their differences are their own.
const (
	judgingSeed   = 0x6e6470
	judgingStarts = 32
	judgingRuns   = 128            // with noise
	judgingStages = 2 * longestRun // where an infinite horizon is cut off
)

// trialSize is the number of runs on which a policy is judged: from the initial state, and from others.
func (t *Task) trialSize() (nominal, others int) {
	switch {
	case t.noisy() && t.ranged():
		return judgingRuns / 4, 3 * judgingRuns / 4
	case t.noisy():
		return judgingRuns, 0
	case t.ranged():
		return 1, judgingStarts - 1
	}
	return 1, 0
}

func (t *Task) trial(ctx context.Context, law law, scale float64) ([]Run, error) {
	nominal, others := t.trialSize()
	return t.perform(ctx, experiment{
		runs: nominal + others, stages: judgingStages, scale: scale, precision: scoring,
		law: law, seed: judgingSeed, cohort: cohortSize / 2,
		start: func(run int, x []float64) { t.spreadStart(max(run-nominal+1, 0), x) },
	})
}

// An Average sums up the runs on which a policy was judged.
type Average struct {
	Gain      float64   `json:"gain"`
	Shortfall []float64 `json:"shortfall"` // per constraint
	Feasible  bool      `json:"feasible"`  // every run got through, and met the constraints
}

// failureCost is what a run that blows up counts for, in units of the objective's scale.
const failureCost = 1e6

func average(runs []Run, scale float64) Average {
	a, n := Average{Shortfall: make([]float64, len(runs[0].Shortfall))}, float64(len(runs))
	for _, r := range runs {
		if r.Failed || r.Gain < -failureCost*scale {
			a.Gain -= failureCost * scale / n
			continue
		}
		a.Gain += r.Gain / n
		for c, shortfall := range r.Shortfall {
			a.Shortfall[c] += shortfall / n
		}
	}
	return a
}

func (a Average) merit(limits []Limit) float64 { return a.Gain - violation(a.Shortfall, limits) }
