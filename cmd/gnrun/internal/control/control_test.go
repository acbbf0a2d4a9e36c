package control

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gnrun/ndp"
)

// rule answers u = 10·x + Vol, and knows x up to 5.
type rule struct{ ndp.Problem }

func (r *rule) Decide(stage int, s []float64) (ndp.Decision, error) {
	if stage >= r.Stages {
		return ndp.Decision{}, fmt.Errorf("got stage %d", stage)
	}
	return ndp.Decision{Controls: []float64{10*s[0] + s[1], s[2]}, Value: 7, Feasible: true, Outside: s[0] > 5}, nil
}

type policy struct{ *rule }

func (p policy) Problem() *ndp.Problem { return &p.rule.Problem }

func newSession(in io.Reader, out, notes io.Writer) *Session {
	modes := ndp.Domain{Values: []float64{0, 1}, Labels: []string{"off", "on"}}
	problem := ndp.Problem{
		States:   []ndp.State{{Name: "x", Unit: "g/L"}, {Name: "Vol"}, {Name: "pump", Domain: modes}},
		Controls: []ndp.Control{{Name: "u", Domain: ndp.Domain{High: 100}}, {Name: "valve", Domain: modes}},
		Stages:   3,
		Next:     func(at *ndp.Point, next []float64) { next[0], next[1], next[2] = at.X[0]+1, at.X[1]+2, 0 },
		Final:    func(*ndp.Point) float64 { return 0 },
	}
	screen, err := ndp.NewScreen(&problem)
	if err != nil {
		panic(err)
	}
	problem.Step = 0.5
	return &Session{Name: "in", In: in, Out: out, Notes: notes, Screen: screen, Policy: policy{&rule{problem}}}
}

func run(input string) (out, notes string, faults int, err error) {
	var o, n strings.Builder
	faults, err = newSession(strings.NewReader(input), &o, &n).Run(context.Background())
	return o.String(), n.String(), faults, err
}

const header = "stage,u,valve,value,outside,feasible\n"

func TestSpellingsGiveOneAnswer(t *testing.T) {
	asCSV := header + "0,17,on,7,false,true\n1,4,off,7,false,true\n"
	asJSON := `{"stage":0,"controls":{"u":17,"valve":"on"},"value":7,"outside":false,"feasible":true}
{"stage":1,"controls":{"u":4,"valve":"off"},"value":7,"outside":false,"feasible":true}
`
	for input, want := range map[string]string{
		"stage,x,Vol,pump\n0,1.5,2,on\n1,0,4,off\n":                                       asCSV,
		"x, Vol, pump\n[g/L], -,\n1.5, 2, on\n0, 4, off":                                  asCSV,
		"\ufeffBatch 7\r\n\r\nSTAGE;vol;X;Pump;note\r\n0;2;1,5;ON;a\r\n;;;;\r\n1;4;0;Off": asCSV,
		"time\tx (g/L)\tVol\tpump\n0.2\t1.5\t2\ton\n0.499\t0\t4\toff\n":                   asCSV,
		`{"x": 1.5, "Vol": 2, "pump": "on"}` + "\n" + `{"x":0,"Vol":4,"pump":"off"}`:      asJSON,
		"\ufeff\r\n " + `{"Stage": 0, "X": "1.5", "vol": 2, "pump": "On", "by": null}` + "\r\n\r\n" +
			`{"time": 0.5, "state": {"x": 0, "Vol": 4, "pump": "off"}}`: asJSON,
	} {
		out, notes, _, err := run(input)
		if diff := cmp.Diff(want, out); diff != "" || notes != "" || err != nil {
			t.Errorf("%q: %v %s\n%s", input, err, notes, diff)
		}
	}
}

func TestFaultsAndNotices(t *testing.T) {
	const columns = "stage,x,Vol,pump\n"
	for _, c := range []struct {
		input, out, said string
		faults           int
	}{
		{columns + "0,9,0,on\n", header + "0,90,on,7,true,true\n", "in:2: this state is outside", 0},
		{columns + "3,1,0,on\n", header + "3,,,,,\n", "the run is over", 0},
		{columns + "0,1 g,0,on\n1,1,0,on\n", header + "0,,,,,\n1,10,on,7,false,true\n", `in:2: got '1 g' for x`, 1},
		{columns + "0,NaN,0,on\n", header + "0,,,,,\n", "want a number", 1},
		{columns + "0,1\n", header + "0,,,,,\n", "no value for Vol", 1},
		{columns + "0,1,5,0,on\n", header + ",,,,,\n", "decimal point", 1},
		{columns + "0.5,1,0,on\n", header + ",,,,,\n", "whole number", 1},
		{columns + "0,1,0,onn\n", header + "0,,,,,\n", `did you mean "on"`, 1},
		{"x,Vol,pump\n?,0,on\n1,0,on\n", header + "0,,,,,\n,,,,,\n", "in:3: the stage of this row is in doubt", 2},
		{"time,x,Vol,pump\n9,1,0,on\n", header + ",,,,,\n", "want 0 to 1.5", 1},
		{"[1, 2, 3]\n", `{"error":"this line is not a JSON object"}` + "\n", `{"stage": …, "x": …`, 1},
		{`{"x": null}`, `{"stage":0,"error":"this row has no value for x"}` + "\n", "no value", 1},
		{"", "", "no states", 0},
		{"1,2,3\n", "", "such as stage,x,Vol,pump", 0},
		{"stage,x (mg/L),Vol,pump\n", "", "no column for x", 0},
		{"Time (min),x,Vol,pump\n", "", "may say when", 0},
		{columns + "0,\"1,0,on\n1,1,0,on\n", header + ",,,,,\n1,10,on,7,false,true\n", "in:2: a quote", 1},
		{"stage,time,x,Vol,pump\n1,0,1,0,on\n1,1.8e9,1,0,on\n", header + ",,,,,\n1,10,on,7,false,true\n", "its time is in stage 0", 1},
		{`{"stage": 0, "Stage": 1, "stage": 2}`, `{"error":"this row gives stage twice"}` + "\n", "twice", 1},
		{`{"x": 1, "state": {"x": 2}}`, `{"error":"this row gives x twice"}` + "\n", "twice", 1},
		{columns + "0,9,-9999,on\n", header + "0,-9909,on,7,true,false\n", "in:2: not feasible: the model never makes Vol negative", 0},
	} {
		out, notes, faults, err := run(c.input)
		if said := fmt.Sprint(notes, err); out != c.out || faults != c.faults || !strings.Contains(said, c.said) {
			t.Errorf("%q: got %q, %d faults and %q; want %q, %d and %q", c.input, out, faults, said, c.out, c.faults, c.said)
		}
	}
}

func TestWhatMayBeATimeIsRefused(t *testing.T) {
	check := func(name string, want bool) {
		for _, input := range []string{name + ",x,Vol,pump\n2,1,0,on\n", `{"` + name + `": 2, "x": 1, "Vol": 0, "pump": "on"}`} {
			out, notes, _, err := run(input)
			if refused := strings.Contains(fmt.Sprint(notes, err), "may say when"); refused != want || refused == strings.Contains(out, "true") {
				t.Errorf("%s: got %q, %q and %v", input, out, notes, err)
			}
		}
	}
	for name := range strings.SplitSeq("t;Elapsed time;t_h;batchAge;Hours;timestamp;Date;EFT;Lauf [min];Laufzeit;Время;Stage no.;stgae;k;STEP", ";") {
		check(name, true)
	}
	for name := range strings.SplitSeq("note;pH;temperature;Temp (K);operator;batch;u;flow (L/h);DO;update;estimate;status", ";") {
		check(name, false)
	}
}

// The other end sends a row only when it has the answer to the one before.
func TestAnswersAtOnceAndStopsWhenCancelled(t *testing.T) {
	for _, rows := range [][]string{{"x,Vol,pump", "1,2,on", "1,2,on"}, {`{"x":1,"Vol":2,"pump":"on"}`, "oops"}} {
		in, send := io.Pipe()
		receive, out := io.Pipe()
		ctx, cancel := context.WithCancel(context.Background())
		done := make(chan error)
		go func() {
			_, err := newSession(in, out, io.Discard).Run(ctx)
			done <- err
		}()
		answers := bufio.NewScanner(receive)
		for _, row := range rows {
			fmt.Fprintln(send, row)
			if !answers.Scan() {
				t.Fatalf("no answer to %s", row)
			}
		}
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v after cancelling", err)
		}
		send.Close()
	}
}
