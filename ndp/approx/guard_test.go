package approx

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearchMatchesBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 3))
	for range 40 {
		n, z := 1+r.IntN(700), make([][]float64, 1+r.IntN(6))
		for j := range z {
			z[j] = normals(r, n)
		}
		c := newCloud(make(frame, len(z)), z)
		c.index(64)
		q := make([]float32, len(z))
		for j := range q {
			q[j] = 2 * float32(r.NormFloat64())
		}
		want := make([]float32, n)
		for i := range want {
			for j, v := range c.point(i) {
				want[i] += (v - q[j]) * (v - q[j])
			}
		}
		slices.Sort(want)
		var got []float32
		for _, near := range new(neighbourhood).search(&c, q, 9) {
			got = append(got, near.squared)
		}
		same(t, "nine nearest", want[:min(n, 9)], got, 1e-5)
		same(t, "nearest", want[0], new(probe).nearest(c.root, q, far), 1e-5)
	}
}

func TestDensityOnAnEvenLine(t *testing.T) {
	// Spacing 2, with every sample repeated and a constant second input.
	x := [][]float64{{0, 0, 2, 2, 4, 4, 6, 6}, {5, 5, 5, 5, 5, 5, 5, 5}}
	g := must(Density{}.Fit(x))
	got := zeros(4)
	g.Penalty(got, [][]float64{{3, 8, 10, -6}, {5, 5, 50, 5}})
	same(t, "penalties", []float64{0, 0, 1, 4}, got, 1e-5)
	same(t, "outside", []bool{false, true, true},
		[]bool{g.Outside([]float64{7, 5.001}), g.Outside([]float64{20, 5}), g.Outside([]float64{3, 6})}, 0)
}

func TestOnlyDensitySeesAHole(t *testing.T) {
	ring := make([][]float64, 2)
	for i := range 100 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 100)
		ring[0], ring[1] = append(ring[0], 1e-3*cos), append(ring[1], 1e4*sin)
	}
	if !must(Density{}.Fit(ring)).Outside(zeros(2)) {
		t.Error("the density takes the ring's centre as known")
	}
	got := zeros(2)
	must(Hull{}.Fit(ring)).Penalty(got, [][]float64{{0, 3e-3}, {0, 0}})
	same(t, "hull at the centre and at three radii", []float64{0, 4}, got, 1e-9)
}

func TestGuardsSaveAndJudge(t *testing.T) {
	for _, name := range names(extrapolations) {
		t.Run(name, func(t *testing.T) {
			g := must(must(ExtrapolationByName(name)).Fit(reactor(700, 5, 1).X))
			x, alarms := reactor(500, 5, 2).X, 0
			for i := range rows(x) {
				if g.Outside(row(nil, x, i)) {
					alarms++
				}
				x[4][i] *= 1.5
			}
			if alarms > 5 {
				t.Errorf("%d of 500 new points from the same source count as outside", alarms)
			}
			data := must(json.Marshal(g))
			want, got := zeros(500), zeros(500)
			g.Penalty(want, x)
			must(LoadGuard(data)).Penalty(got, x)
			same(t, "loaded guard", want, got, 0)
			if slices.Min(got) == 0 {
				t.Error("a point off the samples' surface has no penalty")
			}
			checkBatches(t, g.Penalty, x)
			checkDamage(t, data, func(data []byte) error {
				g, err := LoadGuard(data)
				if err == nil {
					g.Penalty(got, x)
				}
				return err
			})
		})
	}
}

func TestDensityCoversTheSamplesThatItDrops(t *testing.T) {
	x := reactor(5000, 7, 1).X
	x[2][4321] *= 10
	g, got := must(Density{}.Fit(x)), zeros(5000)
	g.Penalty(got, x)
	if slices.Max(got) > 0 {
		t.Errorf("a sample has the penalty %g", slices.Max(got))
	}
	if kept := g.(*density).len(); kept > 1000 {
		t.Errorf("%d samples are kept", kept)
	}
}
