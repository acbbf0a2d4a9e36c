package ndp

import (
	"context"
	"math"
	"slices"
)

// A Performance is the record of the policies judged so far.
type Performance struct {
	Best  *Bellman `json:"best"`  // of the best policy
	Score *Score   `json:"score"` // of that policy, from the initial state
	// Merit ranks policies: the mean gain over the starts, less the price of any violation.
	Merit    float64  `json:"merit"`
	Feasible bool     `json:"feasible"` // from every start that was tried
	History  []Update `json:"history"`

	// Doubt is the share of the objective that exploration still gives up. It falls as updates
	// stop improving the policy, and is the measure of the default stopping rule.
	Doubt float64 `json:"doubt"`
	// Change is the measure of the paper's rule: the summed absolute change of the values in the
	// latest sweep, as a share of the largest value.
	Change float64 `json:"change"`

	// For the next simulations.
	Favoured *Bellman `json:"favoured"`
	Astray   bool     `json:"astray"`
	Anchors  *Anchors `json:"anchors,omitempty"`
	Loss     float64  `json:"loss"`
	Limits   []Limit  `json:"limits"`
	Stages   int      `json:"stages"`
}

// An Update is one policy's line in the record.
type Update struct {
	Finished  bool    `json:"finished"`  // its run from the initial state did not fail
	Objective float64 `json:"objective"` // of that run
	Best      float64 `json:"best"`      // the objective of the best policy until then
}

// SoFar returns the best policy as a result without baselines.
func (p *Performance) SoFar() *Result {
	return &Result{Bellman: p.Best, Score: p.Score, History: p.History}
}

// Updates is the number of policies judged.
func (p *Performance) Updates() int { return len(p.History) }

// Policies are judged on the same starts and noise, so that their differences are their own.
const (
	judgingSeed   = 0x6e6470
	judgingStarts = 32
	judgingRuns   = 128            // with noise
	judgingStages = 2 * longestRun // where an infinite horizon is cut off
)

// Judge simulates the policy that is greedy for a Bellman function and adds it to the record,
// which is empty at first. Updates do not always improve a policy, so the record keeps the best.
func (t *Task) Judge(ctx context.Context, record *Performance, s *Samples, bellman *Bellman) (*Performance, error) {
	bellman = &Bellman{Stages: bellman.Stages, Limits: s.Limits, Scale: s.Scale}
	policy, err := t.Policy(bellman)
	if err != nil {
		return nil, err
	}
	runs, err := t.trial(ctx, policy.law, s.Scale)
	if err != nil {
		return nil, err
	}
	nominal, _ := t.trialSize()
	score, merit := t.tally(runs[:nominal]), meanMerit(runs, s)
	feasible := score.Feasible && t.tally(runs).Feasible

	p := &Performance{Best: bellman, Score: score, Merit: merit, Feasible: feasible, Favoured: bellman, Change: bellman.change(), Limits: s.Limits}
	progress := s.Loss
	if record.Updates() > 0 {
		progress = merit - record.Merit
		if better := feasible && !record.Feasible || score.Feasible && !record.Score.Feasible; better {
			progress = math.Abs(progress)
		} else if progress <= 0 || record.Feasible && !feasible || record.Score.Feasible && !score.Feasible {
			p.Best, p.Score, p.Merit, p.Feasible = record.Best, record.Score, record.Merit, record.Feasible
		}
		if progress < -K("back", 1)*s.Loss {
			p.Favoured = record.Best
		}
	}
	p.History = append(slices.Clip(record.History), Update{score.Trajectory != nil, score.Objective, p.Score.Objective})
	p.Loss = clamp(K("gainloss", 2)*progress, K("cool", 0.35)*s.Loss, K("heat", 2)*s.Loss)
	if progress < 0 {
		p.Loss = clamp(-K("neg", 2)*progress, K("cool", 0.35)*s.Loss, K("slow", 0.6)*s.Loss)
	}
	if p.Loss > s.Loss {
		p.Loss = max(s.Loss, min(p.Loss, K("hot", 0.05)*s.Scale))
	}
	if record.Updates() == 0 {
		p.Loss = K("first", 0.7) * s.Loss
	}
	lag := 0.0
	if t.single() {
		lag = t.Model.Sign()*s.Best - p.Merit
		p.Astray = lag > K("astray", 0.5)*s.Loss
	} else if t.infinite() {
		lag = s.Benchmark - p.Merit - s.Scale/1000
		p.Astray = lag > K("iastray", 1)*s.Scale
	}
	p.Doubt = max(0, max(p.Loss, lag)-K("se", 0.03)*p.Score.StdErr) / clamp(math.Abs(p.Merit), s.Scale/100, s.Scale)
	if p.Score.Unsettled {
		p.Doubt = max(p.Doubt, 1)
	}
	p.Loss = max(p.Loss, 1e-12*s.Scale)
	if !feasible {
		p.Limits = dearer(s.Limits, runs)
	} else if t.single() {
		p.Limits = dearer(s.Limits, slices.DeleteFunc(slices.Clone(s.Runs), func(r Run) bool { return r.Merit < max(p.Merit, t.Model.Sign()*s.Best)+s.Loss/10 }))
	}
	if p.Stages = s.Stages; t.infinite() && merit >= max(p.Merit, s.Benchmark)-0.05*s.Scale {
		p.Stages, p.Anchors = t.memory(runs), t.anchors(runs)
	}
	return p, nil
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

func (t *Task) trial(ctx context.Context, law func(*workspace, *cohort), scale float64) ([]Run, error) {
	nominal, others := t.trialSize()
	return t.perform(ctx, experiment{
		runs: nominal + others, stages: judgingStages, scale: scale, precision: scoring, law: law, seed: judgingSeed, cohort: cohortSize / 2,
		start: func(run int, x []float64) { t.spreadStart(max(run-nominal+1, 0), x) },
	})
}

func meanMerit(runs []Run, s *Samples) float64 {
	mean := 0.0
	for i := range runs {
		mean += max(runs[i].merit(s.Limits), -failureCost*s.Scale) / float64(len(runs))
	}
	return mean
}

// failureCost is what a run that blows up counts for, in units of the objective's scale.
const failureCost = 1e6

// dearer raises the prices of the constraints that runs have broken.
func dearer(limits []Limit, runs []Run) []Limit {
	limits = slices.Clone(limits)
	for c := range limits {
		if slices.ContainsFunc(runs, func(r Run) bool { return r.Shortfall[c] > roundoff*limits[c].Size }) {
			limits[c].Price *= K("dear", 2)
		}
	}
	return limits
}

// memory is the number of stages for which runs of an infinite horizon should be simulated.
func (t *Task) memory(runs []Run) int {
	const shortest = 10
	lengths := make([]float64, len(runs))
	for i := range runs {
		lengths[i] = float64(t.lifetime(&runs[i]))
	}
	return int(clamp(1.5*quantile(lengths, 0.75), shortest, longestRun))
}

// lifetime is the number of stages in which a run gathers nearly all of its gain.
func (t *Task) lifetime(r *Run) int {
	k, discount := 0, 1.0
	for k < len(r.Values) && (r.ended || discount*math.Abs(r.Values[k]) > 0.01*math.Abs(r.Values[0])) {
		k, discount = k+1, discount*t.Model.Discount
	}
	return k
}
