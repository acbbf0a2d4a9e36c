package transitions

import (
	"math"
	"testing"

	"gnrun/ndp"
)

func TestPathsWithKnownOptima(t *testing.T) {
	for _, c := range []struct {
		name, text      string
		want, tolerance float64
	}{
		// Full force, and then full braking.
		{"least time", `
states: {x: 0, v: 0}
controls: {u: [-1, 1]}
ode: {x: v, v: u}
horizon: {time: [0.1, 20], stages: 10}
minimize: {final: time}
finally: [x == 9, v == 0]`, 6, 1e-6},
		// The Riccati recursion, from a start that any fixed profile takes past 10¹⁰.
		{"a very unstable process", `
states: {x: 1}
controls: {u: [-30, 30]}
next: {x: 2*x + u}
horizon: {stages: 40}
minimize: {running: x^2 + u^2}`, 2 + math.Sqrt(5), 1e-7},
		// The least fuel, as a linear program in SciPy.
		{"a corner in the cost", `
states: {x: 2, v: 1}
controls: {u: [-1, 1]}
ode: {x: v, v: u}
horizon: {time: 8, stages: 32}
minimize: {running: abs(u)}
finally: [x == 0, v == 0]`, 1.76, 1e-4},
		{"a corner in an if", `
states: {x: 0}
controls: {u: [0, 2]}
next: {x: x + u}
horizon: {stages: 4}
maximize: {running: "if(u < 0.7, u, 1.4 - u)"}`, 2.8, 1e-3},
		{"an optimum of 0", `
states: {x: 0, v: 0}
controls: {u: [-5, 5]}
ode: {x: v, v: u - sin(x)}
horizon: {time: 3, stages: 15}
minimize: {final: (x - 1)^2 + v^2}`, 0, 1e-12},
		// The ramp 1, 2, 3, 3 is as fast as the moves may be.
		{"a limit on moves", `
states: {x: 0}
controls: {u: [0, 3]}
ode: {x: u}
horizon: {time: 4, stages: 4}
maximize: {final: x}
constraints: ["abs(u - prev(u)) <= 1"]`, 9, 1e-4},
		// The tank is full, where the root has no value on one side. It is best left so.
		{"a start on the edge of the domain", `
states: {h: 1, y: 0}
controls: {u: [0, 1]}
ode: {h: 0, y: u*(1 - u) + sqrt(1 - h)}
horizon: {time: 2, stages: 4}
maximize: {final: y}`, 0.5, 1e-7},
		// Each switch costs more than a stage on gains, so it is on for the last six, and never off again.
		{"a cost of switching", `
states: {x: 0}
controls: {on: {values: [0, 1]}}
ode: {x: on*(time - 4)}
horizon: {time: 10, stages: 10}
maximize: {final: x, per_stage: "if(on != prev(on), -2, 0)"}`, 18 - 2, 1e-7},
		// u = the set point's slope, which follows it exactly.
		{"a set point from a table", `
states: {x: 0}
controls: {u: [-5, 5]}
ode: {x: u}
horizon: {time: 4, stages: 4}
minimize: {running: "1 + (x - interp(time, [0, 1, 3, 4], [0, 2, 2, -1]))^2"}`, 4, 1e-7},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := solveWithSeed(t, problemOf(t, c.text), 1)
			within(t, "the objective", s.Objective, c.want, c.tolerance)
			if !s.Evidence.Converged {
				t.Errorf("got %+v, want it converged", s.Evidence)
			}
			replay(t, s)
		})
	}
}

// Bryson and Denham's problem costs 4 if the control may change at any time, and a little more in stages.
func TestGoFunctionsStateAllThatAFileCan(t *testing.T) {
	s := solveWithSeed(t, &ndp.Problem{
		States:   []ndp.State{{Name: "x"}, {Name: "v", Initial: 1}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{Low: -10, High: 10}}},
		Stages:   20, Step: 0.05, Minimize: true,
		ODE:      func(at *ndp.Point, rates []float64) { rates[0], rates[1] = at.X[1], at.U[0] },
		PerStage: func(at *ndp.Point) float64 { return 0.025 * at.U[0] * at.U[0] },
		Constraints: []ndp.Constraint{
			{Name: "wall", Slack: func(at *ndp.Point) float64 { return 1.0/9 - at.X[0] }, Scale: 1.0 / 9},
			{Name: "back", Slack: func(at *ndp.Point) float64 { return at.X[0] }, Holds: ndp.Finally, Equal: true},
			{Name: "turned", Slack: func(at *ndp.Point) float64 { return at.X[1] + 1 }, Holds: ndp.Finally, Equal: true},
		},
	}, 1)
	within(t, "the objective", s.Objective, 4.0225005, 2e-5) // IPOPT's
}

func TestASearchThatIsCutShortHasNotConverged(t *testing.T) {
	if s := solveBy(t, "ndp", textbookProblem(t, "ethanol"), "max_updates=1"); s.Evidence.Converged || s.Evidence.Starts != 8 {
		t.Errorf("got %+v, want 8 starts and no convergence", s.Evidence)
	}
}
