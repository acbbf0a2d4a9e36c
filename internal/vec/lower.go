//go:build !purego && ((amd64 && (unix || windows)) || (arm64 && (linux || (darwin && !ios) || windows)))

package vec

import (
	"math"
	"sync"
)

// An opcode is an operation that a processor does in one instruction. A comparison gives a mask:
// all bits of a lane where it holds, which is also a NaN, and none where it does not.
type opcode uint8

const (
	inMemory opcode = iota // not an operation, but an input or a constant
	opMove
	opSqrt
	opFloor
	opShiftLeft
	opShiftRight
	opAdd
	opSub
	opMul
	opDiv
	opMin // NaN if the second operand is; if only the first is, processors differ
	opMax
	opAnd
	opOr
	opAddBits // as whole numbers
	opEqual
	opLess
	opLessEq
	opBlend // the first operand, or the second where the third is set
	opMulAdd
	opMulSub
	opMulSubFrom
	ownOpcodes // a processor numbers those that only it has from here
)

// A value is the result of one operation, or something already in memory.
type value int32

const none value = -1

type operation struct {
	args   [3]value
	opcode opcode
	shift  uint8
}

// A listing is operations in which each value is set once.
type listing struct {
	operations []operation
	homes      []address // where a value is, or must be stored; zero for neither
	constants  [][4]uint64
	known      map[operation]value
	constant   map[uint64]value
}

// A register is what lower knows of one of the code's registers. The zero value knows nothing.
type register struct {
	current   value // plus 1
	lastWrite int32
}

// registerTables are all zero. A program may be cut into many short codes that each name a few of
// thousands of registers, so a new table for each would take quadratic time.
var registerTables = sync.Pool{New: func() any { return new([]register) }}

func lower(instrs []Instr, registers int, keep func(int) bool) *listing {
	room := 3*len(instrs)/2 + 16
	l := &listing{
		operations: make([]operation, 0, room), homes: make([]address, 0, room),
		known: map[operation]value{}, constant: map[uint64]value{},
	}
	table := registerTables.Get().(*[]register)
	if len(*table) < registers {
		*table = make([]register, 2*registers)
	}
	regs := *table
	for i := range instrs {
		regs[instrs[i].Dst].lastWrite = int32(i)
	}
	for i := range instrs {
		in, args := &instrs[i], [3]value{none, none, none}
		for j, arg := range in.Args[:in.Op.operands()] {
			if arg.Reg < 0 {
				args[j] = l.number(arg.Const)
				continue
			}
			if regs[arg.Reg].current == 0 {
				regs[arg.Reg].current = 1 + l.at(address{baseRegisters, int32(arg.Reg * regBytes)})
			}
			args[j] = regs[arg.Reg].current - 1
		}
		before := value(len(l.operations))
		v := l.expand(in.Op, args[0], args[1], args[2])
		kept := regs[in.Dst].lastWrite == int32(i) && keep(in.Dst)
		// A store happens where its value is made, and that must be here.
		if kept && v < before {
			v = l.add(operation{opcode: opMove, args: [3]value{v, none, none}})
		}
		if kept {
			l.homes[v] = address{baseRegisters, int32(in.Dst * regBytes)}
		}
		regs[in.Dst].current = v + 1
	}
	for i := range instrs {
		regs[instrs[i].Dst] = register{}
		for _, arg := range instrs[i].Args {
			regs[max(arg.Reg, 0)] = register{}
		}
	}
	registerTables.Put(table)
	return l
}

func (l *listing) add(o operation) value {
	l.operations, l.homes = append(l.operations, o), append(l.homes, address{})
	return value(len(l.operations) - 1)
}

// at returns the value that is at an address.
func (l *listing) at(home address) value {
	v := l.add(operation{opcode: inMemory, args: [3]value{none, none, none}})
	l.homes[v] = home
	return v
}

func (l *listing) bits(b uint64) value {
	v, ok := l.constant[b]
	if !ok {
		v = l.at(address{baseConstants, int32(len(l.constants) * constantBytes)})
		l.constant[b], l.constants = v, append(l.constants, [4]uint64{b, b, b, b})
	}
	return v
}

func (l *listing) number(x float64) value { return l.bits(math.Float64bits(x)) }

// do adds an operation.
func (l *listing) do(code opcode, args ...value) value {
	o := operation{opcode: code, args: [3]value{none, none, none}}
	copy(o.args[:], args)
	return l.add(o)
}

// compare is do for a mask, which is made only once as several choices often share it.
func (l *listing) compare(code opcode, a, b value) value {
	o := operation{opcode: code, args: [3]value{a, b, none}}
	v, ok := l.known[o]
	if !ok {
		v = l.add(o)
		l.known[o] = v
	}
	return v
}

func (l *listing) shift(code opcode, x value, bits uint8) value {
	return l.add(operation{opcode: code, args: [3]value{x, none, none}, shift: bits})
}

var direct = [opCount]opcode{
	Move: opMove, Sqrt: opSqrt, Floor: opFloor, Add: opAdd, Sub: opSub, Mul: opMul, Div: opDiv,
	MulAdd: opMulAdd, MulSub: opMulSub, MulSubFrom: opMulSubFrom,
}

func (l *listing) expand(op Op, a, b, c value) value {
	if v := l.shortcut(op, a, b, c); v != none {
		return v
	}
	truth := func(code opcode) value { return l.orNaN(l.do(opAnd, l.compare(code, a, b), l.number(1)), a, b) }
	switch op {
	case Abs:
		return l.do(opAnd, a, l.bits(1<<63-1))
	case Exponential:
		return l.exp(a)
	case Logarithm:
		return l.log(a)
	case TanhOp:
		return l.tanh(a)
	case RoughPow:
		return l.roughPow(a, b)
	case Min:
		return l.orNaN(l.do(opMin, a, b), a, b)
	case Max:
		return l.orNaN(l.do(opMax, a, b), a, b)
	case Less:
		return truth(opLess)
	case LessEq:
		return truth(opLessEq)
	case Equal:
		return truth(opEqual)
	case Otherwise:
		return l.do(opBlend, b, a, l.compare(opEqual, a, a))
	case Select:
		return l.orNaN(l.do(opBlend, b, c, l.compare(opEqual, a, l.number(0))), a, a)
	}
	return l.do(direct[op], a, b, c)
}
