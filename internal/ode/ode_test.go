package ode

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gnrun/internal/lanes"
)

// rates gives a system's derivatives from its states and parameters.
type rates func(g *lanes.Graph, x, p []node) []node

func compiled(states, params int, span float64, f rates) *Solver {
	g := lanes.NewGraph()
	sys := System{Graph: g, States: g.Inputs(states), Params: g.Inputs(params), Span: span}
	sys.Rates = f(g, sys.States, sys.Params)
	return Compile(sys)
}

// advance integrates the lanes of some columns: the states, and then the parameters.
func advance(s *Solver, tolerance float64, in ...[]float64) (out [][]float64, valid []bool) {
	n := len(in[0])
	for range s.States {
		out = append(out, make([]float64, n))
	}
	valid = make([]bool, n)
	s.NewIntegrator(tolerance, slices.Repeat([]float64{1e-6}, len(s.States))).Advance(Job{N: n, In: in, Out: out, Valid: valid})
	return out, valid
}

func logistic(g *lanes.Graph, x, _ []node) []node {
	return []node{g.Mul(x[0], g.Sub(lanes.One, x[0]))}
}

// relaxing is x' = k(y − x) with y' = −y, which is stiff for a large k.
func relaxing(g *lanes.Graph, x, p []node) []node {
	return []node{g.Mul(p[0], g.Sub(x[1], x[0])), g.Scale(-1, x[1])}
}

// relaxed is x at time 1, from x = 0 and y = 1.
func relaxed(k float64) float64 { return k / (k - 1) * (math.Exp(-1) - math.Exp(-k)) }

func TestClosedForms(t *testing.T) {
	oscillator := func(g *lanes.Graph, x, _ []node) []node { return []node{x[1], g.Scale(-1, x[0])} }
	monod := func(g *lanes.Graph, x, _ []node) []node {
		return []node{g.Div(g.Scale(-1, x[0]), g.Add(x[0], g.Const(0.5)))}
	}
	for _, c := range []struct {
		name   string
		solver *Solver
		in     [][]float64
		want   []float64
	}{
		{"logistic", compiled(1, 0, 5, logistic), [][]float64{{0.01}}, []float64{1 / (1 + 99*math.Exp(-5))}},
		{"oscillator", compiled(2, 0, 7, oscillator), [][]float64{{1}, {0}}, []float64{math.Cos(7), -math.Sin(7)}},
		// From S₀ to S takes the time S₀ − S + K·ln(S₀/S).
		{"Monod", compiled(1, 0, 1.5+0.5*math.Log(4), monod), [][]float64{{2}}, []float64{0.5}},
		{"mild", compiled(2, 1, 1, relaxing), [][]float64{{0}, {1}, {3}}, []float64{relaxed(3), math.Exp(-1)}},
		{"stiff", compiled(2, 1, 1, relaxing), [][]float64{{0}, {1}, {1e8}}, []float64{relaxed(1e8), math.Exp(-1)}},
	} {
		for _, tolerance := range []float64{1e-4, 1e-6, 1e-9} {
			out, valid := advance(c.solver, tolerance, c.in...)
			for i, want := range c.want {
				if !valid[0] || !(math.Abs(out[i][0]/want-1) < 20*tolerance) {
					t.Errorf("%s at %g: state %d is %v (valid: %v), want %v", c.name, tolerance, i, out[i][0], valid[0], want)
				}
			}
		}
	}
}

// fixedSteps integrates a scalar system over its span in equal steps, without error control.
func fixedSteps(s *Solver, method func(*trial) outcome, x float64, steps int) float64 {
	g := lanes.NewGraph()
	step := &trial{Graph: g, solver: s, x: g.Inputs(1), size: g.Const(s.Span / float64(steps)), floors: []node{g.Const(1e-6)}}
	step.rates = step.ratesAt(step.x)
	frame := g.Compile([]lanes.Slot{{}, {In: step.x[0], Out: method(step).x[0]}}).NewFrame()
	frame.Fill(1, x)
	for range steps {
		frame.Run(1)
	}
	return frame.Regs[1][0]
}

// Halving the step divides the error of a method of order p by 2ᵖ.
func TestOrderOfConvergence(t *testing.T) {
	s := compiled(1, 0, 1, func(g *lanes.Graph, x, _ []node) []node { return []node{g.Exp(g.Scale(-1, x[0]))} })
	exact := math.Log(1 + math.Exp(0.1))
	for _, c := range []struct {
		name   string
		method func(*trial) outcome
		order  float64
	}{{"Tsitouras", tsitouras, 5}, {"RODAS", rodas, 4}} {
		coarse, fine := fixedSteps(s, c.method, 0.1, 8)-exact, fixedSteps(s, c.method, 0.1, 16)-exact
		if order := math.Log2(math.Abs(coarse / fine)); !(order > c.order-0.3) {
			t.Errorf("%s: the errors %g and %g give the order %.2f, want %g", c.name, coarse, fine, order, c.order)
		}
	}
}

// RODAS is L-stable: one step damps a mode that is far faster than the step.
func TestAStiffStepDampsFastModes(t *testing.T) {
	s := compiled(1, 0, 1, func(g *lanes.Graph, x, _ []node) []node { return []node{g.Scale(-1e9, x[0])} })
	if x := fixedSteps(s, rodas, 1, 1); !(math.Abs(x) < 1e-6) {
		t.Errorf("got %g, want about 0", x)
	}
}

func TestRobertsonsKineticsKeepTheirMass(t *testing.T) {
	s := compiled(3, 0, 40, func(g *lanes.Graph, x, _ []node) []node {
		first, third := g.Sub(g.Scale(1e4, g.Mul(x[1], x[2])), g.Scale(0.04, x[0])), g.Scale(3e7, g.Mul(x[1], x[1]))
		return []node{first, g.Scale(-1, g.Add(first, third)), third}
	})
	out, valid := advance(s, 1e-8, []float64{1}, nil, nil)
	mass := 0.0
	for i, want := range []float64{0.7158270687, 9.185534765e-6, 0.2841637457} { // the well-known values at t = 40
		mass += out[i][0]
		if !valid[0] || !(math.Abs(out[i][0]/want-1) < 1e-6) {
			t.Errorf("state %d is %v (valid: %v), want %v", i, out[i][0], valid[0], want)
		}
	}
	if math.Abs(mass-1) > 1e-9 {
		t.Errorf("got the mass %v, want 1", mass)
	}
}

func TestMildAndStiffLanesShareABatch(t *testing.T) {
	s, r := compiled(2, 1, 1, relaxing), rand.New(rand.NewPCG(1, 2))
	ks := make([]float64, 157)
	for lane := range ks {
		ks[lane] = 2 * math.Pow(1e7, r.Float64())
	}
	out, valid := advance(s, 1e-6, make([]float64, len(ks)), slices.Repeat([]float64{1}, len(ks)), ks)
	for lane, k := range ks {
		alone, _ := advance(s, 1e-6, []float64{0}, []float64{1}, []float64{k})
		if got := out[0][lane]; !valid[lane] || got != alone[0][0] || math.Abs(got/relaxed(k)-1) > 2e-5 {
			t.Errorf("k = %g: got %v in the batch and %v alone, want %v", k, got, alone[0][0], relaxed(k))
		}
	}
}

// x' = x² reaches infinity at the time 1/x₀.
func TestOnlyLanesThatBlowUpAreInvalid(t *testing.T) {
	s := compiled(1, 0, 1, func(g *lanes.Graph, x, _ []node) []node { return []node{g.Mul(x[0], x[0])} })
	out, valid := advance(s, 1e-6, []float64{0.5, 2, math.NaN(), -3})
	if !slices.Equal(valid, []bool{true, false, false, true}) || math.Abs(out[0][0]-1) > 1e-4 || math.Abs(out[0][3]+0.75) > 1e-4 {
		t.Errorf("got %v, valid %v; want 1 and -0.75 in the first and last lanes alone", out[0], valid)
	}
}
