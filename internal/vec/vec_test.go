package vec

import (
	"math"
	"math/rand/v2"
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
	uniform := map[Op]int{LoadK: 1, AddK: 1, SubFromK: 1, MulK: 1, MulKAdd: 1, LoadAddK: 2, LoadMulK: 2, MulAddK: 2, AddMulK: 2}
	r := rand.New(rand.NewPCG(1, 2))
	for op := Load; op < opCount; op++ {
		instrs := []Instr{{Op: Load}, {op, 1, 2}, {Op: Store, A: 3}}
		code := Assemble(instrs)
		fused := op >= MulAdd && op <= SubMul
		for trial := range 600 {
			var got [4]Reg
			for i := range 3 {
				for lane := range Width {
					got[i][lane] = draw(r)
					if i > 0 && uniform[op] == i {
						got[i][lane] = got[i][0]
					}
				}
			}
			given, want, n := got, got, 1+trial%Width
			gotMask, wantMask := code.Run(got[:], n), interpret(instrs, want[:], n)
			if gotMask != wantMask && !fused && op != Exponential {
				t.Fatalf("op %d: mask %b, want %b", op, gotMask, wantMask)
			}
			for lane := range n {
				x, a, b := given[0][lane], given[1][lane], given[2][lane]
				g, w := got[3][lane], want[3][lane]
				room := 0.0
				switch {
				case fused && max(math.Abs(x), math.Abs(a), math.Abs(b)) >= 1e300:
					continue // a fused product does not overflow
				case fused:
					room = 1e-15*(math.Abs(x*a)+math.Abs(a*b)+math.Abs(w)) + 1e-307
				case op == Exponential && x > 709 && x < 709.78:
					w = math.Exp(x/2) * math.Exp(x/2) // math.Exp overflows early on amd64
					room = 2e-15 * w
				case op == Logarithm && x > 0 && x < 1e-307:
					w = math.Log(x*0x1p100) - 100*math.Ln2 // and math.Log misreads subnormal numbers
					room = -2e-15 * w
				case op >= Exponential:
					room = 2e-15*math.Abs(w) + 1e-307
				}
				if g != w && !(math.IsNaN(g) && math.IsNaN(w)) && !(math.Abs(g-w) <= room && !math.IsInf(w, 0)) {
					t.Fatalf("op %d on x=%v a=%v b=%v: got %v, want %v", op, x, a, b, g, w)
				}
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
		Exp(e, src)
		Tanh(h, src)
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
		Tanh(dst, src)
	}
}
