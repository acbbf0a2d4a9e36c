package sampled

import (
	"encoding/json"
	"math"
	"testing"

	"gnrun/ndp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// regulator is x' = x + u with the cost x² + u² over three stages. By the Riccati recursion the
// least cost is 1.6x², and the first control −0.6x.
func regulator() *ndp.Problem {
	return &ndp.Problem{
		States:   []ndp.State{{Name: "x", Initial: 1, Domain: ndp.Domain{Low: -1, High: 1}}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{Low: -1, High: 1}}},
		Stages:   3, Minimize: true,
		Next:    func(at *ndp.Point, next []float64) { next[0] = at.X[0] + at.U[0] },
		Running: func(at *ndp.Point) float64 { return at.X[0]*at.X[0] + at.U[0]*at.U[0] },
	}
}

func solveFinite(t *testing.T, a *Approximation) *Policy {
	return a.Policy(must(a.Model.Guess(0).Sweep(t.Context(), false, 1e-9)))
}

func iterate(t *testing.T, m *ndp.Model, actor bool) *Policy {
	l := must(Survey(t.Context(), m, "quadratic", 0, 1))
	for update := range uint64(4) {
		l = must(l.FitCritic(t.Context(), update))
		if actor {
			l = must(l.FitActor(t.Context(), update))
		} else {
			l = must(l.LookAhead())
		}
		l = must(must(l.Judge(t.Context())).Explore(t.Context(), update))
	}
	return must(l.Policy())
}

var methods = map[string]func(*testing.T, *ndp.Model) *Policy{
	"grid": func(t *testing.T, m *ndp.Model) *Policy { return solveFinite(t, must(Grid(t.Context(), m, 0, 0, 1))) },
	"kernel": func(t *testing.T, m *ndp.Model) *Policy {
		return solveFinite(t, must(Kernel(t.Context(), m, 200, 21, 1)))
	},
	"critic": func(t *testing.T, m *ndp.Model) *Policy { return iterate(t, m, false) },
	"actor":  func(t *testing.T, m *ndp.Model) *Policy { return iterate(t, m, true) },
}

func TestMethodsReachKnownOptima(t *testing.T) {
	for name, c := range map[string]struct {
		change        func(*ndp.Problem)
		cost, control float64
	}{
		"free": {func(*ndp.Problem) {}, 1.6, -0.6},
		// After a first control of −0.4, two stages from x = 0.6 cost 1.5x².
		"not allowed": {func(p *ndp.Problem) { p.Allowed = func(at *ndp.Point) bool { return at.U[0] >= -0.4001 } }, 1.7, -0.4},
		// With x held at 0.5, the stages cost 1.25, 0.25 and 0.25.
		"constrained": {func(p *ndp.Problem) {
			p.Constraints = []ndp.Constraint{{Name: "floor", Slack: func(at *ndp.Point) float64 { return at.X[0] - 0.4999 }}}
		}, 1.75, -0.5},
	} {
		p := regulator()
		c.change(p)
		m := must(ndp.Compile(p))
		for method, solve := range methods {
			t.Run(name+"/"+method, func(t *testing.T) {
				policy := solve(t, m)
				score, d := must(policy.Score(t.Context(), 1)), must(policy.Decide(0, []float64{1}))
				costError, controlError := 0.01, 0.06
				if method == "kernel" && name == "constrained" {
					// It averages over nodes on both sides of the bound, so it may keep one level of 0.1 away.
					costError, controlError = 0.03, 0.11
				}
				if math.Abs(score.Objective/c.cost-1) > costError || math.Abs(d.Controls[0]-c.control) > controlError || !d.Feasible || d.Outside {
					t.Errorf("got the cost %g and %+v, want %g and the control %g", score.Objective, d, c.cost, c.control)
				}
				loaded := must(LoadPolicy(m, must(json.Marshal(policy))))
				if again := must(loaded.Decide(0, []float64{1})); again.Controls[0] != d.Controls[0] || again.Value != d.Value {
					t.Errorf("got %+v after saving, and %+v before", again, d)
				}
			})
		}
	}
}

// Noise of variance σ² on the state adds (1.5 + 1)σ² to the cost, and leaves the controls as they are.
func TestAGridExpectsOverTheNoise(t *testing.T) {
	p := regulator()
	p.Noise = []ndp.Noise{{Name: "w", Values: []float64{-0.2, 0.2}, Probabilities: []float64{0.5, 0.5}}}
	p.Next = func(at *ndp.Point, next []float64) { next[0] = at.X[0] + at.U[0] + at.W[0] }
	policy := solveFinite(t, must(Grid(t.Context(), must(ndp.Compile(p)), 0, 41, 1)))
	if d := must(policy.Decide(0, []float64{1})); math.Abs(d.Value-1.7) > 0.005 || math.Abs(d.Controls[0]+0.6) > 0.03 {
		t.Errorf("got %+v, want the value 1.7 and the control -0.6", d)
	}
}

func TestAStateWithoutControlsIsAnError(t *testing.T) {
	p := regulator()
	p.Allowed = func(at *ndp.Point) bool { return at.X[0] < 5 }
	for method, solve := range methods {
		if d, err := solve(t, must(ndp.Compile(p))).Decide(0, []float64{6}); err == nil {
			t.Errorf("%s: got %+v, want an error", method, d)
		}
	}
}

// The level is u + w, with w uniform on ±1, and must stay under 1. So no control above 0 is safe,
// although the noise's scenarios stop short of 1.
func TestAConstraintHoldsAgainstAllOfTheNoise(t *testing.T) {
	m := must(ndp.Compile(&ndp.Problem{
		States:      []ndp.State{{Name: "x"}},
		Controls:    []ndp.Control{{Name: "u", Domain: ndp.Domain{Low: -1, High: 1}}},
		Noise:       []ndp.Noise{{Name: "w", Inverse: func(p float64) float64 { return 2*p - 1 }}},
		Constraints: []ndp.Constraint{{Name: "x <= 1", Slack: func(at *ndp.Point) float64 { return 1 - at.X[0] }}},
		Stages:      2,
		Next:        func(at *ndp.Point, next []float64) { next[0] = at.U[0] + at.W[0] },
		Running:     func(at *ndp.Point) float64 { return at.U[0] },
	}))
	for name, solve := range methods {
		policy := solve(t, m)
		if _, err := policy.Score(t.Context(), 1); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if u := must(policy.Decide(0, []float64{0})).Controls[0]; u > 0.001 || u < -0.11 {
			t.Errorf("%s: got the control %g, want one just under 0", name, u)
		}
	}
}
