package mdp

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/internal/sparse"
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
	m, err := t.Model(ctx)
	if err != nil {
		return nil, err
	}
	return m.problem, nil
}

// Model builds the table's model.
func (t Table) Model(ctx context.Context) (*Model, error) {
	switch {
	case t.States < 1 || t.Actions < 1 || t.Row == nil:
		return nil, errors.New("a table needs States, Actions and Row")
	case t.States > MaxStates || t.Actions > MaxStates:
		return nil, fmt.Errorf("a table can have at most %d states, and as many actions", MaxStates)
	}
	return t.build(ctx, ndp.Domain{Values: counting(t.States)}, ndp.Domain{Values: counting(t.Actions)})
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
				if !math.IsNaN(r.b.Final[s-lo]) {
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
	if err := m.prepare(ctx); err != nil {
		return nil, err
	}
	m.defineFunctions()
	m.problem.Table = &sparse.Table{
		Layers: convertLayers(m.layers, func(b *block) *sparse.Block { return (*sparse.Block)(b) }), Rest: m.rest,
		States: m.n, Actions: len(actions.Values), Stages: m.stages, Discount: m.discount, Minimize: t.Minimize,
	}
	return m, nil
}

// tableModel returns the model of a problem that was made from a table. It shares the table's rows.
func tableModel(p *ndp.Problem) (*Model, error) {
	m, err := newModel(p)
	if err != nil {
		return nil, err
	}
	t := p.Table
	if m.n != t.States || m.actions.count() != float64(t.Actions) || m.stages != t.Stages || m.discount != t.Discount || p.Minimize != t.Minimize {
		return nil, errors.New("the problem was changed after it was made from a table: change the table instead")
	}
	m.layers, m.rest = convertLayers(t.Layers, func(b *sparse.Block) *block { return (*block)(b) }), t.Rest
	m.census = m.count()
	return m, m.checkStart()
}

func convertLayers[From, To any](layers [][]From, convert func(From) To) [][]To {
	converted := make([][]To, len(layers))
	for stage, layer := range layers {
		for _, b := range layer {
			converted[stage] = append(converted[stage], convert(b))
		}
	}
	return converted
}

// defineFunctions gives a table's problem the functions that any problem has.
func (m *Model) defineFunctions() {
	p := m.problem
	in := func(at *ndp.Point) menu {
		return m.menu(min(at.Stage, m.stages)*m.n + max(0, m.states[0].place(at.X[0])))
	}
	taking := func(at *ndp.Point) (menu, int32) {
		c := in(at)
		return c, c.find(m.actions[0].place(at.U[0]))
	}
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
			x[0] = m.states[0].Values[next[num.Pick(prob, at.W[0])]]
		}
	}
}
