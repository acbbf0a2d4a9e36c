package ndp

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestTheLocalProblemAgreesWithAFineGrid(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		a, b := 0.1+r.Float64(), 0.1+r.Float64()
		cross := 0.8 * (2*r.Float64() - 1) * math.Sqrt(a*b)
		l := localProblem{
			gain:   parabola{slope: []float64{r.NormFloat64(), r.NormFloat64()}, bend: []float64{-a, cross, cross, -b}},
			slacks: []parabola{{height: r.Float64(), slope: []float64{r.NormFloat64(), r.NormFloat64()}, bend: []float64{-0.2, 0, 0, -0.2}}},
			prices: []float64{1000}, low: []float64{-1, -2}, high: []float64{2, 1},
		}
		best := math.Inf(-1)
		for i := range 61 * 61 {
			if d := []float64{-1 + float64(i%61)/20, -2 + float64(i/61)/20}; l.slacks[0].at(d) >= 0 {
				best = max(best, l.gain.at(d))
			}
		}
		d := make([]float64, 2)
		if l.solve(d); l.slacks[0].at(d) < 0 || l.gain.at(d) < best-1e-3 {
			t.Errorf("trial %d: got %g with slack %g, want at least %g", trial, l.gain.at(d), l.slacks[0].at(d), best)
		}
	}
}

func TestScenariosHaveTheMomentsOfTheNoise(t *testing.T) {
	for count := 1; count <= 9; count++ {
		m := &Model{Problem: Problem{Step: 1}}
		for i := range count {
			m.Noise = append(m.Noise, Noise{Inverse: distuv.Normal{Mu: float64(i), Sigma: 2}.Quantile})
		}
		s := newScenarios(m)
		for i, values := range s.values {
			if mean, sd := stat.PopMeanStdDev(values, s.weights); math.Abs(mean-float64(i)) > 1e-9 || math.Abs(sd-2) > 0.01 {
				t.Errorf("noise %d of %d: got mean %g and deviation %g", i, count, mean, sd)
			}
			for _, other := range s.values[:i] {
				if c := stat.Correlation(values, other, s.weights); math.Abs(c) > 1e-9 {
					t.Errorf("noise %d of %d: got the correlation %g with another", i, count, c)
				}
			}
		}
	}
}

// With x' = x + u + w, the cost x² + u² and the final cost x², the last stage is worth
// 1.5x² + σ², and the one before it 1.6x² + 2.5σ².
func TestBackupsFollowTheRiccatiRecursion(t *testing.T) {
	const variance = 0.04
	task, err := NewTask(compiled(t, &Problem{
		States:   []State{{Name: "x", Domain: Domain{Low: -2, High: 2}}},
		Controls: []Control{{Name: "u", Domain: Domain{Low: -3, High: 3}}},
		Noise:    []Noise{{Name: "w", Values: []float64{-0.2, 0.2}, Probabilities: []float64{0.5, 0.5}}},
		Stages:   2, Minimize: true,
		Next:    func(at *Point, next []float64) { next[0] = at.X[0] + at.U[0] + at.W[0] },
		Running: func(at *Point) float64 { return at.X[0]*at.X[0] + at.U[0]*at.U[0] },
		Final:   func(at *Point) float64 { return at.X[0] * at.X[0] },
	}), Settings{})
	if err != nil {
		t.Fatal(err)
	}
	samples, err := task.Simulate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	bellman := &Bellman{}
	for iteration, want := range [][2]float64{{1.5, variance}, {1.6, 2.5 * variance}} {
		targets, err := task.Backup(t.Context(), samples, bellman, iteration)
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range targets.Features[0] {
			if cost := want[0]*x*x + want[1]; math.Abs(targets.Values[i]+cost) > 0.01*(1+cost) {
				t.Fatalf("stage %d, x = %g: got the cost %g, want %g", targets.Stage, x, -targets.Values[i], cost)
			}
		}
		before := bellman
		if bellman, err = task.Fit(t.Context(), targets, 1); err != nil || before.Fitted() != iteration {
			t.Fatalf("got error %v, or the earlier function changed", err)
		}
	}
}
