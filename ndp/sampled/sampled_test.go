package sampled

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInterpolationIsAnAveragerThatIsExactForPlanes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	axes := [][]float64{{-1, 0, 3}, {5}, {0, 1, 2, 10}, {2, 4}}
	plane := func(x []float64) float64 { return 1 + 2*x[0] - x[1] + 3*x[2] - 5*x[3] }
	for range 500 {
		x := []float64{5*r.Float64() - 1.5, 5, 10 * r.Float64(), 2 + 2*r.Float64()}
		got, total := 0.0, 0.0
		for _, c := range locate(axes, single(x), 0, nil) {
			if c.weight < 0 {
				t.Fatalf("%v gives node %d the weight %v", x, c.node, c.weight)
			}
			got, total = got+c.weight*plane(node(axes, c.node, make([]float64, 4))), total+c.weight
		}
		x[0] = min(max(x[0], -1), 3)
		if math.Abs(total-1) > 1e-12 || math.Abs(got-plane(x)) > 1e-12 {
			t.Fatalf("at %v the weights add up to %v and give %v, want 1 and %v", x, total, got, plane(x))
		}
	}
}

func TestValuesAroundRestAscendAndIncludeIt(t *testing.T) {
	for _, rest := range []float64{-4, -3.999, 0.3, 8} {
		for _, n := range []int{2, 3, 12} {
			values := around(rest, -4, 8, n)
			if !slices.Contains(values, rest) || !slices.IsSorted(values) || len(slices.Compact(values)) != n || values[0] < -4.001 || values[n-1] > 8.001 {
				t.Errorf("%d values around %v: got %v", n, rest, values)
			}
		}
	}
}
