// Package vec evaluates straight-line numeric code over many lanes at once.
//
// On amd64 with AVX2 and FMA, and on arm64, the code is translated to vector instructions. An
// interpreter cannot come close: a step of an integrator is a thousand short operations, and the
// processor mispredicts the jump between every two. Elsewhere, under the build tag purego, and where
// the system forbids making memory executable, a Go interpreter runs the same code.
//
// Translation has three parts, each linear in the length of the code. lower.go writes it as simple
// operations, allocate.go gives their values registers, and only encode_ARCH.go knows the processor.
//
// NaN always propagates. A truth value is 1 or 0, or NaN when it was decided from a NaN.
package vec

// Width is the number of lanes in a register.
const Width = 32

// A Reg holds one number per lane.
type Reg [Width]float64

// An Op makes a number from the operands a, b and c.
type Op uint8

// The operations, in order of the number of their operands.
const (
	Move        Op = iota // a
	Abs                   // |a|
	Sqrt                  // √a
	Floor                 // ⌊a⌋
	Exponential           // eᵃ; may be 0 where that is below 1e-307
	Logarithm             // ln a
	TanhOp                // tanh a
	Add                   // a + b
	Sub                   // a − b
	Mul                   // a · b
	Div                   // a / b
	RoughPow              // aᵇ within 7%, for a from 1e-300 to 1e300 and |b| ≤ ½; it does not propagate NaN
	Min                   // the lesser of a and b
	Max                   // the greater of a and b
	Less                  // a < b
	LessEq                // a ≤ b
	Equal                 // a = b
	Otherwise             // a, or b where a is NaN
	Select                // b if a is true, else c
	MulAdd                // a · b + c
	MulSub                // a · b − c
	MulSubFrom            // c − a · b
	opCount
)

func (op Op) operands() int {
	switch {
	case op < Add:
		return 1
	case op < Select:
		return 2
	}
	return 3
}

// An Operand is a register, or a constant if Reg is negative.
type Operand struct {
	Reg   int
	Const float64
}

// An Instr sets the register Dst.
type Instr struct {
	Op   Op
	Dst  int
	Args [3]Operand
}

// Code is a sequence of instructions, ready to run. Goroutines may share it.
type Code struct {
	registers int
	native    *native
	portable  *portable
}

// Assemble prepares instructions for running. Only the registers for which keep is true are sure
// to be written; the others may never leave the processor.
func Assemble(instrs []Instr, keep func(register int) bool) *Code {
	c := &Code{registers: 1}
	for _, in := range instrs {
		c.registers = max(c.registers, in.Dst+1, in.Args[0].Reg+1, in.Args[1].Reg+1, in.Args[2].Reg+1)
	}
	if Accelerated {
		c.native = compile(instrs, c.registers, keep)
	}
	if c.native == nil {
		c.portable = newPortable(instrs)
	}
	return c
}

// Scratch is the number of spare registers that Run needs.
func (c *Code) Scratch() int {
	if c.native == nil {
		return 0
	}
	return c.native.scratch
}

// Run executes the code on the first n lanes, from 1 to Width; it may change the other lanes too.
// Bit i of the result is set if lane i of register 0 is then other than 0.
func (c *Code) Run(regs, scratch []Reg, n int) uint32 {
	_ = regs[c.registers-1][n-1]
	if c.native != nil {
		return c.native.run(regs, scratch, n)
	}
	return c.portable.run(regs, n)
}
