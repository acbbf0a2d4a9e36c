package transitions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gnrun/gn"
	"gnrun/ndp"
	"gnrun/ndp/policyfile"
	"gnrun/ndp/problemfile"
)

// quickRuns has every net of a method, and every kind of policy, on a problem that it solves at once.
var quickRuns = []struct {
	method, problem string
	set             []string
}{
	{"value-iteration", "gambler", nil},
	{"value-iteration", "inventory", nil},
	{"modified-policy-iteration", "gridworld", nil},
	{"linear-program", "gridworld", nil},
	{"approximate-lp", "gridworld", nil},
	{"td", "random-walk", []string{"episodes=20"}},
	{"sarsa", "gridworld", []string{"episodes=20"}},
	{"dyna", "maze", []string{"episodes=20"}},
	{"rtdp", "cliff", nil},
	{"policy-gradient", "short-corridor", []string{"episodes=20"}},
	{"fitted-value-iteration", "forest", nil},
	{"approximate-policy-iteration", "gambler", nil},
	{"grid", "pendulum", []string{"points=21"}},
	{"kernel-q", "pendulum", []string{"points=200"}},
	{"approximate-policy-iteration", "pendulum", []string{"samples=100", "max_updates=3"}},
	{"actor-critic", "batch-reactor", []string{"samples=24", "max_updates=2"}},
}

func jsonOf(t *testing.T, s *Solution) string {
	t.Helper()
	data, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAResumedMethodEqualsAnUnbrokenOneAtAnyThreadCount(t *testing.T) {
	for _, c := range quickRuns {
		t.Run(c.method+" on "+c.problem, func(t *testing.T) {
			p := textbookProblem(t, c.problem)
			whole := solveBy(t, c.method, p, c.set...)
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
			var snapshot bytes.Buffer
			var result *gn.Result
			// The last leg takes no step, and so reads the solution itself from the snapshot.
			for leg, steps := range []*int64{new(whole.Result.Step/2 + 1), new(whole.Result.Step), nil} {
				job, err := Prepare(p, Options{Method: c.method, Set: c.set})
				if err != nil {
					t.Fatal(err)
				}
				options := gn.RunOptions{Seed: 1, Steps: steps}
				run, err := job.Program.Start(options)
				if leg > 0 {
					run, err = job.Program.Resume(&snapshot, options)
				}
				if err == nil {
					result, err = run.Finish(t.Context())
				}
				snapshot.Reset()
				if err != nil || run.Snapshot(&snapshot) != nil {
					t.Fatalf("leg %d: %v", leg, err)
				}
				if steps == nil {
					resumed, err := job.Read(result)
					if err != nil {
						t.Fatal(err)
					}
					if diff := cmp.Diff(jsonOf(t, whole), jsonOf(t, resumed)); diff != "" {
						t.Errorf("the resumed run differs:\n%s", diff)
					}
				}
			}
			replay(t, whole)
		})
	}
}

// replay checks that a saved policy takes the solution's own controls.
func replay(t *testing.T, s *Solution) {
	t.Helper()
	var file bytes.Buffer
	if err := policyfile.Save(&file, s.Policy); err != nil {
		t.Fatal(err)
	}
	policy, err := policyfile.Load(&file)
	if err != nil {
		t.Fatal(err)
	}
	policy = ndp.Begin(policy)
	random := s.Values != nil && slices.ContainsFunc(slices.Collect(s.Values), func(v StateValue) bool { return v.Chances != nil })
	for stage := range min(len(s.Trajectory.Controls[0]), 20) {
		d, err := policy.Decide(stage, s.Trajectory.States.Lane(stage, make([]float64, len(s.Problem.States))))
		if err != nil {
			t.Fatal(err)
		}
		if !random {
			within(t, "the saved policy's control", d.Controls[0], s.Trajectory.Controls[0][stage], 0)
		}
	}
}

func TestAStoppedMethodGivesThePolicySoFar(t *testing.T) {
	s, err := Solve(t.Context(), textbookProblem(t, "gridworld"), Options{Method: "value-iteration", Run: gn.RunOptions{Steps: new(int64(21))}})
	if err != nil {
		t.Fatal(err)
	}
	// After ten sweeps the values are a third too low, but the greedy policy is optimal.
	within(t, "the true value", s.Objective, textbook().Grid5.Optimal[0][0], 1e-6)
	if !s.Unfinished {
		t.Error("the solution does not say that it is unfinished")
	}
}

func TestDefaultMethods(t *testing.T) {
	for problem, want := range map[string]string{"forest": "policy-iteration", "inventory": "value-iteration", "pendulum": "ndp", "park-ramirez": "ndp"} {
		if got, err := MethodFor("", textbookProblem(t, problem)); err != nil || got.Name != want {
			t.Errorf("%s: got %q and %v, want %s", problem, got.Name, err, want)
		}
	}
}

const counter = `
params: {n: 5, gamma: 1, pay: 0, top: 5}
states: {x: {initial: 0, values: 0..n}}
controls: {u: {values: [0, 1]}}
next: {x: "min(x + u, top)"}
horizon: {discount: gamma}
maximize: {running: pay}
`

const huge = `
states: {a: {initial: 0, values: 0..999}, b: {initial: 0, values: 0..999}, c: {initial: 0, values: 0..999}}
controls: {u: {values: [0, 1]}}
next: {a: b, b: c, c: u}
horizon: {discount: 0.9}
maximize: {running: a}
`

func TestRefusalsSayWhatToDo(t *testing.T) {
	for _, c := range []struct {
		method  string
		problem *ndp.Problem
		set     []string
		want    string
	}{
		{"sarsaa", textbookProblem(t, "cliff"), nil, `did you mean "sarsa"`},
		{"td", textbookProblem(t, "park-ramirez"), nil, "use --method ndp"},
		{"grid", textbookProblem(t, "cliff"), nil, "use --method value-iteration"},
		{"grid", textbookProblem(t, "park-ramirez"), []string{"points=40"}, "curse of dimensionality"},
		{"kernel-q", textbookProblem(t, "lqr"), nil, "needs a discount"},
		{"actor-critic", textbookProblem(t, "pendulum"), nil, "use --method approximate-policy-iteration"},
		{"rtdp", textbookProblem(t, "random-walk"), nil, "use --method policy-iteration"},
		{"", problemOf(t, huge), nil, "too large to enumerate"},
		{"linear-program", problemOf(t, counter, "n=3000", "gamma=0.9"), nil, "the limit is 2000"},
		{"", problemOf(t, counter, "top=6"), nil, "from x = 5 with u = 1, the next state is x = 6"},
		{"", problemOf(t, counter, "pay=-1"), nil, "no policy is sure to end"},
		{"", problemOf(t, counter+"terminal: x == 5", "pay=1"), nil, "unbounded"},
		{"", problemOf(t, counter+"constraints: [x > 1]"), nil, "no feasible policy"},
		{"q-learning", textbookProblem(t, "cliff"), []string{"epsilon=2"}, "want 0 to 1"},
		{"td", textbookProblem(t, "cliff"), []string{"traces=dutch"}, "want accumulating or replacing"},
	} {
		_, err := Solve(t.Context(), c.problem, Options{Method: c.method, Set: c.set})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.method, err, c.want)
		}
	}
}

// The best load of weights 5, 4, 6 and 3 within 10 is the second and fourth. Stock that no run
// can hold would overflow, which must not count as a fault.
const knapsack = `
params: {weights: [5, 4, 6, 3], worths: [10, 40, 30, 50]}
states: {load: {initial: 0, values: 0..10}, items: {initial: 0, values: 0..4}}
controls: {take: {values: [0, 1]}}
next: {load: "load + take * weights[stage]", items: items + take}
constraints: [load <= 10]
horizon: {stages: 4}
maximize: {running: "take * worths[stage]"}
`

func TestFiniteHorizonWithConstraints(t *testing.T) {
	for _, method := range append([]string{"rtdp", "q-learning", "actor-critic", "kernel-q"}, exactMethods...) {
		var set []string
		if method == "q-learning" || method == "actor-critic" {
			set = []string{"episodes=2000"}
		}
		s := solveBy(t, method, problemOf(t, knapsack), set...)
		if want := []float64{0, 1, 0, 1}; s.Objective != 90 || !slices.Equal(s.Trajectory.Controls[0], want) {
			t.Errorf("%s: got %v by %v, want 90 by %v", method, s.Objective, s.Trajectory.Controls[0], want)
		}
	}
}

const forestTable = `state,action,next state,probability,reward
young,wait,young,0.1,0
young,wait,grown,0.9,0
young,cut,young,1,0
grown,wait,young,1/10,0
grown,wait,old,9/10,0
grown,cut,young,1,1
old,wait,young,0.1,4
old,wait,old,0.9,4
old,cut,young,1,2
`

func TestATableIsSolvedLikeAProblemFile(t *testing.T) {
	p, err := problemfile.Parse(ndp.Source{File: "forest.csv", Text: forestTable, Set: []string{"discount=0.96"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range append([]string{"", "dyna", "kernel-q"}, exactMethods...) {
		s := solveBy(t, method, p)
		valuesWithin(t, s, textbook().Forest["0.96"].V, 1e-7)
		replay(t, s)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	const task = `ndp.task(ndp.problem("lqr"), "network", "none", 0, %s)`
	for call, want := range map[string]string{
		`ndp.problem(3)`:          "got 3 for name, want the name of a problem",
		fmt.Sprintf(task, "0.5"):  "got 0.5 for samples, want a whole number",
		`ndp.fit(1)`:              "got 1 for backup, want a value of kind ndp.backup",
		`mdp.sweep(1, true, 0.1)`: "got 1 for values, want an earlier step",
		`mdp.guess(mdp.model(ndp.problem("forest")), true)`:                                                       "got true for value, want a number",
		"ndp.explore(ndp.simulate(" + fmt.Sprintf(task, "20") + "), " + fmt.Sprintf(task, "30") + ".performance)": "different tasks",
	} {
		net := &gn.Net{
			Transitions: []gn.Transition{{Name: "Z", Matrix: []gn.Row{{From: "a", Cells: []gn.Cell{{To: "b", When: gn.E("true")}}}}}},
			Places:      []gn.Place{{Name: "b", Set: []gn.Assign{{Name: "x", Expr: gn.E(call)}}}},
			Tokens:      []gn.Entry{{Place: gn.Ref{Name: "a"}}},
		}
		program, err := gn.Compile(net, gn.Options{Library: Library(Sources{})})
		if err == nil {
			_, err = program.Run(t.Context(), gn.RunOptions{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", call, err, want)
		}
	}
}
