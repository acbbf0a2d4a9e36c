// Package vec evaluates straight-line numeric code over many lanes at once.
//
// It is an accumulator machine whose every register is 32 numbers wide. With AVX2 and FMA the
// accumulator lives in eight vector registers and each instruction jumps straight to the next,
// so a chain of operations costs about what compiled vector code would. Elsewhere, and under
// the build tag purego, a Go interpreter runs the same code.
//
// NaN always propagates. A truth value is 1 or 0, or NaN when it was decided from a NaN.
package vec

// Width is the number of lanes in a register.
const Width = 32

// A Reg holds one number per lane.
type Reg [Width]float64

// An Op changes the accumulator x, using the registers a and b. In a name, K marks the operand
// that must hold the same number in every lane, which saves loading all of it.
type Op uint8

// The order is that of the table in machine_amd64.s.
const (
	halt        Op = iota
	Load           // a
	LoadK          // a
	Store          // x, and a = x
	Add            // x + a
	AddK           // x + a
	Sub            // x − a
	SubFrom        // a − x
	SubFromK       // a − x
	Mul            // x · a
	MulK           // x · a
	Div            // x / a
	DivInto        // a / x
	Square         // x · x
	LoadAddK       // a + b
	LoadMul        // a · b
	LoadMulK       // a · b
	MulAdd         // x · a + b
	MulKAdd        // x · a + b
	MulAddK        // x · a + b
	MulSub         // x · a − b
	MulSubFrom     // b − x · a
	AddMul         // x + a · b
	AddMulK        // x + a · b
	SubMul         // x − a · b
	Min            // the lesser of x and a
	Max            // the greater of x and a
	Less           // x < a
	LessEq         // x ≤ a
	Greater        // x > a
	GreaterEq      // x ≥ a
	Equal          // x = a
	Select         // a if x is true, else b
	Otherwise      // x, or a where x is NaN
	Abs            // |x|
	Sqrt           // √x
	Floor          // ⌊x⌋
	Exponential    // eˣ; may be 0 where that is below 1e-307
	Logarithm      // ln x
	TanhOp         // tanh x
	opCount
)

// An Instr is one operation and the numbers of its registers.
type Instr struct {
	Op   Op
	A, B int
}

// Code is a sequence of instructions, ready to run. Goroutines may share it.
type Code struct {
	instrs    []Instr
	threaded  []thread
	registers int
}

// A thread is an instruction as the assembly reads it: a handler's address and byte offsets.
type thread struct {
	handler uintptr
	a, b    uint32
}

// Assemble prepares instructions for running. It keeps the slice.
func Assemble(instrs []Instr) *Code {
	c := &Code{instrs: instrs, registers: 1}
	for _, in := range instrs {
		if in.A < 0 || in.B < 0 || in.Op == halt || in.Op >= opCount {
			panic("vec: malformed instruction")
		}
		c.registers = max(c.registers, in.A+1, in.B+1)
	}
	if Accelerated {
		c.threaded = threadCode(instrs)
	}
	return c
}

// Run executes the code on the first n lanes, at most Width; it may change the other lanes too.
// Bit i of the result is set if lane i of the accumulator ends up other than 0.
func (c *Code) Run(regs []Reg, n int) uint32 {
	_ = regs[c.registers-1]
	if c.threaded != nil {
		return runThreaded(&c.threaded[0], &regs[0], n) & uint32(1<<uint64(n)-1)
	}
	return interpret(c.instrs, regs, n)
}

var (
	expCode  = Assemble([]Instr{{Op: Load}, {Op: Exponential}, {Op: Store}})
	tanhCode = Assemble([]Instr{{Op: Load}, {Op: TanhOp}, {Op: Store}})
)

// Exp sets dst[i] to e to the power src[i]. The slices may be the same.
func Exp(dst, src []float64) { apply(expCode, dst, src) }

// Tanh sets dst[i] to the hyperbolic tangent of src[i]. The slices may be the same.
func Tanh(dst, src []float64) { apply(tanhCode, dst, src) }

func apply(c *Code, dst, src []float64) {
	var regs [1]Reg
	for lo := 0; lo < len(src); lo += Width {
		n := copy(regs[0][:], src[lo:])
		c.Run(regs[:], n)
		copy(dst[lo:lo+n], regs[0][:])
	}
}
