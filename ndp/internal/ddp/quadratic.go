package ddp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp/internal/lq"
)

// A Quadratic is the cost-to-go and the best controls near one state of a path. Its variables are the
// continuous states, and then the optimiser's params.
type Quadratic struct {
	Value     float64   `json:"value"`
	Gradient  []float64 `json:"gradient"`
	Curvature []float64 `json:"curvature"`
	Gains     []float64 `json:"gains"` // by continuous control and variable, in shares of the control's range
}

// At is the cost-to-go at an offset from the path.
func (q *Quadratic) At(offset []float64) float64 {
	sum := q.Value
	for i, d := range offset {
		sum += d * (q.Gradient[i] + floats.Dot(at(q.Curvature, i, len(offset)), offset)/2)
	}
	return sum
}

// Quadratics returns one for each stage of a path, or nil if the model has no value beside it.
//
// A bound or a constraint binds on one side only, which no quadratic can show. So the curvature and
// the gains are those of a barrier that gives up the share softness of the cost: the further a plant
// strays, the softer it should be.
func (o *Optimiser) Quadratics(path *Path, softness float64) []Quadratic {
	p := path.Clone()
	p.Spacing = finestSpacing
	if !o.expand(p) {
		return nil
	}
	o.bound(p)
	all := make([]Quadratic, p.Stages())
	for _, gap := range []float64{o.Tolerance, softness} {
		if math.IsNaN(o.backups.Solve(lq.Settings{Guess: gap, Damping: calmDamping, Share: backupShare, Gap: gap})) {
			return nil
		}
		value := p.Costs[p.Stages()]
		for k := p.Stages() - 1; k >= 0; k-- {
			s, q := &o.backups.Stages[1+k], &all[k]
			value += p.Costs[k]
			if q.Gradient == nil {
				q.Value, q.Gradient = value, make([]float64, s.States)
				s.Costate(q.Gradient)
				floats.Scale(p.Scale, q.Gradient)
			}
			q.Curvature, q.Gains = floats.ScaleTo(make([]float64, len(s.Curvature)), p.Scale, s.Curvature), slices.Clone(s.Gains)
		}
	}
	return all
}

// States lists the states that have derivatives.
func (o *Optimiser) States() []int { return o.states }
