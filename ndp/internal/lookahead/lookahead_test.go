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
		m := &ndp.Problem{Step: 1}
		for i := range count {
			m.Noise = append(m.Noise, ndp.Noise{Inverse: distuv.Normal{Mu: float64(i), Sigma: 2}.Quantile})
		}
		s := NewScenarios(m)
		for i, values := range s.Draws {
			if mean, sd := stat.PopMeanStdDev(values, s.Weights); math.Abs(mean-float64(i)) > 1e-9 || math.Abs(sd-2) > 0.01 {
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
