package ndp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gnrun/internal/parallel"
)

// Targets are the result of one backup: new values at the samples of one stage.
type Targets struct {
	Bellman  *Bellman  `json:"bellman"` // as before the backup, with this stage's new guide
	Stage    int       `json:"stage"`
	Update   int       `json:"update"`
	Features Columns   `json:"features"`
	Values   []float64 `json:"values"` // gains
	Weights  []float64 `json:"weights"`
	Controls []float64 `json:"controls"` // the mean of the greedy controls
	// Last says that the sweep is over: it has reached the first stage or, for an infinite
	// horizon, the values have settled. A decision looks only at later states, so these need no fit.
	Last bool `json:"last"`
}

// Backup solves Bellman's equation at the samples of one stage. Iteration counts the backups
// already made on these samples: a finite horizon is swept from its last stage to its first,
// and an infinite one starts from the simulated cost-to-go.
func (t *Task) Backup(ctx context.Context, s *Samples, bellman *Bellman, iteration int) (*Targets, error) {
	bellman = &Bellman{Stages: bellman.Stages, Limits: s.Limits, Scale: s.Scale}
	if err := t.check(bellman); err != nil {
		return nil, err
	}
	stage := t.layers() - 1 - max(iteration, 0)%t.layers()
	l := t.gather(s, stage)
	out := &Targets{Bellman: bellman, Stage: stage, Update: s.Update, Last: stage == 0}
	if len(l.values) == 0 {
		return out, nil // every run has ended before this stage
	}
	simulated := slices.Clone(l.values)
	if err := t.improve(ctx, l, s, bellman, stage); err != nil {
		return nil, err
	}
	if t.infinite() && iteration == 0 {
		for i, v := range simulated {
			if !math.IsInf(l.values[i], -1) {
				l.values[i] = v
			}
		}
	}

	w := t.workspace()
	defer w.release()
	possible := func(column []float64) []float64 {
		kept := make([]float64, 0, len(l.values))
		for i, v := range l.values {
			if !math.IsInf(v, -1) {
				kept = append(kept, column[i])
			}
		}
		return kept
	}
	each := func(columns Columns) Columns {
		kept := make(Columns, len(columns))
		for i, column := range columns {
			kept[i] = possible(column)
		}
		return kept
	}
	out.Features, out.Values, out.Weights = each(w.featuresOf(l.states, len(l.values))), possible(l.values), possible(l.weights)
	if len(out.Values) == 0 {
		return out, nil
	}
	if t.single() && K("dq", 0.5) > 0 {
		total := possible(l.past)
		floats.AddScaled(total, math.Pow(t.Model.Discount, float64(stage)), out.Values)
		top := quantile(total, 0.98)
		usual := top - quantile(total, 1-K("dq", 0.5)) + K("dT", 1)*t.temperature(s)
		for i, v := range total {
			out.Weights[i] *= math.Pow(1+max(0, top-v)/usual, -K("dp", 2))
		}
	}
	greedy := each(l.controls)
	for _, column := range greedy {
		out.Controls = append(out.Controls, stat.Mean(column, nil))
	}
	next := &Stage{Value: bellman.value(stage), Guide: t.summarise(out, greedy, each(l.spread), s)}
	changes := possible(simulated)
	if next.Value != nil {
		next.Value.predict(changes, nil, out.Features, NewColumns(t.inputs()+1, len(changes)))
	}
	floats.Sub(changes, out.Values)
	next.Change, next.Largest = min(floats.Norm(changes, 1), maxGain), floats.Norm(out.Values, math.Inf(1))
	out.Bellman = bellman.with(t.layers(), stage, next)
	if t.infinite() {
		// A change common to all states leaves the policy as it is.
		still := stat.PopStdDev(changes, out.Weights) < K("still", 0.3)*t.temperature(s)
		out.Last = iteration > 0 && still || iteration >= int(K("sweeps", 3))
	}
	return out, nil
}

// A layer is the samples of one stage.
type layer struct {
	states, controls, spread Columns
	values, weights, past    []float64
}

func (t *Task) gather(s *Samples, stage int) *layer {
	n, m := len(t.Model.States), len(t.Model.Controls)
	l := &layer{states: NewColumns(n, len(s.Runs)), controls: NewColumns(m, len(s.Runs)), spread: NewColumns(m, len(s.Runs))}
	for i := range s.Runs {
		if r := &s.Runs[i]; stage < len(r.Values) {
			l.states.SetLane(len(l.values), r.States[stage*n:])
			l.controls.SetLane(len(l.values), r.Controls[stage*m:])
			l.values, l.weights = append(l.values, r.Values[stage]), append(l.weights, r.Weight)
			if !t.infinite() {
				l.past = append(l.past, r.Past[stage])
			}
		}
	}
	return l
}

// improve replaces a layer's controls by the greedy ones, and its values by what those gain.
// The guard's penalty steers the choice, but stays out of the values.
func (t *Task) improve(ctx context.Context, l *layer, s *Samples, bellman *Bellman, stage int) error {
	guide := &Guide{Temperature: t.temperature(s)}
	for j, column := range l.controls {
		used := column[:len(l.values)]
		guide.Low, guide.High = append(guide.Low, slices.Min(used)), append(guide.High, slices.Max(used))
		guide.Spread = append(guide.Spread, K("hw", 1.5)*s.Spread[stage][j])
	}
	scan := 0
	if s.Update < int(K("scanup", 2)) || t.infinite() {
		scan = 2 + 2*len(t.continuous)
	}
	return parallel.For(ctx, len(l.values), cohortSize, func(_, lo, hi int) {
		w := t.workspace()
		states := make(Columns, len(l.states))
		for i := range states {
			states[i] = l.states[i][lo:hi]
		}
		search := &w.search
		search.question = question{bellman: bellman, stage: stage, states: states, precision: s.precision()}
		search.guide, search.scan, search.passes, search.strictness = guide, scan, int(K("bpass", 4)), K("bstrict", strict)
		climbers := w.begin(hi - lo)
		for i, c := range climbers {
			l.controls.Lane(lo+i, c.centre)
		}
		w.climb()
		for i, c := range climbers {
			// With one approximator for all stages, an extrapolated value would feed on itself.
			if !t.infinite() || c.outcome.penalty == 0 || K("hold", 1) == 0 {
				l.values[lo+i] = c.outcome.gain - c.outcome.violation
			}
			l.controls.SetLane(lo+i, c.best)
			l.spread.SetLane(lo+i, c.spread)
		}
		w.release()
	})
}

// summarise makes the guide for later searches from a backup's greedy controls.
func (t *Task) summarise(out *Targets, greedy, spreads Columns, s *Samples) Guide {
	g := Guide{Temperature: t.temperature(s)}
	cloud := newCloud(out.Features, out.Weights)
	for j, column := range greedy {
		g.Guess = append(g.Guess, cloud.regress(column, 1e-4))
		g.Low, g.High = append(g.Low, slices.Min(column)), append(g.High, slices.Max(column))
		spread := s.Spread[out.Stage][j]
		if known := slices.DeleteFunc(spreads[j], func(v float64) bool { return !(v > 0) }); len(known) > 0 {
			spread = quantile(known, 0.5)
		}
		g.Spread = append(g.Spread, min(spread, t.Model.Controls[j].High-t.Model.Controls[j].Low))
	}
	for _, column := range out.Features {
		g.Least, g.Most = append(g.Least, slices.Min(column)), append(g.Most, slices.Max(column))
	}
	return g
}
