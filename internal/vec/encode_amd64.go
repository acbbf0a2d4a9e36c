//go:build !purego && (unix || windows)

package vec

import (
	"encoding/binary"
	"math"

	"golang.org/x/sys/cpu"
)

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// AVX2 has 16 registers of four lanes, and the last operand of an instruction may be in memory.
const (
	vectorBytes    = 32
	pairs          = 8
	memoryOperands = true
	ret            = "\xC3"

	baseConstants = 2 // DX
	baseScratch   = 6 // SI
	baseRegisters = 7 // DI
)

const (
	opUnordered = ownOpcodes + iota // the mask of either operand being NaN
	opStore
)

// shortcut returns none: every operation takes the shared lowering.
func (l *listing) shortcut(Op, value, value, value) value { return none }

// orNaN returns v, or NaN where a or b is.
func (l *listing) orNaN(v, a, b value) value { return l.do(opOr, v, l.compare(opUnordered, a, b)) }

// syncCaches has nothing to do, as the processor itself keeps its instruction cache up to date.
func syncCaches(start, end uintptr) {}

// A vex is what tells one VEX instruction from another. All have the prefix 66 and 256 bits.
type vex struct {
	table     byte // 1 for 0F, 2 for 0F38, 3 for 0F3A
	code      byte
	wide      bool
	commutes  bool
	immediate int16 // plus 1; 0 for none
	extension byte  // of the code, in the field that otherwise names the destination
}

var encodings = [...]vex{
	opMove:       {table: 1, code: 0x10},
	opStore:      {table: 1, code: 0x11},
	opSqrt:       {table: 1, code: 0x51},
	opAnd:        {table: 1, code: 0x54, commutes: true},
	opOr:         {table: 1, code: 0x56, commutes: true},
	opAdd:        {table: 1, code: 0x58, commutes: true},
	opMul:        {table: 1, code: 0x59, commutes: true},
	opSub:        {table: 1, code: 0x5C},
	opMin:        {table: 1, code: 0x5D},
	opDiv:        {table: 1, code: 0x5E},
	opMax:        {table: 1, code: 0x5F},
	opAddBits:    {table: 1, code: 0xD4, commutes: true},
	opShiftRight: {table: 1, code: 0x73, extension: 2},
	opShiftLeft:  {table: 1, code: 0x73, extension: 6},
	opFloor:      {table: 3, code: 0x09, immediate: 1 + 9},
	opBlend:      {table: 3, code: 0x4B},

	opEqual:     {table: 1, code: 0xC2, immediate: 1 + 0, commutes: true},
	opUnordered: {table: 1, code: 0xC2, immediate: 1 + 3, commutes: true},
	opLess:      {table: 1, code: 0xC2, immediate: 1 + 17},
	opLessEq:    {table: 1, code: 0xC2, immediate: 1 + 18},

	// These are the forms 132; 213 and 231 follow at steps of 0x10.
	opMulAdd:     {table: 2, code: 0x98, wide: true},
	opMulSub:     {table: 2, code: 0x9A, wide: true},
	opMulSubFrom: {table: 2, code: 0x9C, wide: true},
}

// absent stands for an operand that an instruction does not have.
const absent = -1

// emit writes an operation, and returns the pair that has its result.
func (e *encoder) emit(o operation) (dst int8) {
	switch code, a, b, c := encodings[o.opcode], o.args[0], o.args[1], o.args[2]; {
	case code.extension != 0:
		from := pair(e.load(a))
		dst = e.destination(o)
		code.immediate = 1 + int16(o.shift)
		e.instruction(code, absent, dst, from, absent)
	case b == none:
		from := e.location(a)
		dst = e.destination(o)
		e.instruction(code, dst, absent, from, absent)
	case c == none || o.opcode == opBlend:
		if code.commutes && !e.inPair(a) {
			a, b = b, a
		}
		first, mask := e.load(a), int8(absent)
		if c != none {
			mask = e.load(c)
		}
		second := e.location(b)
		dst = e.destination(o)
		e.instruction(code, dst, first, second, mask)
	default:
		dst = e.fused(o)
	}
	return dst
}

// fused writes a·b ± c, in the form that overwrites the operand of its choice.
func (e *encoder) fused(o operation) int8 {
	victim := e.victim(o)
	dst := e.overwritable(o.args[victim])
	code, first, second := encodings[o.opcode], o.args[2], o.args[1-victim&1]
	switch {
	case victim == 2:
		code.code += 0x20
		first = o.args[0]
		if !e.inPair(first) {
			first, second = second, first
		}
	case !e.inPair(first):
		code.code += 0x10
		first, second = second, first
	}
	p := e.load(first)
	e.instruction(code, dst, p, e.location(second), absent)
	return dst
}

// pair names a pair of registers where an instruction could also take memory.
func pair(p int8) address { return address{offset: int32(p)} }

func (e *encoder) location(v value) address {
	if e.inPair(v) {
		return pair(e.pairOf[v])
	}
	return e.homes[v]
}

func (e *encoder) move(to, from int8) { e.read(to, pair(from)) }

func (e *encoder) read(p int8, from address) {
	e.instruction(encodings[opMove], p, absent, from, absent)
}

func (e *encoder) write(p int8, to address) { e.instruction(encodings[opStore], p, absent, to, absent) }

// instruction appends one for each register of the pairs.
func (e *encoder) instruction(o vex, dst, first int8, second address, mask int8) {
	text := e.text
	for half := range int8(2) {
		reg, vvvv, rm, offset := byte(2*dst+half), byte(max(2*first+half, 0)), second.base, second.offset
		if o.extension != 0 {
			reg = o.extension
		}
		if second.base == 0 {
			rm = byte(2*int8(second.offset) + half)
		} else if second.base != baseConstants {
			offset += int32(half) * vectorBytes
		}
		last := ^vvvv&15<<3 | 0b101
		if o.wide {
			last |= 0x80
		}
		if o.table == 1 && rm < 8 {
			text = append(text, 0xC5, ^reg&8<<4|last, o.code)
		} else {
			text = append(text, 0xC4, ^reg&8<<4|0x40|^rm&8<<2|o.table, last, o.code)
		}
		switch operands := reg&7<<3 | rm&7; {
		case second.base == 0:
			text = append(text, 0xC0|operands)
		case offset <= math.MaxInt8:
			text = append(text, 0x40|operands, byte(offset))
		default:
			text = binary.LittleEndian.AppendUint32(append(text, 0x80|operands), uint32(offset))
		}
		if mask != absent {
			text = append(text, byte(2*mask+half)<<4)
		} else if o.immediate > 0 {
			text = append(text, byte(o.immediate-1))
		}
	}
	e.text = text
}
