package ndp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Samples are the states that simulations visited, each with its cost-to-go.
type Samples struct {
	// Runs hold the states. For an infinite horizon each is a single stage, picked from a longer run.
	Runs     []Run     `json:"runs"`
	Update   int       `json:"update"`   // the policy updates before these simulations
	Best     float64   `json:"best"`     // the best objective among the runs, or the mean if they start or fare differently
	Controls []float64 `json:"controls"` // the first of the best run
	Limits   []Limit   `json:"limits"`

	// Loss is the gain that a run is meant to give up by exploring, and Spread, by stage and
	// control, the noise that was added to that end.
	Anchors   *Anchors    `json:"anchors,omitempty"`
	Benchmark float64     `json:"benchmark"`
	Loss      float64     `json:"loss"`
	Spread    [][]float64 `json:"spread"`
	Scale     float64     `json:"scale"`  // the gain against which a loss is small
	Stages    int         `json:"stages"` // over which a run gathers its gain
}

// States is the number of visited states.
func (s *Samples) States() int {
	n := 0
	for i := range s.Runs {
		n += len(s.Runs[i].Values)
	}
	return n
}

// precision is what the integrator needs for its error to be lost in the samples' spread.
func (s *Samples) precision() precision {
	if s.Loss > K("roughat", 100)*s.Scale {
		return sketching
	}
	return learning
}

// ErrNoRun says that no policy that was tried gets through the horizon.
var ErrNoRun = errors.New("every simulated run blew up, left the model's domain or had no allowed control: check the equations, the initial state and the controls' ranges")

// Simulate runs the process under suboptimal policies: constant controls, the user's initial
// policy, and the better ones among many simple profiles or feedback rules.
func (t *Task) Simulate(ctx context.Context, seed uint64) (*Samples, error) {
	n, err := t.newNursery(ctx, seed)
	if err != nil {
		return nil, err
	}
	herd := min(t.samples, int(K("herd", 192)))
	if t.infinite() {
		herd = int(K("iherd", 64))
	}
	heuristics, err := n.breed(ctx, herd)
	if err != nil {
		return nil, err
	}
	if len(heuristics) == 0 {
		return nil, ErrNoRun
	}
	best, middling := heuristics[0].merit, heuristics[len(heuristics)/2].merit
	s := &Samples{Limits: n.limits, Stages: n.stages}
	s.Scale = cmp.Or(max(math.Abs(best), best-middling), 1)
	s.Loss = max(K("loss0", 2)*(best-middling), K("lossmin", 0.01)*s.Scale)
	s.Spread = n.spread(heuristics)
	if t.infinite() {
		heuristics = heuristics[:1]
		trial, err := t.trial(ctx, n.law(func(int) heuristic { return heuristics[0] }), s.Scale)
		if err != nil {
			return nil, err
		}
		s.Benchmark, s.Anchors = meanMerit(trial, s), t.anchors(trial)
		if s.Anchors == nil {
			return nil, ErrNoRun
		}
		s.Loss = K("iloss", 0.05) * s.Scale
	}

	count, users := t.runCount(), 0
	if t.Model.HasInitial {
		users = count / 8
	}
	// Over an infinite horizon the starts vary instead, as noise would add to the cost for ever.
	jitter := func(w *workspace, c *cohort) {
		if !t.infinite() {
			w.disturb(c, s, &Bellman{Limits: s.Limits})
		}
	}
	bred := n.law(func(run int) heuristic { return heuristics[run%len(heuristics)] })
	e := experiment{runs: count, stages: s.Stages, seed: seed, start: t.starts(s, seed), limits: s.Limits, precision: s.precision()}
	e.law = func(w *workspace, c *cohort) {
		bred(w, c)
		jitter(w, c)
	}
	runs, err := t.perform(ctx, e)
	if err != nil {
		return nil, err
	}
	e.runs, e.law = users, func(w *workspace, c *cohort) {
		w.initialLaw(c)
		jitter(w, c)
	}
	own, err := t.perform(ctx, e)
	if err != nil {
		return nil, err
	}
	runs = append(runs, own...)
	if err := t.confirm(ctx, s, runs); err != nil {
		return nil, err
	}
	return s, t.keep(s, runs, seed)
}

// spread is the noise for the first simulations: a part of how the heuristics differ.
func (n *nursery) spread(heuristics []heuristic) [][]float64 {
	spread := NewColumns(n.layers(), len(n.Model.Controls))
	shares := make([]float64, len(heuristics))
	for k := range spread {
		for j, control := range n.Model.Controls {
			for i, h := range heuristics {
				shares[i] = h.shares[j*n.width+k]
			}
			spread[k][j] = (control.High - control.Low) * clamp(K("jit", 0.5)*stat.PopStdDev(shares, nil), K("jitmin", 0.005), 0.1)
		}
	}
	return spread
}

// statesPerRun is how many states of each run an infinite horizon keeps.
const statesPerRun = 6

func (t *Task) runCount() int {
	if t.infinite() {
		return (t.samples + statesPerRun - 1) / statesPerRun
	}
	return t.samples
}

// randomStart spreads starts over their range and onto its faces, where a fit is weakest.
func (t *Task) randomStart(seed uint64) func(int, []float64) {
	shifts, r := make([]float64, len(t.Model.States)), stream(seed, planStream+1)
	for i := range shifts {
		shifts[i] = r.Float64()
	}
	return func(run int, x []float64) {
		for i := range x {
			if s := &t.Model.States[i]; run > 0 && s.High > s.Low {
				_, share := math.Modf(Halton(run, i) + shifts[i])
				if !s.Discrete() {
					share = 1.1*share - 0.05
				}
				x[i] = s.at(share)
			}
		}
	}
}

// Explore runs the process under the policy that a judgement favours, with noise on its controls.
// Each control gets the noise that costs the same, so the samples spread furthest where the
// objective is flattest, which is where the policy has furthest to go.
func (t *Task) Explore(ctx context.Context, earlier *Samples, p *Performance, seed uint64) (*Samples, error) {
	if p.Updates() == 0 {
		return nil, errUnjudged
	}
	bellman := p.Favoured
	if err := t.check(bellman); err != nil {
		return nil, err
	}
	s := &Samples{Update: earlier.Update + 1, Limits: p.Limits, Loss: p.Loss, Scale: earlier.Scale, Stages: p.Stages, Benchmark: earlier.Benchmark, Anchors: cmp.Or(p.Anchors, earlier.Anchors)}
	stages := min(s.Stages, int(K("istages", 100)))
	if p.Astray {
		stages = statesPerRun
	}
	s.Spread = NewColumns(t.layers(), len(t.Model.Controls))
	for k, spread := range s.Spread {
		guide := t.guide(bellman, k)
		cooling := math.Sqrt(t.temperature(s) / guide.Temperature)
		for j, control := range t.Model.Controls {
			before := earlier.Spread[k][j]
			spread[j] = min(clamp(guide.Spread[j]*cooling, before/K("down", 4), before*K("up", 3)), (control.High-control.Low)*K("smax", 0.2))
		}
	}
	var elite []Run
	if t.single() {
		elite = slices.Clone(earlier.Runs)
		slices.SortStableFunc(elite, func(a, b Run) int { return cmp.Compare(b.standing(s.Limits), a.standing(s.Limits)) })
	}
	astray := len(elite) > 0 && p.Astray
	runs, err := t.perform(ctx, experiment{
		runs: t.runCount(), stages: stages, seed: seed, start: t.starts(s, seed), limits: s.Limits, precision: s.precision(),
		law: func(w *workspace, c *cohort) {
			if astray {
				m, n := len(c.U), len(c.X)
				for lane, r := range c.members {
					e := &elite[r.index%min(len(elite), int(K("nel", 8)))]
					k := min(c.Stage, len(e.Values)-1)
					c.U.SetLane(lane, e.Controls[k*m:])
					if K("fb", 1) > 0 {
						for j, a := range t.guide(bellman, k).Guess {
							u := c.U[j][lane]
							for i := range n {
								u += K("fb", 1) * a[1+i] * (c.X[i][lane] - e.States[k*n+i])
							}
							c.U[j][lane] = t.Model.Controls[j].nearest(u)
						}
					}
				}
				w.permit(c)
				w.disturb(c, s, bellman)
				return
			}
			w.greedy(bellman, c.Stage, c.X, c.U, c.N, s.precision())
			for lane, r := range c.members {
				if t.infinite() {
					r.greedy = append(r.greedy, w.search.climbers[lane].outcome.gain)
				}
			}
			w.disturb(c, s, bellman)
		},
	})
	if err != nil {
		return nil, err
	}
	if t.infinite() {
		t.discountExploration(bellman, runs)
	}
	if err := t.confirm(ctx, s, runs); err != nil {
		return nil, err
	}
	if t.keep(s, runs, seed) != nil {
		s.Runs, s.Best, s.Controls = earlier.Runs, earlier.Best, earlier.Controls
	} else if elite != nil {
		mid := make([]float64, len(s.Runs))
		for i := range mid {
			mid[i] = s.Runs[i].standing(s.Limits)
		}
		floor := quantile(mid, K("oldq", 0.5))
		for _, r := range elite[:int(K("old", 0.2)*float64(len(elite)))] {
			if r.standing(s.Limits) > floor {
				s.Runs = append(s.Runs, r)
				s.Best = t.Model.Sign() * max(t.Model.Sign()*s.Best, r.standing(s.Limits))
			}
		}
	}
	return s, nil
}

// temperature is the gain that exploring should cost per stage and control.
func (t *Task) temperature(s *Samples) float64 {
	return s.Loss / float64(max(s.Stages, 1)*len(t.Model.Controls))
}

// boldness scales a run's noise. Timid runs make a fit exact at the centre; bold ones show it the way out.
func boldness(run int) float64 {
	if run == 0 {
		return 0
	}
	return K("bmax", 1.7) * math.Pow(K("bratio", 0.25), Halton(run, 0))
}

// disturb adds noise to a cohort's controls, except where that would break a constraint.
func (w *workspace) disturb(c *cohort, s *Samples, bellman *Bellman) {
	controls, spread := w.Model.Controls, s.Spread[w.layer(c.Stage)]
	// A run should try a few other discrete choices, and fewer as the policy matures.
	whimsy := min(0.3, (1+20*s.Loss/s.Scale)/float64(s.Stages))
	w.trials.reset()
	u := make([]float64, len(controls))
	for lane, r := range c.members {
		bold := boldness(r.index)
		noisy := w.trials.add(lane, c.U.Lane(lane, u))
		for j := range controls {
			if !controls[j].Discrete() {
				noisy[j] = controls[j].nearest(u[j] + bold*spread[j]*r.whim.NormFloat64())
			} else if r.whim.Float64() < bold*whimsy {
				noisy[j] = controls[j].at(r.whim.Float64())
			}
		}
	}
	checked := w.Model.HasAllowed || len(s.Limits) > 0
	if checked {
		w.lookahead(&question{bellman: &Bellman{Limits: bellman.Limits}, stage: c.Stage, states: c.X, precision: s.precision()})
	}
	for lane := range c.N {
		if !checked || w.trials.outcomes[lane].possible() && w.trials.outcomes[lane].violation == 0 {
			c.U.SetLane(lane, w.trials.controls[lane*len(u):])
		}
	}
}

// discountExploration replaces the runs' cost-to-go by that of the greedy policy: each stage
// counts what the policy expected of it, corrected by how its estimate of the next state turned out.
// So neither the noise on the controls nor the cut at the run's end enters the values.
func (t *Task) discountExploration(bellman *Bellman, runs []Run) {
	w, n := t.workspace(), len(t.Model.States)
	defer w.release()
	for i := range runs {
		r, correction := &runs[i], 0.0
		for hi := len(r.Values); hi > 0 && !r.failed; hi -= lookaheadLanes {
			lo := max(hi-lookaheadLanes, 0)
			for k := lo; k < hi; k++ {
				w.batch.X.SetLane(k-lo, r.States[k*n:])
			}
			w.valueAhead(bellman, 0, w.batch.X, hi-lo)
			for k := hi - 1; k >= lo; k-- {
				r.Values[k] = r.greedy[k] + K("lambda", 1)*t.Model.Discount*correction
				correction = r.Values[k] - w.ahead[k-lo]
			}
		}
		r.failed = r.failed || !(math.Abs(correction) < maxGain)
	}
}

// confirm repeats the best run with accurate integration, until the best is one so confirmed.
// A run that an integrator's error has flattered would lead all later ones astray.
func (t *Task) confirm(ctx context.Context, s *Samples, runs []Run) error {
	if !t.single() {
		return nil
	}
	standings := make([]float64, len(runs))
	for i := range runs {
		runs[i].Merit = runs[i].merit(s.Limits)
		standings[i] = runs[i].standing(s.Limits)
	}
	for range 8 {
		best := floats.MaxIdx(standings)
		if len(runs[best].Controls) == 0 || runs[best].failed {
			break
		}
		law := Replay(byVariable(runs[best].Controls, len(t.Model.Controls)))
		again, err := t.perform(ctx, experiment{runs: 1, precision: scoring, limits: s.Limits, law: law.apply})
		if err != nil {
			return err
		}
		if again[0].merit(s.Limits) > runs[best].Merit-s.Loss/10-1e-4*s.Scale {
			break
		}
		runs[best] = again[0]
		runs[best].Merit = runs[best].merit(s.Limits)
		standings[best] = runs[best].standing(s.Limits)
	}
	return nil
}

// keep stores the runs that are worth learning from.
func (t *Task) keep(s *Samples, runs []Run, seed uint64) error {
	for i := range runs {
		if s.Update > 0 && t.single() {
			runs[i].Weight = math.Pow(max(boldness(i), 0.4), -K("wpow", 2))
		}
	}
	runs = slices.DeleteFunc(runs, func(r Run) bool { return r.failed })
	if len(runs) == 0 {
		return ErrNoRun
	}
	merits := make([]float64, len(runs))
	for i := range runs {
		runs[i].Merit = runs[i].merit(s.Limits)
		merits[i] = runs[i].Merit
	}
	if first := runs[floats.MaxIdx(merits)].Controls; len(first) > 0 {
		s.Controls = first[:len(t.Model.Controls)]
	}
	if !t.single() {
		s.Best = t.Model.Sign() * stat.Mean(merits, nil)
	} else {
		best := math.Inf(-1)
		for i := range runs {
			best = max(best, runs[i].standing(s.Limits))
		}
		s.Best = t.Model.Sign() * best
		// A few disastrous runs would take all of a fit's attention.
		floor := quantile(merits, 0.5) - K("drop", 8)*(slices.Max(merits)-quantile(merits, 0.5))
		runs = slices.DeleteFunc(runs, func(r Run) bool { return r.merit(s.Limits) < min(floor, quantile(merits, 0.2)) })
	}
	if s.Runs = runs; t.infinite() {
		s.Runs = t.pick(runs, s.Anchors, seed)
	}
	return nil
}
