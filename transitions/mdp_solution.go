package transitions

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/sampled"
)

// A methodState is what a method carries round its loop.
type methodState interface {
	gn.Opaque
	Charts() []chart.Chart
	solution(ctx context.Context, seed uint64) (*Solution, error)
	saved() (savedMethod, error)
}

// A solutionValue is a method's answer on a token.
type solutionValue struct {
	answer *Solution
	from   methodState
	seed   uint64
}

func solve(ctx context.Context, from methodState, seed uint64) (*solutionValue, error) {
	s, err := from.solution(ctx, seed)
	if err != nil {
		return nil, err
	}
	// Of two charts with one title, the policy's own is kept: its values are the true ones.
	for _, c := range from.Charts() {
		if !slices.ContainsFunc(s.Charts, func(own chart.Chart) bool { return own.Title == c.Title }) {
			s.Charts = append(s.Charts, c)
		}
	}
	return &solutionValue{s, from, seed}, nil
}

func (s *solutionValue) Solution() *Solution   { return s.answer }
func (s *solutionValue) Charts() []chart.Chart { return s.answer.Charts }

func (s *solutionValue) Describe() string {
	return fmt.Sprintf("a policy for %s with objective %.7g", s.answer.Problem.Name, s.answer.Objective)
}

func (s *solutionValue) Field(name string) (gn.Value, bool) {
	switch name {
	case "controls":
		return s.answer.controls(), true
	case "states":
		return s.answer.states(), true
	}
	return figure(map[string]any{"objective": s.answer.Objective, "iterations": s.answer.Iterations}, name)
}

func resultFunctions() []gn.Func {
	return []gn.Func{
		define("mdp.solution(state)", "a method's policy, with its true value", func(c *call) (gn.Value, error) {
			state := opaque[methodState](c, "a step of a method")
			ctx := c.ctx
			if ctx.Err() != nil { // an interrupted run is asking for its result so far
				ctx = context.WithoutCancel(ctx)
			}
			return wrapped(solve(ctx, state, c.seed()))
		}),
		define("mdp.charts(state, name?)", "a method's progress, values and policy, with a name in the titles", func(c *call) (gn.Value, error) {
			state := opaque[interface {
				gn.Opaque
				Charts() []chart.Chart
			}](c, "a step of a method, or its solution")
			name := ""
			if len(c.args) > 0 {
				name = ": " + c.text()
			}
			return chart.List(brief(state.Charts(), name)...), nil
		}),
	}
}

// brief rounds charts, which go on a token at every firing, and adds to their titles.
func brief(charts []chart.Chart, suffix string) []chart.Chart {
	charts = slices.Clone(charts)
	for i := range charts {
		c := &charts[i]
		c.Title, c.Series, c.Cells = c.Title+suffix, slices.Clone(c.Series), slices.Clone(c.Cells)
		for j := range c.Series {
			c.Series[j].Y = chart.Rounded(c.Series[j].Y, chart.Digits(c.Series[j].Y, 5))
		}
		digits := chart.Digits(slices.Concat(c.Cells...), 5)
		for j := range c.Cells {
			c.Cells[j] = chart.Rounded(c.Cells[j], digits)
		}
	}
	return charts
}

func (s *stepValue) solution(ctx context.Context, seed uint64) (*Solution, error) {
	if it, ok := s.Step.(*mdp.Iterate); ok && s.owner.approximation != nil {
		return sampledSolution(ctx, s.owner.problem.Model, s.owner.approximation.Policy(it), it.Iterations, seed)
	}
	policy, err := s.Policy(ctx)
	if err != nil {
		return nil, err
	}
	return finiteSolution(ctx, s.owner.problem.Model, policy, policy.Iterations, seed), nil
}

func (l *learnerValue) solution(ctx context.Context, seed uint64) (*Solution, error) {
	policy, err := l.Policy()
	if err != nil {
		return nil, err
	}
	return sampledSolution(ctx, l.problem.Model, policy, l.Updates(), seed)
}

// tabulatedSolution scores any method's law on a finite problem exactly.
func tabulatedSolution(ctx context.Context, m *ndp.Model, law ndp.Law, iterations int, seed uint64) (*Solution, error) {
	model, err := mdp.Of(ctx, m)
	if err != nil {
		return nil, err
	}
	table, err := model.Tabulate(ctx, law)
	if err != nil {
		return nil, err
	}
	return finiteSolution(ctx, m, table, iterations, seed), nil
}

// lawOf applies a controller lane by lane.
func lawOf(c ndp.Controller) ndp.Law {
	return func(stage, n int, x, u ndp.Columns) {
		state := make([]float64, len(x))
		for lane := range n {
			decision, _ := c.Decide(stage, x.Lane(lane, state)) // a state of the problem's own cannot be refused
			for j, control := range decision.Controls {
				u[j][lane] = control
			}
		}
	}
}

func finiteSolution(ctx context.Context, m *ndp.Model, policy *mdp.Policy, iterations int, seed uint64) *Solution {
	s := &Solution{
		Problem: &m.Problem, Policy: policy.Lookup(), Objective: policy.Objective(), Feasible: true, Iterations: iterations,
		Trajectory: policy.Sample(rand.New(rand.NewPCG(seed, 0))), Charts: policy.Charts(), Values: policy.States(), table: policy,
	}
	if len(s.Charts) == 0 {
		s.Charts = profileCharts(s.Problem, s.Trajectory)
	}
	if m.HasInitial {
		s.Initial = policy.Model().ScoreInitial(ctx)
	}
	return s
}

func sampledSolution(ctx context.Context, m *ndp.Model, policy *sampled.Policy, iterations int, seed uint64) (*Solution, error) {
	if mdp.Enumerable(m) == nil {
		return tabulatedSolution(ctx, m, policy.Law, iterations, seed)
	}
	score, err := policy.Score(ctx, seed)
	if err != nil {
		return nil, err
	}
	s := &Solution{
		Problem: &m.Problem, Policy: policy, Objective: score.Objective, StdErr: score.StdErr, Feasible: true,
		Iterations: iterations, Trajectory: score.Trajectory,
		Charts: append(profileCharts(&m.Problem, score.Trajectory), policy.Picture()...),
	}
	s.Initial, s.Constant, err = m.Baselines(ctx, seed)
	return s, err
}
