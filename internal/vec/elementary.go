//go:build !purego && ((amd64 && (unix || windows)) || (arm64 && (linux || (darwin && !ios) || windows)))

package vec

import (
	"math"
	"math/bits"
)

// polynomial sums terms[i]·xⁱ by Estrin's scheme, whose chain of dependent operations is short.
func (l *listing) polynomial(x, square value, terms []value) value {
	powers := [4]value{x, square} // and then x⁴ and x⁸
	made := 2
	var sum func(terms []value) value
	sum = func(terms []value) value {
		if len(terms) == 1 {
			return terms[0]
		}
		k := bits.Len(uint(len(terms)-1)) - 1
		for ; made <= k; made++ {
			powers[made] = l.do(opMul, powers[made-1], powers[made-1])
		}
		return l.do(opMulAdd, sum(terms[1<<k:]), powers[k], sum(terms[:1<<k]))
	}
	return sum(terms)
}

// ln 2 in two parts, the first so short that a whole multiple of it is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// reduce writes x as k·ln 2 + r, and returns eʳ − 1 and 2ᵏ⁻¹.
func (l *listing) reduce(x value) (expm1, scale value) {
	// Adding the shift rounds to a whole number, and leaves the exponent of 2ᵏ⁻¹ in the low bits.
	shift := l.number(0x1.8p52 + 1022)
	shifted := l.do(opMulAdd, x, l.number(math.Log2E), shift)
	k := l.do(opSub, shifted, shift)
	r := l.do(opMulSubFrom, k, l.number(ln2Low), l.do(opMulSubFrom, k, l.number(ln2High), x))
	var taylor []value
	for n, factorial := 2.0, 2.0; n <= 12; n, factorial = n+1, factorial*(n+1) {
		taylor = append(taylor, l.number(1/factorial))
	}
	square := l.do(opMul, r, r)
	return l.do(opMulAdd, l.polynomial(r, square, taylor), square, r), l.shift(opShiftLeft, shifted, 52)
}

func (l *listing) exp(x value) value {
	// x is the second operand, so that a NaN passes.
	expm1, scale := l.reduce(l.do(opMin, l.number(710), l.do(opMax, l.number(-708.5), x)))
	return l.do(opMul, l.do(opMulAdd, expm1, l.number(2), l.number(2)), scale)
}

// roughPow takes the bits of a number, read as a whole number, for its logarithm.
func (l *listing) roughPow(x, y value) value {
	logOfOne := l.number(0x1p52 + (1023-0.045)*0x1p40)
	log := l.do(opSub, l.do(opOr, l.shift(opShiftRight, x, 12), l.number(0x1p52)), logOfOne)
	return l.shift(opShiftLeft, l.do(opMulAdd, log, y, logOfOne), 12)
}

// tanh |x| is m/(m + 2), where m = e^(2|x|) − 1.
func (l *listing) tanh(x value) value {
	size := l.expand(Abs, x, none, none)
	expm1, scale := l.reduce(l.do(opMin, l.number(40), l.do(opAdd, size, size)))
	scale = l.do(opAdd, scale, scale)
	m := l.do(opMulAdd, expm1, scale, l.do(opSub, scale, l.number(1)))
	return l.do(opOr, l.do(opDiv, m, l.do(opAdd, m, l.number(2))), l.do(opAnd, x, l.bits(1<<63)))
}

// log writes x as 2ᵏ·m with m within a factor √2 of 1, and sums the series of ln m in s = (m − 1)/(m + 1).
func (l *listing) log(x value) value {
	one, rootHalf := l.number(1), math.Float64bits(math.Sqrt2/2)
	subnormal := l.do(opLess, x, l.number(0x1p-1022))
	raised := l.do(opAddBits, l.do(opBlend, x, l.do(opMul, x, l.number(0x1p54)), subnormal), l.bits(math.Float64bits(1)-rootHalf))
	k := l.do(opSub, l.do(opOr, l.shift(opShiftRight, raised, 52), l.number(0x1p52)), l.number(0x1p52+1023))
	k = l.do(opSub, k, l.do(opAnd, subnormal, l.number(54)))
	m := l.do(opAddBits, l.do(opAnd, raised, l.bits(1<<52-1)), l.bits(rootHalf))
	s := l.do(opDiv, l.do(opSub, m, one), l.do(opAdd, m, one))
	var series []value
	for n := 1.0; n < 20; n += 2 {
		series = append(series, l.number(2/n))
	}
	square := l.do(opMul, s, s)
	y := l.do(opMul, l.polynomial(square, l.do(opMul, square, square), series), s)
	y = l.do(opMulAdd, k, l.number(ln2High), l.do(opMulAdd, k, l.number(ln2Low), y))
	y = l.do(opBlend, y, l.number(math.Inf(-1)), l.do(opEqual, x, l.number(0)))
	y = l.do(opBlend, y, x, l.do(opEqual, x, l.number(math.Inf(1))))
	return l.do(opBlend, l.number(math.NaN()), y, l.do(opLessEq, l.number(0), x))
}
