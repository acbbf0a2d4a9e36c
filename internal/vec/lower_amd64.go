//go:build !purego && (unix || windows)

package vec

import "math"

// A value is the result of one machine operation, or something already in memory.
type value int32

const none value = -1

type operation struct {
	opcode opcode // zero for a value in memory
	args   [3]value
}

// A listing is machine operations in which each value is set once.
type listing struct {
	operations []operation
	homes      []address // where a value is, or must be stored; zero for neither
	constants  [][4]uint64
	known      map[operation]value
	constant   map[uint64]value
}

func lower(instrs []Instr, keep func(int) bool) *listing {
	l := &listing{known: map[operation]value{}, constant: map[uint64]value{}}
	lastWrite, current := map[int]int{}, map[int]value{}
	for i, in := range instrs {
		lastWrite[in.Dst] = i
	}
	for i, in := range instrs {
		var args [3]value
		for j, arg := range in.Args[:in.Op.operands()] {
			v, ok := current[arg.Reg]
			if arg.Reg < 0 {
				v = l.number(arg.Const)
			} else if !ok {
				v = l.add(operation{args: [3]value{none, none, none}}, address{baseRegisters, int32(arg.Reg * regBytes)})
				current[arg.Reg] = v
			}
			args[j] = v
		}
		before := value(len(l.operations))
		v := l.expand(in.Op, args[0], args[1], args[2])
		kept := lastWrite[in.Dst] == i && keep(in.Dst)
		// A store happens where its value is made, and that must be here.
		if in.Op == Move || kept && v < before {
			v = l.add(operation{vmovupd, [3]value{v, none, none}}, address{})
		}
		if kept {
			l.homes[v] = address{baseRegisters, int32(in.Dst * regBytes)}
		}
		current[in.Dst] = v
	}
	return l
}

func (l *listing) add(o operation, home address) value {
	l.operations, l.homes = append(l.operations, o), append(l.homes, home)
	return value(len(l.operations) - 1)
}

func (l *listing) bits(b uint64) value {
	if _, ok := l.constant[b]; !ok {
		l.constant[b] = l.add(operation{args: [3]value{none, none, none}}, address{baseConstants, int32(len(l.constants) * vectorBytes)})
		l.constants = append(l.constants, [4]uint64{b, b, b, b})
	}
	return l.constant[b]
}

func (l *listing) number(x float64) value { return l.bits(math.Float64bits(x)) }

func (l *listing) do(code opcode, args ...value) value {
	o := operation{code, [3]value{none, none, none}}
	copy(o.args[:], args)
	if _, ok := l.known[o]; !ok {
		l.known[o] = l.add(o, address{})
	}
	return l.known[o]
}

var direct = map[Op]opcode{Add: vaddpd, Sub: vsubpd, Mul: vmulpd, Div: vdivpd, MulAdd: vfmadd, MulSub: vfmsub, MulSubFrom: vfnmadd, Sqrt: vsqrtpd, Floor: vfloorpd}

func (l *listing) expand(op Op, a, b, c value) value {
	// A comparison sets all bits of a lane, and that is a NaN.
	ordered := func(v value) value { return l.do(vorpd, v, l.do(vcmpUnordered, a, b)) }
	truth := func(compare opcode) value { return ordered(l.do(vandpd, l.do(compare, a, b), l.number(1))) }
	switch op {
	case Move:
		return a
	case Abs:
		return l.abs(a)
	case Exponential:
		return l.exp(a)
	case Logarithm:
		return l.log(a)
	case TanhOp:
		return l.tanh(a)
	case RoughPow:
		return l.roughPow(a, b)
	case Min:
		return ordered(l.do(vminpd, a, b))
	case Max:
		return ordered(l.do(vmaxpd, a, b))
	case Less:
		return truth(vcmpLess)
	case LessEq:
		return truth(vcmpLessEq)
	case Equal:
		return truth(vcmpEqual)
	case Otherwise:
		return l.do(vblendvpd, a, b, l.do(vcmpUnordered, a, a))
	case Select:
		return l.do(vorpd, l.do(vblendvpd, b, c, l.do(vcmpEqual, a, l.number(0))), l.do(vcmpUnordered, a, a))
	}
	return l.do(direct[op], []value{a, b, c}[:op.operands()]...)
}

func (l *listing) abs(x value) value { return l.do(vandpd, x, l.bits(1<<63-1)) }

// polynomial sums terms[i]·xⁱ by Estrin's scheme, whose chain of dependent operations is short.
func (l *listing) polynomial(x value, terms []value) value {
	if len(terms) == 1 {
		return terms[0]
	}
	power, half := x, 1
	for ; 2*half < len(terms); half *= 2 {
		power = l.do(vmulpd, power, power)
	}
	return l.do(vfmadd, l.polynomial(x, terms[half:]), power, l.polynomial(x, terms[:half]))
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
	shifted := l.do(vfmadd, x, l.number(math.Log2E), shift)
	k := l.do(vsubpd, shifted, shift)
	r := l.do(vfnmadd, k, l.number(ln2Low), l.do(vfnmadd, k, l.number(ln2High), x))
	var taylor []value
	for n, factorial := 2.0, 2.0; n <= 12; n, factorial = n+1, factorial*(n+1) {
		taylor = append(taylor, l.number(1/factorial))
	}
	return l.do(vfmadd, l.polynomial(r, taylor), l.do(vmulpd, r, r), r), l.do(vpsllvq, shifted, l.bits(52))
}

func (l *listing) exp(x value) value {
	// vminpd and vmaxpd return their second operand when one is NaN.
	expm1, scale := l.reduce(l.do(vminpd, l.number(710), l.do(vmaxpd, l.number(-708.5), x)))
	return l.do(vmulpd, l.do(vfmadd, expm1, l.number(2), l.number(2)), scale)
}

// roughPow takes the bits of a number, read as a whole number, for its logarithm.
func (l *listing) roughPow(x, y value) value {
	logOfOne := l.number(0x1p52 + (1023-0.045)*0x1p40)
	log := l.do(vsubpd, l.do(vorpd, l.do(vpsrlvq, x, l.bits(12)), l.number(0x1p52)), logOfOne)
	return l.do(vpsllvq, l.do(vfmadd, log, y, logOfOne), l.bits(12))
}

// tanh |x| is m/(m + 2), where m = e^(2|x|) − 1.
func (l *listing) tanh(x value) value {
	size := l.abs(x)
	expm1, scale := l.reduce(l.do(vminpd, l.number(40), l.do(vaddpd, size, size)))
	scale = l.do(vaddpd, scale, scale)
	m := l.do(vfmadd, expm1, scale, l.do(vsubpd, scale, l.number(1)))
	return l.do(vorpd, l.do(vdivpd, m, l.do(vaddpd, m, l.number(2))), l.do(vandpd, x, l.bits(1<<63)))
}

// log writes x as 2ᵏ·m with m within a factor √2 of 1, and sums the series of ln m in s = (m − 1)/(m + 1).
func (l *listing) log(x value) value {
	one, rootHalf := l.number(1), math.Float64bits(math.Sqrt2/2)
	subnormal := l.do(vcmpLess, x, l.number(0x1p-1022))
	bits := l.do(vpaddq, l.do(vblendvpd, x, l.do(vmulpd, x, l.number(0x1p54)), subnormal), l.bits(math.Float64bits(1)-rootHalf))
	k := l.do(vsubpd, l.do(vorpd, l.do(vpsrlvq, bits, l.bits(52)), l.number(0x1p52)), l.number(0x1p52+1023))
	k = l.do(vsubpd, k, l.do(vandpd, subnormal, l.number(54)))
	m := l.do(vpaddq, l.do(vandpd, bits, l.bits(1<<52-1)), l.bits(rootHalf))
	s := l.do(vdivpd, l.do(vsubpd, m, one), l.do(vaddpd, m, one))
	var series []value
	for n := 1.0; n < 20; n += 2 {
		series = append(series, l.number(2/n))
	}
	y := l.do(vmulpd, l.polynomial(l.do(vmulpd, s, s), series), s)
	y = l.do(vfmadd, k, l.number(ln2High), l.do(vfmadd, k, l.number(ln2Low), y))
	y = l.do(vblendvpd, y, l.number(math.Inf(-1)), l.do(vcmpEqual, x, l.number(0)))
	y = l.do(vblendvpd, y, x, l.do(vcmpEqual, x, l.number(math.Inf(1))))
	return l.do(vorpd, y, l.do(vcmpNotAtLeast, x, l.number(0)))
}
