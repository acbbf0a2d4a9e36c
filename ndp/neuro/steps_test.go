package neuro

import (
	"math"
	"testing"

	"gnrun/ndp"
)

// With x' = x + u + w, the cost x² + u² and the final cost x², the last stage is worth
// 1.5x² + σ², and the one before it 1.6x² + 2.5σ².
func TestBackupsFollowTheRiccatiRecursion(t *testing.T) {
	const variance = 0.04
	model, err := ndp.Compile(&ndp.Problem{
		States:   []ndp.State{{Name: "x", Domain: ndp.Domain{Low: -2, High: 2}}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{Low: -3, High: 3}}},
		Noise:    []ndp.Noise{{Name: "w", Values: []float64{-0.2, 0.2}, Probabilities: []float64{0.5, 0.5}}},
		Stages:   2, Minimize: true,
		Next:    func(at *ndp.Point, next []float64) { next[0] = at.X[0] + at.U[0] + at.W[0] },
		Running: func(at *ndp.Point) float64 { return at.X[0]*at.X[0] + at.U[0]*at.U[0] },
		Final:   func(at *ndp.Point) float64 { return at.X[0] * at.X[0] },
	})
	if err != nil {
		t.Fatal(err)
	}
	task, err := NewTask(model, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	samples, err := task.Survey(t.Context(), 1)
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
		bellman, err = task.Fit(t.Context(), targets, 1)
		if err != nil || before.Fitted() != iteration {
			t.Fatalf("got error %v, or the earlier function changed", err)
		}
	}
}
