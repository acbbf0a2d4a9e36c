//go:build !purego && ((amd64 && (unix || windows)) || (arm64 && (linux || (darwin && !ios) || windows)))

package vec

import (
	"math"
	"slices"
)

// A value fills a pair of vector registers, which hold one group of lanes. Working on two registers
// at once hides half of each latency.
const (
	groupBytes    = 2 * vectorBytes
	regBytes      = 8 * Width
	constantBytes = 32
)

// An address is a base register, by the processor's number for it, and an offset. Base 0 is nowhere.
type address struct {
	base   byte
	offset int32
}

// never is the next use of a value that has no more.
const never value = math.MaxInt32

// An encoder assigns registers and writes instructions. When it runs out of registers it gives up
// the value that is needed latest (Belady's rule). Its methods emit, move, read and write, in
// encode_ARCH.go, are the processor's own.
type encoder struct {
	*listing
	text    []byte
	nextUse []value // by value: the next operation to read it
	pairOf  []int8  // by value; −1 when it is only in memory
	holds   [pairs]value
	pinned  [pairs]bool
	spills  int32
	spare   []address
}

func encode(l *listing) (text []byte, spills int) {
	n := len(l.operations)
	e := &encoder{listing: l, text: make([]byte, 0, 24*n), nextUse: slices.Repeat([]value{never}, n), pairOf: slices.Repeat([]int8{-1}, n)}
	for p := range e.holds {
		e.holds[p] = none
	}
	laterUse := make([][3]value, n) // by operation: the next use of each operand after it
	for v, o := range slices.Backward(l.operations) {
		for i, a := range o.args {
			if a != none {
				laterUse[v][i] = e.nextUse[a]
			}
		}
		for _, a := range o.args {
			if a != none {
				e.nextUse[a] = value(v)
			}
		}
	}
	for v, o := range l.operations {
		if o.opcode != inMemory {
			e.operation(value(v), o, laterUse[v])
		}
	}
	return append(e.text, ret...), int(e.spills)
}

func (e *encoder) operation(v value, o operation, laterUse [3]value) {
	e.pinned = [pairs]bool{}
	for i, a := range o.args {
		if a == none {
			continue
		}
		e.nextUse[a] = laterUse[i]
		if e.inPair(a) {
			e.pinned[e.pairOf[a]] = true
		}
	}
	dst := e.emit(o)
	for _, a := range o.args {
		e.retire(a)
	}
	e.holds[dst], e.pairOf[v] = v, dst
	if e.homes[v].base != 0 {
		e.write(dst, e.homes[v])
	}
	e.retire(v)
}

func (e *encoder) inPair(v value) bool { return e.pairOf[v] >= 0 }

// spent reports whether v is in registers that it no longer needs.
func (e *encoder) spent(v value) bool { return v != none && e.inPair(v) && e.nextUse[v] == never }

// destination returns the pair for the result of an operation that overwrites no operand.
func (e *encoder) destination(o operation) int8 {
	for _, a := range o.args {
		if e.spent(a) {
			return e.pairOf[a]
		}
	}
	// Where operands may be in memory, a constant that was loaded for this operation is not worth a pair.
	for _, a := range o.args {
		if memoryOperands && a != none && e.inPair(a) && e.homes[a].base == baseConstants {
			return e.evict(e.pairOf[a])
		}
	}
	return e.free()
}

// overwritable returns a pair with v in it, for an instruction to overwrite: its own if it is spent, or else a copy.
func (e *encoder) overwritable(v value) int8 {
	if e.spent(v) {
		return e.pairOf[v]
	}
	p := e.free()
	if e.inPair(v) {
		e.move(p, e.pairOf[v])
	} else {
		e.read(p, e.homes[v])
	}
	return p
}

// victim picks the operand to overwrite, where any will do: one that is spent, or else one that must be read anyway.
func (e *encoder) victim(o operation) int {
	if i := slices.IndexFunc(o.args[:], e.spent); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(o.args[:], func(a value) bool { return !e.inPair(a) }))
}

// retire frees what v holds, if nothing more reads it.
func (e *encoder) retire(v value) {
	if v == none || e.nextUse[v] != never {
		return
	}
	if e.inPair(v) {
		e.holds[e.pairOf[v]], e.pairOf[v] = none, -1
	}
	if e.homes[v].base == baseScratch {
		e.spare, e.homes[v] = append(e.spare, e.homes[v]), address{}
	}
}

// load returns the pair that holds v, reading it if need be.
func (e *encoder) load(v value) int8 {
	if !e.inPair(v) {
		p := e.free()
		e.read(p, e.homes[v])
		e.holds[p], e.pairOf[v] = v, p
	}
	return e.pairOf[v]
}

// free returns an empty pair, and pins it for the operation at hand.
func (e *encoder) free() int8 {
	best, latest := 0, none
	for p, v := range &e.holds {
		if e.pinned[p] {
			continue
		}
		if v == none {
			best = p
			break
		}
		if e.nextUse[v] > latest {
			best, latest = p, e.nextUse[v]
		}
	}
	e.pinned[best] = true
	return e.evict(int8(best))
}

func (e *encoder) evict(p int8) int8 {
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
		e.write(p, e.homes[v])
	}
	e.holds[p], e.pairOf[v] = none, -1
	return p
}
