package search

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestTheLocalProblemAgreesWithAFineGrid(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		a, b := 0.1+r.Float64(), 0.1+r.Float64()
		cross := 0.8 * (2*r.Float64() - 1) * math.Sqrt(a*b)
		l := localProblem{
			gain:   quadratic{slope: []float64{r.NormFloat64(), r.NormFloat64()}, hessian: []float64{-a, cross, cross, -b}},
			slacks: []quadratic{{height: r.Float64(), slope: []float64{r.NormFloat64(), r.NormFloat64()}, hessian: []float64{-0.2, 0, 0, -0.2}}},
			prices: []float64{1000}, low: []float64{-1, -2}, high: []float64{2, 1},
		}
		best := math.Inf(-1)
		for i := range 61 * 61 {
			if d := []float64{-1 + float64(i%61)/20, -2 + float64(i/61)/20}; l.slacks[0].at(d) >= 0 {
				best = max(best, l.gain.at(d))
			}
		}
		d := make([]float64, 2)
		l.solve(d)
		if l.slacks[0].at(d) < 0 || l.gain.at(d) < best-1e-3 {
			t.Errorf("trial %d: got %g with slack %g, want at least %g", trial, l.gain.at(d), l.slacks[0].at(d), best)
		}
	}
}
