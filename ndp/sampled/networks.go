package sampled

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/approx"
)

// A fit is a fitted function that can be saved.
type fit struct{ approx.Model }

func (f fit) MarshalJSON() ([]byte, error) { return json.Marshal(f.Model) }

func (f *fit) UnmarshalJSON(data []byte) (err error) {
	f.Model, err = approx.LoadModel(data)
	return err
}

// A guard is one that can be saved.
type guard struct{ approx.Guard }

func (g guard) MarshalJSON() ([]byte, error) { return json.Marshal(g.Guard) }

func (g *guard) UnmarshalJSON(data []byte) (err error) {
	g.Guard, err = approx.LoadGuard(data)
	return err
}

func (p *process) inputCount() int { return cmp.Or(len(p.Features), len(p.States)) }

// A critic estimates the gain to come, with a function for each layer.
type critic []criticLayer

type criticLayer struct {
	Fit    fit     `json:"fit"`
	Guard  guard   `json:"guard"`
	Spread float64 `json:"spread"` // of the gains that it was fitted to

	// Tilt is the fit's value and slopes at the state of rest. They are taken off, for the true ones
	// are 0, and the least slope would leave the policy paying for an offset for ever.
	Tilt []float64 `json:"tilt,omitempty"`
}

func (c critic) value(w *worker, stage int, x ndp.Columns, out []float64) {
	l := &c[w.layer(stage)]
	l.Fit.Predict(out, w.inputs(len(out), x))
	if l.Tilt != nil {
		floats.AddConst(-l.Tilt[0]+floats.Dot(l.Tilt[1:], w.Rest[:len(x)]), out)
		for i := range x {
			floats.AddScaled(out, -l.Tilt[i+1], x[i][:len(out)])
		}
	}
}

// guardedValue is value less a penalty for leaving the states that the critic knows.
func (c critic) guardedValue(w *worker, stage int, x ndp.Columns, out []float64) {
	c.value(w, stage, x, out)
	l, penalty := &c[w.layer(stage)], make([]float64, len(out))
	l.Guard.Penalty(penalty, w.inputs(len(out), x))
	floats.AddScaled(out, -0.2*l.Spread, penalty)
}

// options suit the number of samples: an infinite horizon's one network has many more to fit.
func (p *process) options(family approx.Approximator, warm approx.Model, seed uint64) approx.Options {
	o := approx.Options{Warm: warm, Seed: seed, Effort: 2}
	if _, network := family.(approx.Network); network && p.Stages == 0 {
		o.Size, o.Effort = 24, 4
	}
	return o
}

// importance makes a fit's errors relative when the policy must come to rest: the values near
// the state of rest are tiny, and decide whether it does.
func (p *process) importance(gains []float64) []float64 {
	if p.Rest == nil {
		return nil
	}
	weights := make([]float64, len(gains))
	for i, gain := range gains {
		weights[i] = math.Abs(gain)
	}
	typical := cmp.Or(slices.Sorted(slices.Values(weights))[len(weights)/2], 1)
	for i, size := range weights {
		weights[i] = math.Pow(typical/(size+typical), 2)
	}
	return weights
}

func (w *worker) fitCritic(family approx.Approximator, states ndp.Columns, gains []float64, warm approx.Model, seed uint64) (l criticLayer, err error) {
	inputs := w.inputs(len(gains), states)
	l.Fit.Model, err = family.Fit(approx.Samples{X: inputs, Y: gains, Weights: w.importance(gains)}, w.options(family, warm, seed))
	if err != nil {
		return l, err
	}
	l.Guard.Guard, err = (approx.Density{}).Fit(inputs)
	if err != nil {
		return l, err
	}
	l.Spread = stat.PopStdDev(gains, nil)
	if w.Rest == nil {
		return l, nil
	}
	d := len(states)
	around, values := ndp.NewColumns(d, 1+2*d), make([]float64, 1+2*d)
	for lane := range values {
		around.SetLane(lane, w.Rest[:d])
	}
	for i := range d {
		around[i][1+2*i] += 1e-4 * w.width(0, i)
		around[i][2+2*i] -= 1e-4 * w.width(0, i)
	}
	l.Fit.Predict(values, w.inputs(len(values), around))
	l.Tilt = []float64{values[0]}
	for i := range d {
		l.Tilt = append(l.Tilt, (values[1+2*i]-values[2+2*i])/(2e-4*w.width(0, i)))
	}
	return l, nil
}

func (c critic) fits(p *process) bool {
	return len(c) == p.layers() && !slices.ContainsFunc(c, func(l criticLayer) bool {
		return l.Fit.Model == nil || l.Guard.Guard == nil || l.Fit.Inputs() != p.inputCount() || l.Guard.Inputs() != p.inputCount() ||
			l.Tilt != nil && (p.Rest == nil || len(l.Tilt) != 1+len(p.States))
	})
}

// An actor has a network for each layer and control.
type actor [][]actorNetwork

type actorNetwork struct {
	Fit    fit     `json:"fit"`
	Offset float64 `json:"offset,omitempty"` // makes the control exact at the state of rest
}

// act asks the actor. Where its controls are not allowed or break a constraint, the critic decides.
func (r *rule) act(w *worker, stage, n int, x, u ndp.Columns) []outcome {
	inputs := w.inputs(n, x)
	for j, network := range r.Actor[w.layer(stage)] {
		network.Fit.Predict(u[j][:n], inputs)
		for lane := range n {
			u[j][lane] = w.Controls[j].Nearest(u[j][lane] + network.Offset)
		}
	}
	outcomes := w.assess(stage, n, x, u, r.Critic.value)
	for lane, v := range outcomes {
		if v.fault != feasible {
			outcomes[lane] = w.lookAhead(stage, 1, x.Slice(lane, lane+1), u.Slice(lane, lane+1), r.Choices, r.Critic.guardedValue)[0]
		}
	}
	return outcomes
}

func (a actor) fits(p *process) bool {
	return a == nil || shaped(a, p.layers(), len(p.Controls)) &&
		!slices.ContainsFunc(slices.Concat(a...), func(n actorNetwork) bool { return n.Fit.Model == nil || n.Fit.Inputs() != p.inputCount() })
}
