package mdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gnrun/internal/chart"
)

// MaxProgramStates is the most unknowns in the exact linear program, whose basis is dense.
const MaxProgramStates = 2000

// A Program is the linear program of a model, part way through the dual simplex method:
//
//	minimise Σ V(s)  such that  V(s) ≥ r(s, a) + γ·Σ p(s′ | s, a)·V(s′)  for every pair.
//
// In the exact program the unknowns are the values themselves. In the approximate one, V is a
// weighted sum of basis functions, and the unknowns are the weights.
type Program struct {
	on
	Basis   [][]float64 // by function and state; nil in the exact program
	Unknown []int32     // in the exact program, each state's unknown, or -1

	Inverse [][]float64 // Inverse[i] is how the unknowns move when the ith tight constraint is eased by 1
	Duals   []float64   // of the tight constraints: in the exact program, how often each pair is used
	Weights []float64   // the unknowns
	Values  []float64

	Violated       []Constraint // from Price: each state's worst
	Violation      float64      // the largest
	Rounds, Pivots int
	Curve          Curve
}

// A Constraint is that of a state and a place in its menu. The place -1 stands for coming to rest: V ≥ 0.
type Constraint struct{ State, Action int32 }

// Program starts the exact program at the corner where one policy's constraints are tight.
func (m *Model) Program(ctx context.Context) (*Program, error) {
	live := marked(m.where(menu.acts))
	n := len(live)
	if n > MaxProgramStates {
		return nil, fmt.Errorf("the linear program would have %d unknowns, and the limit is %d; use --method policy-iteration, or approximate-lp", n, MaxProgramStates)
	}
	p := &Program{on: on{m}, Unknown: slices.Repeat([]int32{-1}, m.size())}
	for i, s := range live {
		p.Unknown[s] = int32(i)
	}
	if n == 0 {
		return p.withValues(), nil
	}
	choice, tight, sides, finals := m.towardsEnd(), mat.NewDense(n, n, nil), make([]float64, n), m.flat(0)
	for i, s := range live {
		c := Constraint{s, choice[s]}
		if m.rests(int(s)) {
			c.Action = -1
		}
		sides[i] = p.row(c, tight.RawRowView(i), finals)
	}
	var inverse mat.Dense
	if err := inverse.Inverse(tight.T()); err != nil {
		return nil, errors.New("the linear program is too ill-conditioned to solve; use --method policy-iteration")
	}
	p.Weights = make([]float64, n)
	for i := range n {
		column := inverse.RawRowView(i)
		p.Inverse, p.Duals = append(p.Inverse, column), append(p.Duals, floats.Sum(column))
		floats.AddScaled(p.Weights, sides[i], column)
	}
	return p.withValues(), ctx.Err()
}

// ApproximateProgram starts the program over a constant and the problem's features or, if it has
// none, polynomials of the states up to a degree. Degree 0 is chosen to suit the model.
func (m *Model) ApproximateProgram(degree int) (*Program, error) {
	basis, err := m.basis(degree)
	if err != nil {
		return nil, err
	}
	// The first corner is artificial: each weight at a bound too remote to hold at the end.
	k, remote := len(basis), 1e4*(m.most-m.least+1e-300)*m.longest()*math.Sqrt(float64(m.size()))
	p := &Program{on: on{m}, Basis: basis, Duals: make([]float64, k), Weights: make([]float64, k)}
	for i, function := range basis {
		// A slight tilt of the objective keeps the pivots from stalling on ties.
		cost := floats.Sum(function) + 1e-7*float64(i+1)/float64(k)
		p.Inverse = append(p.Inverse, make([]float64, k))
		p.Inverse[i][i], p.Duals[i], p.Weights[i] = math.Copysign(1, cost), math.Abs(cost), -math.Copysign(remote, cost)
	}
	return p.withValues(), nil
}

func (p *Program) withValues() *Program {
	p.Values = p.m.flat(0)
	for s, i := range p.Unknown {
		if i >= 0 {
			p.Values[s] = p.Weights[i]
		}
	}
	for i, function := range p.Basis {
		floats.AddScaled(p.Values, p.Weights[i], function)
	}
	return p
}

// row writes a constraint as row·unknowns ≥ side. finals is 0 in the states with actions.
func (p *Program) row(c Constraint, row, finals []float64) (side float64) {
	clear(row)
	add := func(state int, weight float64) {
		for i, function := range p.Basis {
			row[i] += weight * function[state]
		}
		if p.Basis == nil && p.Unknown[state] >= 0 {
			row[p.Unknown[state]] += weight
		}
	}
	add(int(c.State), 1)
	if c.Action < 0 {
		return 0
	}
	menu := p.m.menu(int(c.State))
	next, prob := menu.outcomes(c.Action)
	for j, t := range next {
		add(menu.base+int(t), -p.m.discount*prob[j])
	}
	return menu.worth(c.Action, p.m.discount, finals)
}

// slack is the violation that is put down to rounding.
func (p *Program) slack() float64 {
	if p.Basis != nil {
		return 1e-7 * largestFinite(p.Values)
	}
	return 1e-11 * largestFinite(p.Values)
}

// Price looks through all the constraints for each state's most violated one.
func (p *Program) Price(ctx context.Context) (*Program, error) {
	m, next := p.m, *p
	choice := make([]int32, m.size())
	best, err := m.backup(ctx, p.Values, choice, false)
	if err != nil {
		return nil, err
	}
	next.Violated, next.Violation = nil, 0
	slack := p.slack()
	for s, a := range choice {
		if excess := best[s] - p.Values[s]; excess > slack {
			if m.rests(s) && best[s] == 0 {
				a = -1
			}
			next.Violated, next.Violation = append(next.Violated, Constraint{int32(s), a}), max(next.Violation, excess)
		}
	}
	slices.SortStableFunc(next.Violated, func(a, b Constraint) int {
		return cmp.Compare(best[b.State]-p.Values[b.State], best[a.State]-p.Values[a.State])
	})
	next.Rounds++
	next.Curve = p.Curve.add(float64(next.Rounds), next.Violation)
	return &next, nil
}

// Pivot makes each violated constraint tight in turn, if it is still violated, and lets another go.
func (p *Program) Pivot(ctx context.Context) (*Program, error) {
	next, k := *p, len(p.Weights)
	if p.Rounds > 1000+10*k {
		return nil, errors.New("the simplex method is going round in circles; use --method policy-iteration")
	}
	next.Weights, next.Duals, next.Inverse, next.Violated = slices.Clone(p.Weights), slices.Clone(p.Duals), make([][]float64, k), nil
	for i, column := range p.Inverse {
		next.Inverse[i] = slices.Clone(column)
	}
	row, effect, finals, slack := make([]float64, k), make([]float64, k), p.m.flat(0), p.slack()
	for _, c := range p.Violated {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		excess := p.row(c, row, finals) - floats.Dot(row, next.Weights)
		if excess <= slack/2 {
			continue
		}
		next.effects(row, effect)
		leaving := next.ratioTest(effect)
		if leaving < 0 {
			return nil, errors.New("no sum of the basis functions meets every constraint; give a discount below 1, other features, or a higher degree")
		}
		pivot := next.Inverse[leaving]
		floats.Scale(1/effect[leaving], pivot)
		dual := next.Duals[leaving] / effect[leaving]
		for i, e := range effect {
			if i != leaving && e != 0 {
				floats.AddScaled(next.Inverse[i], -e, pivot)
				next.Duals[i] = max(0, next.Duals[i]-e*dual)
			}
		}
		next.Duals[leaving] = dual
		floats.AddScaled(next.Weights, excess, pivot)
		next.Pivots++
	}
	return next.withValues(), nil
}

// effects says how easing each tight constraint moves a row, which is often sparse.
func (p *Program) effects(row, effect []float64) {
	var used []int
	for j, x := range row {
		if x != 0 {
			used = append(used, j)
		}
	}
	for i, column := range p.Inverse {
		effect[i] = 0
		if 8*len(used) > len(row) {
			effect[i] = floats.Dot(row, column)
			continue
		}
		for _, j := range used {
			effect[i] += row[j] * column[j]
		}
	}
}

// ratioTest finds the tight constraint whose dual is the first to reach 0.
func (p *Program) ratioTest(effect []float64) int {
	leaving, least, floor := -1, math.Inf(1), 1e-9*largest(effect)
	for i, e := range effect {
		if e > floor && p.Duals[i]/e < least {
			leaving, least = i, p.Duals[i]/e
		}
	}
	return leaving
}

// Policy returns the policy that is greedy for the program's values.
func (p *Program) Policy(ctx context.Context) (*Policy, error) {
	choice, err := p.m.greedy(ctx, p.Values, make([]int32, p.m.size()))
	if err != nil {
		return nil, err
	}
	return p.m.policy(ctx, choice, nil, p.Values, p.Pivots)
}

// Describe gives the program's size.
func (p *Program) Describe() string {
	return fmt.Sprintf("%d unknowns and %d constraints after %d pivots", len(p.Weights), p.m.pairs, p.Pivots)
}

// Figures gives unknowns, constraints, pivots, violated (states), violation and value (of the initial state).
func (p *Program) Figures() map[string]any {
	return map[string]any{
		"unknowns": len(p.Weights), "constraints": p.m.pairs, "pivots": p.Pivots,
		"violated": len(p.Violated), "violation": p.Violation, "value": p.m.outward(p.Values[p.m.start]),
	}
}

// Charts draws the violation, and the values.
func (p *Program) Charts() []chart.Chart {
	return append(p.Curve.chart("Convergence", "round", "largest violation", true), p.m.picture(p.Values, nil)...)
}
