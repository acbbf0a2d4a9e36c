package sampled

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gnrun/internal/chart"
	"gnrun/internal/parallel"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
)

// A Policy is what one of the package's methods learned. It is an [ndp.Controller].
type Policy struct {
	p *process
	rule
}

// A rule is the part of a policy that is saved. It has one of Grid, Kernel and Critic.
type rule struct {
	Choices ndp.Columns `json:"choices"` // the controls that are tried first
	Grid    *gridRule   `json:"grid,omitempty"`
	Kernel  kernelRule  `json:"kernel,omitempty"`
	Critic  critic      `json:"critic,omitempty"`
	Actor   actor       `json:"actor,omitempty"`
}

type savedPolicy struct {
	frame
	rule
}

// MarshalJSON writes the policy, without its problem.
func (p *Policy) MarshalJSON() ([]byte, error) { return json.Marshal(savedPolicy{p.p.frame, p.rule}) }

// LoadPolicy reads what MarshalJSON wrote for the same problem.
func LoadPolicy(m *ndp.Model, data []byte) (*Policy, error) {
	var saved savedPolicy
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, err
	}
	p := newProcess(m, saved.frame)
	if !saved.fits(p) {
		return nil, errors.New("it does not fit its problem")
	}
	return &Policy{p, saved.rule}, nil
}

func shaped[T ~[]E, E any](rows []T, count, length int) bool {
	return len(rows) == count && !slices.ContainsFunc(rows, func(row T) bool { return len(row) != length })
}

func (r *rule) fits(p *process) bool {
	d := len(p.States)
	if !shaped(p.Low, p.layers(), d) || !shaped(p.High, p.layers(), d) || len(p.BoundPrices) != p.layers() || len(r.Choices) == 0 || len(r.Choices[0]) == 0 ||
		!shaped(r.Choices, len(p.Controls), len(r.Choices[0])) || p.Rest != nil && len(p.Rest) != d+len(p.Controls) {
		return false
	}
	switch {
	case r.Grid != nil:
		return r.Grid.fits(p)
	case r.Kernel != nil:
		return r.Kernel.fits(p, len(r.Choices[0]))
	}
	return r.Critic.fits(p) && r.Actor.fits(p)
}

// Problem implements [ndp.Controller].
func (p *Policy) Problem() *ndp.Problem { return &p.p.Problem }

// decide sets the controls for n states.
func (r *rule) decide(w *worker, stage, n int, x, u ndp.Columns) []outcome {
	switch {
	case r.Grid != nil:
		return w.lookAhead(stage, n, x, u, r.Choices, r.Grid.value)
	case r.Kernel != nil:
		return r.Kernel.decide(w, stage, n, x, u, r.Choices)
	case r.Actor != nil:
		return r.act(w, stage, n, x, u)
	}
	return w.lookAhead(stage, n, x, u, r.Choices, r.Critic.guardedValue)
}

// piece is the number of states that one worker takes at a time.
const piece = 32

// Law is the policy as an [ndp.Law].
func (p *Policy) Law(stage, n int, x, u ndp.Columns) {
	w := p.p.worker()
	defer w.release()
	for lo := 0; lo < n; lo += piece {
		hi := min(n, lo+piece)
		p.decide(w, stage, hi-lo, x.Slice(lo, hi), u.Slice(lo, hi))
	}
}

// inPieces shares n states among the cores.
func (p *process) inPieces(ctx context.Context, n int, work func(w *worker, lo, hi int)) error {
	return parallel.For(ctx, n, piece, func(_, lo, hi int) {
		w := p.worker()
		defer w.release()
		work(w, lo, hi)
	})
}

// Decide implements [ndp.Controller].
func (p *Policy) Decide(stage int, state []float64) (ndp.Decision, error) {
	if err := p.p.CheckState(stage, state); err != nil {
		return ndp.Decision{}, err
	}
	w, u := p.p.worker(), ndp.NewColumns(len(p.p.Controls), 1)
	defer w.release()
	v := p.decide(w, stage, 1, single(state), u)[0]
	if v.fault == impossible {
		return ndp.Decision{}, fmt.Errorf("no control is possible at stage %d in the state %v: none is allowed, or the model has no value there", stage, state)
	}
	d := ndp.Decision{Controls: u.Lane(0, make([]float64, len(u))), Value: p.p.Sign() * v.gain, Feasible: v.fault == feasible}
	layer := p.p.layer(stage)
	if p.Critic != nil {
		d.Outside = p.Critic[layer].Guard.Outside(w.inputs(1, single(state)).Lane(0, make([]float64, p.p.inputCount())))
		return d, nil
	}
	d.Outside = !p.p.within(layer, state, padding)
	return d, nil
}

// Score follows the policy from the initial state under accurate integration. It is an error if
// the policy breaks a constraint, or its total has no limit.
func (p *Policy) Score(ctx context.Context, seed uint64) (*ndp.Score, error) {
	const remedy = "; use --method ndp"
	s, err := p.p.Score(ctx, p.Law, ndp.Scoring{Seed: seed})
	switch {
	case err != nil:
		return nil, err
	case len(s.Broken) > 0 && !s.Feasible:
		return nil, fmt.Errorf("%w was found: this one breaks %s"+remedy, mdp.ErrInfeasible, strings.Join(s.Broken, " and "))
	case !s.Feasible:
		return nil, fmt.Errorf("%w was found: this one leaves the model's domain"+remedy, mdp.ErrInfeasible)
	case s.Unsettled:
		return nil, fmt.Errorf("%w: the policy neither ends nor comes to rest, so its total grows for ever; give a discount below 1, or use --method ndp", mdp.ErrDiverged)
	}
	return s, nil
}

// Picture draws the values and controls at the first stage, if the problem has two states.
func (p *Policy) Picture() []chart.Chart {
	w := p.p.worker()
	defer w.release()
	return p.p.picture(func(x ndp.Columns, gains []float64, labels []string) {
		u := ndp.NewColumns(len(p.p.Controls), len(gains))
		for lane, v := range p.decide(w, 0, len(gains), x, u) {
			gains[lane] = v.gain
			for j, c := range p.p.Controls {
				word, ok := c.Label(u[j][lane])
				if !ok {
					word = strconv.FormatFloat(u[j][lane], 'f', decimals(&c.Domain), 64)
				}
				labels[lane] = strings.TrimSpace(labels[lane] + " " + word)
			}
		}
	})
}

// decimals is enough to tell apart a few dozen values of a domain.
func decimals(d *ndp.Domain) int {
	if d.Discrete() {
		return -1
	}
	return max(0, int(math.Ceil(1.3-math.Log10(cmp.Or(d.High-d.Low, 1)))))
}

// picture lays a square of cells over the first layer's box, and has fill do one row at a time.
func (p *process) picture(fill func(x ndp.Columns, gains []float64, labels []string)) []chart.Chart {
	if len(p.States) != 2 || p.Low[0][0] == p.High[0][0] || p.Low[0][1] == p.High[0][1] {
		return nil
	}
	axis := func(i int) []float64 { return spaced(&p.States[i].Domain, p.Low[0][i], p.High[0][i], 15) }
	g := chart.Chart{Kind: chart.Grid, Title: "Values and policy", XLabel: p.States[0].Name, YLabel: p.States[1].Name, X: axis(0), Y: axis(1)}
	slices.Reverse(g.Y)
	for _, y := range g.Y {
		gains, labels := make([]float64, len(g.X)), make([]string, len(g.X))
		fill(ndp.Columns{g.X, slices.Repeat([]float64{y}, len(g.X))}, gains, labels)
		for i := range gains {
			gains[i] *= p.Sign()
		}
		g.Cells, g.Labels = append(g.Cells, gains), append(g.Labels, labels)
	}
	for i, centres := range []*[]float64{&g.X, &g.Y} {
		if d := &p.States[i].Domain; len(d.Labels) > 0 {
			*centres = chart.Ranks(*centres, d.Values)
		}
	}
	g.XNames, g.YNames = p.States[0].Labels, p.States[1].Labels
	return []chart.Chart{g}
}

// valuePicture draws a valuer.
func (p *process) valuePicture(value valuer) []chart.Chart {
	w := p.worker()
	defer w.release()
	return p.picture(func(x ndp.Columns, gains []float64, _ []string) { value(w, 0, x, gains) })
}
