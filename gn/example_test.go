package gn_test

import (
	"context"
	"fmt"
	"log"

	"gnrun/gn"
)

// A net built in Go, with a function of its own, taken one step at a time.
func Example() {
	net := &gn.Net{
		Places: []gn.Place{{Name: "work", Set: []gn.Assign{{Name: "n", Expr: gn.E("halve(n)")}}}},
		Transitions: []gn.Transition{{
			Name:    "Z",
			Outputs: gn.Refs("work", "done"),
			Matrix: []gn.Row{{From: "work", Cells: []gn.Cell{
				{To: "work", When: gn.E("n > 1")},
				{To: "done", When: gn.E("n <= 1")},
			}}},
		}},
		Tokens: []gn.Entry{{Place: gn.Ref{Name: "work"}, Chars: []gn.Field{{Name: "n", Value: gn.Number(4)}}}},
	}
	halve := gn.Func{Name: "halve", MinArgs: 1, MaxArgs: 1, Call: func(_ *gn.Call, args []gn.Value) (gn.Value, error) {
		n, _ := args[0].Number()
		return gn.Number(n / 2), nil
	}}
	program, err := gn.Compile(net, gn.Options{Library: gn.Library{Funcs: []gn.Func{halve}}})
	if err != nil {
		log.Fatal(err)
	}
	run, err := program.Start(gn.RunOptions{})
	for more := true; more && err == nil; {
		more, err = run.Step(context.Background())
		for _, place := range run.Marking() {
			for _, token := range place.Tokens {
				fmt.Println(token.Name, "is in", place.Name, "with", token.Chars)
			}
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// α is in work with [{n 4}]
	// α is in work with [{n 2}]
	// α is in work with [{n 1}]
	// α is in done with [{n 1}]
}
