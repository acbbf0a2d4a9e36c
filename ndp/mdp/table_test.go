package mdp

import (
	"runtime"
	"strings"
	"testing"

	"gnrun/ndp"
)

// GOMAXPROCS follows a container's limit, so it may grow at any time. Here it does between the stages.
func TestThreadsMayBeAddedDuringASolve(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const states, stages = 4000, 3
	m := must(Of(background, must(ndp.Compile(&ndp.Problem{
		States:   []ndp.State{{Name: "x", Domain: ndp.Domain{Values: counting(states)}}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{Values: counting(2)}}},
		Stages:   stages,
		Next: func(at *ndp.Point, next []float64) {
			if at.Stage == 0 && at.X[0] == 0 {
				runtime.GOMAXPROCS(8)
			}
			runtime.Gosched() // so that the new workers get their turn
			next[0] = at.X[0]
		},
		Running: func(at *ndp.Point) float64 { return at.U[0] },
	}))))
	if got := must(m.Guess(0).Sweep(background, false, 0)).Values[0]; got != stages {
		t.Errorf("got the value %g, want %d", got, stages)
	}
}

func TestAProblemMustStayThatOfItsTable(t *testing.T) {
	p := must(Table{States: 1, Actions: 1, Discount: 0.5, Row: func(_, _ int, r *Row) {
		r.Action(0, 1)
		r.Outcome(0, 1)
	}}.Problem(background))
	p.Stages = 3
	if _, err := Of(background, must(ndp.Compile(p))); err == nil || !strings.Contains(err.Error(), "change the table") {
		t.Errorf("got %v, want the advice to change the table", err)
	}
}
