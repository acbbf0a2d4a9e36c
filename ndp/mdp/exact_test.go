package mdp

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var background = context.Background()

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func build(t Table) (*Model, error) {
	p, err := t.Problem(background)
	if err != nil {
		return nil, err
	}
	return tableModel(p)
}

func sweeps(inPlace bool) func(*Model) Step {
	return func(m *Model) Step {
		it := m.Guess(0)
		for !it.Converged {
			it = must(it.Sweep(background, inPlace, 1e-9))
		}
		return it
	}
}

func improvements(sweeps int, start Start) func(*Model) Step {
	return func(m *Model) Step {
		it := m.FirstPolicy(start)
		for !it.Converged {
			it = must(must(it.Evaluate(background, sweeps, 1e-9)).Improve(background, 1e-9))
		}
		return it
	}
}

func pivots(p *Program) Step {
	for p = must(p.Price(background)); len(p.Violated) > 0; p = must(p.Price(background)) {
		p = must(p.Pivot(background))
	}
	return p
}

var exactMethods = map[string]func(*Model) Step{
	"value iteration": sweeps(false), "in place": sweeps(true),
	"policy iteration": improvements(0, Sensible), "modified": improvements(5, Sensible),
	"linear program": func(m *Model) Step { return pivots(must(m.Program(background))) },
}

// A dense model is small enough to try every policy. Its last state is terminal if ends is set.
type dense struct {
	p        [][][]float64 // by state, action and next state
	r        [][]float64
	final    float64
	ends     bool
	discount float64
	stages   int
}

func randomDense(r *rand.Rand) dense {
	n := 2 + r.IntN(4)
	d := dense{discount: []float64{0.5, 0.95, 0.9999, 1, 1, 1}[r.IntN(6)], final: float64(r.IntN(7) - 3)}
	d.ends = d.discount == 1 || r.IntN(2) == 0
	if r.IntN(5) == 0 {
		d.stages = 1 + r.IntN(4)
	}
	for range n {
		var p [][]float64
		var rewards []float64
		for range 1 + r.IntN(3) {
			row, split := make([]float64, n), []float64{1, 1, 0.5, 0.01}[r.IntN(4)]
			row[r.IntN(n)] += split
			row[r.IntN(n)] += 1 - split
			p, rewards = append(p, row), append(rewards, []float64{0, 0, 0, -1, -math.Pi, math.Sqrt2}[r.IntN(6)])
		}
		d.p, d.r = append(d.p, p), append(d.r, rewards)
	}
	return d
}

func (d dense) terminal(s int) bool { return d.ends && s == len(d.p)-1 }

func (d dense) table() Table {
	return Table{States: len(d.p), Actions: 3, Discount: d.discount, Stages: d.stages, Row: func(_, s int, row *Row) {
		if d.terminal(s) {
			row.End(d.final)
			return
		}
		for a, p := range d.p[s] {
			row.Action(a, d.r[s][a])
			for next, chance := range p {
				row.Outcome(next, chance)
			}
		}
	}}
}

// best is the optimal value of state 0. An undiscounted total is taken as the limit of discounted ones.
func (d dense) best() float64 {
	n, best := len(d.p), math.Inf(-1)
	if d.stages > 0 {
		return d.recurse(0, d.stages)
	}
	for code := range int(math.Pow(3, float64(n))) {
		a, b := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
		for s := range n {
			action := code % 3 % len(d.p[s])
			code /= 3
			if d.terminal(s) {
				a.Set(s, s, 1)
				b.SetVec(s, d.final)
				continue
			}
			for next, chance := range d.p[s][action] {
				a.Set(s, next, -min(d.discount, 1-1e-13)*chance)
			}
			a.Set(s, s, a.At(s, s)+1)
			b.SetVec(s, d.r[s][action])
		}
		var v mat.VecDense
		_ = v.SolveVec(a, b) // a warning about the condition is expected
		best = max(best, v.AtVec(0))
	}
	return best
}

func (d dense) recurse(s, left int) float64 {
	if d.terminal(s) {
		return d.final
	} else if left == 0 {
		return 0
	}
	best := math.Inf(-1)
	for a, p := range d.p[s] {
		q := d.r[s][a]
		for next, chance := range p {
			if chance > 0 {
				q += d.discount * chance * d.recurse(next, left-1)
			}
		}
		best = max(best, q)
	}
	return best
}

func TestExactMethodsAgreeWithTryingEveryPolicy(t *testing.T) {
	solved, refused := 0, 0
	for seed := range uint64(400) {
		d := randomDense(rand.New(rand.NewPCG(seed, 1)))
		want := d.best()
		m, err := build(d.table())
		if err != nil {
			refused++
			if math.Abs(want) < 1e6 && !strings.Contains(err.Error(), "unbounded") {
				t.Errorf("seed %d: %v, but the best policy earns %g", seed, err, want)
			}
			continue
		}
		solved++
		for name, solve := range exactMethods {
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				tolerance := 1e-7
				if m.undiscounted() {
					tolerance = 2e-3 // of the reference
				}
				if got := must(solve(m).Policy(background)).Objective(); math.Abs(got-want) > tolerance*(1+math.Abs(want)) {
					t.Errorf("got %v, want %v for %+v", got, want, d)
				}
			})
		}
	}
	if solved < 250 || refused < 20 {
		t.Errorf("%d models were solved and %d refused; the test needs plenty of both", solved, refused)
	}
}

// walk is a fair walk that costs 1 a step and ends at either edge, so from s it takes s·(n−1−s) steps.
func walk(n int) Table {
	return Table{States: n, Actions: 1, Start: n / 3, Minimize: true, Row: func(_, s int, r *Row) {
		if s == 0 || s == n-1 {
			r.End(0)
			return
		}
		r.Action(0, 1)
		r.Outcome(s-1, 0.5)
		r.Outcome(s+1, 0.5)
	}}
}

func TestASlowChainIsSolvedToFullPrecision(t *testing.T) {
	for name, solve := range exactMethods {
		got := must(solve(must(build(walk(301)))).Policy(background)).Objective()
		if math.Abs(got-20000) > 1e-7 {
			t.Errorf("%s: got %v, want 20000", name, got)
		}
	}
	got := must(improvements(0, Sensible)(must(build(walk(90_001)))).Policy(background)).Objective()
	if math.Abs(got/1.8e9-1) > 1e-10 {
		t.Errorf("got %v, want 1.8e9", got)
	}
}

func TestAFaintValueIsFound(t *testing.T) {
	corridor := Table{States: 400, Actions: 2, Discount: 0.9, Row: func(_, s int, r *Row) {
		if s == 399 {
			r.End(1)
			return
		}
		for a, next := range []int{max(s-1, 0), s + 1} {
			r.Action(a, 0)
			r.Outcome(next, 1)
		}
	}}
	for name, solve := range exactMethods {
		got := must(solve(must(build(corridor))).Policy(background)).Objective()
		if want := math.Pow(0.9, 399); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

// scattered has no band, so its policies are evaluated by iteration.
func scattered(n int, discount float64) Table {
	return Table{States: n, Actions: 10, Discount: discount, Row: func(_, s int, row *Row) {
		r := rand.New(rand.NewPCG(uint64(s), 7))
		for a := range 10 {
			row.Action(a, r.Float64())
			for range 5 {
				row.Outcome(r.IntN(n), 0.2)
			}
		}
	}}
}

func TestLargeModelsSatisfyBellmansEquation(t *testing.T) {
	for _, discount := range []float64{0.95, 0.99999} {
		m := must(build(scattered(3000, discount)))
		p := must(improvements(0, Sensible)(m).Policy(background))
		for s, v := range p.Values {
			best, c := 0.0, m.menu(s)
			for a := range c.count {
				best = max(best, c.worth(a, discount, p.Values))
			}
			if math.Abs(best-v) > 1e-7*(1-discount)*v {
				t.Fatalf("discount %v: state %d has the value %v, but backs up to %v", discount, s, v, best)
			}
		}
	}
}

func TestCarryAgreesWithThePortableLoop(t *testing.T) {
	r, row := rand.New(rand.NewPCG(1, 2)), Row{sign: 1}
	v := make([]float64, blockSize)
	for i := range v {
		v[i] = r.NormFloat64()
		row.beginState()
		row.Action(0, r.NormFloat64())
		for range i % 11 {
			row.Outcome(r.IntN(len(v)), r.Float64())
		}
	}
	b, got, want := row.finish(), make([]float64, len(v)), make([]float64, len(v))
	b.carry(v, got, 0.9)
	b.carryPortably(v, want, 0.9)
	if !floats.EqualApprox(got, want, 1e-14) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkExact(b *testing.B) {
	m := must(build(scattered(100_000, 0.95)))
	for name, solve := range map[string]func(*Model) Step{
		"value": sweeps(false), "policy": improvements(0, Sensible), "modified": improvements(20, Sensible),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(must(solve(m).Policy(background)).Iterations), "iterations")
			}
		})
	}
}

func TestAnIterateCanBeSteppedAgainWithTheSameResult(t *testing.T) {
	it := must(build(scattered(500, 0.9))).Guess(0)
	for range 12 {
		before := slices.Clone(it.Values)
		// Only the first of these has the cache.
		first, second := must(it.Sweep(background, false, 0)), must(it.Sweep(background, false, 0))
		if !slices.Equal(first.Values, second.Values) || !slices.Equal(first.Choice, second.Choice) || !slices.Equal(it.Values, before) {
			t.Fatalf("sweep %d differs when it is repeated", first.Iterations)
		}
		swept := slices.Clone(first.Values)
		it = must(first.Evaluate(background, 1+first.Iterations%3, 0))
		if !slices.Equal(first.Values, swept) {
			t.Fatal("an evaluation changed the values that it started from")
		}
	}
}
