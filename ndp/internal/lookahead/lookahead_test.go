package lookahead

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gnrun/ndp"
)

func TestScenariosHaveTheMomentsOfTheNoise(t *testing.T) {
	for count := 1; count <= 9; count++ {
		m := &ndp.Model{Problem: ndp.Problem{Step: 1}}
		for i := range count {
			m.Noise = append(m.Noise, ndp.Noise{Inverse: distuv.Normal{Mu: float64(i), Sigma: 2}.Quantile})
		}
		s := NewScenarios(m)
		for i, values := range s.Draws {
			if mean, sd := stat.PopMeanStdDev(values, s.Weights); math.Abs(mean-float64(i)) > 1e-8 || math.Abs(sd-2) > 0.01 {
				t.Errorf("noise %d of %d: got mean %g and deviation %g", i, count, mean, sd)
			}
			for _, other := range s.Draws[:i] {
				if c := stat.Correlation(values, other, s.Weights); math.Abs(c) > 1e-9 {
					t.Errorf("noise %d of %d: got the correlation %g with another", i, count, c)
				}
			}
		}
	}
}

func expect(s Scenarios, f func(w []float64) float64) (mean float64) {
	for k, weight := range s.Weights {
		mean += weight * f(s.Draws.Lane(k, make([]float64, len(s.Draws))))
	}
	return mean
}

func TestScenariosSeeTails(t *testing.T) {
	normal, exponential := ndp.Noise{Inverse: distuv.UnitNormal.Quantile}, ndp.Noise{Inverse: distuv.Exponential{Rate: 1}.Quantile}
	coin := ndp.Noise{Values: []float64{1, 0}, Probabilities: []float64{0.001, 0.999}}
	normalExcess := func(z float64) float64 { return distuv.UnitNormal.Prob(z) - z*distuv.UnitNormal.Survival(z) }
	for _, c := range []struct {
		name        string
		noise       []ndp.Noise
		kinked      bool
		f           func(w []float64) float64
		want, share float64
	}{
		{"an exponential's excess", []ndp.Noise{exponential}, true, func(w []float64) float64 { return max(w[0]-5, 0) }, math.Exp(-5), 0.01},
		// Nodes h = 0.3 apart miss a kink by at most the density times h²/8.
		{"a normal's excess", []ndp.Noise{normal}, true, func(w []float64) float64 { return max(w[0]-3, 0) }, normalExcess(3), 0.15},
		{"a smooth lopsided cost", []ndp.Noise{normal}, false, func(w []float64) float64 { return math.Exp(w[0]) }, math.Exp(0.5), 1e-4},
		{"a rare event", []ndp.Noise{normal, coin}, true, func(w []float64) float64 { return w[1] }, 0.001, 1e-9},
		{"one of three", []ndp.Noise{normal, normal, normal}, true, func(w []float64) float64 { return max(w[2]-1.5, 0) }, normalExcess(1.5), 0.02},
		{"a sum of three", []ndp.Noise{normal, normal, normal}, true, func(w []float64) float64 { return math.Abs(w[0] + w[1] + w[2]) }, math.Sqrt(6 / math.Pi), 0.05},
		{"a constant", []ndp.Noise{{Inverse: func(float64) float64 { return 2 }}}, false, func(w []float64) float64 { return w[0] }, 2, 1e-12},
	} {
		got := expect(NewScenarios(&ndp.Model{Problem: ndp.Problem{Noise: c.noise}, Kinked: c.kinked}), c.f)
		if !(math.Abs(got/c.want-1) <= c.share) {
			t.Errorf("%s: got %g, want %g", c.name, got, c.want)
		}
	}
}
