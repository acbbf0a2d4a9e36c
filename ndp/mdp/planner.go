package mdp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/internal/chart"
)

// A Planner does real-time dynamic programming. It starts from optimistic values, and
// backs up only the states that the greedy policy visits.
type Planner struct {
	on
	Values  []float64
	Choice  []int32
	Touched []bool

	Trials, Checks, Backups int
	Residual                float64 // the largest change in the latest check
	Solved                  bool
	Curve                   Curve
}

// Planner starts from a bound on every value.
func (m *Model) Planner() (*Planner, error) {
	bound := m.upperBound()
	if math.IsInf(bound, 1) || m.hasFreeCycle() {
		return nil, errors.New("real-time DP needs a discount or a number of stages here, since a run can go on without cost; use --method policy-iteration")
	}
	return &Planner{on: on{m}, Values: m.flat(bound), Choice: make([]int32, m.size()), Touched: m.where(menu.terminal)}, nil
}

// upperBound is a value that no state exceeds: one that no backup can raise.
func (m *Model) upperBound() float64 {
	if m.stages > 0 {
		return m.most * (m.horizon() + 1)
	}
	bound := math.Inf(-1)
	if m.rest != nil {
		bound = 0
	}
	finals, live := m.flat(0), m.live()
	for s := range m.n {
		c := m.menu(s)
		for a := range c.count {
			gain, leak := c.worth(a, m.discount, finals), 1-m.discount*c.b.expect(c.first+a, live)
			if leak > 1e-12 {
				bound = max(bound, gain/leak)
			} else if gain > 0 {
				return math.Inf(1)
			}
		}
	}
	if math.IsInf(bound, -1) {
		return 0
	}
	return bound
}

// hasFreeCycle reports whether a run can cycle through several states without reward. Their optimistic
// values would then never fall.
func (m *Model) hasFreeCycle() bool {
	if m.rest == nil {
		return false
	}
	in := m.where(menu.acts)
	m.confine(m.predecessors(), in, func(s int, c menu, a int32) bool { return c.reward(a) == 0 && !m.idle(s, c, a) })
	return slices.Contains(in, true)
}

func (p *Planner) clone() *Planner {
	next := *p
	next.Values, next.Choice, next.Touched = slices.Clone(p.Values), slices.Clone(p.Choice), slices.Clone(p.Touched)
	return &next
}

// backup returns the change in the state's value.
func (p *Planner) backup(s int) float64 {
	c, best, choice := p.m.menu(s), math.Inf(-1), int32(0)
	if c.count == 0 {
		return 0
	}
	for i := range c.count {
		a, q := (p.Choice[s]+i)%c.count, 0.0
		if !p.m.idle(s, c, a) {
			q = c.worth(a, p.m.discount, p.Values)
		}
		if q > best {
			best, choice = q, a
		}
	}
	change := math.Abs(best - p.Values[s])
	p.Values[s], p.Choice[s], p.Touched[s] = best, choice, true
	p.Backups++
	return change
}

// Try runs trials from the initial state. In each state it backs up, and then acts greedily.
func (p *Planner) Try(ctx context.Context, r *rand.Rand) (*Planner, error) {
	m, next := p.m, p.clone()
	// Enough trials to outweigh the copying, and more as the search drags on.
	for next.Trials <= p.Trials+p.Trials/40 && next.Backups < p.Backups+max(m.size(), 10_000) || next.Backups < p.Backups+m.size()/100 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		next.Trials++
		s := m.start
		for step := m.episodeLimit(); step > 0 && m.menu(s).count > 0; step-- {
			next.backup(s)
			s, _ = m.menu(s).draw(next.Choice[s], r)
		}
		if m.menu(m.start).count == 0 {
			break
		}
	}
	next.Curve = p.Curve.add(float64(next.Trials), m.outward(next.Values[m.start]))
	return next, nil
}

// Check backs up every state that the greedy policy can reach, however rarely. The problem is
// solved when none of their values moves by more than tolerance, as a share.
func (p *Planner) Check(ctx context.Context, tolerance float64) (*Planner, error) {
	m, next := p.m, p.clone()
	next.Checks++
	if next.Checks > maxSweeps {
		return nil, fmt.Errorf("the values have not converged in %d checks; use --method policy-iteration", maxSweeps)
	}
	next.Residual = 0
	var reached []int
	for s := range m.reachable(next.Choice) {
		next.Residual, reached = max(next.Residual, next.backup(s)), append(reached, s)
	}
	enough := max(tolerance*math.Abs(next.Values[m.start])/min(m.longest(), 1e4), 1e-15*largestFinite(next.Values))
	next.Solved = next.Residual <= enough
	if !next.Solved {
		// Backwards too, so that a change near the end reaches the start in one pass.
		for _, s := range slices.Backward(reached) {
			next.backup(s)
		}
	}
	return next, ctx.Err()
}

// Policy returns the greedy policy. It is known only in the states that it reaches.
func (p *Planner) Policy(ctx context.Context) (*Policy, error) {
	policy, err := p.m.policy(ctx, p.Choice, nil, p.Values, p.Trials)
	if err != nil {
		return nil, err
	}
	policy.Unknown = slices.Repeat([]bool{true}, p.m.size())
	for s := range p.m.reachable(p.Choice) {
		policy.Unknown[s] = false
	}
	return policy, nil
}

// Describe says how much has been searched.
func (p *Planner) Describe() string {
	return fmt.Sprintf("values after %d trials and %d backups", p.Trials, p.Backups)
}

// Figures gives trials, backups, visited (states), residual, value (of the initial state) and solved.
func (p *Planner) Figures() map[string]any {
	return map[string]any{
		"trials": p.Trials, "backups": p.Backups, "visited": len(marked(p.Touched)),
		"residual": p.Residual, "value": p.m.outward(p.Values[p.m.start]), "solved": p.Solved,
	}
}

// Charts draws the bound on the initial state's value, and the states backed up so far.
func (p *Planner) Charts() []chart.Chart {
	return append(p.Curve.chart("Convergence", "trial", "value of the initial state", false), p.m.picture(hide(p.Values, not(p.Touched)), p.Choice)...)
}
