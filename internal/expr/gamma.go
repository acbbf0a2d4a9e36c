package expr

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// At extreme shapes, gonum's gamma and beta laws give NaN or never return. There these functions
// use the laws' limits, and draw by inversion.
const (
	negligible = 1e-17 // beside 1
	hugeShape  = 1e7   // from here on, a law is normal after a change of scale
)

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func gammaDraw(r *rand.Rand, shape float64) float64 {
	if shape < negligible || shape > 1e12 {
		return gammaQuantile(shape, r.Float64())
	}
	return distuv.Gamma{Alpha: shape, Beta: 1, Src: r}.Rand()
}

func gammaQuantile(shape, q float64) float64 {
	if shape > hugeShape { // Wilson and Hilferty: the cube root is normal
		root := max(1-1/(9*shape)+distuv.UnitNormal.Quantile(q)/(3*math.Sqrt(shape)), 0)
		return shape * root * root * root
	}
	// Near 0, the share up to x is xᵃ/Γ(a + 1). That is good to about x, and gonum only to 1e-16/x.
	if x := math.Exp((math.Log(q) + logGamma(shape+1)) / shape); x < 1e-8 {
		return x
	}
	return mathext.GammaIncRegInv(shape, q)
}

func betaDraw(r *rand.Rand, a, b float64) float64 {
	// The usual way is a ratio of gamma draws, and under a shape of 0.05 they may both round to 0.
	if min(a, b) < 0.05 || max(a, b) > 1e12 {
		return betaQuantile(a, b, r.Float64())
	}
	return distuv.Beta{Alpha: a, Beta: b, Src: r}.Rand()
}

func betaQuantile(a, b, q float64) float64 {
	switch {
	case min(a, b) > hugeShape: // the log of the odds is normal
		return 1 / (1 + b/a*math.Exp(-distuv.UnitNormal.Quantile(q)*math.Sqrt(1/a+1/b)))
	case b > hugeShape*max(a, 1): // beside the other, one gamma draw is constant
		return 1 / (1 + b/gammaQuantile(a, q))
	case a > hugeShape*max(b, 1):
		return 1 / (1 + gammaQuantile(b, 1-q)/a)
	}
	// Near 0, the share up to x is xᵃ/(a·B(a, b)), and likewise near 1.
	tail := func(a, b, q float64) float64 {
		return math.Exp((math.Log(q) + math.Log1p(a/b) + logGamma(a+1) + logGamma(b+1) - logGamma(a+b+1)) / a)
	}
	if x := tail(a, b, q); x*(1+b) < negligible {
		return x
	}
	if tail(b, a, 1-q)*(1+a) < negligible {
		return 1
	}
	return mathext.InvRegIncBeta(a, b, q)
}
