package expr

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// Each case gives, from the law's closed form or a limit of it, the share of its draws up to a point.
func TestLawsAtExtremeParameters(t *testing.T) {
	const phi1 = 0.841345 // the normal law, up to one standard deviation
	for _, c := range []struct {
		law       string
		p         LawParams
		at, share float64
	}{
		{"beta", LawParams{0.005, 0.005}, 0.5, 0.5},
		{"beta", LawParams{0.001, 0.003}, 0.5, 0.75},
		{"beta", LawParams{1e-320, 3e-320}, 0.5, 0.75},
		{"beta", LawParams{0.01, 1}, 1e-30, math.Pow(1e-30, 0.01)},
		{"beta", LawParams{1, 0.01}, 0.999, 1 - math.Pow(0.001, 0.01)},
		{"beta", LawParams{1e-9, 1e9}, 1e-100, 1},
		{"beta", LawParams{1e12, 1e12}, 0.5 + 0.5/math.Sqrt(2e12), phi1},
		{"beta", LawParams{1e308, 1e308}, 0.4999, 0},
		{"beta", LawParams{1e308, 1e308}, 0.5001, 1},
		{"beta", LawParams{1, 1e12}, 1e-12, 1 - 1/math.E},
		{"gamma", LawParams{0.005, 1}, 1e-60, math.Pow(1e-60, 0.005) / math.Gamma(1.005)},
		{"gamma", LawParams{0.1, 1}, 1e-3, math.Pow(1e-3, 0.1) / math.Gamma(1.1)},
		{"gamma", LawParams{1e-320, 1}, 1e-300, 1},
		{"gamma", LawParams{1e12, 1}, 1e12 + 1e6, phi1},
		{"gamma", LawParams{1e20, 1}, 1e20 + 1e10, phi1},
		{"gamma", LawParams{1e300, 1e-300}, 1.001, 1},
		{"erlang", LawParams{1e15, 1}, 1 + math.Sqrt(1e-15), phi1},
		{"weibull", LawParams{0.01, 1}, 1, 1 - 1/math.E},
		{"weibull", LawParams{1e9, 1}, 1, 1 - 1/math.E},
		{"uniform", LawParams{-1e308, 1e308}, 5e307, 0.75},
		{"uniform", LawParams{3, 3}, 3, 1},
		{"triangular", LawParams{0, 0, 1}, 0.5, 0.75},
		{"triangular", LawParams{0, 1, 1}, 0.5, 0.25},
		{"triangular", LawParams{-1e308, 0, 1e308}, 5e307, 0.875},
		{"triangular", LawParams{0, 1e-200, 2e-200}, 0.5e-200, 0.125},
		{"normal", LawParams{1, 0}, 1, 1},
		{"normal", LawParams{0, 1e300}, 1e300, phi1},
		{"lognormal", LawParams{0, 100}, math.Exp(100), phi1},
		{"exponential", LawParams{0}, 0, 1},
		{"exponential", LawParams{1e300}, 1e300, 1 - 1/math.E},
		{"poisson", LawParams{0}, 0, 1},
		{"poisson", LawParams{1e-300}, 0, 1},
		{"poisson", LawParams{1e12}, 1e12 + 1e6, phi1},
		{"binomial", LawParams{0, 0.5}, 0, 1},
		{"binomial", LawParams{1e12, 0}, 0, 1},
		{"binomial", LawParams{1e12, 1}, 1e12 - 1, 0},
		{"binomial", LawParams{1e12, 0.5}, 5e11 + 5e5, phi1},
		{"binomial", LawParams{1e12, 0.5e-12}, 0, math.Exp(-0.5)},
		{"binomial", LawParams{1e12, 2e-12}, 0, math.Exp(-2)},
		{"geometric", LawParams{1}, 1, 1},
		{"geometric", LawParams{1e-300}, 1e300, 1 - 1/math.E},
		{"randint", LawParams{-4e15, 4e15}, 2e15, 0.75},
		{"bernoulli", LawParams{1}, 0, 0},
	} {
		law, r := Builtin(c.law).Law, rand.New(rand.NewPCG(1, 2))
		check := func(how string, n int, draw func(i int) float64) {
			below := 0.0
			for i := range n {
				x := draw(i)
				if !finite(x) || c.law == "beta" && !probability(x) {
					t.Errorf("%s%v: %s gives %v", c.law, c.p, how, x)
					return
				}
				if x <= c.at {
					below++
				}
			}
			if share := below / float64(n); math.Abs(share-c.share) > 0.012 {
				t.Errorf("%s%v: by %s, %v of it is up to %v, want %v", c.law, c.p, how, share, c.at, c.share)
			}
		}
		check("drawing", 30000, func(int) float64 { return law.Draw(r, c.p) })
		if law.Quantile != nil {
			check("its quantiles", 200, func(i int) float64 { return law.Quantile(c.p, (float64(i)+0.5)/200) })
		}
	}
}

func TestQuantilesInvertTheirLaws(t *testing.T) {
	shapes := []float64{1e-6, 0.001, 0.005, 0.04, 0.3, 1, 30, 1e4, 1e6, 2e7}
	for q := 0.005; q < 1; q += 0.03 {
		// The share must pass q between the numbers on either side of the quantile.
		check := func(x float64, share func(float64) float64, law ...any) {
			if !(share(max(x*(1-1e-12)-1e-300, 0)) <= q+1e-4 && share(x*(1+1e-12)+1e-300) >= q-1e-4) {
				t.Errorf("%v: the quantile of %.3f is %v, with the share %v", law, q, x, share(x))
			}
		}
		for _, a := range shapes {
			check(gammaQuantile(a, q), distuv.Gamma{Alpha: a, Beta: 1}.CDF, "gamma", a)
			for _, b := range shapes {
				if min(a, b) < 1e6 { // beyond that, gonum's own share is off
					check(betaQuantile(a, b, q), distuv.Beta{Alpha: a, Beta: b}.CDF, "beta", a, b)
				}
			}
		}
	}
}

func TestChoiceWithHugeWeights(t *testing.T) {
	got, err := eval("mean(choice([0, 1], [1e308, 1e308]) for i in 1..10000)")
	if share, _ := got.Number(); err != nil || math.Abs(share-0.5) > 0.02 {
		t.Errorf("got %v, %v", got, err)
	}
}
