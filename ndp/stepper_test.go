package ndp

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func compiled(t testing.TB, p *Problem) *Model {
	t.Helper()
	m, err := Compile(p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// scalarODE is dx/dt = rate(x, u, t) from x0.
func scalarODE(x0, span float64, rate func(x, u, t float64) float64) *Problem {
	return &Problem{
		States: []State{{Name: "x", Initial: x0}}, Controls: []Control{{Name: "u", Domain: Domain{High: 1}}}, Stages: 5, Step: span,
		ODE: func(at *Point, rates []float64) { rates[0] = rate(at.X[0], at.U[0], at.Time) },
	}
}

func stepOnce(m *Model, tolerance float64, stage int, u float64) *Batch {
	b := m.NewBatch(1)
	b.X.SetLane(0, m.Start())
	b.Stage, b.U[0][0] = stage, u
	m.NewStepper(tolerance).Step(b)
	return b
}

func TestStagesMatchClosedForms(t *testing.T) {
	for _, c := range []struct {
		name    string
		problem *Problem
		stage   int
		want    float64
	}{
		{"decay", scalarODE(1e4, 2, func(x, _, _ float64) float64 { return -x }), 0, 1e4 * math.Exp(-2)},
		{"growth from a speck", scalarODE(1e-3, 12, func(x, _, _ float64) float64 { return x }), 0, 1e-3 * math.Exp(12)},
		{"small, from zero", scalarODE(0, 3, func(x, u, _ float64) float64 { return 1e-6*u - x }), 0, 1e-6 * (1 - math.Exp(-3))},
		{"forced", scalarODE(0, 2, func(_, _, t float64) float64 { return math.Cos(t) }), 3, math.Sin(8) - math.Sin(6)},
		{"stiff and forced", scalarODE(3, 1, func(x, _, t float64) float64 { return -1e7*(x-math.Cos(t)) - math.Sin(t) }), 0, math.Cos(1)},
		{"fed and starved", scalarODE(5, 10, func(x, u, _ float64) float64 { return u - 3*x/(1e-4+x) }), 0, 5e-5},
	} {
		m := compiled(t, c.problem)
		for _, tolerance := range []float64{Fast, 1e-6, Accurate} {
			b := stepOnce(m, tolerance, c.stage, 1)
			if got := b.Next[0][0]; !b.Valid[0] || !(math.Abs(got/c.want-1) < 20*tolerance) {
				t.Errorf("%s at %g: got %v (valid: %v), want %v", c.name, tolerance, got, b.Valid[0], c.want)
			}
		}
	}
}

func TestRobertsonsKinetics(t *testing.T) {
	m := compiled(t, &Problem{
		States: []State{{Initial: 1}, {}, {}}, Controls: []Control{{}}, Stages: 1, Step: 40,
		ODE: func(at *Point, r []float64) {
			r[0], r[2] = -0.04*at.X[0]+1e4*at.X[1]*at.X[2], 3e7*at.X[1]*at.X[1]
			r[1] = -r[0] - r[2]
		},
	})
	want := Columns{{0.7158270687}, {9.185534765e-6}, {0.2841637457}} // the well-known values at t = 40
	if diff := cmp.Diff(want, stepOnce(m, Accurate, 0, 0).Next, cmpopts.EquateApprox(1e-7, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestHopelessLanesAreFlaggedAtBoundedCost(t *testing.T) {
	for name, rate := range map[string]func(x, u, t float64) float64{
		"blow-up":  func(x, _, _ float64) float64 { return x * x },
		"domain":   func(x, _, _ float64) float64 { return math.Sqrt(x) - 3 },
		"no value": func(_, _, _ float64) float64 { return math.NaN() },
		"overflow": func(x, _, _ float64) float64 { return 500 * x },
	} {
		calls := 0
		m := compiled(t, scalarODE(1, 2, func(x, u, t float64) float64 { calls++; return rate(x, u, t) }))
		calls = 0
		if b := stepOnce(m, Fast, 0, 0); b.Valid[0] || calls > 25000 {
			t.Errorf("%s: valid %v, at %v after %d calls", name, b.Valid[0], b.Next[0][0], calls)
		}
	}
}

func TestASignalTooFastToFollowIsRefused(t *testing.T) {
	_, err := Compile(scalarODE(1, 2, func(_, _, t float64) float64 { return 1e7 * math.Cos(1e7*t) }))
	if err == nil || !strings.Contains(err.Error(), "more stages") {
		t.Errorf("got %v, want advice to use more stages", err)
	}
}

func TestALaneIgnoresItsNeighbours(t *testing.T) {
	// The control runs from mild to very stiff, and past 0.9 the state blows up.
	p := scalarODE(1, 1, func(x, u, _ float64) float64 {
		if u > 0.9 {
			return 9 * x * x
		}
		return math.Pow(10, 6*u) * (0.5 - x*x)
	})
	p.Running = func(at *Point) float64 { return at.X[0] + float64(at.Stage) }
	p.Constraints = []Constraint{{Slack: func(at *Point) float64 { return at.Time - at.X[0] }}}
	m, r := compiled(t, p), rand.New(rand.NewPCG(1, 1))
	b := m.NewBatch(203)
	for i := range b.N {
		b.X[0][i], b.U[0][i], b.Stages = 1, r.Float64(), append(b.Stages, i%5)
	}
	b.Next = b.X
	m.NewStepper(Fast).Step(b)
	for i, u := range b.U[0] {
		alone := stepOnce(m, Fast, i%5, u)
		if b.Valid[i] != (u <= 0.9) || alone.Valid[0] != b.Valid[i] ||
			b.Valid[i] && (alone.Next[0][0] != b.Next[0][i] || alone.Reward[0] != b.Reward[i] || b.Slack[0][i] != float64(i%5+1)-b.Next[0][i]) {
			t.Fatalf("u = %v: %v, %v, %v in the batch, but %+v alone", u, b.Next[0][i], b.Reward[i], b.Valid[i], alone)
		}
	}
}

func TestGoFunctionsOfADiscreteProblem(t *testing.T) {
	m := compiled(t, &Problem{
		States:   []State{{Name: "s", Domain: Domain{Values: []float64{0, 1, 2, 3}}}},
		Controls: []Control{{Name: "a", Domain: Domain{Values: []float64{0, 2}}}},
		Noise:    []Noise{{Name: "w", Values: []float64{0, 1, 2}, Probabilities: []float64{0.5, 0.3, 0.2}}},
		Next:     func(at *Point, next []float64) { next[0] = min(at.X[0]+at.U[0]+at.W[0], 3) },
		Running:  func(at *Point) float64 { return at.W[0] },
		Final:    func(at *Point) float64 { return 10*at.X[0] + at.Time },
		Terminal: func(at *Point) bool { return at.X[0] == 3 },
		Allowed:  func(at *Point) bool { return at.U[0] <= at.X[0] },
		Initial:  func(at *Point, u []float64) { u[0] = at.X[0] + 0.2 },
		Features: []Feature{{Value: func(at *Point) float64 { return -at.X[0] }}},
	})
	s, x, u := m.NewStepper(Fast), Columns{{0, 3}}, Columns{{2, 2}}
	final, terminal, allowed, initial, features := make([]float64, 2), make([]bool, 2), make([]bool, 2), NewColumns(1, 2), NewColumns(1, 2)
	s.Final(4, x, final)
	s.Terminal(0, x, terminal)
	s.Allowed(0, x, u, allowed)
	s.Initial(2, 0, x, initial)
	s.Features(2, x, features)
	got := []any{final, terminal, allowed, initial, features}
	err := s.Enumerate(&Batch{N: 1, X: x, U: u}, func(_ int, o *Outcomes) { got = append(got, *o) })
	want := []any{[]float64{4, 34}, []bool{false, true}, []bool{false, true}, Columns{{0, 2}}, Columns{{0, -3}},
		Outcomes{Next: Columns{{2, 3}}, Probability: []float64{0.5, 0.5}, Reward: 0.7, Valid: true}}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-15, 0), cmpopts.EquateEmpty()); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestCompileNamesEveryFault(t *testing.T) {
	_, err := Compile(&Problem{
		States: []State{{Name: "x"}}, Controls: []Control{{Name: "u", Domain: Domain{Low: 2, High: 1}}}, Discount: 2,
		Noise: []Noise{{Name: "w", Values: []float64{0, 1}, Probabilities: []float64{0.5, 0.6}}},
	})
	for _, want := range []string{"Discount is 2", "ODE and Next", "u has the range 2 to 1", "adding up to 1"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to mention %q", err, want)
		}
	}
}
