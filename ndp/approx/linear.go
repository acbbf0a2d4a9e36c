package approx

import (
	"errors"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Linear is least squares on a constant and the inputs, taken as features.
type Linear struct {
	Quadratic bool // add the product of each pair of inputs, squares included
}

// Fit implements [Approximator].
func (l Linear) Fit(s Samples, o Options) (Model, error) {
	d, err := s.standardise()
	if err != nil {
		return nil, err
	}
	weights, err := leastSquares(d.monomials(l.Quadratic), d.y, d.w, 1e-10*orOne(o.Smoothing))
	if err != nil {
		return nil, err
	}
	return fitted[Model](&polynomial{"linear", d.scales, l.Quadratic, weights})
}

// monomials returns the columns 1, z₁, z₂, … and then z₁z₁, z₂z₁, z₂z₂, ….
func (d *standard) monomials(quadratic bool) [][]float64 {
	ones := make([]float64, len(d.y))
	floats.AddConst(1, ones)
	columns := append([][]float64{ones}, d.z...)
	if quadratic {
		for j, a := range d.z {
			for _, b := range d.z[:j+1] {
				columns = append(columns, floats.MulTo(make([]float64, len(a)), a, b))
			}
		}
	}
	return columns
}

// leastSquares minimises the weighted mean squared error of a sum of columns,
// plus ridge times the squared coefficients.
func leastSquares(columns [][]float64, y, w []float64, ridge float64) ([]float64, error) {
	p, n := len(columns), len(y)
	gram, moments := mat.NewSymDense(p, nil), mat.NewVecDense(p, nil)
	weighted := make([]float64, n)
	for a, column := range columns {
		floats.MulTo(weighted, column, w)
		moments.SetVec(a, floats.Dot(weighted, y))
		for b := a; b < p; b++ {
			gram.SetSym(a, b, floats.Dot(weighted, columns[b]))
		}
		gram.SetSym(a, a, gram.At(a, a)*(1+1e-13)+ridge*float64(n))
	}
	var factor mat.Cholesky
	if !factor.Factorize(gram) || factor.SolveVecTo(moments, moments) != nil {
		return nil, errors.New("the least-squares problem is singular")
	}
	return moments.RawVector().Data, nil
}

type polynomial struct {
	Kind string `json:"kind"`
	scales
	Quadratic bool      `json:"quadratic"`
	Weights   []float64 `json:"weights"` // in the order of monomials
}

func (p *polynomial) prepare() bool {
	d := len(p.In)
	terms := 1 + d
	if p.Quadratic {
		terms += d * (d + 1) / 2
	}
	return p.valid() && len(p.Weights) == terms && finite(p.Weights...)
}

func (p *polynomial) Predict(dst []float64, x [][]float64) {
	for i := range dst {
		dst[i] = p.Weights[0]
	}
	products := p.Weights[1+len(p.In):]
	for j, a := range p.In {
		slope := p.Weights[1+j] * a.gain()
		for i, v := range x[j][:len(dst)] {
			dst[i] += slope * (v - a.Mean)
		}
		if !p.Quadratic {
			continue
		}
		for k, b := range p.In[:j+1] {
			c := products[k] * a.gain() * b.gain()
			for i, v := range x[j][:len(dst)] {
				dst[i] += c * (v - a.Mean) * (x[k][i] - b.Mean)
			}
		}
		products = products[j+1:]
	}
	for i, v := range dst {
		dst[i] = p.Out.Mean + p.Out.SD*v
	}
}
