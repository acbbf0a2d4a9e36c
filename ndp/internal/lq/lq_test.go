package lq

import (
	"math"
	"math/rand/v2"
	"testing"
)

var exactly = Settings{Guess: 1, Share: 1e-10, Gap: 1e-12}

// integrator returns x' = x + u from x = 1, with the cost x² + u² in each stage and x² at the end.
// A first stage, whose control is pinned by a steep cost, sets the start.
func integrator(stages int, bound float64) *Problem {
	first := NewStage(0, 1, 0, 1)
	first.Dynamics[0], first.Low[0], first.High[0], first.Metric[0] = 1, 1, 2, 1
	first.Gradient[0] = 1e3
	p := &Problem{Stages: []Stage{first}}
	for range stages {
		s := NewStage(1, 1, 1, 1)
		copy(s.Hessian, []float64{2, 0, 0, 2})
		copy(s.Dynamics, []float64{1, 1})
		s.Low[0], s.High[0], s.Metric[1] = -bound, bound, 1
		p.Stages = append(p.Stages, s)
	}
	end := NewStage(1, 0, 1, 0)
	end.Hessian[0] = 2
	p.Stages = append(p.Stages, end)
	return p
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-6) {
		t.Errorf("%s: got %.9g, want %.9g", what, got, want)
	}
}

func TestALongRegulatorHasTheGoldenRatio(t *testing.T) {
	p := integrator(40, 10)
	near(t, "the cost", p.Solve(exactly)-1e3, math.Phi)
	s, costate := &p.Stages[1], []float64{0}
	s.Costate(costate)
	near(t, "the gain", s.Gains[0], 1-math.Phi)
	near(t, "the curvature", s.Curvature[0], 2*math.Phi)
	near(t, "the costate", costate[0], 2*math.Phi)
}

// One stage: u = −½ is best, and costs 1.5.
func TestBoundsAndPricedRows(t *testing.T) {
	for _, c := range []struct {
		name                      string
		bound, price              float64
		control, cost, multiplier float64
	}{
		{"free", 1, 0, -0.5, 1.5, 0},
		{"a bound", 0.2, 0, -0.2, 1.68, 0},
		{"x ≥ 0.8 at a high price", 1, 100, -0.2, 1.68, 1.2},
		{"the same at a low one", 1, 0.4, -0.4, 1.52 + 0.4*0.2, 0.4},
	} {
		p := integrator(1, c.bound)
		broken := 0.0 // the price at z = 0
		if c.price > 0 {
			row := p.Stages[2].AddRow()
			row.Value, row.Slope[0], row.Price = -0.8, 1, c.price
			broken = 0.8 * c.price
		}
		near(t, c.name+": the cost", p.Solve(exactly)-1e3+broken, c.cost)
		near(t, c.name+": the control", p.Stages[1].Z[1], c.control)
		if c.price > 0 {
			near(t, c.name+": the multiplier", p.Stages[2].Rows[0].Multiplier, c.multiplier)
		}
	}
}

// costOf simulates controls, given by stage, with no help from the solver.
func costOf(p *Problem, controls [][]float64) float64 {
	var x []float64
	total := 0.0
	for k, s := range p.Stages {
		z := append(x, controls[k]...)
		for i := range z {
			total += z[i] * (s.Gradient[i] + dot(z, s.Hessian[i*len(z):])/2)
		}
		for _, row := range s.Rows {
			total += row.Price * max(0, -row.At(z))
		}
		if k+1 < len(p.Stages) {
			x = make([]float64, p.Stages[k+1].States)
			for i := range z {
				addScaled(x, z[i], s.Dynamics[i*len(x):])
			}
		}
	}
	return total
}

func randomProblem(r *rand.Rand, convex bool) *Problem {
	p, n := &Problem{}, 0
	for range 1 + r.IntN(6) {
		m, next := 1+r.IntN(3), 1+r.IntN(4)
		s := NewStage(n, m, 2, next)
		d := n + m
		for _, v := range [][]float64{s.Gradient, s.Dynamics} {
			for i := range v {
				v[i] = r.NormFloat64()
			}
		}
		for rank := range d {
			v, sign := make([]float64, d), 1.0
			for i := range v {
				v[i] = r.NormFloat64()
			}
			if !convex && rank == 0 {
				sign = -1
			}
			for i := range v {
				addScaled(s.Hessian[i*d:][:d], sign*v[i], v)
			}
		}
		for j := range m {
			s.Low[j], s.High[j], s.Metric[n+j] = -r.Float64(), r.Float64(), 1
		}
		for range r.IntN(3) {
			row := s.AddRow()
			row.Value, row.Price = r.NormFloat64(), 5*r.Float64()
			for i := range row.Slope {
				row.Slope[i] = r.NormFloat64()
			}
		}
		p.Stages, n = append(p.Stages, s), next
	}
	p.Stages = append(p.Stages, NewStage(n, 0, 0, 0))
	return p
}

func TestNoNearbyControlsBeatTheSolution(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		convex := seed%4 > 0
		p := randomProblem(r, convex)
		change := p.Solve(exactly)
		controls := func(noise, share float64) (all [][]float64) {
			for _, s := range p.Stages {
				u := make([]float64, s.Controls)
				for j := range u {
					u[j] = min(max(share*s.Z[s.States+j]+noise*r.NormFloat64(), s.Low[j]), s.High[j])
				}
				all = append(all, u)
			}
			return all
		}
		best := costOf(p, controls(0, 1))
		near(t, "the change", change, best-costOf(p, controls(0, 0)))
		if change > 1e-9 {
			t.Errorf("seed %d: the solution costs %g more than z = 0", seed, change)
		}
		for i := 0; i < 50 && convex; i++ {
			if cost := costOf(p, controls(1e-3, 1)); cost < best-1e-5 {
				t.Fatalf("seed %d: nearby controls cost %g, and the solution %g", seed, cost, best)
			}
		}
	}
}
