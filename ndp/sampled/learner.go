package sampled

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/approx"
	"gnrun/ndp/internal/num"
)

// A Learner is approximate policy iteration between two steps. It never changes.
type Learner struct {
	p *process
	learning
}

type learning struct {
	Approximator string  `json:"approximator"`
	Samples      int     `json:"samples"`
	Seed         uint64  `json:"seed"` // of the noise that every policy is scored under
	Clouds       []cloud `json:"clouds"`

	Choices ndp.Columns `json:"choices"`
	Critic  critic      `json:"critic,omitempty"` // the latest
	Current *rule       `json:"current,omitempty"`
	Best    *rule       `json:"best,omitempty"`

	Merits    []float64 `json:"merits"` // of each policy: its gain, less a price if it is infeasible
	BestMerit float64   `json:"best_merit"`
	Stale     int       `json:"stale"`
}

// Survey starts from the states that simple policies visit, about so many in each stage.
func Survey(ctx context.Context, m *ndp.Model, approximator string, samples int, seed uint64) (*Learner, error) {
	if _, err := approx.ByName(approximator); err != nil {
		return nil, err
	}
	if samples == 0 {
		samples = 96 + 32*len(m.States)
		if m.Stages == 0 {
			samples *= 4
		}
	}
	p, clouds, err := survey(ctx, m, samples, seed)
	if err != nil {
		return nil, err
	}
	choices, err := p.choices(0)
	return &Learner{p, learning{Approximator: approximator, Samples: samples, Seed: seed, Clouds: clouds, Choices: choices}}, err
}

// FitCritic evaluates the policy: it follows it from each sampled state, and fits the critic to what
// it gains. A finite horizon goes from the last stage to the first, so one stage of simulation is enough.
func (l *Learner) FitCritic(ctx context.Context, seed uint64) (*Learner, error) {
	family, err := approx.ByName(l.Approximator)
	if err != nil {
		return nil, err
	}
	p, next, w := l.p, *l, l.p.worker()
	defer w.release()
	next.Critic = make(critic, p.layers())
	copy(next.Critic, l.Critic)
	for k, c := range slices.Backward(l.Clouds) {
		gains := c.Gains
		if l.Current != nil {
			gains = make([]float64, c.size())
			err := p.inPieces(ctx, c.size(), func(w *worker, lo, hi int) {
				w.evaluate(l.Current, next.Critic, k, l.depth(), c.States.Slice(lo, hi), gains[lo:hi], rand.New(rand.NewPCG(seed, uint64(lo))))
			})
			if err != nil {
				return nil, err
			}
		}
		next.Critic[k], err = w.fitCritic(family, c.States, gains, next.Critic[min(k+1, p.layers()-1)].Fit.Model, seed)
		if err != nil {
			return nil, err
		}
	}
	return &next, nil
}

// depth is how many stages are simulated before the critic takes over. For an infinite horizon it
// starts short, as an early policy may be unstable, and what it gains in the long run says little.
func (l *Learner) depth() int {
	if l.p.Stages > 0 {
		return 1
	}
	return min(20, 2*l.Updates()+1)
}

// evaluate estimates what a rule gains from some states.
func (w *worker) evaluate(r *rule, ahead critic, stage, steps int, states ndp.Columns, gains []float64, random *rand.Rand) {
	n := len(gains)
	x, u := ndp.NewColumns(len(states), n), ndp.NewColumns(len(w.Controls), n)
	for i := range x {
		copy(x[i], states[i])
	}
	weights, here := slices.Repeat([]float64{1}, n), make([]float64, n)
	for step := range steps {
		// Each stage adds its expected temporal difference. The sum is that of the gains and the
		// critic's final estimate, but most of the noise cancels.
		r.decide(w, stage, n, x, u)
		if step > 0 {
			ahead.value(w, stage, x, here)
		}
		for lane, v := range w.assess(stage, n, x, u, ahead.value) {
			if weights[lane] > 0 {
				gains[lane] += weights[lane] * (v.gain - here[lane])
			}
			scenario := w.scenario(lane, random)
			x.CopyLane(lane, w.Next, scenario)
			weights[lane] *= w.Discount
			if w.Over[scenario] {
				weights[lane] = 0
			}
		}
	}
	for lane, gain := range gains {
		if !(gain > -w.Price) { // a failed run must not dominate the fit
			gains[lane] = -w.Price
		}
	}
}

// scenario draws one of a choice's lanes.
func (w *worker) scenario(choice int, r *rand.Rand) int {
	return choice*len(w.Weights) + num.Pick(w.Weights, r.Float64())
}

var errNoCritic = errors.New("the critic has not been fitted yet")

// LookAhead makes the policy greedy for the critic.
func (l *Learner) LookAhead() (*Learner, error) {
	if l.Critic == nil {
		return nil, errNoCritic
	}
	next := *l
	next.Current = &rule{Choices: l.Choices, Critic: l.Critic}
	return &next, nil
}

// FitActor makes the policy a network, fitted to the controls that are greedy for the critic.
func (l *Learner) FitActor(ctx context.Context, seed uint64) (*Learner, error) {
	next, err := l.LookAhead()
	if err != nil {
		return nil, err
	}
	p, w := l.p, l.p.worker()
	defer w.release()
	networks := make(actor, p.layers())
	for k, c := range l.Clouds {
		u := ndp.NewColumns(len(p.Controls), c.size())
		err := p.inPieces(ctx, c.size(), func(w *worker, lo, hi int) {
			next.Current.decide(w, k, hi-lo, c.States.Slice(lo, hi), u.Slice(lo, hi))
		})
		if err != nil {
			return nil, err
		}
		for j, controls := range u {
			var warm approx.Model
			if l.Current != nil && l.Current.Actor != nil {
				warm = l.Current.Actor[k][j].Fit.Model
			}
			model, err := approx.Network{}.Fit(approx.Samples{X: w.inputs(c.size(), c.States), Y: controls}, p.options(approx.Network{}, warm, seed))
			if err != nil {
				return nil, err
			}
			network := actorNetwork{Fit: fit{model}}
			if d := len(p.States); p.Rest != nil {
				var resting [1]float64
				model.Predict(resting[:], w.inputs(1, single(p.Rest[:d])))
				network.Offset = p.Rest[d+j] - resting[0]
			}
			networks[k] = append(networks[k], network)
		}
	}
	next.Current.Actor = networks
	return next, nil
}

var errNoPolicy = errors.New("there is no policy yet")

// Explore replaces half of the sampled states by those that the policy visits with noise on its controls.
func (l *Learner) Explore(ctx context.Context, seed uint64) (*Learner, error) {
	if l.Current == nil {
		return nil, errNoPolicy
	}
	p, next := l.p, *l
	runs, stages := l.Samples/2, p.Stages
	if stages == 0 {
		runs, stages = l.Samples/12+1, 40
	}
	noise := max(0.01, 0.12*math.Pow(0.75, float64(len(l.Merits))))
	found := make([][]cloud, (runs+piece-1)/piece)
	err := p.inPieces(ctx, runs, func(w *worker, lo, hi int) {
		found[lo/piece] = w.explore(l.Current, hi-lo, stages, noise, rand.New(rand.NewPCG(seed, uint64(lo))))
	})
	if err != nil {
		return nil, err
	}
	next.Clouds = make([]cloud, p.layers())
	x, r := make([]float64, len(p.States)), rand.New(rand.NewPCG(seed, math.MaxUint64))
	for k, old := range l.Clouds {
		c := &next.Clouds[k]
		for _, clouds := range found {
			for lane := range clouds[k].size() {
				c.add(clouds[k].States.Lane(lane, x))
			}
		}
		for _, lane := range r.Perm(old.size())[:min(old.size(), max(l.Samples-c.size(), l.Samples/4))] {
			c.add(old.States.Lane(lane, x))
		}
	}
	return &next, nil
}

// explore runs a rule from n random starts, and returns the states visited. Of an infinite horizon
// it keeps ever fewer as a run goes on, since they crowd together.
func (w *worker) explore(r *rule, n, stages int, noise float64, random *rand.Rand) []cloud {
	clouds, point := make([]cloud, w.layers()), make([]float64, len(w.States))
	x, u, wanted := ndp.NewColumns(len(w.States), n), ndp.NewColumns(len(w.Controls), n), ndp.NewColumns(len(w.Controls), n)
	for i, s := range w.States {
		for lane := range n {
			x[i][lane] = s.Nearest(s.Low + (1.1*random.Float64()-0.05)*(s.High-s.Low))
		}
	}
	over := make([]bool, n)
	for step := range stages {
		stage := w.layer(step)
		r.decide(w, stage, n, x, wanted)
		for lane := range n {
			x.Lane(lane, point)
			if !over[lane] && (w.Model.Stages > 0 || random.Float64() < 1.5/float64(step+1) && w.within(0, point, 0.5)) {
				clouds[stage].add(point)
			}
			for j := range w.Controls {
				c := &w.Controls[j].Domain
				u[j][lane] = c.Nearest(wanted[j][lane] + noise*2*float64(lane%4)/3*(c.High-c.Low)*random.NormFloat64())
				if c.Discrete() && random.Float64() < 2*noise {
					u[j][lane] = c.Values[random.IntN(len(c.Values))]
				}
			}
		}
		for lane, v := range w.assess(stage, n, x, u, nil) {
			if v.fault == impossible {
				u.CopyLane(lane, wanted, lane)
			}
		}
		w.assess(stage, n, x, u, nil)
		for lane := range n {
			scenario := w.scenario(lane, random)
			over[lane] = over[lane] || w.Over[scenario]
			if !over[lane] {
				x.CopyLane(lane, w.Next, scenario)
			}
		}
	}
	return clouds
}

// Judge scores the policy, and keeps it if it is the best so far.
func (l *Learner) Judge(ctx context.Context) (*Learner, error) {
	if l.Current == nil {
		return nil, errNoPolicy
	}
	p, next := l.p, *l
	score, err := p.Score(ctx, (&Policy{p, *l.Current}).Law, ndp.Scoring{Seed: l.Seed})
	if err != nil {
		return nil, err
	}
	merit := max(p.Sign()*score.Objective, -10*p.Price)
	if !score.Feasible || score.Unsettled {
		merit = min(merit, p.Price) - 12*p.Price
	}
	next.Merits = append(slices.Clip(l.Merits), merit)
	next.Stale++
	if l.Best == nil || l.BestMerit < -10*p.Price || merit > l.BestMerit+1e-4*math.Abs(merit) {
		next.Stale = 0
	}
	if l.Best == nil || merit > l.BestMerit {
		next.Best, next.BestMerit = l.Current, merit
	}
	return &next, nil
}

// Policy returns the best policy so far.
func (l *Learner) Policy() (*Policy, error) {
	if r := cmp.Or(l.Best, l.Current); r != nil {
		return &Policy{l.p, *r}, nil
	}
	return nil, errNoPolicy
}

// Updates is the number of policies that have been scored.
func (l *Learner) Updates() int { return len(l.Merits) }

// Describe says how far the learner has come.
func (l *Learner) Describe() string {
	states := 0
	for _, c := range l.Clouds {
		states += c.size()
	}
	return fmt.Sprintf("%d sampled states after %d updates", states, l.Updates())
}

// Figures gives updates, stale (policies since the last that was better) and score (of the latest).
func (l *Learner) Figures() map[string]any {
	figures := map[string]any{"updates": l.Updates(), "stale": l.Stale}
	if n := len(l.Merits); n > 0 {
		figures["score"] = l.p.Sign() * l.Merits[n-1]
	}
	return figures
}

// Charts draws the objective of each feasible policy, and the critic.
func (l *Learner) Charts() (charts []chart.Chart) {
	var s chart.Series
	for i, merit := range l.Merits {
		if merit > -10*l.p.Price {
			s.X, s.Y = append(s.X, float64(i+1)), append(s.Y, l.p.Sign()*merit)
		}
	}
	if s.X != nil {
		charts = append(charts, chart.Chart{Kind: chart.Line, Title: "Convergence", XLabel: "policy update", YLabel: "objective", Series: []chart.Series{s}})
	}
	if l.Critic != nil {
		charts = append(charts, l.p.valuePicture(l.Critic.value)...)
	}
	return charts
}

type savedLearner struct {
	frame
	learning
}

// MarshalJSON writes the learner, without its problem.
func (l *Learner) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedLearner{l.p.frame, l.learning})
}

// LoadLearner reads what MarshalJSON wrote for the same problem.
func LoadLearner(m *ndp.Model, data []byte) (*Learner, error) {
	var saved savedLearner
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, err
	}
	return &Learner{newProcess(m, saved.frame), saved.learning}, nil
}
