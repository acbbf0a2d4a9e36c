package neuro

import (
	"context"
	"slices"

	"gnrun/ndp"
)

// A Performance is the record of the policies judged so far. The zero value has none.
type Performance struct {
	Best    Candidate `json:"best"`
	First   float64   `json:"first"` // the objective under the suboptimal policies, as in [Samples]
	History []Update  `json:"history"`

	// Doubt is the share of the objective that further updates may still gain: the measure of
	// the default stopping rule.
	Doubt float64 `json:"doubt"`
	// Change is the measure of the paper's rule: the summed absolute change of the values in the
	// latest sweep, as a share of the largest value.
	Change float64 `json:"change"`

	// For the next simulations: the latest policy, unless it is clearly worse than the best.
	Favoured Candidate `json:"favoured"`
	Plan     Plan      `json:"plan"`

	// Phase is that of the next simulations. Search and Tube are what the earlier phases have found.
	Phase  Phase   `json:"phase,omitempty"`
	Search *Search `json:"search,omitempty"`
	Tube   *Tube   `json:"tube,omitempty"`
}

// A Candidate is a policy that has been judged.
type Candidate struct {
	Bellman *Bellman   `json:"bellman"`
	Score   *ndp.Score `json:"score"`          // from the initial state
	Average Average    `json:"average"`        // over all starts
	Path    *Run       `json:"path,omitempty"` // its run, if all its runs are the same
}

// An Update is one policy's line in the record.
type Update struct {
	Finished  bool    `json:"finished"`  // its run from the initial state did not fail
	Objective float64 `json:"objective"` // of that run
	Best      float64 `json:"best"`      // the objective of the best policy until then
}

// Updates is the number of policies judged.
func (p *Performance) Updates() int { return len(p.History) }

// sampled reports whether the candidate is a policy of sampled backups.
func (c Candidate) sampled() bool { return c.Bellman != nil }

// judgeSamples simulates the policy that is greedy for a Bellman function and adds it to the record.
// Updates do not always improve a policy, so the record keeps the best.
func (t *Task) judgeSamples(ctx context.Context, record *Performance, s *Samples, bellman *Bellman) (*Performance, error) {
	if s.Plan.relaxed() {
		return t.judgeRelaxed(ctx, record, s, bellman)
	}
	latest, runs, err := t.candidate(ctx, bellman, &s.Plan)
	if err != nil {
		return nil, err
	}
	p := &Performance{Best: latest, First: s.Best, Favoured: latest, Change: bellman.change(), Plan: s.Plan}
	p.Plan.Loss *= firstCooling
	progress := 0.0
	if best := record.Best; best.sampled() {
		limits := s.Plan.Limits
		if !latest.beats(best, limits) {
			p.Best = best
		}
		// A policy that breaks a constraint by a hair is no answer, but it may well be the way to one.
		leader := best
		if record.Favoured.Average.merit(limits) > best.Average.merit(limits) {
			leader = record.Favoured
		}
		progress = latest.Average.merit(limits) - leader.Average.merit(limits)
		if progress < -s.Plan.Loss {
			p.Favoured = leader
		}
		p.First, p.Plan.Loss = record.First, t.nextLoss(&s.Plan, progress)
	}
	p.note(record, latest)

	lag := t.steer(p, s, runs, latest.Average)
	p.Doubt = p.doubt(max(lag, progress))
	known, offenders := max(p.Best.Average.merit(s.Plan.Limits), t.Model.Sign()*s.Best), runs
	if t.single() && p.Best.Average.Feasible || latest.Average.Feasible || p.Updates() >= patience {
		offenders = t.profitableViolations(s, runs, known)
	}
	p.Plan.Limits = t.reprice(s, &p.Plan, runs, offenders, known)
	if p.stalled(latest.Path, s.Plan.Limits) {
		t.relax(&p.Plan, p.Favoured.Path)
	}
	return p, nil
}

// note continues a record's history with the latest policy.
func (p *Performance) note(record *Performance, latest Candidate) {
	p.History = append(slices.Clip(record.History), Update{latest.Score.Trajectory != nil, latest.Score.Objective, p.Best.Score.Objective})
}

// candidate simulates the policy that is greedy for a Bellman function under a plan's limits.
func (t *Task) candidate(ctx context.Context, bellman *Bellman, plan *Plan) (Candidate, []Run, error) {
	bellman = bellman.under(plan)
	policy, err := t.Policy(bellman)
	if err != nil {
		return Candidate{}, nil, err
	}
	runs, err := t.trial(ctx, policy.law, plan.Scale)
	if err != nil {
		return Candidate{}, nil, err
	}
	nominal, _ := t.trialSize()
	latest := Candidate{Bellman: bellman, Score: t.tally(runs[:nominal]), Average: average(runs, plan.Scale)}
	latest.Average.Feasible = t.tally(runs).Kept == 1
	if t.single() && !runs[0].Failed {
		latest.Path = &runs[0]
	}
	return latest, runs, nil
}

func (c Candidate) beats(other Candidate, limits []Limit) bool {
	return c.rank() > other.rank() || c.rank() == other.rank() && c.Average.merit(limits) > other.Average.merit(limits)
}

// rank puts feasible policies first, whatever they gain.
func (c Candidate) rank() int {
	switch {
	case c.Average.Feasible:
		return 2
	case c.Score.Feasible:
		return 1
	}
	return 0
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
	return t.perform(ctx, law, nil, ndp.Experiment{
		Runs: nominal + others, Stages: judgingStages, Scale: scale, Tolerance: ndp.Accurate,
		Seed: judgingSeed, Cohort: ndp.CohortSize / 2,
		Start: func(run int, x []float64) { t.spreadStart(max(run-nominal+1, 0), x) },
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
