package neuro

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// exploreSamples runs the process under the policy that was judged last, with noise on its controls.
// Each control gets the noise that costs the same, so the samples spread furthest where the
// objective is flattest, which is where the policy has furthest to go.
func (t *Task) exploreSamples(ctx context.Context, earlier *Samples, p *Performance, seed uint64) (*Samples, error) {
	bellman := p.Latest.Bellman
	s := &Samples{Update: earlier.Update + 1, Plan: p.Plan, Spread: ndp.NewColumns(t.layers(), len(t.Model.Controls))}
	for k, spread := range s.Spread {
		guide := t.guide(bellman, k)
		cooling := math.Sqrt(t.temperature(&s.Plan) / guide.Temperature)
		for j, control := range t.Model.Controls {
			before := earlier.Spread[k][j]
			spread[j] = min(num.Clamp(guide.Spread[j]*cooling, before/spreadChange, spreadChange*before), widestSpread*(control.High-control.Low))
		}
	}

	e := t.sampling(&s.Plan, seed)
	e.Stages = min(e.Stages, longestExploration)
	noise, expected := explorationNoise(e), make([][]float64, e.Runs)
	law := func(w *workspace, c *ndp.Cohort) {
		w.greedy(bellman, c.Stage, c.X, c.U, c.N, learning)
		if t.infinite() {
			for lane, run := range c.Runs {
				expected[run] = append(expected[run], w.search.Climbers[lane].Outcome.Gain)
			}
		}
		w.disturb(c, s, noise)
	}
	runs, err := t.perform(ctx, law, s.Plan.Limits, e)
	if err != nil {
		return nil, err
	}
	if t.infinite() {
		t.creditGreedy(bellman, runs, expected)
	}
	err = t.keep(s, runs, seed)
	if errors.Is(err, ndp.ErrNoRun) || err == nil && s.States() == 0 {
		s.Runs, s.Best, s.Example, err = earlier.Runs, earlier.Best, earlier.Example, nil
	}
	return s, err
}

// A runNoise is the source of the noise on one run's controls.
type runNoise struct {
	*rand.Rand
	scale float64
}

// explorationNoise returns each run's noise. The first run has none.
func explorationNoise(e ndp.Experiment) []runNoise {
	noise := make([]runNoise, e.Runs)
	for run := range noise {
		noise[run] = runNoise{num.Stream(e.Seed, exploreStream+uint64(run)), mostNoise * math.Pow(leastNoise/mostNoise, num.Halton(run, 0))}
	}
	noise[0].scale = 0
	return noise
}

// disturb adds noise to a cohort's controls, except where that would break a constraint.
func (w *workspace) disturb(c *ndp.Cohort, s *Samples, noise []runNoise) {
	controls, spread, plan := w.Model.Controls, s.Spread[w.layer(c.Stage)], &s.Plan
	// A run should try a few other discrete choices, and fewer as the policy matures.
	explorationRate := min(mostSwitching, (1+plan.Loss/(widest*plan.Scale))/float64(plan.Stages))
	trials := w.ask(&Bellman{Limits: plan.Limits}, c.Stage, c.X, learning)
	trials.Reset()
	u := make([]float64, len(controls))
	for lane, run := range c.Runs {
		r, noisy := noise[run], trials.Add(lane, c.U.Lane(lane, u))
		for j := range controls {
			if !controls[j].Discrete() {
				noisy[j] = controls[j].Nearest(u[j] + r.scale*spread[j]*r.NormFloat64())
			} else if r.Float64() < r.scale*explorationRate {
				noisy[j] = controls[j].At(r.Float64())
			}
		}
	}
	checked := w.Model.HasAllowed || len(plan.Limits) > 0
	if checked {
		trials.Evaluate()
	}
	for lane := range c.N {
		if !checked || trials.Outcomes[lane].Possible() && trials.Outcomes[lane].Violation == 0 {
			c.U.SetLane(lane, trials.Chosen[lane*len(u):])
		}
	}
}

// creditGreedy replaces the runs' cost-to-go by that of the greedy policy: each stage counts what
// the policy expected of it, corrected by how its estimate of the next state turned out. So
// neither the noise on the controls nor the cut at the run's end enters the values.
func (t *Task) creditGreedy(bellman *Bellman, runs []Run, expected [][]float64) {
	w, n := t.workspace(), len(t.Model.States)
	defer w.release()
	for i := range runs {
		r, correction := &runs[i], 0.0
		if r.Failed || len(r.Values) == 0 {
			continue
		}
		s := w.ask(bellman, 0, num.ByVariable(r.States, n), learning)
		s.Reserve(len(r.Values))
		s.Value(0, s.States, len(r.Values), s.Estimate)
		for k := len(r.Values) - 1; k >= 0; k-- {
			r.Values[k] = expected[i][k] + t.Model.Discount*correction
			correction = r.Values[k] - s.Ahead[k]
		}
		r.Failed = !(math.Abs(correction) < num.MaxGain)
	}
}
