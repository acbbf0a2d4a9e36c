package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// longCode is like the derivatives of a model: mostly products and sums of recent values, and a third
// of them of values from anywhere. Its numbers stay between -1 and 1.
func longCode(length, registers int) []Instr {
	r := rand.New(rand.NewPCG(uint64(length), 4))
	var instrs []Instr
	operand := func() Operand {
		if len(instrs) < 8 || r.IntN(3) == 0 {
			return Operand{Reg: r.IntN(registers)}
		}
		return Operand{Reg: instrs[len(instrs)-1-r.IntN(8)].Dst}
	}
	for len(instrs) < length {
		dst, op := r.IntN(registers), [...]Op{MulAdd, MulSub, MulSubFrom, Add, Sub, Max}[r.IntN(6)]
		if r.IntN(100) == 0 {
			op = TanhOp
		}
		instrs = append(instrs, Instr{op, dst, [3]Operand{operand(), operand(), operand()}})
		if r.IntN(4) == 0 {
			instrs = append(instrs, Instr{Max, dst, [3]Operand{{Reg: dst}, {-1, -r.Float64()}}}, Instr{Min, dst, [3]Operand{{Reg: dst}, {-1, r.Float64()}}})
		} else {
			instrs = append(instrs, Instr{Mul, dst, [3]Operand{{Reg: dst}, {-1, 0.5}}})
		}
	}
	return instrs
}

func randomRegs(n int) []Reg {
	r, regs := rand.New(rand.NewPCG(5, 6)), make([]Reg, n)
	for i := range regs {
		for lane := range Width {
			regs[i][lane] = 2*r.Float64() - 1
		}
	}
	return regs
}

func keepOdd(register int) bool { return register%2 == 1 }

// These need every form of address, for registers, spills and constants alike.
func TestLongCodeMatchesThePortableMachine(t *testing.T) {
	for _, registers := range []int{300, 8000, 70000} {
		instrs, got := longCode(50000, registers), randomRegs(registers)
		code, want := Assemble(instrs, keepOdd), slices.Clone(got)
		if Accelerated && code.native == nil {
			t.Fatal("got no machine code")
		}
		code.Run(got, make([]Reg, code.Scratch()), Width)
		newPortable(instrs).run(want, Width)
		for i := 1; i < registers; i += 2 {
			for lane := range Width {
				if !(math.Abs(got[i][lane]-want[i][lane]) < 1e-12) {
					t.Fatalf("register %d of %d: got %v, want %v", i, registers, got[i][lane], want[i][lane])
				}
			}
		}
	}
}

func BenchmarkLongCode(b *testing.B) {
	for _, length := range []int{500, 5000, 50000, 500000} {
		instrs, regs := longCode(length, length/10), randomRegs(length/10)
		perInstr := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*length), "ns/instr") }
		b.Run(fmt.Sprint("assemble/", length), func(b *testing.B) {
			for b.Loop() {
				Assemble(instrs, keepOdd)
			}
			perInstr(b)
		})
		b.Run(fmt.Sprint("run/", length), func(b *testing.B) {
			code := Assemble(instrs, keepOdd)
			scratch := make([]Reg, code.Scratch())
			for b.Loop() {
				code.Run(regs, scratch, Width)
			}
			perInstr(b)
		})
	}
}
