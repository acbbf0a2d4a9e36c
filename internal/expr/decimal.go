package expr

import "math"

// People write times in decimals, which binary floats only approximate: 0.1 + 0.2 is not 0.3. So a
// time, and the result of arithmetic on one, that lies within its rounding error of a number of
// about 13 digits is taken to be that number. Any other value is left as it is.

// epsilon is the relative distance between neighbouring floats, at its largest.
const epsilon = 0x1p-52

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// snap returns the short decimal that is within errors·epsilon·size of x, or else x.
func snap(x, size, errors float64) float64 {
	exponent := int(math.Float64bits(size)>>52) - 1023
	digits := min(12-(exponent*1233)>>12, len(powersOfTen)-1) // 1233/4096 is log₁₀ 2
	if digits < 0 {
		return x
	}
	const rounder = 0x1.8p52 // adding it rounds to a whole number, faster than math.Round
	scale := powersOfTen[digits]
	scaled := float64(x * scale)
	whole := scaled + rounder - rounder
	// The first test is rough, and spares most values the division.
	if math.Abs(scaled-whole) < 0x1p-5 && math.Abs(whole/scale-x) <= errors*epsilon*size {
		return whole / scale
	}
	return x
}

// AsWritten returns a time without the error of the few operations that gave it. Its tolerance is
// wider than that of arithmetic, so the times just before 0.4 are not also taken for 0.1 + 0.3.
func AsWritten(t float64) float64 { return snap(t, math.Abs(t), 4) }

// AddTimes is x + y for times.
func AddTimes(x, y float64) float64 {
	// Sizes order as their bits do, and integers compare faster.
	size := max(math.Float64bits(x)<<1, math.Float64bits(y)<<1, math.Float64bits(x+y)<<1) >> 1
	return snap(x+y, math.Float64frombits(size), 1.5)
}

func snapProduct(x float64) float64 { return snap(x, math.Abs(x), 1.5) }

func wholePeriods(x, y float64) float64 { return math.Floor(snapProduct(x / y)) }

// decimalOps are the operators for times.
var decimalOps = [...]func(x, y float64) float64{
	OpAdd:      AddTimes,
	OpSub:      func(x, y float64) float64 { return AddTimes(x, -y) },
	OpMul:      func(x, y float64) float64 { return snapProduct(x * y) },
	OpDiv:      func(x, y float64) float64 { return snapProduct(x / y) },
	OpFloorDiv: wholePeriods,
	OpMod: func(x, y float64) float64 {
		rest := AddTimes(x, -snapProduct(wholePeriods(x, y)*y))
		return min(max(rest, min(y, 0)), max(y, 0))
	},
}

func (t *Term) isArithmetic() bool {
	return t != nil && t.kind == operation && t.node.Op >= OpAdd && t.node.Op <= OpMod
}

// isClock reports whether the term is the bare time or step.
func (t *Term) isClock() bool {
	return t != nil && t.kind == reading && t.Uses == UsesClock|UsesFlow && t.node.Op == OpName &&
		(t.node.Name == "time" || t.node.Name == "step")
}

func (t *Term) isTime() bool { return t.isClock() || t != nil && t.decimal && t.Uses&UsesFlow != 0 }

// markDecimal marks the arithmetic in a sum or comparison that has a time as an operand.
func (t *Term) markDecimal() {
	t.decimal = t.isArithmetic()
	if !t.decimal && !t.isComparison() {
		return
	}
	for _, a := range t.args {
		if a.isArithmetic() && !a.decimal {
			a.markDecimal()
		}
	}
}

func (t *Term) decimalArithmetic(a, b func(*Env) float64) func(*Env) float64 {
	s, op := t.site, decimalOps[t.node.Op]
	if t.node.Op >= OpDiv {
		return func(e *Env) float64 { return s.checked(op(a(e), s.divisor(b(e)))) }
	}
	return func(e *Env) float64 { return s.checked(op(a(e), b(e))) }
}
