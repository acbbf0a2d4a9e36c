package lanes

import "math"

// π in three parts. The first two are so short that their products with a whole number below 2²⁶ are exact.
const (
	piHigh   = 0x1.921fb5p1
	piMiddle = 0x1.110b46p-25
	piLow    = math.Pi - piHigh - piMiddle
)

// Sin returns the sine of a. Beyond 10⁸ it loses digits.
func (g *Graph) Sin(a Node) Node {
	turns := g.Floor(g.Add(g.Scale(1/math.Pi, a), g.Const(0.5)))
	return g.sineAfter(a, turns, turns)
}

// Cos returns the cosine of a, as accurately as Sin.
func (g *Graph) Cos(a Node) Node {
	turns := g.Floor(g.Scale(1/math.Pi, a))
	return g.sineAfter(a, g.Add(turns, g.Const(0.5)), g.Add(turns, One))
}

// sineAfter returns (−1)^flips · sin(a − turns·π), where that angle is within π/2 of 0.
func (g *Graph) sineAfter(a, turns, flips Node) Node {
	for _, part := range []float64{piHigh, piMiddle, piLow} {
		a = g.Sub(a, g.Scale(part, turns))
	}
	// Taylor's series up to a²¹, by Horner's rule.
	square, terms := g.Mul(a, a), []float64{1}
	for n := 2.0; n <= 20; n += 2 {
		terms = append(terms, -terms[len(terms)-1]/(n*(n+1)))
	}
	sum := Zero
	for i := len(terms) - 1; i >= 0; i-- {
		sum = g.Add(g.Mul(sum, square), g.Const(terms[i]))
	}
	odd := g.Sub(flips, g.Scale(2, g.Floor(g.Scale(0.5, flips))))
	// Rounding must not take it past 1, where acos and √(1 − x²) have no value.
	sine := g.Max(g.Min(g.Mul(a, sum), One), g.Const(-1))
	return g.Mul(sine, g.Sub(One, g.Scale(2, odd)))
}
