package neuro

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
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

	// Sampled backups may make several attempts. Leader is the best policy of the latest, Attempts are
	// those before it, and Afresh calls for another. Sampled is the evidence for Best.
	Leader   Candidate `json:"leader"`
	Attempts []Attempt `json:"attempts,omitempty"`
	Afresh   bool      `json:"afresh,omitempty"`
	Sampled  Evidence  `json:"sampled"`

	// The next simulations follow the latest policy, by the plan.
	Latest Candidate `json:"favoured"`
	Plan   Plan      `json:"plan"`

	// Phase is that of the next simulations. Search and Tube are what the earlier phases have found.
	Phase  Phase   `json:"phase,omitempty"`
	Search *Search `json:"search,omitempty"`
	Tube   *Tube   `json:"tube,omitempty"`
}

// A Candidate is a policy that has been judged.
type Candidate struct {
	Bellman *Bellman   `json:"bellman"`
	Score   *ndp.Score `json:"score"`   // from the initial state
	Average Average    `json:"average"` // over all starts
	// Residual is the gain by which its runs differ from what its Bellman function promised at their start.
	// That is the sum of their Bellman residuals, in states that it was not fitted to.
	Residual float64 `json:"residual"`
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
	latest, runs, err := t.candidate(ctx, bellman, &s.Plan)
	if err != nil {
		return nil, err
	}
	p := &Performance{Leader: latest, Latest: latest, First: s.Best, Change: bellman.change(), Plan: s.Plan}
	p.Plan.Updates++
	p.Plan.Loss *= firstCooling
	progress := 0.0
	if leader := record.Leader; leader.sampled() && s.Plan.Updates > 0 {
		if !latest.beats(leader, s.Plan.Limits) {
			p.Leader = leader
		}
		progress = latest.Average.merit(s.Plan.Limits) - leader.Average.merit(s.Plan.Limits)
		p.Plan.Loss = t.nextLoss(&s.Plan, progress)
	}
	p.note(record, latest)

	lag := t.steer(p, s, runs)
	p.Doubt = p.doubt(max(lag, progress))
	p.Plan.Limits = t.reprice(p, s, runs)
	return p, nil
}

// note continues a record's history with the latest policy.
func (p *Performance) note(record *Performance, latest Candidate) {
	p.Best, p.Attempts = p.Leader, record.Attempts
	if record.Afresh {
		p.Attempts = append(slices.Clip(record.Attempts), record.Leader.attempt())
	}
	if record.Best.sampled() && !p.Leader.beats(record.Best, p.Plan.Limits) {
		p.Best = record.Best
	}
	p.History = append(slices.Clip(record.History), Update{latest.Score.Trajectory != nil, latest.Score.Objective, p.Best.Score.Objective})
}

// candidate simulates the policy that is greedy for a Bellman function under a plan's limits.
func (t *Task) candidate(ctx context.Context, bellman *Bellman, plan *Plan) (Candidate, []Run, error) {
	bellman = bellman.under(plan)
	policy, err := t.Policy(bellman)
	if err != nil {
		return Candidate{}, nil, err
	}
	nominal, others := t.trialSize()
	promised := make([]float64, nominal+others)
	law := func(w *workspace, c *ndp.Cohort) {
		policy.law(w, c)
		for lane := 0; c.Stage == 0 && lane < c.N; lane++ {
			promised[c.Runs[lane]] = w.search.Climbers[lane].Outcome.Gain
		}
	}
	runs, err := t.trial(ctx, law, plan.Scale, t.ahead(bellman))
	if err != nil {
		return Candidate{}, nil, err
	}
	latest := Candidate{Bellman: bellman, Score: t.tally(runs[:nominal]), Average: average(runs, plan.Scale)}
	latest.Average.Feasible = t.tally(runs).Kept == 1
	gap, stdErr := t.residual(runs, promised)
	latest.Residual = max(0, gap-credible*stdErr)
	// Of many policies one is lucky, most likely one whose values are poor. So each counts for the least that is credible.
	latest.Average.Gain -= credible * stdErr
	if nominal > 1 && latest.Score.Kept > 0 {
		latest.Score.Objective, latest.Score.StdErr = t.Model.Expected(simulated(runs[:nominal]), 1)
	}
	return latest, runs, nil
}

// residual is the mean gap between the runs' gains and what was promised for them. With noise the gaps
// keep their signs, and their mean has a standard error.
func (t *Task) residual(runs []Run, promised []float64) (gap, stdErr float64) {
	var gaps []float64
	for i, r := range runs {
		if !r.Failed && len(r.Values) > 0 {
			gaps = append(gaps, r.Gain-r.Luck-promised[i])
		}
	}
	n := float64(len(gaps))
	if t.noisy() {
		return num.Clamp(math.Abs(stat.Mean(gaps, nil)), 0, num.MaxGain), num.Clamp(stat.StdErr(stat.StdDev(gaps, nil), n), 0, num.MaxGain)
	}
	return num.Clamp(floats.Norm(gaps, 1)/n, 0, num.MaxGain), 0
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

func (t *Task) trial(ctx context.Context, law law, scale float64, ahead ndp.Estimate) ([]Run, error) {
	nominal, others := t.trialSize()
	return t.perform(ctx, law, nil, ndp.Experiment{
		Runs: nominal + others, Stages: judgingStages, Scale: scale, Tolerance: ndp.Accurate,
		Seed: judgingSeed, Cohort: ndp.CohortSize / 2,
		Stratified: true, Ahead: ahead, LuckDraws: t.Model.LuckDraws() / judgingThrift,
		Start: func(run int, x []float64) { t.spreadStart(max(run-nominal+1, 0), x) },
	})
}

// An Average sums up the runs on which a policy was judged.
type Average struct {
	Gain      float64   `json:"gain"`
	Shortfall []float64 `json:"shortfall"` // per constraint
	Feasible  bool      `json:"feasible"`  // every run got through, and met the constraints
}

func average(runs []Run, scale float64) Average {
	a, n := Average{Shortfall: make([]float64, len(runs[0].Shortfall))}, float64(len(runs))
	for _, r := range runs {
		if r.Failed || r.Gain < -failureCost*scale {
			a.Gain -= failureCost * scale / n
			continue
		}
		a.Gain += (r.Gain - r.Luck) / n
		for c, shortfall := range r.Shortfall {
			a.Shortfall[c] += shortfall / n
		}
	}
	return a
}

func (a Average) merit(limits []Limit) float64 { return a.Gain - violation(a.Shortfall, limits) }
