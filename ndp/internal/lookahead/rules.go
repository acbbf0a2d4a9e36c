package lookahead

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// A rule is weighted values that stand for one noise, in rising order.
type rule struct{ values, weights []float64 }

// A continuous noise is first tabulated at so many points, evenly spaced in the quantiles of a normal
// distribution out to so many deviations. The tails beyond hold less than a millionth.
const tablePoints, tableReach = 2000, 5

// tabulate returns a rule that is as good as the noise itself.
func tabulate(n *ndp.Noise) (r rule) {
	if n.Discrete() {
		values, order := slices.Clone(n.Values), make([]int, len(n.Values))
		floats.Argsort(values, order)
		for k, i := range order {
			if n.Probabilities[i] > 0 {
				r.add(values[k], n.Probabilities[i])
			}
		}
		return r
	}
	for _, z := range floats.Span(make([]float64, tablePoints), -tableReach, tableReach) {
		r.add(n.Quantile(distuv.UnitNormal.CDF(z)), distuv.UnitNormal.Prob(z))
	}
	floats.Scale(1/floats.Sum(r.weights), r.weights)
	return r
}

func (r *rule) add(value, weight float64) {
	r.values, r.weights = append(r.values, value), append(r.weights, weight)
}

// gauss returns the Gaussian rule, which has the first 2·nodes − 1 moments of r. Its nodes are the
// eigenvalues of the recurrence of r's orthogonal polynomials (Golub and Welsch, 1969).
func (r rule) gauss(nodes int) (g rule) {
	mean, sd := stat.PopMeanStdDev(r.values, r.weights)
	jacobi, link := mat.NewSymDense(nodes, nil), 0.0
	before, now, next := make([]float64, len(r.values)), make([]float64, len(r.values)), make([]float64, len(r.values))
	for i, weight := range r.weights {
		now[i] = math.Sqrt(weight)
	}
	for k := range nodes {
		for i, v := range r.values {
			next[i] = (v-mean)/sd*now[i] - link*before[i]
		}
		jacobi.SetSym(k, k, floats.Dot(next, now))
		floats.AddScaled(next, -jacobi.At(k, k), now)
		link = floats.Norm(next, 2)
		if k+1 < nodes {
			jacobi.SetSym(k, k+1, link)
		}
		floats.Scale(1/link, next)
		before, now, next = now, next, before
	}
	var eigen mat.EigenSym
	if math.IsNaN(mat.Sum(jacobi)) || !eigen.Factorize(jacobi, true) {
		return rule{[]float64{mean}, []float64{1}} // the noise is a constant
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for k, z := range eigen.Values(nil) {
		g.add(mean+sd*z, vectors.At(0, k)*vectors.At(0, k))
	}
	return g
}

// quantise returns the means of up to so many cells. Their number per unit follows the cube root of
// the density, as in the best quantiser (Panter and Dite, 1951), so they reach far into the tails.
func (r rule) quantise(nodes int) (q rule) {
	last, shares := len(r.values)-1, make([]float64, len(r.values))
	for i, weight := range r.weights {
		width := r.values[min(i+1, last)] - r.values[max(i-1, 0)]
		shares[i] = math.Cbrt(weight * width * width)
	}
	floats.CumSum(shares, shares)
	for k, lo := 1, 0; k <= nodes; k++ {
		hi, _ := slices.BinarySearch(shares, shares[last]*float64(k)/float64(nodes))
		if k == nodes {
			hi = last + 1
		}
		if hi > lo {
			q.add(stat.Mean(r.values[lo:hi], r.weights[lo:hi]), floats.Sum(r.weights[lo:hi]))
		}
		lo = hi
	}
	return q.spreadLike(r)
}

// strata returns the means of so many equally likely cells.
func (r rule) strata(nodes int) rule {
	s := rule{make([]float64, nodes), slices.Repeat([]float64{1 / float64(nodes)}, nodes)}
	from := 0.0
	for i, weight := range r.weights {
		to := from + weight*float64(nodes)
		for k := int(from); k < min(int(to)+1, nodes); k++ {
			s.values[k] += r.values[i] * (min(to, float64(k+1)) - max(from, float64(k)))
		}
		from = to
	}
	return s.spreadLike(r)
}

// spreadLike gives back the variance that was lost in taking means, within the other rule's range.
func (r rule) spreadLike(other rule) rule {
	mean, sd := stat.PopMeanStdDev(other.values, other.weights)
	if coarse := stat.PopStdDev(r.values, r.weights); coarse > 0 {
		for k, v := range r.values {
			r.values[k] = num.Clamp(mean+(v-mean)*sd/coarse, other.values[0], other.values[len(other.values)-1])
		}
	}
	return r
}
