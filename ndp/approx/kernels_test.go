package approx

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mat"
)

func normals(r *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = r.NormFloat64()
	}
	return v
}

func same[T any](t *testing.T, what string, want, got T, tolerance float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(tolerance, tolerance)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func TestActivationIsTanh(t *testing.T) {
	for x := -20.0; x < 20; x += 0.003 {
		if got := tanh(x); math.Abs(got-math.Tanh(x)) > 7e-6 || math.Abs(got) > 1 {
			t.Fatalf("tanh(%g) = %g, want %g", x, got, math.Tanh(x))
		}
	}
}

func TestKernelsMatchPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		n, d, units := 2+2*r.IntN(6), 1+r.IntN(11), 4+4*r.IntN(5)

		net := network{Units: units, Weights: normals(r, (d+2)*units+d+1)}
		net.Out = scale{1, 2}
		x := make([][]float64, d)
		for j := range x {
			x[j], net.In = normals(r, n), append(net.In, scale{r.Float64(), 0.3})
		}
		net.prepare()
		want, got := zeros(n), zeros(n)
		forwardGo(want[:n-1], x, net.groups, 3)
		forward(got[:n-1], x, net.groups, 3)
		same(t, "forward", want, got, 1e-12)

		stride := roundUp(units+d+1, tile)
		z, root := normals(r, n*d), normals(r, n)
		design, slopes := normals(r, n*stride), zeros(n*units)
		wantDesign, wantSlopes := slices.Clone(design), slices.Clone(slopes)
		hiddenGo(wantDesign, wantSlopes, z, net.Weights, root, stride, d, units)
		hidden(design, slopes, z, net.Weights, root, stride, d, units)
		same(t, "hidden", wantDesign, design, 1e-12)
		same(t, "slopes", wantSlopes, slopes, 1e-12)

		wide := d*units + stride + 4
		want, got = zeros(n*wide), zeros(n*wide)
		jacobianGo(want, design, slopes, net.Weights[:units], n, wide, stride, d, stride)
		jacobian(got, design, slopes, net.Weights[:units], n, wide, stride, d, stride)
		same(t, "jacobian", want, got, 1e-12)

		want = normals(r, 4*stride)
		got = slices.Clone(want)
		stripGo(want, design[4:], design, n, stride, stride, -2)
		strip(got, design[4:], design, n, stride, stride, -2)
		same(t, "strip", want, got, 1e-12)

		blocks, q := make([]block, 3*d), make([]float32, d)
		for b := range blocks {
			for i := range blocks[b] {
				blocks[b][i] = r.Float32()
			}
			q[b%d] = blocks[b][n]
		}
		for skip := range uint32(2) {
			var want, got [3 * blockSize]float32
			least := distancesGo(want[:], blocks, q, skip)
			same(t, "least distance", least, distances(got[:], blocks, q, skip), 1e-6)
			same(t, "distances", want, got, 1e-6)
			if (least == 0) != (skip == 0) {
				t.Fatalf("least distance with skip %d is %g", skip, least)
			}
		}
	}
}

func TestSystemMatchesQR(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, p := range []int{1, 3, 7, 8, 9, 16, 21, 71} {
		const n = 100
		s := newSystem(p, zeros)
		rows := mat.NewDense(n, s.stride, normals(r, n*s.stride))
		var want mat.VecDense
		if err := want.SolveVec(rows.Slice(0, n, 0, p), rows.ColView(p)); err != nil {
			t.Fatal(err)
		}
		s.add(rows.RawMatrix().Data, n)
		got := zeros(p)
		s.solve(got)
		same(t, "solution", want.RawVector().Data, got, 1e-10)
	}
}
