package transitions

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gnrun/gn"
	"gnrun/gn/netfile"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/problemfile"
	"gnrun/nets"
)

// answers were computed outside this project, from the textbooks' definitions.
type answers struct {
	Grid5 struct{ Optimal, Uniform [][]float64 }
	Grid4 [][]float64 `json:"grid4_uniform"`
	Cliff struct {
		Optimal       float64
		OnQStar       float64 `json:"eps_greedy_on_Qstar"`
		BestExploring float64 `json:"best_eps_greedy"`
		SaferPath     float64 `json:"greedy_path_of_best_eps_greedy"`
	}
	Maze struct {
		Value float64
		Steps int
	} `json:"dyna_maze"`
	Walk19  []float64
	Gambler map[string]float64 `json:"gambler_p0.4"`
	Jack    struct {
		Improvements      int
		V00, V1010, V2020 float64
		Policy            [][]float64
	}
	Forest   map[string]struct{ V, Policy []float64 }
	Corridor struct {
		Right float64 `json:"p_right"`
		Value float64
	} `json:"short_corridor"`
	LQR       struct{ P, K [][]float64 }
	TwoStates struct {
		Factor float64 `json:"factor_g09"`
	} `json:"tsitsiklis_van_roy"`
	Lattice struct{ Linear, Quadratic map[string]float64 } `json:"boyan_moore_lattice"`
}

var textbook = sync.OnceValue(func() (a answers) {
	data, err := os.ReadFile("../testdata/textbook.json")
	err = cmp.Or(err, json.Unmarshal(data, &a))
	if err != nil {
		panic(err)
	}
	return a
})

var exactMethods = []string{"value-iteration", "async-value-iteration", "policy-iteration", "modified-policy-iteration", "linear-program"}

func shippedText(t testing.TB, name string) string {
	t.Helper()
	text, err := nets.Problems.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func problemOf(t testing.TB, text string, set ...string) *ndp.Problem {
	t.Helper()
	p, err := problemfile.Parse(ndp.Source{File: "test.problem.yaml", Text: text, Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func textbookProblem(t testing.TB, name string, set ...string) *ndp.Problem {
	t.Helper()
	return problemOf(t, shippedText(t, name), set...)
}

func solveBy(t testing.TB, method string, p *ndp.Problem, set ...string) *Solution {
	t.Helper()
	s, err := Solve(t.Context(), p, Options{Method: method, Set: set, Run: gn.RunOptions{Seed: 1}})
	if err != nil {
		t.Fatalf("%s on %s: %v", method, p.Name, err)
	}
	return s
}

func within(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.10g, want %.10g within %g", what, got, want, tolerance)
	}
}

func valuesWithin(t testing.TB, s *Solution, want []float64, tolerance float64) {
	t.Helper()
	got := slices.Collect(s.Values)
	if len(got) != len(want) {
		t.Fatalf("%s on %s: got %d values, want %d", s.Method, s.Problem.Name, len(got), len(want))
	}
	for i, v := range got {
		within(t, s.Method+" on "+s.Problem.Name+", state "+strconv.Itoa(i), v.Value, want[i], tolerance)
	}
}

func reported(t testing.TB, s *Solution, name string) float64 {
	t.Helper()
	v, ok := s.Result.Reported(name)
	if !ok {
		t.Fatalf("%s does not report %s", s.Method, name)
	}
	x, _ := v.Number()
	return x
}

func TestExactMethodsGiveTheTextbookValues(t *testing.T) {
	book := textbook()
	for _, method := range exactMethods {
		valuesWithin(t, solveBy(t, method, textbookProblem(t, "gridworld")), slices.Concat(book.Grid5.Optimal...), 1e-6)
		within(t, method+" on the cliff", solveBy(t, method, textbookProblem(t, "cliff")).Objective, book.Cliff.Optimal, 1e-9)
		within(t, method+" on the maze", solveBy(t, method, textbookProblem(t, "maze")).Objective, book.Maze.Value, 1e-9)
		for discount, want := range book.Forest {
			text := strings.Replace(shippedText(t, "forest"), "discount: 0.9", "discount: "+discount, 1)
			valuesWithin(t, solveBy(t, method, problemOf(t, text)), want.V, 1e-7)
		}
		// A stake of 0 ties with the best one, but a policy that takes it never wins.
		gambler := shippedText(t, "gambler")
		for _, text := range []string{gambler, strings.Replace(gambler, "values: 1..", "values: 0..", 1)} {
			values := slices.Collect(solveBy(t, method, problemOf(t, text)).Values)
			for capital, want := range book.Gambler {
				i, _ := strconv.Atoi(capital)
				within(t, method+" on the gambler with "+capital, values[i].Value, want, 1e-9)
			}
		}
	}
}

func TestCarRental(t *testing.T) {
	want, p := textbook().Jack, textbookProblem(t, "car-rental")
	for _, method := range exactMethods {
		s := solveBy(t, method, p)
		values := slices.Collect(s.Values)
		for cars, value := range map[int]float64{0: want.V00, 10: want.V1010, 20: want.V2020} {
			within(t, method, values[22*cars].Value, value, 1e-6)
		}
		for i, move := range slices.Concat(want.Policy...) {
			within(t, method+", cars moved", values[i].Controls[0], move, 0)
		}
		if method == "policy-iteration" && s.Iterations != want.Improvements {
			t.Errorf("policy iteration took %d improvements, want %d", s.Iterations, want.Improvements)
		}
	}
}

func TestRandomPoliciesAreEvaluatedExactly(t *testing.T) {
	book := textbook()
	valuesWithin(t, solveBy(t, "policy-evaluation", textbookProblem(t, "gridworld")), slices.Concat(book.Grid5.Uniform...), 1e-6)
	valuesWithin(t, solveBy(t, "policy-evaluation", textbookProblem(t, "small-gridworld")), slices.Concat(book.Grid4...), 1e-9)
}

func TestQLearningHugsTheCliffAndSarsaKeepsAway(t *testing.T) {
	want, cliff := textbook().Cliff, textbookProblem(t, "cliff")
	q, sarsa := solveBy(t, "q-learning", cliff), solveBy(t, "sarsa", cliff)
	within(t, "Q-learning's path", q.Objective, want.Optimal, 0)
	within(t, "its steps", float64(len(q.Trajectory.Controls[0])), 13, 0)
	within(t, "what it earns on line", reported(t, q, "online_return"), want.OnQStar, 6)
	within(t, "SARSA's path", sarsa.Objective, want.SaferPath, 0)
	within(t, "what it earns on line", reported(t, sarsa, "online_return"), want.BestExploring, 1.5)
}

func TestTDLearnsTheWalk(t *testing.T) {
	want := slices.Concat([]float64{-1}, textbook().Walk19, []float64{1})
	for _, set := range [][]string{nil, {"lambda=0", "episodes=2000"}, {"traces=replacing", "lambda=0.9", "episodes=2000"}} {
		valuesWithin(t, solveBy(t, "td", textbookProblem(t, "random-walk"), set...), want, 0.05)
	}
	_, err := Solve(t.Context(), textbookProblem(t, "random-walk"), Options{Method: "td", Set: []string{"lambda=1", "rate=1"}})
	if !errors.Is(err, mdp.ErrDiverged) {
		t.Errorf("accumulating traces at the full rate: got %v, want divergence", err)
	}
}

func TestPlanningSpeedsUpTheMaze(t *testing.T) {
	want, maze := textbook().Maze, textbookProblem(t, "maze")
	s := solveBy(t, "dyna", maze)
	within(t, "the value", s.Objective, want.Value, 1e-12)
	within(t, "the steps", float64(len(s.Trajectory.Controls[0])), float64(want.Steps), 0)

	early := func(planning string) float64 {
		return reported(t, solveBy(t, "dyna", maze, "episodes=8", "anywhere=0", "rate=0.1", "planning="+planning), "online_return")
	}
	if with, without := early("50"), early("0"); with < 0.3 || without > with/2 {
		t.Errorf("eight episodes earn %.3g with planning and %.3g without; want planning to be far ahead", with, without)
	}
}

func TestPolicyGradientMixesInTheShortCorridor(t *testing.T) {
	want := textbook().Corridor
	s := solveBy(t, "policy-gradient", textbookProblem(t, "short-corridor"))
	within(t, "the chance of going right", slices.Collect(s.Values)[0].Chances[1].Probability, want.Right, 0.01)
	within(t, "the value", s.Objective, want.Value, 0.01)
}

func TestEveryOtherMethodAgainstAnExactAnswer(t *testing.T) {
	book := textbook()
	optimum := map[string]float64{
		"gridworld": book.Grid5.Optimal[0][0], "maze": book.Maze.Value, "gambler": book.Gambler["50"], "forest": book.Forest["0.9"].V[0],
		"car-rental": book.Jack.V1010, "lattice": 20, "lqr": book.LQR.P[0][0], "batch-reactor": 0.6104538,
	}
	for _, c := range []struct {
		method, problem string
		share           float64
		set             []string
	}{
		{"rtdp", "gridworld", 1e-7, nil}, {"rtdp", "gambler", 1e-7, nil}, {"rtdp", "maze", 1e-7, nil},
		{"q-learning", "forest", 1e-7, nil}, {"q-learning", "gambler", 0.06, nil}, {"sarsa", "forest", 1e-7, nil},
		{"actor-critic", "gridworld", 1e-7, nil}, {"actor-critic", "lqr", 1e-3, nil},
		{"approximate-policy-iteration", "gambler", 1e-3, nil}, {"approximate-policy-iteration", "batch-reactor", 1e-3, nil},
		{"approximate-lp", "car-rental", 1e-3, []string{"degree=4"}}, {"approximate-lp", "maze", 1e-7, nil},
		{"fitted-value-iteration", "lattice", 1e-7, nil},
		{"kernel-q", "forest", 1e-7, nil},
		{"grid", "lqr", 1e-2, []string{"points=61"}}, {"grid", "batch-reactor", 1e-2, []string{"points=21"}},
	} {
		want := optimum[c.problem]
		within(t, c.method+" on "+c.problem, solveBy(t, c.method, textbookProblem(t, c.problem), c.set...).Objective, want, c.share*want)
	}
}

// For x′ = x + u + w and the cost x² + u², Riccati's equation is γP² − (2γ − 1)P − 1 = 0.
func TestSampledMethodsMeetRiccatisEquation(t *testing.T) {
	const scalar = `
states: {x: {initial: 1, range: [-2, 2]}}
controls: {u: [-2, 2]}
next: {x: x + u}
horizon: {discount: 0.9}
minimize: {running: x^2 + u^2}
`
	want := (0.8 + math.Sqrt(0.64+3.6)) / 1.8
	within(t, "kernel-q", solveBy(t, "kernel-q", problemOf(t, scalar), "points=200", "levels=41").Objective, want, 0.02*want)
	noisy := problemOf(t, strings.Replace(scalar, "x + u}", "x + u + w}\nnoise: {w: 'normal(0, 0.3)'}", 1))
	s := solveBy(t, "actor-critic", noisy, "samples=100", "max_updates=4")
	within(t, "actor-critic with noise", s.Objective, want*(1+0.09*0.9/0.1), 4*s.StdErr)
}

// runLesson runs the divergence net, and gives each token's values after each of its fits.
func runLesson(t *testing.T, watch func(approximator string, sweeps int, values chart.Chart), set ...string) *gn.Result {
	t.Helper()
	program, err := netfile.CompileFS(nets.Nets.FS(), nets.Nets.File("divergence"), gn.Options{Library: Library(Sources{})}, set...)
	if err != nil {
		t.Fatal(err)
	}
	run, err := program.Start(gn.RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for more := true; more; {
		more, err = run.Step(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		fitted, err := run.Eval("[[t.approximator, t.sweeps, t.values] for t in tokens(fitted)]")
		if err != nil {
			t.Fatal(err)
		}
		tokens, _ := fitted.List()
		for _, token := range tokens {
			items, _ := token.List()
			approximator, _ := items[0].Text()
			sweeps, _ := items[1].Number()
			watch(approximator, int(sweeps), items[2].Opaque().(*stepValue).Charts()[1])
		}
	}
	result, err := run.Result()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func outcomes(result *gn.Result) string {
	var words []string
	for _, field := range result.Report {
		tokens, _ := field.Value.List()
		for _, token := range tokens {
			name, _ := token.Field("approximator")
			text, _ := name.Text()
			words = append(words, text+" "+field.Name)
		}
	}
	return strings.Join(words, ", ")
}

func TestAGlobalFitDivergesWhereAnAveragerConverges(t *testing.T) {
	book := textbook()
	for global, c := range map[string]struct {
		errors  map[string]float64
		outcome string
	}{
		"quadratic": {book.Lattice.Quadratic, "kernel converged, quadratic diverged"},
		"linear":    {book.Lattice.Linear, "kernel converged, linear converged"},
	} {
		checked := 0
		result := runLesson(t, func(approximator string, sweeps int, values chart.Chart) {
			if want, ok := c.errors[strconv.Itoa(sweeps)]; ok && approximator == global {
				worst := 0.0
				for row, y := range values.Y {
					for column, x := range values.X {
						worst = max(worst, math.Abs(values.Cells[row][column]-(20-10*x-10*y)))
					}
				}
				checked++
				within(t, global+": the largest error", worst, want, 1e-6*want)
			}
		}, "global="+global)
		if got := outcomes(result); got != c.outcome || checked < 3 {
			t.Errorf("got %q with %d errors checked, want %q", got, checked, c.outcome)
		}
	}

	var sizes []float64
	result := runLesson(t, func(approximator string, _ int, values chart.Chart) {
		if approximator == "features" {
			sizes = append(sizes, values.Series[0].Y[1])
		}
	}, "problem=two-states", "global=features", "guess=1")
	within(t, "the growth in a sweep", sizes[5]/sizes[4], book.TwoStates.Factor, 1e-9)
	if got, want := outcomes(result), "kernel converged, features diverged"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDivergenceIsNoAnswer(t *testing.T) {
	set := []string{"approximator=features", "guess=1"}
	if s, err := Solve(t.Context(), textbookProblem(t, "two-states"), Options{Method: "fitted-value-iteration", Set: set}); !errors.Is(err, mdp.ErrDiverged) {
		t.Errorf("got %v and %v, want divergence", s, err)
	}
	within(t, "below the discount 5/6", solveBy(t, "fitted-value-iteration", textbookProblem(t, "two-states", "gamma=0.8"), set...).Objective, 0, 0)
}
