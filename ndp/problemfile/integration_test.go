package problemfile

import (
	"fmt"
	"math"
	"testing"

	"gnrun/ndp"
)

func TestAwkwardModelsMatchClosedForms(t *testing.T) {
	for _, c := range []struct {
		name, states, ode string
		want, scale       float64 // of x at time 4
	}{
		{"a switch in time, from zero", "x: 0", `x: "if(time > 1.3, 2, 0)"`, 5.4, 5},
		{"a short pulse", "x: 1", `x: "if(1.5 < time < 1.51, 100, 0)"`, 2, 2},
		{"repeated pulses", "x: 1", `x: "if((time + 0.45) % 1 < 0.01, 100, 0)"`, 5, 5},
		{"a switch on the state", "x: 3", `x: "if(x > 1, -1, -x)"`, math.Exp(-2), 1},
		{"a square wave", "x: 0", `x: "floor(time * 3) % 2"`, 2, 2},
		{"an emptying tank", "x: 1", "x: -sqrt(x)", 0, 1},
		{"a large emptying tank", "x: 1e4", "x: -70 * sqrt(x)", 0, 1e4},
		{"inhibition that ends growth", "x: 0", "x: 90 * (1 - x/87)^0.52", 87, 87},
		{"a fractional order, fed", "x: 1", "x: 0.01 - 10 * x^0.5", 1e-6, 1e-3},
		{"running out at a sharp pole", "x: 0, S: 1000", "x: 400 * S/(1e-6 + S), S: -400 * S/(1e-6 + S)", 1000, 1000},
		{"a removable pole", "x: 0", "x: (time - 1.3)^2 / (time - 1.3)", 2.8, 3},
		{"a seed that feeds itself", "x: 0", "x: 1e-9 * exp(-20 * time) + 5 * x", 1e-9 / 25 * math.Exp(20), 0.02},
		{"a fast oscillator", "x: 1, v: 0", "x: v, v: -400 * x", math.Cos(80), 10},
		{"very stiff", "x: 0, y: 1", "x: 1e9 * (y - x), y: -y", math.Exp(-4), 0.1},
	} {
		m := compile(t, fmt.Sprintf("{states: {%s}, ode: {%s}, horizon: {time: 4, stages: 4}, maximize: {final: x}}", c.states, c.ode))
		for _, tolerance := range []float64{ndp.Fast, ndp.Accurate} {
			s, b := m.NewStepper(tolerance), m.NewBatch(1)
			b.X.SetLane(0, m.Start())
			valid := true
			for b.Next = b.X; b.Stage < m.Stages; b.Stage++ {
				s.Step(b)
				valid = valid && b.Valid[0]
			}
			if got := b.X[0][0]; !valid || !(math.Abs(got-c.want) < 100*tolerance*c.scale) {
				t.Errorf("%s at %g: got %v (valid: %v), want %v", c.name, tolerance, got, valid, c.want)
			}
		}
	}
}

func TestSingularModelsAreInvalid(t *testing.T) {
	for _, rate := range []string{"x^2", "-1/x", "sqrt(x) - 3", "log(x) - 2", "1/(1.3 - time)^2", "1/(1.3 - time)", "1/(0.7 - time)", "1/(1.91 - time)", "1/abs(1.1 - time)", "exp(x)"} {
		m := compile(t, fmt.Sprintf("{states: {x: 1}, ode: {x: %q}, horizon: {time: 2, stages: 1}, maximize: {final: x}}", rate))
		for _, tolerance := range []float64{ndp.Fast, ndp.Accurate} {
			b := m.NewBatch(1)
			b.X[0][0] = 1
			m.NewStepper(tolerance).Step(b)
			if b.Valid[0] {
				t.Errorf("dx/dt = %s at %g: reached %v", rate, tolerance, b.Next[0][0])
			}
		}
	}
}
