package transitions

import (
	"math"
	"strings"
	"testing"
)

func TestExactMethodsShowTheirResidual(t *testing.T) {
	for _, method := range append([]string{"rtdp"}, exactMethods...) {
		for _, name := range []string{"cliff", "forest", "inventory"} {
			if e := solveBy(t, method, textbookProblem(t, name)).Evidence; e == nil || !e.Converged || e.Residual > 1e-8 {
				t.Errorf("%s on %s: got the evidence %+v", method, name, e)
			}
		}
	}
	for _, method := range []string{"policy-evaluation", "q-learning", "approximate-lp"} {
		if e := solveBy(t, method, textbookProblem(t, "forest")).Evidence; e != nil {
			t.Errorf("%s does not promise the optimum, yet has the evidence %+v", method, e)
		}
	}
}

// Waiting once earns 10, but one sweep sees only the 1 that stopping pays at once.
func TestAnExactMethodThatStopsEarlyHasNotConverged(t *testing.T) {
	p := problemOf(t, `
states: {x: {initial: 0, values: 0..4}}
controls: {wait: {values: [0, 1]}}
next: {x: "if(wait == 1, x + 1, 4)"}
terminal: x == 4
horizon: {discount: 0.9}
maximize: {running: "if(wait == 0, 1, if(x == 3, 10, 0))"}`)
	s := solveBy(t, "value-iteration", p, "Converged=true")
	if s.Objective != 1 || s.Evidence.Converged {
		t.Errorf("got the objective %g and the evidence %+v", s.Objective, s.Evidence)
	}
	// From x = 1 the policy stops for 1, where waiting is worth 0.9 of the 9 at x = 2.
	within(t, "the residual", s.Evidence.Residual, (0.9*9-1)/10, 1e-9)
}

func TestNDPOnAFiniteProblemIsHeldToTheExactOptimum(t *testing.T) {
	for _, name := range []string{"maze", "forest"} {
		p := textbookProblem(t, name)
		s, optimum := solveBy(t, "ndp", p, "max_updates=6"), solveBy(t, "policy-iteration", p).Objective
		within(t, name+": the residual", s.Evidence.Residual, 1-s.Objective/optimum, 1e-9)
		if s.Evidence.Converged != (math.Abs(s.Objective/optimum-1) < 0.005) {
			t.Errorf("%s: got %g of %g, with the evidence %+v", name, s.Objective, optimum, s.Evidence)
		}
	}
}

// Each method must agree with a search through all 3⁴ sequences of controls.
func TestEndConditionsAndMovePenaltiesUnderEachMethod(t *testing.T) {
	best := math.Inf(1)
	for code := range 81 {
		x, before, cost := 0.0, 2.0, 0.0
		for stage := range 4 {
			u := float64(code % 3)
			cost += u*float64(4-stage)/2 + x/4 + (u-before)*(u-before)
			x, before, code = x+u, u, code/3
		}
		if x >= 5 {
			best = min(best, cost)
		}
	}
	const rest = `
controls: {u: {values: [0, 1, 2], before: 2}}
horizon: {stages: 4}
finally: [x >= 5]
minimize: {running: u*(4 - stage)/2, per_stage: x/4 + (u - prev(u))^2}`
	finite := problemOf(t, "states: {x: {initial: 0, values: 0..8}}\nnext: {x: \"min(x + u, 8)\"}"+rest)
	for _, method := range append([]string{"rtdp", "q-learning", "ndp"}, exactMethods...) {
		within(t, method, solveBy(t, method, finite).Objective, best, 1e-9)
	}
	for _, dynamics := range []string{"next: {x: x + u}", "ode: {x: u}"} {
		text := "states: {x: 0}\n" + dynamics + rest
		if dynamics[0] == 'o' {
			text = strings.Replace(text, "{stages: 4}", "{time: 4, stages: 4}", 1)
		}
		for _, method := range []string{"ndp", "grid", "kernel-q", "approximate-policy-iteration"} {
			within(t, method+" with "+dynamics, solveBy(t, method, problemOf(t, text)).Objective, best, 1e-6)
		}
	}
}
