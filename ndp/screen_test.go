package ndp_test

import (
	"strings"
	"testing"

	"gnrun/ndp"
	"gnrun/ndp/problemfile"
)

// The tank's level stays within 0 and 4, and its offset goes down to -5.
const tank = `
states: {level: 1, offset: 0, age: 0}
controls: {u: [0, 2]}
next: {level: level/2 + u, offset: offset + u - 1, age: age + 1}
horizon: {stages: 5}
constraints: [level <= 3, age >= 1, level + u <= 3.1]
minimize: {running: u}
`

func TestScreen(t *testing.T) {
	problem, err := problemfile.Parse(ndp.Source{File: "tank.yaml", Text: tank})
	if err != nil {
		t.Fatal(err)
	}
	screen, err := ndp.NewScreen(problem)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		stage int
		state []float64
		want  string
	}{
		{0, []float64{1, 0, 0}, ""}, // the problem's own start breaks age >= 1
		{2, []float64{3, -20, 2}, ""},
		{2, []float64{-0.1, 0, 2}, ""},
		{2, []float64{-1, 0, 2}, "never makes level negative"},
		{2, []float64{1, -9999, 2}, "offset is far"},
		{2, []float64{1, 9999, 2}, "offset is far"},
		{0, []float64{3.5, 0, 0}, "breaks level <= 3"},
		{2, []float64{1, 0, 0}, "breaks age >= 1"},
	} {
		d := ndp.Decision{Feasible: true, Outside: true}
		why := screen.Judge(c.stage, c.state, &d)
		if d.Feasible != (c.want == "") || !strings.Contains(why, c.want) {
			t.Errorf("stage %d, %v: got feasible %v and %q, want %q", c.stage, c.state, d.Feasible, why, c.want)
		}
	}
}
