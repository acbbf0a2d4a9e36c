package policyfile_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gnrun/ndp"
	"gnrun/ndp/policyfile"
)

// released holds policies that the first release saved, named PROBLEM.METHOD[.SETTING].json.gz,
// and in decisions.jsonl what its "gnrun control" answered with them. They are never rewritten.
const released = "testdata/released"

type releasedDecision struct {
	Policy string
	Stage  int
	State  map[string]any
	Answer struct {
		Controls          map[string]any
		Value             float64
		Outside, Feasible bool
	}
}

func TestReleasedPoliciesDecideAsTheyDid(t *testing.T) {
	decisions := releasedDecisions(t)
	paths, _ := filepath.Glob(filepath.Join(released, "*.json.gz"))
	if len(paths) == 0 || len(paths) != len(decisions) {
		t.Fatalf("got %d policies, and decisions for %d", len(paths), len(decisions))
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json.gz")
		t.Run(name, func(t *testing.T) {
			policy := loadCompressed(t, path)
			for _, want := range decisions[name] {
				checkDecision(t, policy, want)
			}
			checkSensorFailure(t, policy, decisions[name][0])
		})
	}
}

func releasedDecisions(t *testing.T) map[string][]releasedDecision {
	data, err := os.ReadFile(filepath.Join(released, "decisions.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	decisions := map[string][]releasedDecision{}
	for line := range strings.Lines(string(data)) {
		var d releasedDecision
		if err := json.Unmarshal([]byte(line), &d); err != nil {
			t.Fatal(err)
		}
		decisions[d.Policy] = append(decisions[d.Policy], d)
	}
	return decisions
}

func loadCompressed(t *testing.T, path string) ndp.Controller {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	policy, err := policyfile.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func checkDecision(t *testing.T, policy ndp.Controller, want releasedDecision) {
	problem, answer := policy.Problem(), want.Answer
	var state []float64
	for _, s := range problem.States {
		state = append(state, number(s.Domain, want.State[s.Name]))
	}
	got, err := policy.Decide(want.Stage, state)
	if err != nil {
		t.Fatal(err)
	}
	// Processors round differently, and a search magnifies that a little. A value that comes from
	// an ODE also depends on the integrator's steps, within a part of its tolerance.
	within := 1e-6
	if problem.Step > 0 {
		within = ndp.Fast / 10
	}
	// A decision is a search, and is now made with finer scenarios and without a relaxed constraint's term.
	if strings.HasSuffix(want.Policy, ".relaxed") || slices.ContainsFunc(problem.Noise, func(n ndp.Noise) bool { return !n.Discrete() }) {
		within = 0.01
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= within*(1+math.Abs(b)) }
	same := near(got.Value, answer.Value) && got.Outside == answer.Outside && got.Feasible == answer.Feasible
	for j, c := range problem.Controls {
		same = same && near(got.Controls[j], number(c.Domain, answer.Controls[c.Name]))
	}
	if !same {
		t.Errorf("stage %d, state %v: got %+v, want %+v", want.Stage, want.State, got, answer)
	}
}

// checkSensorFailure gives each continuous state in turn a value that no run of these problems comes near.
func checkSensorFailure(t *testing.T, policy ndp.Controller, usual releasedDecision) {
	problem := policy.Problem()
	screen, err := ndp.NewScreen(problem)
	if err != nil {
		t.Fatal(err)
	}
	for i, failed := range problem.States {
		var state []float64
		for _, s := range problem.States {
			state = append(state, number(s.Domain, usual.State[s.Name]))
		}
		state[i] = -99999
		if d, err := policy.Decide(usual.Stage, state); err == nil && (screen.Judge(usual.Stage, state, &d) == "" || d.Feasible) {
			t.Errorf("%s = %v passes, with %+v", failed.Name, state[i], d)
		}
	}
}

// number returns the number that a JSON number or a label stands for.
func number(d ndp.Domain, v any) float64 {
	if x, ok := v.(float64); ok {
		return x
	}
	return d.Values[slices.Index(d.Labels, fmt.Sprint(v))]
}
