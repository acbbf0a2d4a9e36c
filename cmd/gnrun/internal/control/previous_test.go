package control

import (
	"context"
	"strings"
	"testing"

	"gnrun/ndp"
)

// ramp answers prev(u) + x, and gives as its value how many rows it has had since it began.
type ramp struct {
	problem *ndp.Problem
	rows    float64
}

func (r *ramp) Problem() *ndp.Problem { return r.problem }
func (r *ramp) Begin() ndp.Controller { return &ramp{problem: r.problem} }

func (r *ramp) Decide(_ int, s []float64) (ndp.Decision, error) {
	r.rows++
	return ndp.Decision{Controls: []float64{s[0] + s[1]}, Value: r.rows, Feasible: true, Outside: s[0] < 0}, nil
}

func TestRowsOfARunBelongTogether(t *testing.T) {
	problem := &ndp.Problem{
		States:   []ndp.State{{Name: "x", Initial: 1}, {Name: "prev(u)", Previous: "u", Initial: 50}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{High: 100}}},
		Stages:   9,
		Next:     func(at *ndp.Point, next []float64) { next[0] = at.X[0] + 1 },
		Final:    func(*ndp.Point) float64 { return 0 },
	}
	screen, err := ndp.NewScreen(problem)
	if err != nil {
		t.Fatal(err)
	}
	for input, want := range map[string]string{
		"x\n1\n2\n3\n": "0,51,1 1,53,2 2,56,3",
		"stage,x\n0,1\n1,2\n1,3\n4,1\n0,2\n9,1\n": "0,51,1 1,53,2 1,54,3 4,55,4 0,52,5 9,,,,",
		"x,prev(u)\n1,\n2,10\n3,\n":               "0,51,1 1,12,2 2,15,3",
		"stage,x,Prev(U)\n4,1,\n4,1,7\n5,1,\n":    "4,,,, 4,8,1 5,9,2",
		"stage,x\n0,1\n5,1\n3,1\n":                "0,51,1 5,52,2 3,,,,",
		"x,prev(u)\n1,\n-9999,\n1,51\n":           "0,51,1 1,-9948,2,true,false 2,52,1",
		`{"stage": 3, "x": 1, "prev(u)": 20}`:     `{"stage":3,"controls":{"u":21},"value":1,"outside":false,"feasible":true}`,
		`{"stage": 3, "x": 1}`:                    `{"stage":3,"error":"this run is joined at stage 3, so the value of u before it is unknown"}`,
	} {
		var out, notes strings.Builder
		s := Session{Policy: &ramp{problem: problem}, Screen: screen, In: strings.NewReader(input), Out: &out, Notes: &notes}
		_, err := s.Run(context.Background())
		got := strings.NewReplacer("stage,u,value,outside,feasible\n", "", ",false,true\n", " ", "\n", " ").Replace(out.String())
		if strings.TrimSpace(got) != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", input, got, err, want)
		}
	}
}
