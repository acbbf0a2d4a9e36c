package neuro

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
	"gnrun/ndp/approx"
	"gnrun/ndp/internal/ddp"
	"gnrun/ndp/internal/search"
	"gnrun/ndp/tube"
)

// A Bellman is an approximated Bellman function: the cost-to-go of each stage, and what a
// search for the greedy controls needs beside it. The zero value has learned nothing.
type Bellman struct {
	Stages []*Stage `json:"stages"` // one for an infinite horizon; nil where nothing is learned
	Limits []Limit  `json:"limits"` // one per constraint
	Scale  float64  `json:"scale"`  // the gain against which a loss is small

	// With second-order backups it is these instead: the paths as far as they have been improved, each
	// with its gains and costates, and the plan whose approximators were fitted to them.
	Paths    []*ddp.Path `json:"paths,omitempty"`
	Polished *ddp.Path   `json:"polished,omitempty"` // the best of them, as it is improved at full accuracy
	Learned  *tube.Plan  `json:"learned,omitempty"`
	Offered  bool        `json:"offered,omitempty"` // the paths have been offered for a fit
}

// A Limit says how a search treats one constraint.
type Limit = search.Limit

// A Stage is what has been learned about one stage.
type Stage struct {
	Value *CostToGo `json:"value,omitempty"`
	Guide Guide     `json:"guide"`
	// Change is the summed absolute change that the latest backup made to the values, and
	// Largest the largest of them in size.
	Change  float64 `json:"change"`
	Largest float64 `json:"largest"`
}

// A Guide tells a search where to begin. It is a summary of a backup's greedy controls.
type Guide struct {
	Guess       []Affine  `json:"guess"` // of each control
	Value       Affine    `json:"value"`
	Low         []float64 `json:"low"` // the controls worth trying when the guess is poor
	High        []float64 `json:"high"`
	Spread      []float64 `json:"spread"`      // the change in each control that loses Temperature
	Temperature float64   `json:"temperature"` // a gain
	// The samples' features: their mean, one over their deviation, and the box around them.
	Gain  []float64 `json:"gain"`
	Mean  []float64 `json:"mean"`
	Least []float64 `json:"least"`
	Most  []float64 `json:"most"`
}

// An Affine is a constant followed by one slope per feature.
type Affine []float64

func (a Affine) at(features ndp.Columns, lane int) float64 {
	v := a[0]
	for i, slope := range a[1:] {
		v += slope * features[i][lane]
	}
	return v
}

func (a Affine) fill(dst []float64, features ndp.Columns) {
	for i := range dst {
		dst[i] = a[0]
	}
	for i, slope := range a[1:] {
		floats.AddScaled(dst, slope, features[i][:len(dst)])
	}
}

// A CostToGo is one stage's fitted value: a linear trend, plus an approximator of what is left.
// Near the optimal path the trend is nearly all of the value, yet the best control depends on
// the small rest, which an approximator fitted to the whole would smooth away.
type CostToGo struct {
	Axes    []Affine       `json:"axes"` // the approximator's inputs
	Trend   Affine         `json:"trend"`
	Rest    []approx.Model `json:"rest"` // a committee, whose mean counts
	Guard   approx.Guard   `json:"guard,omitempty"`
	Caution float64        `json:"caution"` // the gain given up per unit of the guard's penalty
	// The values that the samples make credible.
	Floor   float64 `json:"floor"`
	Ceiling float64 `json:"ceiling"`
}

// predict sets value, and penalty unless it is nil, at the first len(value) lanes. The scratch
// space has one column more than there are features.
func (c *CostToGo) predict(value, penalty []float64, features, scratch ndp.Columns) {
	n := len(value)
	for i, axis := range c.Axes {
		axis.fill(scratch[i][:n], features)
	}
	c.Trend.fill(value, features)
	inputs, opinion := scratch[:len(c.Axes)], scratch[len(c.Axes)][:n]
	for _, member := range c.Rest {
		member.Predict(opinion, inputs)
		floats.AddScaled(value, 1/float64(len(c.Rest)), opinion)
	}
	if penalty == nil {
		return
	}
	if c.Guard == nil {
		clear(penalty)
		return
	}
	c.Guard.Penalty(penalty, features)
	floats.Scale(c.Caution, penalty)
}

// at returns the values at the first n lanes.
func (c *CostToGo) at(features ndp.Columns, n int) []float64 {
	values := make([]float64, n)
	c.predict(values, nil, features, ndp.NewColumns(len(features)+1, n))
	return values
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *CostToGo) UnmarshalJSON(data []byte) error {
	type plain CostToGo
	saved := struct {
		*plain
		Rest  []json.RawMessage `json:"rest"`
		Guard json.RawMessage   `json:"guard"`
	}{plain: (*plain)(c)}
	err := json.Unmarshal(data, &saved)
	c.Rest = make([]approx.Model, len(saved.Rest))
	for i := 0; err == nil && i < len(c.Rest); i++ {
		c.Rest[i], err = approx.LoadModel(saved.Rest[i])
	}
	if err == nil && saved.Guard != nil {
		c.Guard, err = approx.LoadGuard(saved.Guard)
	}
	return err
}

func (b *Bellman) stage(layer int) *Stage {
	if layer < 0 || layer >= len(b.Stages) {
		return nil
	}
	return b.Stages[layer]
}

func (b *Bellman) value(layer int) *CostToGo {
	if s := b.stage(layer); s != nil {
		return s.Value
	}
	return nil
}

// Fitted is the number of stages that have an approximator.
func (b *Bellman) Fitted() int {
	if b.Learned != nil {
		return b.Learned.Fitted()
	}
	n := 0
	for layer := range b.Stages {
		if b.value(layer) != nil {
			n++
		}
	}
	return n
}

// under returns a copy of b with a plan's prices and scale.
func (b *Bellman) under(p *Plan) *Bellman {
	return &Bellman{Stages: b.Stages, Limits: p.Limits, Scale: p.Scale}
}

// with returns a copy of b with one stage replaced.
func (b *Bellman) with(layers, layer int, s *Stage) *Bellman {
	next := &Bellman{Stages: make([]*Stage, layers), Limits: b.Limits, Scale: b.Scale}
	copy(next.Stages, b.Stages)
	next.Stages[layer] = s
	return next
}

// change is the measure of the paper's stopping rule: the summed absolute change of the latest
// sweep, as a share of the largest value.
func (b *Bellman) change() float64 {
	sum, largest := 0.0, math.SmallestNonzeroFloat64
	for _, s := range b.Stages {
		if s != nil {
			sum, largest = sum+s.Change, max(largest, s.Largest)
		}
	}
	return min(sum/largest, math.MaxFloat64)
}

var errMisfit = errors.New("the Bellman function was not learned for this problem")

// check makes sure that a Bellman function, which may come from a file, has the task's shape.
func (t *Task) check(b *Bellman) error {
	d, m := t.inputs(), len(t.Model.Controls)
	affine := func(n int, as ...Affine) bool {
		return len(as) == n && !slices.ContainsFunc(as, func(a Affine) bool { return len(a) != d+1 })
	}
	ok := len(b.Limits) == len(t.Model.Constraints) && (len(b.Stages) == 0 || len(b.Stages) == t.layers())
	for _, s := range b.Stages {
		if s == nil {
			continue
		}
		g := &s.Guide
		ok = ok && affine(m, g.Guess...) && affine(1, g.Value) && len(g.Low) == m && len(g.High) == m && len(g.Spread) == m &&
			len(g.Mean) == d && len(g.Gain) == d && len(g.Least) == d && len(g.Most) == d
		if v := s.Value; v != nil {
			ok = ok && affine(d, v.Axes...) && affine(1, v.Trend) && (v.Guard == nil || v.Guard.Inputs() == d) &&
				!slices.ContainsFunc(v.Rest, func(m approx.Model) bool { return m.Inputs() != d })
		}
	}
	if !ok {
		return errMisfit
	}
	return nil
}
