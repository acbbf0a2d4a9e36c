package neuro

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gnrun/ndp"
)

// A cloud is weighted samples, seen along their principal axes. The states that a process
// visits at one stage rise and fall together, so the cloud is thin in most directions.
type cloud struct {
	mean, gain []float64   // that standardise each feature; the gain of a constant is 0
	weighted   ndp.Columns // the standardised features times the weights, which sum to 1
	weights    []float64
	variances  []float64
	directions mat.Dense // by feature and axis
}

func newCloud(features ndp.Columns, weights []float64) *cloud {
	d, n := len(features), len(weights)
	c := &cloud{mean: make([]float64, d), gain: make([]float64, d), weighted: ndp.NewColumns(d, n)}
	c.weights = floats.ScaleTo(make([]float64, n), 1/floats.Sum(weights), weights)
	standard, correlation := ndp.NewColumns(d, n), mat.NewSymDense(d, nil)
	for i, column := range features {
		c.mean[i] = floats.Dot(column, c.weights)
		copy(standard[i], column)
		floats.AddConst(-c.mean[i], standard[i])
		floats.MulTo(c.weighted[i], standard[i], c.weights)
		if sd := math.Sqrt(floats.Dot(c.weighted[i], standard[i])); sd > 1e-9*math.Abs(c.mean[i]) && sd > 1e-100 {
			c.gain[i] = 1 / sd
		}
		floats.Scale(c.gain[i], standard[i])
		floats.Scale(c.gain[i], c.weighted[i])
		for j := range i + 1 {
			correlation.SetSym(i, j, floats.Dot(c.weighted[i], standard[j]))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, true) {
		c.variances, c.directions = make([]float64, d), *mat.NewDense(d, d, nil)
		return c
	}
	c.variances = eigen.Values(nil)
	eigen.VectorsTo(&c.directions)
	return c
}

// stretch scales a vector in standard units along each principal axis, by a function of the
// cloud's variance there, and returns it as slopes on the features.
func (c *cloud) stretch(v []float64, by func(variance float64) float64) Affine {
	a := make(Affine, 1+len(v))
	for axis, variance := range c.variances {
		along := 0.0
		for i := range v {
			along += c.directions.At(i, axis) * v[i]
		}
		along *= by(max(variance, 0))
		for i := range v {
			a[1+i] += along * c.directions.At(i, axis) * c.gain[i]
		}
	}
	a[0] = -floats.Dot(a[1:], c.mean)
	return a
}

// regress fits values by ridge regression.
func (c *cloud) regress(values []float64, ridge float64) Affine {
	mean := floats.Dot(c.weights, values)
	moments := make([]float64, len(c.mean))
	centred := slices.Clone(values)
	floats.AddConst(-mean, centred)
	for i, column := range c.weighted {
		moments[i] = floats.Dot(column, centred)
	}
	a := c.stretch(moments, func(variance float64) float64 { return 1 / (variance + ridge) })
	a[0] += mean
	return a
}

// axes returns coordinates in which the cloud is round, except where it is thinner than floor.
// They stay close to the features, so a network from a neighbouring stage still suits them.
func (c *cloud) axes(floor float64) []Affine {
	axes := make([]Affine, len(c.mean))
	for i := range axes {
		unit := make([]float64, len(c.mean))
		unit[i] = 1
		if c.gain[i] == 0 {
			unit[i] = 0
		}
		axes[i] = c.stretch(unit, func(variance float64) float64 { return 1 / math.Sqrt(variance+floor) })
	}
	return axes
}
