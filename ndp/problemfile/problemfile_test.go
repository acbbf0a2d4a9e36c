package problemfile

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gnrun/internal/diag"
	"gnrun/ndp"
)

var near = cmp.Options{cmpopts.EquateApprox(1e-9, 1e-12), cmpopts.EquateEmpty()}

const everything = `
name: Tank
params: {top: 4, half: {expr: top / 2}}
states:
  h: {initial: half, range: [0, top], unit: m}
  q: 1
controls:
  u: {range: [0, 1], allowed: u <= h, initial: 0.1 * time + h, unit: L/h}
  valve: {values: [shut, half-open], initial: shut}
noise:
  rain: {values: [0, 1], probabilities: [2/3, 1/3]}
  k: {draw: "1 + normal(0, 0.1)", per: episode}
let:
  leak: if(valve == 'shut', 0, k)
  volume: 2 * h
ode: {h: u + rain, q: -leak * q}
horizon: {time: 6, stages: 3, discount: 0.5}
features: {v: volume, full: h > 3}
terminal: h > top
minimize: {running: time * stage, final: volume + time}
constraints: [0.5 <= h + u <= top and q > 0]
`

func TestEveryKey(t *testing.T) {
	m := compile(t, everything, "top=6")
	s, b := m.NewStepper(ndp.Accurate), m.NewBatch(1)
	b.Stage, b.X, b.U, b.W = 1, ndp.Columns{{3}, {1}}, ndp.Columns{{0.5}, {m.Controls[1].Values[1]}}, ndp.Columns{{1}, {m.Noise[1].Quantile(0.5)}}
	s.Step(b)
	final, truths, features, initial := make([]float64, 1), make([]bool, 2), ndp.NewColumns(2, 1), ndp.NewColumns(2, 1)
	s.Final(3, b.X, final)
	s.Terminal(0, ndp.Columns{{7}, {0}}, truths[:1])
	s.Allowed(0, ndp.Columns{{0.2}, {0}}, b.U, truths[1:])
	s.Features(1, b.X, features)
	s.Initial(1, 1, ndp.Columns{{0.5}, {0}}, initial)
	got := []any{m.States[0], m.Controls[1].Labels, m.Step, m.Discount, m.Sign(), m.Noise[1].PerEpisode, m.Constraints[1].Scale,
		b.Next, b.Reward, b.Slack, final, truths, features, initial}
	want := []any{ndp.State{Name: "h", Unit: "m", Initial: 3, Domain: ndp.Domain{High: 6}}, []string{"shut", "half-open"}, 2.0, 0.5, -1.0, true, 6.0,
		ndp.Columns{{6}, {math.Exp(-2)}}, []float64{6}, ndp.Columns{{3}, {-0.5}, {math.Exp(-2)}}, []float64{12}, []bool{true, false},
		ndp.Columns{{6}, {0}}, ndp.Columns{{0.7}, {m.Controls[1].Values[0]}}}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-7, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestASavedSourceGivesTheSameProblem(t *testing.T) {
	data := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(everything, "\n", "\r\n"))) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	saved, err := json.Marshal(compile(t, string(data), "top=8").Source)
	var source ndp.Source
	if err != nil || json.Unmarshal(saved, &source) != nil {
		t.Fatal(err)
	}
	if m := compile(t, source.Text, source.Set...); m.States[0].Initial != 4 || !slices.Equal(Params(source), []string{"top", "half"}) {
		t.Errorf("got %+v with the parameters %v", m.States[0], Params(source))
	}
}

func TestDistributionsHaveTheirMoments(t *testing.T) {
	for draw, want := range map[string][2]float64{
		"poisson(3)": {3, 3}, "poisson(900)": {900, 900}, "poisson(0)": {0, 0}, "binomial(10, 0.3)": {3, 2.1}, "geometric(0.25)": {4, 12},
		"randint(1, 6)": {3.5, 35.0 / 12}, "chance(0.2)": {0.2, 0.16}, "choice([1, 5], [3, 1])": {2, 3},
	} {
		n := compile(t, fmt.Sprintf("{states: {x: 0}, noise: {w: %q}, next: {x: x}, horizon: {stages: 1}, maximize: {final: x}}", draw)).Noise[0]
		mean, variance := stat.PopMeanVariance(n.Values, n.Probabilities)
		if diff := cmp.Diff(want, [2]float64{mean, variance}, near); diff != "" || len(n.Values) > 500 {
			t.Errorf("%s with %d values: %s", draw, len(n.Values), diff)
		}
	}
}

func TestEnumerationMatchesEveryCombination(t *testing.T) {
	m := compile(t, `
states: {a: {values: 0..3}, b: {values: 0..3}, c: {values: 0..3}, d: {values: 0..3}}
controls: {u: {values: [0, 1]}}
noise:
  p: binomial(3, 0.4)
  q: {values: [0, 1, 2], probabilities: [0.5, 0, 0.5]}
  r: randint(0, 2)
  s: chance(0.3)
next: {a: "min(a + p, 3)", b: "if(s, 0, (b + q) % 4)", c: "max(c - r - q, 0)", d: u}
horizon: {stages: 4}
maximize: {running: "if(u == 1, 2 * (p - r) / 4 + stage, p * q) - a"}
constraints: [a + c <= 4 + time]`)
	s, pairs := m.NewStepper(ndp.Fast), m.NewBatch(512)
	for lane := range pairs.N {
		for i := range pairs.X {
			pairs.X[i][lane] = float64(lane >> (2 * i) & 3)
		}
		pairs.U[0][lane], pairs.Stages = float64(lane>>8), append(pairs.Stages, lane%3)
	}
	one, reference := m.NewBatch(1), m.NewStepper(ndp.Fast)
	err := s.Enumerate(pairs, func(lane int, o *ndp.Outcomes) {
		got, want := map[[4]float64]float64{}, map[[4]float64]float64{}
		for i, p := range o.Probability {
			got[[4]float64(o.Next.Lane(i, m.Start()))] = p
		}
		one.X.SetLane(0, pairs.X.Lane(lane, m.Start()))
		one.U[0][0], one.Stage = pairs.U[0][lane], lane%3
		reward, slack := 0.0, math.Inf(1)
		for combination := range 4 * 3 * 3 * 2 {
			chance := 1.0
			for i, n := range m.Noise {
				one.W[i][0], chance = n.Values[combination%len(n.Values)], chance*n.Probabilities[combination%len(n.Values)]
				combination /= len(n.Values)
			}
			reference.Step(one)
			if chance > 0 {
				want[[4]float64(one.Next.Lane(0, m.Start()))] += chance
				reward, slack = reward+chance*one.Reward[0], min(slack, one.Slack[0][0])
			}
		}
		if diff := cmp.Diff([]any{want, reward, slack, len(want)}, []any{got, o.Reward, o.Slack[0], len(o.Probability)}, near); diff != "" {
			t.Fatalf("lane %d: %s", lane, diff)
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func TestIndependentNoiseIsEnumeratedApart(t *testing.T) {
	m := compile(t, `
states: {a: {values: 0..20}, b: {values: 0..20}}
noise: {outA: poisson(3), outB: poisson(4), inA: poisson(3), inB: poisson(2)}
next: {a: "min(max(a - outA, 0) + inA, 20)", b: "min(max(b - outB, 0) + inB, 20)"}
horizon: {discount: 0.9}
maximize: {running: "10 * (min(a, outA) + min(b, outB))"}`)
	err := m.NewStepper(ndp.Fast).Enumerate(&ndp.Batch{N: 1, X: ndp.Columns{{1}, {0}}}, func(_ int, o *ndp.Outcomes) {
		if want := 10 * (1 - distuv.Poisson{Lambda: 3}.Prob(0)); math.Abs(o.Reward-want) > 1e-10 {
			t.Errorf("the reward is %v, want %v", o.Reward, want)
		}
	})
	if err != nil || m.Branching() > 1500 {
		t.Errorf("%v evaluations a state, error %v", m.Branching(), err)
	}
}

// Each file of the archive is a problem. A line of it that ends in "# !" and some text must get a
// finding that holds the text, and no other line may get one. "# !!" stands for the whole file.
func TestFindings(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/findings.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		findings := Check(ndp.Source{File: file.Name, Text: string(file.Data)})
		for i, line := range strings.Split(string(file.Data), "\n") {
			for _, want := range strings.Split(line, "# !")[1:] {
				at := int32(i + 1)
				if rest, whole := strings.CutPrefix(want, "!"); whole {
					at, want = 0, rest
				}
				before := len(findings)
				findings = slices.DeleteFunc(findings, func(d *diag.Diagnostic) bool {
					return d.Pos.Line == at && strings.Contains(d.Message+"; "+d.Hint, strings.TrimSpace(want))
				})
				if len(findings) == before {
					t.Errorf("%s:%d: no finding says %q", file.Name, at, want)
				}
			}
		}
		if len(findings) > 0 {
			t.Errorf("unexpected:\n%v", findings)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for setting, want := range map[string]string{"tpo=1": `did you mean "top"?`, "top=high": "want a number", "h=1": "under params", "top": "NAME=VALUE"} {
		if _, err := Parse(ndp.Source{Text: everything, Set: []string{setting}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--set %s: got %v, want %q", setting, err, want)
		}
	}
}

func problemFiles(t testing.TB) []string {
	shipped, _ := filepath.Glob("../../nets/problems/*.problem.yaml")
	others, _ := filepath.Glob("../../testdata/problems/*.problem.yaml")
	if len(shipped) == 0 || len(others) == 0 {
		t.Fatal("found no problem files")
	}
	return append(shipped, others...)
}

func TestProblemFilesHaveNoFindings(t *testing.T) {
	for _, path := range problemFiles(t) {
		source, err := Read(path, nil)
		if findings := Check(source); err != nil || len(findings) > 0 {
			t.Error(err, findings)
		}
	}
}

// Whatever Parse accepts must compile, and nothing may panic.
func FuzzParse(f *testing.F) {
	f.Add(everything)
	for _, path := range problemFiles(f) {
		data, _ := os.ReadFile(path)
		f.Add(string(data))
	}
	archive, _ := txtar.ParseFile("testdata/findings.txtar")
	for _, file := range archive.Files {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(ndp.Source{File: "p.yaml", Text: text})
		if err != nil {
			return
		}
		m, err := ndp.Compile(p)
		if err != nil {
			t.Fatal(err)
		}
		m.NewStepper(ndp.Fast).Step(m.NewBatch(1))
		m.Branching()
	})
}
