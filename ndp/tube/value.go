package tube

import (
	"encoding/json"

	"gnrun/ndp"
	"gnrun/ndp/approx"
	"gnrun/ndp/internal/num"
)

// A Rest is what a stage's quadratic misses, as learned by an approximator of the offsets from the path.
type Rest struct{ approx.Model }

// MarshalJSON implements [json.Marshaler].
func (r *Rest) MarshalJSON() ([]byte, error) { return json.Marshal(r.Model) }

// UnmarshalJSON implements [json.Unmarshaler].
func (r *Rest) UnmarshalJSON(data []byte) (err error) {
	r.Model, err = approx.LoadModel(data)
	return err
}

// Value is what a plan expects of the objective from a state on, given the values of the model's noises.
func (s *Space) Value(plan *Plan, stage int, state, noise []float64) float64 {
	c, cost := costToGo{space: s, plan: plan, noise: noise}, []float64{0}
	c.at(stage, num.ByVariable(state[:len(plan.Sizes)], len(plan.Sizes)), cost)
	return -s.Model.Sign() * cost[0]
}

// A costToGo values states for one goroutine, under some values of the noises.
type costToGo struct {
	space   *Space
	plan    *Plan
	noise   []float64
	offsets ndp.Columns
	offset  []float64
}

// at sets the cost-to-go of len(cost) states at the start of a stage.
func (c *costToGo) at(stage int, x ndp.Columns, cost []float64) {
	s, known := c.space, &c.plan.Stages[stage]
	if c.offsets == nil || len(cost) > len(c.offsets[0]) {
		c.offsets = ndp.NewColumns(s.width(), len(cost))
	}
	for lane := range cost {
		for v, i := range s.states {
			c.offsets[v][lane] = x[i][lane] - c.plan.state(stage)[i]
		}
		for w, i := range s.params {
			c.offsets[len(s.states)+w][lane] = c.noise[i] - s.noise[i]
		}
	}
	c.offset = num.Resize(c.offset, s.width())
	clear(cost)
	if known.Rest != nil {
		known.Rest.Predict(cost, c.offsets)
	}
	for lane := range cost {
		cost[lane] += known.At(c.offsets.Lane(lane, c.offset))
	}
}
