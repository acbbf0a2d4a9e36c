package expr

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// LawParams are the arguments of a distribution, in the order of its usage.
type LawParams [3]float64

// A Law is a family of distributions. Its other functions need parameters that are Valid.
type Law struct {
	Valid func(p LawParams) bool
	Wants string // what Valid asks for
	Draw  func(r *rand.Rand, p LawParams) float64

	// A continuous law has a Quantile. A discrete one has the Mass of each whole number in its Support.
	Quantile func(p LawParams, q float64) float64
	Mass     func(p LawParams, k float64) float64
	Support  func(p LawParams) (lo, hi float64) // hi may be infinite
}

func randomFuncs() []*Func {
	funcs := []*Func{
		define("chance(p)", func(c *Call, args []Value) (Value, error) {
			p, ok := args[0].Number()
			if !ok || !probability(p) {
				return Value{}, mismatch(args[0], "a probability from 0 to 1")
			}
			return Truth(c.Rand().Float64() < p), nil
		}),
		define("choice(xs, weights?)", choice),
		define("shuffle(xs)", func(c *Call, args []Value) (Value, error) {
			items, err := sequence(args[0])
			items = slices.Clone(items)
			c.Rand().Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
			return List(items...), err
		}),
	}
	for _, laws := range []map[string]*Law{continuousLaws(), discreteLaws()} {
		for usage, law := range laws {
			f := define(usage, nil)
			f.Law = law
			funcs = append(funcs, f)
		}
	}
	for _, f := range funcs {
		f.Draws = true
	}
	return funcs
}

func choice(c *Call, args []Value) (Value, error) {
	if len(args) == 1 {
		return pick(args[0], func(n int) int { return c.Rand().IntN(n) })
	}
	items, err := sequence(args[0])
	switch {
	case err != nil:
		return Value{}, err
	case len(items) == 0:
		return Value{}, errEmpty
	}
	weights, ok := args[1].Numbers()
	if !ok || len(weights) != len(items) || floats.Min(weights) < 0 || floats.Max(weights) == 0 {
		return Value{}, mismatch(args[1], fmt.Sprintf("%d weights, none negative and not all 0", len(items)))
	}
	if floats.Max(weights) > 0x1p900 {
		floats.Scale(0x1p-100, weights) // or their sum might overflow
	}
	floats.CumSum(weights, weights)
	x := c.Rand().Float64() * weights[len(weights)-1]
	return items[max(slices.IndexFunc(weights, func(w float64) bool { return w > x }), 0)], nil
}

func probability(p float64) bool { return p >= 0 && p <= 1 }
func count(n float64) bool       { return n >= 0 && n == math.Trunc(n) && n < 1<<53 }
func positive(p LawParams) bool  { return p[0] > 0 && p[1] > 0 }

// byQuantile completes a law that is drawn by inversion.
func byQuantile(l *Law) *Law {
	l.Draw = func(r *rand.Rand, p LawParams) float64 { return l.Quantile(p, r.Float64()) }
	return l
}

// gammaLaw is a gamma distribution whose scale follows from its parameters.
func gammaLaw(valid func(LawParams) bool, wants string, scale func(LawParams) float64) *Law {
	return &Law{
		Valid: valid, Wants: wants,
		Draw:     func(r *rand.Rand, p LawParams) float64 { return gammaDraw(r, p[0]) * scale(p) },
		Quantile: func(p LawParams, q float64) float64 { return gammaQuantile(p[0], q) * scale(p) },
	}
}

func continuousLaws() map[string]*Law {
	spread := func(p LawParams) bool { return p[1] >= 0 }
	return map[string]*Law{
		// Halving is exact, and keeps hi − lo finite.
		"uniform(lo, hi)": byQuantile(&Law{
			Valid: func(p LawParams) bool { return p[0] <= p[1] }, Wants: "lo ≤ hi",
			Quantile: func(p LawParams, q float64) float64 { return 2 * (p[0]/2 + q*(p[1]/2-p[0]/2)) },
		}),
		"normal(mean, sd)": {
			Valid: spread, Wants: "sd ≥ 0",
			Draw:     func(r *rand.Rand, p LawParams) float64 { return p[0] + p[1]*r.NormFloat64() },
			Quantile: func(p LawParams, q float64) float64 { return p[0] + p[1]*distuv.UnitNormal.Quantile(q) },
		},
		"lognormal(mu, sigma)": {
			Valid: spread, Wants: "sigma ≥ 0",
			Draw:     func(r *rand.Rand, p LawParams) float64 { return math.Exp(p[0] + p[1]*r.NormFloat64()) },
			Quantile: func(p LawParams, q float64) float64 { return math.Exp(p[0] + p[1]*distuv.UnitNormal.Quantile(q)) },
		},
		"exponential(mean)": {
			Valid: func(p LawParams) bool { return p[0] >= 0 }, Wants: "mean ≥ 0",
			Draw:     func(r *rand.Rand, p LawParams) float64 { return p[0] * r.ExpFloat64() },
			Quantile: func(p LawParams, q float64) float64 { return -p[0] * math.Log1p(-q) },
		},
		"gamma(shape, scale)": gammaLaw(positive, "both above 0", func(p LawParams) float64 { return p[1] }),
		"erlang(k, mean)": gammaLaw(func(p LawParams) bool { return positive(p) && count(p[0]) },
			"a whole k and a mean, both above 0", func(p LawParams) float64 { return p[1] / p[0] }),
		"weibull(shape, scale)": byQuantile(&Law{
			Valid: positive, Wants: "both above 0",
			Quantile: func(p LawParams, q float64) float64 { return distuv.Weibull{K: p[0], Lambda: p[1]}.Quantile(q) },
		}),
		"beta(a, b)": {
			Valid: positive, Wants: "both above 0",
			Draw:     func(r *rand.Rand, p LawParams) float64 { return betaDraw(r, p[0], p[1]) },
			Quantile: func(p LawParams, q float64) float64 { return betaQuantile(p[0], p[1], q) },
		},
		"triangular(lo, mode, hi)": byQuantile(&Law{
			Valid: func(p LawParams) bool { return p[0] <= p[1] && p[1] <= p[2] && p[0] < p[2] }, Wants: "lo ≤ mode ≤ hi and lo < hi",
			Quantile: func(p LawParams, q float64) float64 {
				// Scaling by a power of 2 is exact, and keeps the product of two widths in range.
				_, size := math.Frexp(max(-p[0], p[2]))
				unit := distuv.NewTriangle(math.Ldexp(p[0], -size), math.Ldexp(p[2], -size), math.Ldexp(p[1], -size), nil)
				return math.Ldexp(unit.Quantile(q), size)
			},
		}),
	}
}

func discreteLaws() map[string]*Law {
	indicator := func(b bool) float64 { return Truth(b).num }
	return map[string]*Law{
		"bernoulli(p)": {
			Valid: func(p LawParams) bool { return probability(p[0]) }, Wants: "a probability from 0 to 1",
			Draw:    func(r *rand.Rand, p LawParams) float64 { return indicator(r.Float64() < p[0]) },
			Mass:    func(p LawParams, k float64) float64 { return distuv.Bernoulli{P: p[0]}.Prob(k) },
			Support: func(LawParams) (float64, float64) { return 0, 1 },
		},
		"randint(lo, hi)": {
			Valid: func(p LawParams) bool { return count(math.Abs(p[0])) && count(p[1]-p[0]) }, Wants: "whole numbers with lo ≤ hi",
			Draw:    func(r *rand.Rand, p LawParams) float64 { return p[0] + float64(r.Int64N(int64(p[1]-p[0])+1)) },
			Mass:    func(p LawParams, _ float64) float64 { return 1 / (p[1] - p[0] + 1) },
			Support: func(p LawParams) (float64, float64) { return p[0], p[1] },
		},
		"poisson(mean)": {
			Valid: func(p LawParams) bool { return p[0] >= 0 && p[0] <= 1e12 }, Wants: "a mean from 0 to 1e12",
			Draw: func(r *rand.Rand, p LawParams) float64 { return distuv.Poisson{Lambda: p[0], Src: r}.Rand() },
			Mass: func(p LawParams, k float64) float64 {
				if p[0] == 0 {
					return indicator(k == 0)
				}
				return distuv.Poisson{Lambda: p[0]}.Prob(k)
			},
			Support: func(LawParams) (float64, float64) { return 0, math.Inf(1) },
		},
		"binomial(n, p)": {
			Valid: func(p LawParams) bool { return count(p[0]) && p[0] <= 1e12 && probability(p[1]) },
			Wants: "a whole n up to 1e12 and a probability from 0 to 1",
			Draw:  func(r *rand.Rand, p LawParams) float64 { return distuv.Binomial{N: p[0], P: p[1], Src: r}.Rand() },
			Mass: func(p LawParams, k float64) float64 {
				if p[1] == 0 || p[1] == 1 {
					return indicator(k == p[0]*p[1])
				}
				return distuv.Binomial{N: p[0], P: p[1]}.Prob(k)
			},
			Support: func(p LawParams) (float64, float64) { return 0, p[0] },
		},
		"geometric(p)": { // trials up to and including the first success
			Valid: func(p LawParams) bool { return p[0] > 0 && p[0] <= 1 }, Wants: "a probability above 0",
			Draw:    func(r *rand.Rand, p LawParams) float64 { return 1 + math.Floor(r.ExpFloat64()/-math.Log1p(-p[0])) },
			Mass:    func(p LawParams, k float64) float64 { return p[0] * math.Pow(1-p[0], k-1) },
			Support: func(LawParams) (float64, float64) { return 1, math.Inf(1) },
		},
	}
}
