package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

var awkward = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2, 1e-310, 1e-300, 1e300, -1e300, 709.7, 709.9, -707, -800, 19, 1e-9,
	math.Inf(1), math.Inf(-1), math.NaN()}

func draw(r *rand.Rand) float64 {
	if r.IntN(4) == 0 {
		return awkward[r.IntN(len(awkward))]
	}
	return r.NormFloat64() * math.Pow(10, float64(r.IntN(5)-2))
}

func TestKernelsMatchThePortableMachine(t *testing.T) {
	if !Accelerated {
		t.Skip("no kernels on this machine")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for op := range opCount {
		instrs := []Instr{{op, 0, [3]Operand{{Reg: 1}, {Reg: 2}, {Reg: 3}}}}
		code, reference := Assemble(instrs, func(int) bool { return true }), newPortable(instrs)
		fused := op >= MulAdd
		for trial := range 600 {
			var got [4]Reg
			for i := range got {
				for lane := range Width {
					got[i][lane] = draw(r)
				}
			}
			want, n := got, 1+trial%Width
			gotMask, wantMask := code.Run(got[:], make([]Reg, code.Scratch()), n), reference.run(want[:], n)
			if code.native == nil || gotMask != wantMask && !fused && op != Exponential && op != RoughPow {
				t.Fatalf("op %d: mask %b, want %b", op, gotMask, wantMask)
			}
			for lane := range n {
				x, a, b := got[1][lane], got[2][lane], got[3][lane]
				g, w := got[0][lane], want[0][lane]
				room := 0.0
				switch {
				case op == RoughPow && !(x > 1e-300 && x < 1e300 && math.Abs(a) <= 0.5):
					continue
				case op == RoughPow:
					room = 0.07 * w
				case fused && max(math.Abs(x), math.Abs(a), math.Abs(b)) >= 1e300:
					continue // a fused product does not overflow
				case fused:
					room = 1e-15*(math.Abs(x*a)+math.Abs(w)) + 1e-307
				case op == Exponential && x > 709 && x < 709.78:
					w = math.Exp(x/2) * math.Exp(x/2) // math.Exp overflows early on amd64
					room = 2e-15 * w
				case op == Logarithm && x > 0 && x < 1e-307:
					w = math.Log(x*0x1p100) - 100*math.Ln2 // and math.Log misreads subnormal numbers
					room = -2e-15 * w
				case op >= Exponential && op <= TanhOp:
					room = 2e-15*math.Abs(w) + 1e-307
				}
				if g != w && !(math.IsNaN(g) && math.IsNaN(w)) && !(math.Abs(g-w) <= room && !math.IsInf(w, 0)) {
					t.Fatalf("op %d on %v, %v, %v: got %v, want %v", op, x, a, b, g, w)
				}
			}
		}
	}
}

// Long programs over many registers make the encoder spill, and use every form of every instruction.
func TestRandomCodeMatchesThePortableMachine(t *testing.T) {
	exact := []Op{Move, Abs, Floor, Add, Sub, Mul, Min, Max, Less, LessEq, Equal, Otherwise, Select, MulAdd, MulSub, MulSubFrom}
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 3))
		got := make([]Reg, 2+r.IntN(40))
		for i := range got {
			for lane := range Width {
				got[i][lane] = float64(r.IntN(7) - 3)
			}
		}
		var instrs []Instr
		for range r.IntN(200) {
			in := Instr{Op: exact[r.IntN(len(exact))], Dst: r.IntN(len(got))}
			for i := range in.Args {
				in.Args[i] = Operand{max(r.IntN(len(got)+4)-4, -1), float64(r.IntN(5) - 2)}
			}
			instrs = append(instrs, in)
			if in.Op == Mul || in.Op >= MulAdd { // small whole numbers round the same, fused or not
				instrs = append(instrs, Instr{Min, in.Dst, [3]Operand{{Reg: in.Dst}, {-1, 9}}}, Instr{Max, in.Dst, [3]Operand{{-1, -9}, {Reg: in.Dst}}})
			}
		}
		keep := func(register int) bool { return register%3 != 1 }
		code, want := Assemble(instrs, keep), slices.Clone(got)
		code.Run(got, make([]Reg, code.Scratch()), Width)
		newPortable(instrs).run(want, Width)
		for i := range got {
			if keep(i) && got[i] != want[i] {
				t.Fatalf("seed %d, register %d: got %v, want %v", seed, i, got[i], want[i])
			}
		}
	}
}

func TestSlicesOfAnyLength(t *testing.T) {
	for _, n := range []int{0, 1, 32, 77} {
		src, e, h := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range src {
			src[i] = float64(i)/10 - 3
		}
		exps(e, src)
		tanhs(h, src)
		for i, x := range src {
			if math.Abs(e[i]/math.Exp(x)-1) > 1e-14 || math.Abs(h[i]-math.Tanh(x)) > 1e-15 {
				t.Errorf("at %v: exp %v, tanh %v", x, e[i], h[i])
			}
		}
	}
}

func BenchmarkTanh(b *testing.B) {
	src, dst := make([]float64, 1024), make([]float64, 1024)
	for b.Loop() {
		tanhs(dst, src)
	}
}

var expCode, tanhCode = unary(Exponential), unary(TanhOp)

func unary(op Op) func() *Code {
	return sync.OnceValue(func() *Code { return Assemble([]Instr{{Op: op}}, func(int) bool { return true }) })
}

func exps(dst, src []float64) { apply(expCode(), dst, src) }

func tanhs(dst, src []float64) { apply(tanhCode(), dst, src) }

func apply(c *Code, dst, src []float64) {
	var regs [2]Reg
	for part := range slices.Chunk(src, Width) {
		copy(regs[0][:], part)
		c.Run(regs[:1], regs[1:], len(part))
		dst = dst[copy(dst[:len(part)], regs[0][:]):]
	}
}
