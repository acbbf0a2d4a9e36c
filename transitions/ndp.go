package transitions

import (
	"errors"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp/neuro"
)

// ndpLibrary has the functions of the Z1–Z4 net. Each calls one step of package neuro.
func ndpLibrary(s *shelf) gn.Library {
	return gn.Library{Loaders: s.ndpLoaders(), Funcs: []gn.Func{
		define("ndp.task(problem, approximator, guard, size, samples)", "a problem with the settings for solving it", func(c *call) (gn.Value, error) {
			problem := c.problem()
			o, err := s.owner(taskKey{problem.ref, neuro.Settings{Approximator: c.word(), Guard: c.word(), Size: c.whole(), Samples: c.whole()}})
			return o.result(&taskItself{}, err)
		}),
		define("ndp.simulate(task)", "the states that suboptimal policies visit", func(c *call) (gn.Value, error) {
			o, _ := first[taskItself](c)
			return o.result(o.Simulate(c.ctx, c.seed()))
		}),
		define("ndp.explore(visited, performance)", "new visited states, from around the policy", func(c *call) (gn.Value, error) {
			o, earlier := first[neuro.Samples](c)
			return o.result(o.Explore(c.ctx, earlier, another[neuro.Performance](c, o), c.seed()))
		}),
		define("ndp.backup(visited, bellman, iteration)", "Bellman's equation solved at the visited states", func(c *call) (gn.Value, error) {
			o, samples := first[neuro.Samples](c)
			return o.result(o.Backup(c.ctx, samples, another[neuro.Bellman](c, o), c.whole()))
		}),
		define("ndp.fit(backup)", "the Bellman function fitted to a backup", func(c *call) (gn.Value, error) {
			o, targets := first[neuro.Targets](c)
			return o.result(o.Fit(c.ctx, targets, c.seed()))
		}),
		define("ndp.judge(performance, visited, bellman)", "the performance with one more policy", func(c *call) (gn.Value, error) {
			o, record := first[neuro.Performance](c)
			return o.result(o.Judge(c.ctx, record, another[neuro.Samples](c, o), another[neuro.Bellman](c, o)))
		}),
		define("ndp.conclude(performance)", "the solution that a performance gives", func(c *call) (gn.Value, error) {
			o, record := first[neuro.Performance](c)
			return o.result(o.Conclude(c.ctx, record, c.seed()))
		}),
		define("ndp.charts(state)", "the convergence, controls and states of a solution, a performance or visited states", charts),
		define("ndp.fit_chart(backup, bellman)", "a backup's values against a Bellman function's", fitChart),
	}}
}

// first reads an argument that holds a T, and returns the task that it belongs to as well.
func first[T any](c *call) (*owner, *T) {
	d := next(c, "a value of kind "+kindOf(new(T)), func(v gn.Value) (*datum, bool) {
		d, ok := v.Opaque().(*datum)
		if ok {
			_, ok = d.contents.(*T)
		}
		return d, ok
	})
	return d.owner, d.contents.(*T)
}

// another reads a further argument of the same task.
func another[T any](c *call, o *owner) *T {
	own, contents := first[T](c)
	if own != o {
		panic(badArgument{errors.New("the arguments belong to different tasks")})
	}
	return contents
}

func (o *owner) result(contents any, err error) (gn.Value, error) {
	return wrapped(&datum{o, contents}, err)
}

func charts(c *call) (gn.Value, error) {
	if d, ok := c.args[0].Opaque().(*datum); ok {
		if r := d.result(); r != nil {
			return chart.List(d.owner.charts(r.First, r.History, r.Score.Trajectory)...), nil
		}
		if samples, ok := d.contents.(*neuro.Samples); ok {
			return chart.List(d.owner.charts(samples.Best, nil, samples.Example)...), nil
		}
	}
	return gn.List(), nil // no run to show yet
}

func fitChart(c *call) (gn.Value, error) {
	o, targets := first[neuro.Targets](c)
	bellman := another[neuro.Bellman](c, o)
	// Every round has such a chart, so it shows only a few of the samples.
	const shown = 24
	wanted, fitted := o.Compare(targets, bellman, shown)
	if wanted == nil {
		return gn.List(), nil
	}
	series := chart.Series{Name: o.stageName(targets.Stage), X: rounded(wanted, 7), Y: rounded(fitted, 7)}
	return chart.Chart{
		Kind: chart.Scatter, Title: "Fit of the cost-to-go", XLabel: "backed-up value", YLabel: "approximation",
		Diagonal: true, Series: []chart.Series{series},
	}.Value(), nil
}
