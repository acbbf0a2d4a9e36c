//go:build !purego && (unix || windows)

package vec

import (
	"encoding/binary"
	"math"
	"slices"
)

// A value fills a pair of vector registers. Working on two at once hides half of each latency,
// and leaves eight pairs.
const (
	vectorBytes = 32
	groupBytes  = 2 * vectorBytes
	regBytes    = 8 * Width
	pairs       = 8
)

// An opcode is what tells one VEX instruction from another. All have the prefix 66 and 256 bits.
type opcode struct {
	table     byte // 1 for 0F, 2 for 0F38, 3 for 0F3A
	code      byte
	wide      bool
	immediate int16 // plus 1; 0 for none
	commutes  bool
}

var (
	vmovupd  = opcode{table: 1, code: 0x10}
	vstore   = opcode{table: 1, code: 0x11}
	vsqrtpd  = opcode{table: 1, code: 0x51}
	vandpd   = opcode{table: 1, code: 0x54, commutes: true}
	vorpd    = opcode{table: 1, code: 0x56, commutes: true}
	vaddpd   = opcode{table: 1, code: 0x58, commutes: true}
	vmulpd   = opcode{table: 1, code: 0x59, commutes: true}
	vsubpd   = opcode{table: 1, code: 0x5C}
	vminpd   = opcode{table: 1, code: 0x5D}
	vdivpd   = opcode{table: 1, code: 0x5E}
	vmaxpd   = opcode{table: 1, code: 0x5F}
	vpaddq   = opcode{table: 1, code: 0xD4, commutes: true}
	vpsrlvq  = opcode{table: 2, code: 0x45, wide: true}
	vpsllvq  = opcode{table: 2, code: 0x47, wide: true}
	vfloorpd = opcode{table: 3, code: 0x09, immediate: 1 + 9}
	// The first operand, or the second where the third is set.
	vblendvpd = opcode{table: 3, code: 0x4B}

	vcmpEqual      = opcode{table: 1, code: 0xC2, immediate: 1 + 0, commutes: true}
	vcmpUnordered  = opcode{table: 1, code: 0xC2, immediate: 1 + 3, commutes: true}
	vcmpLess       = opcode{table: 1, code: 0xC2, immediate: 1 + 17}
	vcmpLessEq     = opcode{table: 1, code: 0xC2, immediate: 1 + 18}
	vcmpNotAtLeast = opcode{table: 1, code: 0xC2, immediate: 1 + 25}

	// These are the forms 132; 213 and 231 follow at steps of 0x10.
	vfmadd  = opcode{table: 2, code: 0x98, wide: true}
	vfmsub  = opcode{table: 2, code: 0x9A, wide: true}
	vfnmadd = opcode{table: 2, code: 0x9C, wide: true}
)

// The base registers of addresses, by their numbers: DX, SI and DI.
const (
	baseConstants = 2
	baseScratch   = 6
	baseRegisters = 7
)

// An address is a place in memory or, with base 0, the pair of vector registers numbered offset.
type address struct {
	base   byte
	offset int32
}

// An encoder assigns registers and writes instructions. When it runs out of registers it gives up
// the value that is needed latest.
type encoder struct {
	*listing
	text   []byte
	uses   [][]value // by value: the operations still to read it
	pairOf []int     // by value; −1 when it is only in memory
	holds  [pairs]value
	pinned [pairs]bool
	spills int32
	spare  []address
}

func encode(l *listing) (text []byte, spills int) {
	e := &encoder{listing: l, uses: make([][]value, len(l.operations)), pairOf: slices.Repeat([]int{-1}, len(l.operations))}
	for p := range e.holds {
		e.holds[p] = none
	}
	for v, o := range l.operations {
		for _, a := range o.args {
			if a != none {
				e.uses[a] = append(e.uses[a], value(v))
			}
		}
	}
	for v, o := range l.operations {
		if o.opcode != (opcode{}) {
			e.operation(value(v), o)
		}
	}
	const ret = 0xC3
	return append(e.text, ret), int(e.spills)
}

func (e *encoder) operation(v value, o operation) {
	e.pinned = [pairs]bool{}
	for _, a := range o.args {
		if a != none {
			e.uses[a] = e.uses[a][1:]
			if e.pairOf[a] >= 0 {
				e.pinned[e.pairOf[a]] = true
			}
		}
	}
	var dst int
	switch a, b, c := o.args[0], o.args[1], o.args[2]; {
	case b == none:
		from := e.location(a)
		dst = e.destination(o)
		e.write(o.opcode, dst, -1, from, 0)
	case c == none || o.opcode == vblendvpd:
		if o.opcode.commutes && e.pairOf[a] < 0 {
			a, b = b, a
		}
		first, mask := e.load(a), 0
		if c != none {
			mask = e.load(c)
		}
		second := e.location(b)
		dst = e.destination(o)
		e.write(o.opcode, dst, first, second, mask)
	default:
		dst = e.fused(o)
	}
	for _, a := range o.args {
		e.retire(a)
	}
	e.holds[dst], e.pairOf[v] = v, dst
	if e.homes[v].base != 0 {
		e.write(vstore, dst, -1, e.homes[v], 0)
	}
	e.retire(v)
}

// fused writes a·b ± c, which overwrites one of its operands: one that is spent, or else a copy.
func (e *encoder) fused(o operation) int {
	victim := slices.IndexFunc(o.args[:], e.spent)
	var dst int
	if victim >= 0 {
		dst = e.pairOf[o.args[victim]]
	} else {
		victim = max(0, slices.IndexFunc(o.args[:], func(a value) bool { return e.pairOf[a] < 0 }))
		dst = e.free()
		e.write(vmovupd, dst, -1, e.location(o.args[victim]), 0)
	}
	code, first, second := o.opcode, o.args[2], o.args[1-victim&1]
	switch {
	case victim == 2:
		code.code += 0x20
		if first = o.args[0]; e.pairOf[first] < 0 {
			first, second = second, first
		}
	case e.pairOf[first] < 0:
		code.code += 0x10
		first, second = second, first
	}
	pair := e.load(first)
	e.write(code, dst, pair, e.location(second), 0)
	return dst
}

// spent reports whether v is in registers that it no longer needs.
func (e *encoder) spent(v value) bool { return v != none && e.pairOf[v] >= 0 && len(e.uses[v]) == 0 }

func (e *encoder) destination(o operation) int {
	if i := slices.IndexFunc(o.args[:], e.spent); i >= 0 {
		return e.pairOf[o.args[i]]
	}
	// A constant that was loaded for this operation is not worth a pair.
	for _, a := range o.args {
		if a != none && e.pairOf[a] >= 0 && e.homes[a].base == baseConstants {
			return e.evict(e.pairOf[a])
		}
	}
	return e.free()
}

// retire frees what v holds, if nothing more reads it.
func (e *encoder) retire(v value) {
	if v == none || len(e.uses[v]) > 0 {
		return
	}
	if p := e.pairOf[v]; p >= 0 {
		e.holds[p], e.pairOf[v] = none, -1
	}
	if e.homes[v].base == baseScratch {
		e.spare, e.homes[v] = append(e.spare, e.homes[v]), address{}
	}
}

func (e *encoder) location(v value) address {
	if e.pairOf[v] >= 0 {
		return address{offset: int32(e.pairOf[v])}
	}
	return e.homes[v]
}

func (e *encoder) load(v value) int {
	if e.pairOf[v] < 0 {
		p := e.free()
		e.write(vmovupd, p, -1, e.homes[v], 0)
		e.holds[p], e.pairOf[v] = v, p
	}
	return e.pairOf[v]
}

// free returns an empty pair, and pins it for the operation at hand.
func (e *encoder) free() int {
	best, latest := 0, value(-1)
	for p, v := range e.holds {
		if e.pinned[p] {
			continue
		}
		next := value(math.MaxInt32)
		if v != none {
			next = e.uses[v][0]
		}
		if next > latest {
			best, latest = p, next
		}
	}
	e.pinned[best] = true
	return e.evict(best)
}

func (e *encoder) evict(p int) int {
	v := e.holds[p]
	if v == none {
		return p
	}
	if e.homes[v].base == 0 {
		if last := len(e.spare) - 1; last >= 0 {
			e.homes[v], e.spare = e.spare[last], e.spare[:last]
		} else {
			e.homes[v] = address{baseScratch, e.spills * groupBytes}
			e.spills++
		}
		e.write(vstore, p, -1, e.homes[v], 0)
	}
	e.holds[p], e.pairOf[v] = none, -1
	return p
}

// write appends an instruction for each register of the pairs. first is −1 if there is no such operand.
func (e *encoder) write(o opcode, dst, first int, second address, mask int) {
	for half := range 2 {
		reg, vvvv, rm, offset := byte(2*dst+half), byte(max(2*first+half, 0)), second.base, second.offset
		if second.base == 0 {
			rm = byte(2*int(second.offset) + half)
		} else if second.base != baseConstants {
			offset += int32(half * vectorBytes)
		}
		last := ^vvvv&15<<3 | 0b101
		if o.wide {
			last |= 0x80
		}
		if o.table == 1 && rm < 8 {
			e.text = append(e.text, 0xC5, ^reg&8<<4|last, o.code)
		} else {
			e.text = append(e.text, 0xC4, ^reg&8<<4|0x40|^rm&8<<2|o.table, last, o.code)
		}
		switch operands := reg&7<<3 | rm&7; {
		case second.base == 0:
			e.text = append(e.text, 0xC0|operands)
		case offset <= math.MaxInt8:
			e.text = append(e.text, 0x40|operands, byte(offset))
		default:
			e.text = binary.LittleEndian.AppendUint32(append(e.text, 0x80|operands), uint32(offset))
		}
		if o == vblendvpd {
			e.text = append(e.text, byte(2*mask+half)<<4)
		} else if o.immediate > 0 {
			e.text = append(e.text, byte(o.immediate-1))
		}
	}
}
