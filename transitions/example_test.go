package transitions_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gnrun/ndp"
	"gnrun/transitions"
)

// The temperature profile that gives most B in the reactions 2A → B → C, and the policy's answer
// to a measured state.
func ExampleSolve() {
	problem := &ndp.Problem{
		Name:     "Batch reactor",
		States:   []ndp.State{{Name: "A", Initial: 1}, {Name: "B"}},
		Controls: []ndp.Control{{Name: "T", Unit: "K", Domain: ndp.Domain{Low: 298, High: 398}}},
		Stages:   20,
		Step:     0.05,
		ODE: func(at *ndp.Point, rates []float64) {
			a, b, temperature := at.X[0], at.X[1], at.U[0]
			formed := 4000 * math.Exp(-2500/temperature) * a * a
			rates[0], rates[1] = -formed, formed-620000*math.Exp(-5000/temperature)*b
		},
		Final: func(at *ndp.Point) float64 { return at.X[1] },
	}
	solution, err := transitions.Solve(context.Background(), problem, transitions.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("B = %.3f, against %.3f at the best constant temperature\n", solution.Objective, solution.Constant.Objective)

	decision, err := solution.Policy.Decide(0, []float64{1, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("start at %.0f K\n", decision.Controls[0])
	// Output:
	// B = 0.610, against 0.606 at the best constant temperature
	// start at 372 K
}
