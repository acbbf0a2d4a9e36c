package trial

import (
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"gnrun/ndp"
	"gnrun/ndp/problemfile"
)

// A tank is filled at the rate gain·u + leak. Its objective is the level at the end.
const tank = `
params: {pump: 1, gain: {expr: 2*pump}, leak: 0, price: 1}
states: {x: {initial: 10, range: [9, 11]}}
controls: {u: {range: [0, 5], initial: 0.5}}
ode: {x: gain*u + leak}
horizon: {time: 8, stages: 4}
maximize: {final: price*x}
constraints: [x <= 26]
`

// A rule is a policy that is given as a formula.
type rule struct {
	problem *ndp.Problem
	control func(x float64) float64
}

func (r rule) Problem() *ndp.Problem { return r.problem }

func (r rule) Decide(_ int, state []float64) (ndp.Decision, error) {
	return ndp.Decision{Controls: []float64{r.control(state[0])}}, nil
}

func ruleFor(t *testing.T, text string, control func(x float64) float64) rule {
	t.Helper()
	p, err := problemfile.Parse(ndp.Source{File: "p.problem.yaml", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return rule{p, control}
}

func steady(float64) float64 { return 1 }

func run(t *testing.T, policy ndp.Controller, o Options) *Result {
	t.Helper()
	r, err := Run(t.Context(), policy, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s: got %v, want %v ± %v", what, got, want, within)
	}
}

// exact puts no variation before the options' own.
func exact(o Options) Options {
	o.Vary, o.Starts, o.Noise = append([]Spread{{}}, o.Vary...), append([]Spread{{}}, o.Starts...), append([]Noise{{}}, o.Noise...)
	return o
}

func TestChangesReachThePlantAtTheirTime(t *testing.T) {
	for name, c := range map[string]struct {
		Options
		want float64
	}{
		"none":                    {Options{}, 10 + 16},
		"a step half way":         {Options{Steps: []Step{{Name: "gain", Share: -0.5}}}, 10 + 8 + 4},
		"through a derived one":   {Options{Steps: []Step{{Name: "pump", To: new(3.0), Time: new(5.9)}}}, 10 + 12 + 12},
		"two, given out of order": {Options{Steps: []Step{{Name: "leak", Share: 1, Time: new(6.0)}, {Name: "leak", To: new(-1.0), Time: new(2.0)}}}, 26 - 4 - 4},
		"a step in a varied one":  {Options{Vary: []Spread{{Name: "gain", Range: []float64{4, 4}}}, Steps: []Step{{Name: "gain", Share: -0.5}}}, 10 + 16 + 8},
		"set":                     {Options{Set: []string{"price=2", "pump=0.5"}}, 2 * 18},
		"a start":                 {Options{Starts: []Spread{{Name: "x", Range: []float64{3, 3}}}}, 19},
	} {
		r := run(t, ruleFor(t, tank, steady), exact(c.Options))
		near(t, name, r.Outcomes[0].Objective, c.want, 1e-9)
		near(t, name+", replayed", r.Outcomes[1].Objective, c.want, 1e-9)
	}
}

// The end is 10 + 16·U(0.75, 1.25), so half of the plants pass 26, by 2 in the mean and 4 at most.
func TestLimitsAreCountedAndMeasured(t *testing.T) {
	r := run(t, ruleFor(t, tank, steady), exact(Options{Plants: 4000, Vary: []Spread{{Name: "pump", Share: 0.25}}}))
	own, initial := r.Outcomes[0], r.Outcomes[2]
	near(t, "the mean", own.Objective, 26, 0.12)
	near(t, "its standard error", own.StdErr, 8/math.Sqrt(12*4000), 0.002)
	near(t, "the worst", own.Worst, 22, 0.02)
	near(t, "broken", float64(own.Limits[0].Broken), 2000, 100)
	near(t, "the mean excess", own.Limits[0].MeanExcess, 2, 0.1)
	near(t, "the worst excess", own.Limits[0].WorstExcess, 4, 0.02)
	if initial.Broken != 0 || initial.Behind != 4000 || r.Outcomes[1].Behind != 0 {
		t.Errorf("the initial policy broke %d and is behind on %d, and replay is behind on %d", initial.Broken, initial.Behind, r.Outcomes[1].Behind)
	}
	for plant, x := range own.Objectives {
		near(t, "half the filling, on the same plant", *initial.Objectives[plant]-10, (*x-10)/2, 1e-9)
	}
}

// A rule that cancels the measured state leaves just the error of measurement, whose mean square is the variance.
func TestPoliciesSeeTheSameNoisyMeasurements(t *testing.T) {
	policy := ruleFor(t, `
states: {x: 100}
controls: {u: {range: [-200, 0], initial: -x}}
next: {x: x + u}
horizon: {stages: 1}
minimize: {final: x^2}`, func(x float64) float64 { return -x })
	for _, n := range []Noise{{Name: "x", Deviation: 3}, {Name: "x", Share: 0.03}, {Share: 0.03}} {
		r := run(t, policy, exact(Options{Plants: 4000, Noise: []Noise{n}}))
		near(t, "the policy", r.Outcomes[0].Objective, 9, 0.6)
		near(t, "replay", r.Outcomes[1].Objective, 0, 0)
		near(t, "the same rule as initial", r.Outcomes[2].Objective, r.Outcomes[0].Objective, 0)
	}
}

const heated = `
params: {k0: 7.2e+10, E: 8750, T: 350}
states: {c: 1, m: 1}
controls: {u: [0, 2]}
ode: {c: u - k0*exp(-E/T)*c*2, m: u}
horizon: {time: 4, stages: 20}
maximize: {final: c}
constraints: [m >= 1]
`

func TestDefaultsArePlausible(t *testing.T) {
	r := run(t, ruleFor(t, heated, steady), Options{})
	shares := map[string]float64{}
	for _, s := range r.Parameters {
		shares[s.Name] = s.Share
	}
	near(t, "a rate constant", shares["k0"], 0.1, 0.01)
	// E/T is 25, so 1% of E changes the rate by 25%.
	near(t, "an activation energy", shares["E"], 0.006, 0.004)
	if r.Outcomes[0].Broken > 0 || r.Starts[1].Range[1] <= 1 {
		t.Errorf("got the starts %v, want some that differ and keep m >= 1", r.Starts)
	}

	declared := strings.Replace(heated, "c*2", "c*w", 1) + `noise: {w: {draw: "uniform(1.9, 2.1)", per: episode}}`
	if r := run(t, ruleFor(t, declared, steady), Options{}); r.Parameters != nil {
		t.Errorf("got %v beside the declared noise", r.Parameters)
	}
	r = run(t, ruleFor(t, declared, steady), exact(Options{Steps: []Step{{Name: "w", To: new(0.0), Time: new(0.0)}}}))
	near(t, "with the noise stepped to 0", r.Outcomes[0].Objective, 5, 1e-8)
}

func TestFailedPlantsAreCountedApart(t *testing.T) {
	r := run(t, ruleFor(t, strings.Replace(tank, "+ leak", "+ sqrt(leak)", 1), steady), exact(Options{Vary: []Spread{{Name: "leak", Range: []float64{-2, -1}}}}))
	if _, err := json.Marshal(r); err != nil || r.Outcomes[0].Failed != DefaultPlants || r.Outcomes[0].Summary != nil || len(r.Charts()) != 3 {
		t.Errorf("got %+v and %v", r.Outcomes[0], err)
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	result := func(threads int, seed uint64) string {
		runtime.GOMAXPROCS(threads)
		r := run(t, ruleFor(t, heated, func(c float64) float64 { return 2 - c }), Options{Seed: seed})
		data, _ := json.Marshal(r.Outcomes)
		return string(data)
	}
	if first := result(1, 1); first != result(5, 1) || first == result(1, 2) {
		t.Error("the result must depend on the seed, and on nothing else")
	}
}

func TestOptionsThatDoNotFit(t *testing.T) {
	for want, o := range map[string]Options{
		`did you mean "pump"`:  {Vary: []Spread{{Name: "pumb", Share: 0.1}}},
		"x is a state":         {Vary: []Spread{{Name: "x", Share: 0.1}}},
		"--set price=VALUE":    {Vary: []Spread{{Name: "price", Share: 0.1}}},
		"give a range":         {Vary: []Spread{{Name: "leak", Share: 0.1}}},
		"give its new value":   {Steps: []Step{{Name: "leak", Share: 0.1}}},
		"from 0 to 6":          {Steps: []Step{{Name: "pump", Share: 0.1, Time: new(8.0)}}},
		`has no state "y"`:     {Starts: []Spread{{Name: "y"}}},
		`has no state "u"`:     {Noise: []Noise{{Name: "u"}}},
		"is for 4 stages":      {Stages: 9},
		"got 100000000 plants": {Plants: 1e8},
	} {
		_, err := Run(t.Context(), ruleFor(t, tank, steady), o)
		if _, ok := errors.AsType[OptionError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
