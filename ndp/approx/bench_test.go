package approx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// reactor imitates the states of a fed-batch process: d inputs of very different
// scales near a curved surface of three dimensions, and a smooth value.
func reactor(n, d int, seed uint64) Samples {
	r := rand.New(rand.NewPCG(seed, 7))
	s := Samples{X: make([][]float64, d)}
	for range n {
		a, b, c := r.Float64(), r.Float64(), r.Float64()
		for j := range s.X {
			k := float64(j)
			v := [3]float64{a, b, c}[j%3] + 0.3*math.Sin(k*a+b)*float64(j/3) + 2
			s.X[j] = append(s.X[j], v*math.Pow(10, float64(j%5*2-3)))
		}
		if d < 3 {
			c = 0.5
		}
		s.Y = append(s.Y, 1000+50*(a/(0.3+a+a*a)*math.Exp(b)-(c-0.4)*(c-b)))
	}
	return s
}

// missOf is the root mean squared error as a share of the targets' deviation.
func missOf(m Model, s Samples) float64 {
	got := zeros(len(s.Y))
	m.Predict(got, s.X)
	var squares float64
	for i, y := range s.Y {
		squares += (got[i] - y) * (got[i] - y)
	}
	return math.Sqrt(squares/float64(len(got))) / scaleOf(s.Y).SD
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func eachSize(b *testing.B, name string, run func(b *testing.B, train, test Samples)) {
	for _, size := range [][2]int{{300, 2}, {300, 5}, {300, 10}, {3000, 5}, {30000, 5}} {
		b.Run(fmt.Sprintf("%s/%dx%d", name, size[0], size[1]), func(b *testing.B) {
			run(b, reactor(size[0], size[1], 1), reactor(5000, size[1], 2))
		})
	}
}

func BenchmarkFit(b *testing.B) {
	for _, a := range approximators {
		eachSize(b, a.name, func(b *testing.B, train, test Samples) {
			var m Model
			for b.Loop() {
				m = must(a.value.Fit(train, Options{}))
			}
			b.ReportMetric(1e3*missOf(m, test), "‰miss")
		})
	}
	for _, e := range extrapolations {
		eachSize(b, e.name, func(b *testing.B, train, _ Samples) {
			for b.Loop() {
				must(e.value.Fit(train.X))
			}
		})
	}
}

func benchBatches(b *testing.B, x [][]float64, f func([]float64, [][]float64)) {
	for _, n := range []int{5, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			dst := zeros(n)
			for b.Loop() {
				f(dst, x)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/point")
		})
	}
}

func BenchmarkPredict(b *testing.B) {
	for _, a := range approximators {
		eachSize(b, a.name, func(b *testing.B, train, test Samples) {
			benchBatches(b, test.X, must(a.value.Fit(train, Options{})).Predict)
		})
	}
	for _, e := range extrapolations {
		eachSize(b, e.name, func(b *testing.B, train, test Samples) {
			for i := range test.X[0] {
				test.X[0][i] *= 1.1 // many candidate states lie outside
			}
			benchBatches(b, test.X, must(e.value.Fit(train.X)).Penalty)
		})
	}
}
