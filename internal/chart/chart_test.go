package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestARecordHoldsEveryField(t *testing.T) {
	want := Chart{
		Kind: Heat, Title: "t", Note: "n", XLabel: "x", YLabel: "y", Log: true, LogX: true, Diagonal: true, Steady: true,
		Series: []Series{{"s", []float64{1}, []float64{2}, []float64{3}, Thin}},
		XRange: []float64{0, 1}, YRange: []float64{0, 2}, Range: []float64{0, 3}, XNames: []string{"a"}, YNames: []string{"b"},
		X: []float64{5}, Y: []float64{6}, Cells: [][]float64{{7}}, Labels: [][]string{{"→"}}, Lines: [][]string{{"J", "= 1"}},
	}
	if diff := cmp.Diff([]Chart{want}, From(want.Value())); diff != "" {
		t.Error(diff)
	}
}

func TestThinningKeepsSpikesAndEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n, most := 2+random.IntN(5000), 10+random.IntN(300)
		s := Series{X: counted(nil, n), Y: make([]float64, n)}
		up, down := random.IntN(n), random.IntN(n)
		s.Y[up], s.Y[down] = 9, -9
		got := s.Thinned(most)
		if len(got.Y) > most || len(got.X) != len(got.Y) || !slices.IsSorted(got.X) {
			t.Fatalf("%d points thinned to %d: got x = %v", n, most, got.X)
		}
		for _, i := range []int{0, up, down, n - 1} {
			if k := slices.Index(got.X, float64(i)); k < 0 || got.Y[k] != s.Y[i] {
				t.Fatalf("%d points thinned to %d lost point %d", n, most, i)
			}
		}
		if spread := Spread(n, most); spread[0] != 0 || spread[len(spread)-1] != n-1 || len(slices.Compact(spread)) != min(n, most) {
			t.Fatalf("Spread(%d, %d) = %v", n, most, spread)
		}
	}
}

func TestRoundingKeepsNumbersApart(t *testing.T) {
	xs := []float64{1e9 + 0.1, 1e9 + 0.2, math.NaN(), 1e9 + 0.4}
	if got := Rounded(xs, Digits(xs, 3)); got[0] != xs[0] || got[1] != xs[1] || got[3] != xs[3] {
		t.Errorf("got %v", got)
	}
}

func TestABundleSharesItsInk(t *testing.T) {
	c := Chart{Series: []Series{{Name: "a", Style: Thin}, {Name: "b", Style: Thin}, {Name: "a", Style: Thin}, {Name: "a", Style: Bold}, {}}}
	if got := c.Inks(); !slices.Equal(got, []int{0, 1, 0, 2, 3}) {
		t.Errorf("got %v", got)
	}
}
