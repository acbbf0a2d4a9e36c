package mdp

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gnrun/ndp"
)

// A Table gives a finite problem by its transition probabilities. States and actions count from 0.
type Table struct {
	Name            string
	States, Actions int
	Start           int
	Stages          int     // 0 for an infinite horizon
	Discount        float64 // 0 stands for 1
	Minimize        bool    // the rewards are costs

	// Row describes one state. It is called from many goroutines at once, and for stage 0 alone
	// unless Varies is set.
	Row    func(stage, state int, r *Row)
	Varies bool

	// Final is paid after the last stage. Without it, a state that ends in the last stage's
	// row pays its final term, and the others nothing. NaN forbids a state.
	Final func(state int) float64
}

// Problem builds the table's model, and returns it as a problem with one state variable, named
// state, and one control, named action.
func (t Table) Problem(ctx context.Context) (*ndp.Problem, error) {
	switch {
	case t.States < 1 || t.Actions < 1 || t.Row == nil:
		return nil, errors.New("a table needs States, Actions and Row")
	case t.States > MaxStates || t.Actions > MaxStates:
		return nil, fmt.Errorf("a table can have at most %d states, and as many actions", MaxStates)
	}
	m, err := t.build(ctx, ndp.Domain{Values: counting(t.States)}, ndp.Domain{Values: counting(t.Actions)})
	if err != nil {
		return nil, err
	}
	return m.problem, nil
}

func counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

func (t Table) build(ctx context.Context, states, actions ndp.Domain) (*Model, error) {
	switch {
	case !(t.Discount >= 0 && t.Discount <= 1):
		return nil, fmt.Errorf("the discount is %g; it must be above 0 and at most 1", t.Discount)
	case t.Stages < 0:
		return nil, fmt.Errorf("there are %d stages; give 0 for an infinite horizon", t.Stages)
	case t.Start < 0 || t.Start >= len(states.Values):
		return nil, fmt.Errorf("the start is state %d, but the states count from 0 to %d", t.Start, len(states.Values)-1)
	}
	m, err := newModel(&ndp.Problem{
		Name: t.Name, Stages: t.Stages, Discount: t.Discount, Minimize: t.Minimize,
		States:   []ndp.State{{Name: "state", Initial: states.Values[t.Start], Domain: states}},
		Controls: []ndp.Control{{Name: "action", Domain: actions}},
	})
	if err != nil {
		return nil, err
	}
	err = m.fill(ctx, t.Varies, func(_, stage, lo, hi int, r *Row) error {
		for s := lo; s < hi; s++ {
			r.beginState()
			switch {
			case stage < t.Stages || t.Stages == 0:
				t.Row(stage, s, r)
				if !math.IsNaN(r.final[s-lo]) {
					r.dropActions()
				}
			case t.Final != nil:
				r.End(t.Final(s))
			case m.menu((stage-1)*m.n + s).terminal():
				r.End(m.outward(m.menu((stage-1)*m.n + s).final))
			default:
				r.End(0)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.simulate()
	return m, m.prepare(ctx)
}

// simulate gives a table's problem the functions that any problem has.
func (m *Model) simulate() {
	p := m.problem
	in := func(at *ndp.Point) menu {
		return m.menu(min(at.Stage, m.stages)*m.n + max(0, m.states[0].place(at.X[0])))
	}
	taking := func(at *ndp.Point) (menu, int32) {
		c := in(at)
		return c, c.find(m.actions[0].place(at.U[0]))
	}
	p.Table = m
	p.Noise = []ndp.Noise{{Name: "chance", Inverse: func(p float64) float64 { return p }}}
	p.Terminal = func(at *ndp.Point) bool { return in(at).terminal() && (m.stages == 0 || at.Stage < m.stages) }
	p.Allowed = func(at *ndp.Point) bool { _, a := taking(at); return a >= 0 }
	p.Final = func(at *ndp.Point) float64 {
		if c := in(at); c.terminal() {
			return m.outward(c.final)
		}
		return 0
	}
	p.Running = func(at *ndp.Point) float64 {
		if c, a := taking(at); a >= 0 {
			return m.outward(c.reward(a))
		}
		return math.NaN()
	}
	p.Next = func(at *ndp.Point, x []float64) {
		x[0] = math.NaN()
		if c, a := taking(at); a >= 0 {
			next, prob := c.outcomes(a)
			x[0] = m.states[0].Values[next[pick(prob, at.W[0])]]
		}
	}
}
