package ddp

import (
	"math"

	"gnrun/ndp/internal/num"
)

// A stencil is the lanes that give first and second derivatives: the centre, a near and a far point
// along each variable, and for each pair of variables the point that is near in both.
type stencil struct {
	near, far []float64 // by variable, the offsets, in the units that derivatives are taken in
	sum       []float64 // by lane, the function whose second derivatives are wanted
}

func stencilSize(variables int) int { return 1 + 2*variables + variables*(variables-1)/2 }

func (s *stencil) resize(variables int) {
	s.near, s.far = num.Resize(s.near, variables), num.Resize(s.far, variables)
	s.sum = num.Resize(s.sum, stencilSize(variables))
}

// spread moves variable i in its column, by about h units each of the given size. The points stay
// between low and high, as a formula may have no value past a bound or past 0.
func (s *stencil) spread(i int, column []float64, h, unit, low, high float64) {
	centre := column[0]
	s.near[i], s.far[i] = h, -h
	if centre-h*unit < low {
		s.far[i] = 2 * h
	} else if centre+h*unit > high {
		s.near[i], s.far[i] = -h, -2*h
	}
	near := centre + s.near[i]*unit
	column[1+2*i], column[2+2*i] = near, centre+s.far[i]*unit
	pair := 1 + 2*len(s.near)
	for a := range s.near {
		for b := range a {
			if a == i || b == i {
				column[pair] = near
			}
			pair++
		}
	}
}

// spreadState is spread for a state, which keeps its sign.
func (s *stencil) spreadState(i int, column []float64, spacing, size float64) {
	low, high := 0.0, math.Inf(1)
	if column[0] < 0 {
		low, high = math.Inf(-1), 0
	}
	s.spread(i, column, spacing*(math.Abs(column[0])+leastStateShare*size), 1, low, high)
}

// slope returns the first derivative of a column's values by variable i.
func (s *stencil) slope(values []float64, i int) float64 {
	near, far := s.near[i], s.far[i]
	return ((values[1+2*i]-values[0])*far*far - (values[2+2*i]-values[0])*near*near) / (near * far * (far - near))
}

// mend fills in the lanes that have left the model's domain, as if the function were linear there.
func (s *stencil) mend(values []float64, valid []bool) {
	pair := 1 + 2*len(s.near)
	for i := range s.near {
		near, far := 1+2*i, 2+2*i
		switch {
		case !valid[near] && !valid[far]:
			values[near], values[far] = values[0], values[0]
		case !valid[near]:
			values[near] = values[0] + (values[far]-values[0])*s.near[i]/s.far[i]
		case !valid[far]:
			values[far] = values[0] + (values[near]-values[0])*s.far[i]/s.near[i]
		}
		for j := range i {
			if !valid[pair] || !valid[near] || !valid[1+2*j] {
				values[pair] = values[near] + values[1+2*j] - values[0]
			}
			pair++
		}
	}
}

// swing is the sum over the variables of how far a column's values move at the near point.
func (s *stencil) swing(values []float64) float64 {
	sum := 0.0
	for i := range s.near {
		sum += math.Abs(values[1+2*i] - values[0])
	}
	return sum
}

// add adds a multiple of a column, less its centre, to the sum.
func (s *stencil) add(by float64, values []float64) {
	if by == 0 {
		return
	}
	for lane, v := range values[:len(s.sum)] {
		s.sum[lane] += by * (v - values[0])
	}
}

// hessian sets the sum's second derivatives.
func (s *stencil) hessian(h []float64) {
	d, v := len(s.near), s.sum
	pair := 1 + 2*d
	for i := range d {
		h[i*d+i] = 2 * (v[1+2*i]/s.near[i] - v[2+2*i]/s.far[i]) / (s.near[i] - s.far[i])
		for j := range i {
			cross := (v[pair] - v[1+2*i] - v[1+2*j]) / (s.near[i] * s.near[j])
			h[i*d+j], h[j*d+i] = cross, cross
			pair++
		}
	}
}
