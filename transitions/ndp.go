package transitions

import (
	"errors"
	"slices"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/neuro"
)

// ndpLibrary has the functions of the Z1–Z4 net. Each calls one step of package neuro.
func ndpLibrary(s *problemCache) gn.Library {
	return gn.Library{Loaders: s.ndpLoaders(), Funcs: []gn.Func{
		define("ndp.task(problem, approximator, guard, size, samples, starts?, lookahead?)", "a problem with the settings for solving it", func(c *call) (gn.Value, error) {
			problem := c.problem()
			t, err := s.task(taskKey{Problem: problem.ref, Settings: neuro.Settings{
				Approximator: c.word(), Guard: c.word(), Size: c.whole(), Samples: c.whole(),
				Starts: optional(c, (*call).whole, 0), Lookahead: optional(c, (*call).whole, 0),
			}})
			return t.shown(&noContents{}, err, (*lesson).statement)
		}),
		define("ndp.simulate(model, criterion?, controls?)", "the states that suboptimal policies visit, one of them with the given controls", s.simulate),
		define("ndp.explore(visited, performance)", "new visited states, from around the policy", func(c *call) (gn.Value, error) {
			t, earlier := first[neuro.Samples](c)
			return t.visited(t.Explore(c.ctx, earlier, another[neuro.Performance](c, t), c.seed()))
		}),
		define("ndp.backup(visited, bellman, iteration)", "Bellman's equation solved at the visited states", func(c *call) (gn.Value, error) {
			t, samples := first[neuro.Samples](c)
			bellman, iteration := another[neuro.Bellman](c, t), c.whole()
			targets, err := t.Backup(c.ctx, samples, bellman, iteration)
			return t.shown(targets, err, func(l *lesson) []chart.Chart { return l.backedUp(samples, bellman, targets, iteration) })
		}),
		define("ndp.fit(backup)", "the Bellman function fitted to a backup", func(c *call) (gn.Value, error) {
			t, targets := first[neuro.Targets](c)
			fit, err := t.Fit(c.ctx, targets, c.seed())
			return t.shown(fit, err, func(l *lesson) []chart.Chart { return l.fitted(targets, fit) })
		}),
		define("ndp.judge(performance, visited, bellman)", "the performance with one more policy", func(c *call) (gn.Value, error) {
			_, record := first[neuro.Performance](c)
			t, samples := first[neuro.Samples](c)
			performance, err := t.Judge(c.ctx, record, samples, another[neuro.Bellman](c, t))
			return t.shown(performance, err, func(l *lesson) []chart.Chart { return l.judged(performance) })
		}),
		define("ndp.conclude(performance, tolerance?)", "the solution that a performance gives, and whether it is within the tolerance", func(c *call) (gn.Value, error) {
			t, record := first[neuro.Performance](c)
			result, err := t.Conclude(c.ctx, record, optional(c, (*call).tolerance, defaultTolerance), c.seed())
			return t.shown(result, err, func(l *lesson) []chart.Chart { return l.concluded(result) })
		}),
		define("ndp.charts(state)", "the convergence, controls and states of a solution, a performance or visited states", charts),
		define("ndp.fit_chart(backup, bellman)", "a backup's values against a Bellman function's", fitChart),
	}}
}

// defaultTolerance is the shipped net's.
const defaultTolerance = 1e-4

func (s *problemCache) simulate(c *call) (gn.Value, error) {
	t, _ := first[noContents](c)
	criterion := optional(c, func(c *call) int { return c.oneOf(criteria[:]...) }, slices.Index(criteria[:], t.criterion()))
	if criteria[criterion] != t.criterion() {
		key := t.key
		key.Reversed = !key.Reversed
		var err error
		t, err = s.task(key)
		if err != nil {
			return gn.Value{}, err
		}
	}
	controls := optional(c, func(c *call) ndp.Columns {
		return next(c, "a record with a value, or a list of values by stage, for each control", controlVariables(&t.Model.Problem).columns)
	}, nil)
	return t.visited(t.Simulate(c.ctx, controls, c.seed()))
}

// first reads an argument that holds a T, and returns the task that it belongs to as well.
func first[T any](c *call) (*task, *T) {
	d := next(c, "a value of kind "+kindOf(new(T)), func(v gn.Value) (*neuroValue, bool) {
		d, ok := v.Opaque().(*neuroValue)
		if ok {
			_, ok = d.contents.(*T)
		}
		return d, ok
	})
	return d.task, d.contents.(*T)
}

// another reads a further argument of the same task.
func another[T any](c *call, t *task) *T {
	own, contents := first[T](c)
	if own.key.Problem != t.key.Problem || own.key.Settings != t.key.Settings {
		panic(badArgument{errors.New("the arguments belong to different tasks")})
	}
	return contents
}

func (t *task) visited(s *neuro.Samples, err error) (gn.Value, error) {
	return t.shown(s, err, func(l *lesson) []chart.Chart { return l.simulated(s) })
}

func charts(c *call) (gn.Value, error) {
	if d, ok := c.args[0].Opaque().(*neuroValue); ok {
		if r := d.result(); r != nil {
			return chart.List(resultCharts(d.task.problemOf(r), r.First, r.History, r.Score.Trajectory)...), nil
		}
		if samples, ok := d.contents.(*neuro.Samples); ok {
			return chart.List(resultCharts(d.task.Model.WithStep(d.task.Model.Step), samples.Best, nil, samples.Example)...), nil
		}
	}
	return gn.List(), nil // no run to show yet
}

func fitChart(c *call) (gn.Value, error) {
	t, targets := first[neuro.Targets](c)
	bellman := another[neuro.Bellman](c, t)
	// Every round has such a chart, so it shows only a few of the samples.
	const shown = 24
	wanted, fitted := t.Compare(targets, bellman, shown)
	if wanted == nil {
		return gn.List(), nil
	}
	series := chart.Series{Name: t.stageName(targets.Stage), X: chart.Rounded(wanted, 7), Y: chart.Rounded(fitted, 7)}
	return chart.Chart{
		Kind: chart.Scatter, Title: "Fit of the cost-to-go", XLabel: "backed-up value", YLabel: "approximation",
		Diagonal: true, Series: []chart.Series{series},
	}.Value(), nil
}
