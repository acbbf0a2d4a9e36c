package transitions

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/trial"
	"gnrun/nets"
)

// drawn solves a problem as a page would watch it, and returns the redraws of each chart in order.
func drawn(t *testing.T, p *ndp.Problem, set ...string) (*Solution, map[string][]chart.Chart) {
	t.Helper()
	charts, taken, memory := map[string][]chart.Chart{}, map[*chart.Offer]bool{}, chart.Memory{}
	observe := func(s *gn.Step) error {
		for _, arrival := range s.Arrivals {
			for _, field := range arrival.Token.Chars {
				if offer := chart.Offered(field.Value); offer != nil && !taken[offer] {
					taken[offer] = true
					for _, c := range offer.Draw(memory) {
						charts[c.Title] = append(charts[c.Title], c)
					}
				}
			}
		}
		return nil
	}
	s, err := Solve(t.Context(), p, Options{Method: "ndp", Set: set, Run: gn.RunOptions{Seed: 1, Observe: observe}})
	if err != nil {
		t.Fatal(err)
	}
	return s, charts
}

func latest(t *testing.T, charts map[string][]chart.Chart, title string) chart.Chart {
	t.Helper()
	if len(charts[title]) == 0 {
		t.Fatalf("there is no chart %q", title)
	}
	return charts[title][len(charts[title])-1]
}

// terms reads the rows of Bellman's equation: the control, f, the cost-to-go and their sum.
func terms(t *testing.T, c chart.Chart) (rows [][4]float64) {
	t.Helper()
	for _, line := range c.Lines[3:] {
		var row [4]float64
		for i := range row {
			var err error
			row[i], err = strconv.ParseFloat(line[1+i], 64)
			if err != nil {
				t.Fatal(err)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// With x' = x + u, a cost of u² and a final x², the cost-to-go is P·x², where P ← γP / (1 + γP).
func TestTheLessonHasRiccatisNumbers(t *testing.T) {
	const stages, discount = 8, 0.9
	riccati := make([]float64, stages+1)
	riccati[stages] = 1
	for k := stages - 1; k >= 0; k-- {
		riccati[k] = discount * riccati[k+1] / (1 + discount*riccati[k+1])
	}
	for objective, sign := range map[string]float64{"minimize: {running: u^2, final: x^2}": 1, "maximize: {running: -u^2, final: -x^2}": -1} {
		_, charts := drawn(t, problemOf(t, "states: {x: 3}\ncontrols: {u: [-1, 1]}\nnext: {x: x + u}\nhorizon: {stages: 8, discount: 0.9}\n"+objective))

		backups := 0
		for _, c := range charts[equationTitle] {
			rows := terms(t, c)
			for _, row := range rows {
				within(t, "f", row[1], sign*row[0]*row[0], 2e-3)
				within(t, "the sum", row[3], row[1]+row[2], 2e-4)
			}
			if sign*rows[1][3] > sign*rows[0][3] {
				t.Errorf("a backup made things worse: %v", c.Lines)
			}
			if strings.HasPrefix(c.Note, "Update 1,") {
				backups++
				if sign*rows[1][3] < 9*riccati[0]-1e-4 {
					t.Errorf("a backup beats the optimum: %v", c.Lines)
				}
			}
		}
		if backups == 0 {
			t.Error("the first update shows no backup")
		}

		x := 3.0
		for k := range stages / 2 {
			x -= riccati[k] * x
		}
		for _, row := range terms(t, latest(t, charts, decisionTitle)) {
			next := x + row[0]
			within(t, "γB(next)", row[2], sign*discount*riccati[stages/2+1]*next*next, 2e-3)
		}

		heat, cells := latest(t, charts, valueTitle), 0
		for row, x := range heat.Y {
			for column, stage := range heat.X {
				if value := heat.Cells[row][column]; stage == math.Trunc(stage) && !math.IsNaN(value) {
					cells++
					within(t, fmt.Sprintf("B(%g) at stage %g", x, stage), value, sign*riccati[int(stage)]*x*x, 0.01)
				}
			}
		}
		if cells < 20 {
			t.Errorf("only %d cells have a value", cells)
		}

		// In a search, too, the band around a path at rest has the true value and slope.
		searched := charts[valueTitle][slices.IndexFunc(charts[valueTitle], func(c chart.Chart) bool { return strings.Contains(c.Note, "tube") })-1]
		for row, near := range searched.Y {
			if value := searched.Cells[row][len(searched.X)/2]; !math.IsNaN(value) {
				within(t, "the band", value, sign*riccati[stages/2]*x*(2*near-x), 0.01)
			}
		}
		for _, path := range latest(t, charts, gainTitle).Series {
			within(t, "a path's last objective", path.Y[len(path.Y)-1], sign*9*riccati[0], 1e-4)
		}
	}
}

// With a cost of x² + u² for ever, P is the golden ratio, and the best u is (1 − P)·x.
func TestTheLessonOfAnInfiniteHorizonHasRiccatisNumbers(t *testing.T) {
	_, charts := drawn(t, problemOf(t, `
states: {x: {initial: 1, range: [-2, 2]}}
controls: {u: [-2, 2]}
next: {x: x + u}
horizon: {discount: 1}
minimize: {running: x^2 + u^2}`))
	curve := latest(t, charts, valueTitle).Series[0]
	for i, x := range curve.X {
		within(t, fmt.Sprintf("B(%g)", x), curve.Y[i], math.Phi*x*x, 0.05)
	}
	row := terms(t, latest(t, charts, equationTitle))[0]
	within(t, "u", row[0], 1-math.Phi, 0.02)
	within(t, "f", row[1], 1+row[0]*row[0], 1e-3)
	within(t, "the sum", row[3], math.Phi, 0.02)
	plants := latest(t, charts, plantsTitle)
	for i, policy := range plants.Series[0].Y {
		if replay := plants.Series[1].Y[i]; policy > replay+0.01 {
			t.Errorf("plant %d: the policy costs %g, and replay only %g", i+1, policy, replay)
		}
	}
}

func TestTheFlagshipPageTellsOfItsOwnRun(t *testing.T) {
	s, charts := drawn(t, textbookProblem(t, "park-ramirez"))
	for _, stop := range ndpNet(t).Tour {
		for _, title := range stop.Charts {
			latest(t, charts, title)
		}
	}
	problem := fmt.Sprint(latest(t, charts, problemTitle).Lines)
	for _, words := range []string{"reactor", "Maximise the protein harvested", "15 stages of 1 h", "feed rate u 0 to 2 L/h", "glucose S 5 g/L"} {
		if !strings.Contains(problem, words) {
			t.Errorf("%q lacks %q", problem, words)
		}
	}
	errors := latest(t, charts, errorTitle).Series
	with, without := errors[0].Y, errors[1].Y
	if n := len(with); n < 3 || with[n-1] >= with[0] || with[n-1] >= without[n-1] {
		t.Errorf("the network's errors are %v, and the quadratic's %v: it does not learn", with, without)
	}
	tried, err := trial.Run(t.Context(), s.Policy, trial.Options{Plants: trial.DrawnPlants, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	plants := latest(t, charts, plantsTitle)
	for i, series := range plants.Series {
		within(t, series.Name, stat.Mean(series.Y, nil), tried.Outcomes[i].Objective, 1e-9)
		if mean := fmt.Sprintf("%.5g units", tried.Outcomes[i].Objective); !strings.Contains(plants.Note, mean) {
			t.Errorf("%q lacks %q", plants.Note, mean)
		}
	}
	for _, c := range charts[valueTitle] {
		if !slices.Equal(c.Range, charts[valueTitle][0].Range) {
			t.Fatalf("the colours move from %v to %v", charts[valueTitle][0].Range, c.Range)
		}
	}
}

func TestEveryKindOfProblemHasALessonThatLeavesItsRunAlone(t *testing.T) {
	for name, text := range map[string]string{
		"constraints": shippedText(t, "ethanol"),
		"two states for ever, with a discrete control": shippedText(t, "pendulum"),
		"a finite problem": shippedText(t, "inventory"),
		"noise": `
states: {stock: 0}
controls: {order: [0, 10]}
noise: {demand: "uniform(2, 6)"}
next: {stock: "max(0, stock + order - demand)"}
horizon: {stages: 6}
maximize: {running: "3*min(stock + order, demand) - order - 0.2*stock"}`,
		"a free time": `
states: {x: 0, v: 0}
controls: {a: [-1, 1]}
ode: {x: v, v: a}
horizon: {time: [1, 5], stages: 10, unit: s}
minimize: {final: time}
finally: [x == 1, v == 0]`,
		"named values and a memory": `
states: {level: 0.5, pump: {initial: cold, values: [warm, cold]}}
controls: {valve: {values: [shut, open]}, u: [0, 1]}
next: {level: "level + if(valve == 'open', u, 0)", pump: "if(valve == 'open', 'warm', 'cold')"}
horizon: {stages: 6}
maximize: {per_stage: -(u - prev(u))^2, final: -(level - 2)^2}`,
		"one stage":                "states: {x: 1}\ncontrols: {u: [-2, 2]}\nnext: {x: x + u}\nhorizon: {stages: 1}\nminimize: {running: u^2, final: x^2}",
		"a state that never moves": "states: {x: 0}\ncontrols: {u: [0, 1]}\nnext: {x: x}\nhorizon: {stages: 6}\nmaximize: {running: u}",
	} {
		t.Run(name, func(t *testing.T) {
			set := []string{"starts=8", "max_updates=4"}
			watched, charts := drawn(t, problemOf(t, text), set...)
			if diff := cmp.Diff(jsonOf(t, solveBy(t, "ndp", problemOf(t, text), set...)), jsonOf(t, watched)); diff != "" {
				t.Errorf("drawing changed the run:\n%s", diff)
			}
			for _, title := range []string{problemTitle, controlsTitle, valueTitle, "Convergence", replayTitle} {
				latest(t, charts, title)
			}
			for title, redraws := range charts {
				for _, c := range redraws {
					if words := fmt.Sprint(c.Note, c.Lines); strings.Contains(words, "NaN") || strings.Contains(words, "%!") {
						t.Errorf("%s says %s", title, words)
					}
					if slices.ContainsFunc(c.Series, func(s chart.Series) bool { return len(s.X) < len(s.Y) }) {
						t.Errorf("%s has a series that lacks an x", title)
					}
				}
			}
		})
	}
}

// A snapshot takes such a problem for its released text, so the two must differ in words alone.
func TestRewordedProblemsAreTheReleasedOnes(t *testing.T) {
	files, _ := fs.Glob(nets.Nets.FS(), "earlier/1/problems/*")
	if len(files) == 0 {
		t.Fatal("there are no released problems")
	}
	for _, file := range files {
		released, _ := fs.ReadFile(nets.Nets.FS(), file)
		today := shippedText(t, strings.TrimSuffix(strings.TrimPrefix(file, "earlier/1/problems/"), ".problem.yaml"))
		if nets.FirstWording(today) != string(released) || nets.FirstWording(today+"#") != today+"#" {
			t.Errorf("%s is not the first wording of the shipped text alone", file)
		}
		solved := func(text string) *Solution { return solveBy(t, "ndp", problemOf(t, text), "starts=1", "max_updates=1") }
		if diff := cmp.Diff(jsonOf(t, solved(string(released))), jsonOf(t, solved(today))); diff != "" {
			t.Errorf("%s has changed:\n%s", file, diff)
		}
	}
}
