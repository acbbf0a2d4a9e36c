//go:build !purego && (linux || (darwin && !ios) || windows)

package vec

import "encoding/binary"

// Go runs on no arm64 without NEON.
const hasVectors = true

// NEON has 32 registers of two lanes, and only loads and stores touch memory.
const (
	vectorBytes    = 16
	pairs          = 16
	memoryOperands = false
	ret            = "\xC0\x03\x5F\xD6"

	baseRegisters = 1 // R1
	baseScratch   = 2
	baseConstants = 3
	baseFar       = 4 // for an address beyond the reach of an offset
)

const (
	opAbs = ownOpcodes + iota
	opNegate
	opOrNot
)

// shortcut lowers what NEON does otherwise than the shared lowering expects, and returns none for the rest.
func (l *listing) shortcut(op Op, a, b, c value) value {
	switch op {
	case Abs:
		return l.do(opAbs, a)
	case Min: // NaN if either operand is
		return l.do(opMin, a, b)
	case Max:
		return l.do(opMax, a, b)
	case MulSub:
		return l.do(opMulAdd, a, b, l.do(opNegate, c))
	}
	return none
}

// orNaN returns v, or NaN where a or b is.
func (l *listing) orNaN(v, a, b value) value {
	if a != b {
		a = l.do(opMax, a, b)
	}
	return l.do(opOrNot, v, l.compare(opEqual, a, a))
}

// The instructions, on two doubles or 16 bytes, with register 0 for each operand.
var encodings = [...]uint32{
	opSqrt:       0x6EE1F800, // FSQRT
	opFloor:      0x4E619800, // FRINTM
	opAbs:        0x4EE0F800, // FABS
	opNegate:     0x6EE0F800, // FNEG
	opShiftLeft:  0x4F405400, // SHL by 0
	opShiftRight: 0x6F400400, // USHR by 64
	opAdd:        0x4E60D400, // FADD
	opSub:        0x4EE0D400, // FSUB
	opMul:        0x6E60DC00, // FMUL
	opDiv:        0x6E60FC00, // FDIV
	opMin:        0x4EE0F400, // FMIN
	opMax:        0x4E60F400, // FMAX
	opAnd:        0x4E201C00, // AND
	opOr:         0x4EA01C00, // ORR
	opOrNot:      0x4EE01C00, // ORN
	opAddBits:    0x4EE08400, // ADD
	opEqual:      0x4E60E400, // FCMEQ
	opLess:       0x6EE0E400, // FCMGT, with the operands exchanged
	opLessEq:     0x6E60E400, // FCMGE, likewise
	opMulAdd:     0x4E60CC00, // FMLA
	opMulSubFrom: 0x4EE0CC00, // FMLS
}

const (
	bit = 0x6EA01C00 // take the first operand's bits where the second's are set
	bif = 0x6EE01C00 // where they are clear
	bsl = 0x6E601C00 // the first operand's where the destination's are set, and else the second's

	ldp, ldr = 0xAD400000, 0x3DC00000
	stp, str = 0xAD000000, 0x3D800000
	addPages = 0x91400000 // ADD of a multiple of 4096
)

// absent stands for an operand that an instruction does not have.
const absent = -1

// emit writes an operation, and returns the pair that has its result.
func (e *encoder) emit(o operation) (dst int8) {
	a, b, c := o.args[0], o.args[1], o.args[2]
	code := encodings[o.opcode]
	switch o.opcode {
	case opMove:
		return e.overwritable(a)
	case opBlend:
		switch e.victim(o) {
		case 0:
			return e.overwrite(bit, a, b, c)
		case 1:
			return e.overwrite(bif, b, a, c)
		}
		return e.overwrite(bsl, c, b, a)
	case opMulAdd, opMulSubFrom:
		return e.overwrite(code, c, a, b)
	case opLess, opLessEq:
		a, b = b, a
	case opShiftLeft:
		code |= uint32(o.shift) << 16
	case opShiftRight:
		code |= uint32(64-o.shift) << 16
	}
	first, second := e.load(a), int8(absent)
	if b != none {
		second = e.load(b)
	}
	dst = e.destination(o)
	e.instruction(code, dst, first, second)
	return dst
}

// overwrite writes an instruction whose destination is also its operand v.
func (e *encoder) overwrite(code uint32, v, a, b value) int8 {
	first, second := e.load(a), e.load(b)
	dst := e.overwritable(v)
	e.instruction(code, dst, first, second)
	return dst
}

// instruction appends one for each register of the pairs.
func (e *encoder) instruction(code uint32, dst, first, second int8) {
	for half := range int8(2) {
		word := code | uint32(2*first+half)<<5 | uint32(2*dst+half)
		if second != absent {
			word |= uint32(2*second+half) << 16
		}
		e.word(word)
	}
}

func (e *encoder) word(w uint32) { e.text = binary.LittleEndian.AppendUint32(e.text, w) }

func (e *encoder) move(to, from int8) { e.instruction(encodings[opOr], to, from, from) }

func (e *encoder) read(p int8, from address) { e.access(ldp, ldr, p, from) }

func (e *encoder) write(p int8, to address) { e.access(stp, str, p, to) }

// access loads or stores a pair. An instruction for both its registers reaches 1 kB from the base,
// and one for each 64 kB.
func (e *encoder) access(both, single uint32, p int8, at address) {
	const page, maxPages = 4096, 4095
	reg, base, offset := uint32(2*p), uint32(at.base), uint32(at.offset)
	for offset >= 64<<10 {
		pages := min(offset/page, maxPages)
		e.word(addPages | pages<<10 | base<<5 | baseFar)
		base, offset = baseFar, offset-pages*page
	}
	if offset < 1<<10 {
		e.word(both | offset/vectorBytes<<15 | (reg+1)<<10 | base<<5 | reg)
		return
	}
	for half := range uint32(2) {
		e.word(single | (offset/vectorBytes+half)<<10 | base<<5 | (reg + half))
	}
}
