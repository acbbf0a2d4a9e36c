package neuro

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/internal/ddp"
	"gnrun/ndp/internal/num"
)

// Samples are the states that simulations visited, each with its cost-to-go.
type Samples struct {
	// Runs hold the states. For an infinite horizon each is a single stage, picked from a longer run.
	Runs    []Run           `json:"runs"`
	Update  int             `json:"update"`  // the policy updates before these simulations
	Best    float64         `json:"best"`    // the best objective among the runs, or the mean if they start or fare differently
	Example *ndp.Trajectory `json:"example"` // the best run, or else the first
	Spread  ndp.Columns     `json:"spread"`  // the noise on the controls, by stage and control
	Plan    Plan            `json:"plan"`

	// In the phases of second-order backups, Paths stand in for all but Update, Best and Example.
	Phase  Phase       `json:"phase,omitempty"`
	Paths  []*ddp.Path `json:"paths,omitempty"`
	Search *Search     `json:"search,omitempty"` // so far
	Tube   *Tube       `json:"tube,omitempty"`   // that the paths go through
}

// States is the number of visited states.
func (s *Samples) States() int {
	n := 0
	for _, p := range s.Paths {
		n += p.Stages()
	}
	for i := range s.Runs {
		n += len(s.Runs[i].Values)
	}
	return n
}

// sampling returns the experiment that gives a plan's runs.
func (t *Task) sampling(p *Plan, seed uint64) ndp.Experiment {
	e := ndp.Experiment{Runs: t.samples, Stages: p.Stages, Seed: seed, Start: t.starts(p.Anchors, seed)}
	if t.infinite() {
		e.Runs = (t.samples + statesPerRun - 1) / statesPerRun
	}
	return e
}

// randomStart spreads starts over their range and onto its faces, where a fit is weakest.
func (t *Task) randomStart(seed uint64) func(int, []float64) {
	shifts, r := make([]float64, len(t.Model.States)), num.Stream(seed, shiftStream)
	for i := range shifts {
		shifts[i] = r.Float64()
	}
	return func(run int, x []float64) {
		for i := range x {
			if s := &t.Model.States[i]; run > 0 && s.High > s.Low {
				_, share := math.Modf(num.Halton(run, i) + shifts[i])
				if !s.Discrete() {
					share = 1.1*share - 0.05
				}
				x[i] = s.At(share)
			}
		}
	}
}

// keep stores the runs that are worth learning from, and those of the earlier ones that still are.
func (t *Task) keep(ctx context.Context, s *Samples, runs, earlier []Run, seed uint64) error {
	limits := s.Plan.Limits
	if t.single() {
		if err := t.confirm(ctx, &s.Plan, runs); err != nil {
			return err
		}
	}
	runs = slices.DeleteFunc(runs, func(r Run) bool { return r.Failed })
	if len(runs) == 0 {
		return ndp.ErrNoRun
	}
	merits := measure(runs, func(r *Run) float64 { return r.merit(limits) })
	if !t.single() {
		s.Runs, s.Best, s.Example = runs, t.Model.Sign()*stat.Mean(merits, nil), t.trajectory(&runs[0])
		if t.infinite() {
			s.Runs = t.pick(runs, s.Plan.Anchors, seed)
		}
		return nil
	}

	// A few disastrous runs would dominate a fit.
	middling := quantile(merits, 0.5)
	floor := min(middling-8*(slices.Max(merits)-middling), quantile(merits, 0.2))
	s.Runs = slices.DeleteFunc(runs, func(r Run) bool { return r.merit(limits) < floor })
	for _, r := range leaders(earlier, limits, len(earlier)/5) {
		if r.rankingMerit(limits) > middling {
			s.Runs = append(s.Runs, r)
		}
	}
	best := &leaders(s.Runs, limits, 1)[0]
	s.Best, s.Example = t.Model.Sign()*best.rankingMerit(limits), t.trajectory(best)
	return nil
}

// leaders returns up to n runs of the highest ranking merit, the best first.
func leaders(runs []Run, limits []Limit, n int) []Run {
	standings, order := measure(runs, func(r *Run) float64 { return r.rankingMerit(limits) }), make([]int, len(runs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(standings[b], standings[a]) })
	best := make([]Run, min(n, len(runs)))
	for i := range best {
		best[i] = runs[order[i]]
	}
	return best
}

func measure(runs []Run, by func(*Run) float64) []float64 {
	values := make([]float64, len(runs))
	for i := range runs {
		values[i] = by(&runs[i])
	}
	return values
}

// confirm repeats the best run with accurate integration, until the best is one so confirmed.
// A run that only looks best through the integrator's error would mislead all later ones.
func (t *Task) confirm(ctx context.Context, p *Plan, runs []Run) error {
	const attempts = 8
	standings := measure(runs, func(r *Run) float64 { return r.rankingMerit(p.Limits) })
	for range attempts {
		i := floats.MaxIdx(standings)
		best := &runs[i]
		if best.Failed || len(best.Controls) == 0 {
			break
		}
		replay := ndp.Replay(t.trajectory(best).Controls)
		again, err := t.perform(ctx, func(_ *workspace, c *ndp.Cohort) { replay.Apply(c) }, p.Limits, ndp.Experiment{Runs: 1, Tolerance: ndp.Accurate})
		if err != nil {
			return err
		}
		if again[0].merit(p.Limits) > best.merit(p.Limits)-p.Loss/10-ndp.Fast*p.Scale {
			break
		}
		*best = again[0]
		standings[i] = best.rankingMerit(p.Limits)
	}
	return nil
}
