package mdp_test

import (
	"context"
	"fmt"
	"log"

	"gnrun/ndp/mdp"
	"gnrun/transitions"
)

// A machine is good (0) or broken (1). It can be run (0) or repaired (1).
func ExampleTable() {
	ctx := context.Background()
	problem, err := mdp.Table{States: 2, Actions: 2, Discount: 0.9, Row: func(_, state int, r *mdp.Row) {
		if state == 0 {
			r.Action(0, 10)
			r.Outcome(0, 0.8)
			r.Outcome(1, 0.2)
			return
		}
		r.Action(0, 0)
		r.Outcome(1, 1)
		r.Action(1, -20)
		r.Outcome(0, 1)
	}}.Problem(ctx)
	if err != nil {
		log.Fatal(err)
	}
	solution, err := transitions.Solve(ctx, problem, transitions.Options{Method: "value-iteration"})
	if err != nil {
		log.Fatal(err)
	}
	for v := range solution.Values {
		fmt.Printf("state %v: action %v is worth %.4f\n", v.State[0], v.Controls[0], v.Value)
	}
	// Output:
	// state 0: action 0 is worth 54.2373
	// state 1: action 1 is worth 28.8136
}
