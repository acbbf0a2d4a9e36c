package transitions

import (
	"errors"
	"fmt"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp/neuro"
)

// ndpLibrary has the functions of the Z1–Z4 net. Each calls one step of package neuro.
func ndpLibrary(s *shelf) gn.Library {
	function := func(name string, args int, doc string, call func(*gn.Call, *arguments) (gn.Value, error)) gn.Func {
		return gn.Func{Name: name, Doc: doc, MinArgs: args, MaxArgs: args, Call: func(c *gn.Call, values []gn.Value) (gn.Value, error) {
			return call(c, &arguments{values: values})
		}}
	}
	return gn.Library{
		Funcs: []gn.Func{
			function("ndp.task", 5, "a problem with its approximator, guard, size and samples", s.task),
			function("ndp.simulate", 1, "the states that a task visits under suboptimal policies", simulate),
			function("ndp.explore", 2, "new visited states, from the earlier ones and a performance", explore),
			function("ndp.backup", 3, "Bellman's equation solved at visited states, given a Bellman function and the iteration", backup),
			function("ndp.fit", 1, "the Bellman function fitted to a backup", fit),
			function("ndp.judge", 3, "a performance with one more policy: that of visited states and a Bellman function", judge),
			function("ndp.conclude", 1, "the solution that a performance gives", conclude),
			function("ndp.charts", 1, "the convergence, controls and states of a solution, a performance or visited states", charts),
			function("ndp.fit_chart", 2, "a backup's values against a Bellman function's", fitChart),
		},
		Loaders: s.ndpLoaders(),
	}
}

// arguments are those of one call. They keep the first fault, and the task that they share.
type arguments struct {
	values []gn.Value
	owner  *owner
	err    error
}

// arg returns the contents of argument i.
func arg[T any](a *arguments, i int) *T {
	d, _ := a.values[i].Opaque().(*datum)
	if d != nil {
		if contents, ok := d.contents.(*T); ok && (a.owner == nil || a.owner == d.owner) {
			a.owner = d.owner
			return contents
		} else if ok {
			a.err = errors.New("the arguments belong to different tasks")
			return nil
		}
	}
	if a.err == nil {
		a.err = fmt.Errorf("got %s for argument %d, want a value of kind %s", a.values[i].Short(), i+1, kindOf(new(T)))
	}
	return nil
}

// result wraps what a step gives, unless the arguments were at fault.
func result[T any](a *arguments, step func(*neuro.Task) (*T, error)) (gn.Value, error) {
	if a.err != nil {
		return gn.Value{}, a.err
	}
	contents, err := step(a.owner.Task)
	if err != nil {
		return gn.Value{}, err
	}
	return a.owner.wrap(contents), nil
}

func (s *shelf) task(_ *gn.Call, a *arguments) (gn.Value, error) {
	problem, err := problemArg(a.values[0])
	if err != nil {
		return gn.Value{}, err
	}
	text := func(v gn.Value) string {
		if text, ok := v.Text(); ok {
			return text
		}
		return v.Short()
	}
	settings := neuro.Settings{Approximator: text(a.values[1]), Guard: text(a.values[2])}
	if settings.Size, err = wholeArg("size", a.values[3]); err != nil {
		return gn.Value{}, err
	}
	if settings.Samples, err = wholeArg("samples", a.values[4]); err != nil {
		return gn.Value{}, err
	}
	o, err := s.owner(taskKey{problem.ref, settings})
	if err != nil {
		return gn.Value{}, err
	}
	return o.wrap(&taskItself{}), nil
}

func simulate(c *gn.Call, a *arguments) (gn.Value, error) {
	arg[taskItself](a, 0)
	return result(a, func(t *neuro.Task) (*neuro.Samples, error) { return t.Simulate(c.Context(), c.Rand().Uint64()) })
}

func explore(c *gn.Call, a *arguments) (gn.Value, error) {
	earlier, performance := arg[neuro.Samples](a, 0), arg[neuro.Performance](a, 1)
	return result(a, func(t *neuro.Task) (*neuro.Samples, error) {
		return t.Explore(c.Context(), earlier, performance, c.Rand().Uint64())
	})
}

func backup(c *gn.Call, a *arguments) (gn.Value, error) {
	samples, bellman := arg[neuro.Samples](a, 0), arg[neuro.Bellman](a, 1)
	return result(a, func(t *neuro.Task) (*neuro.Targets, error) {
		iteration, err := wholeArg("the iteration", a.values[2])
		if err != nil {
			return nil, err
		}
		return t.Backup(c.Context(), samples, bellman, iteration)
	})
}

func fit(c *gn.Call, a *arguments) (gn.Value, error) {
	targets := arg[neuro.Targets](a, 0)
	return result(a, func(t *neuro.Task) (*neuro.Bellman, error) { return t.Fit(c.Context(), targets, c.Rand().Uint64()) })
}

func judge(c *gn.Call, a *arguments) (gn.Value, error) {
	record, samples, bellman := arg[neuro.Performance](a, 0), arg[neuro.Samples](a, 1), arg[neuro.Bellman](a, 2)
	return result(a, func(t *neuro.Task) (*neuro.Performance, error) { return t.Judge(c.Context(), record, samples, bellman) })
}

func conclude(c *gn.Call, a *arguments) (gn.Value, error) {
	performance := arg[neuro.Performance](a, 0)
	return result(a, func(t *neuro.Task) (*neuro.Result, error) {
		return t.Conclude(c.Context(), performance, c.Rand().Uint64())
	})
}

func charts(_ *gn.Call, a *arguments) (gn.Value, error) {
	d, _ := a.values[0].Opaque().(*datum)
	if d != nil && d.result() != nil {
		return chart.List(d.owner.charts(d.result().First, d.result().History, d.result().Score.Trajectory)...), nil
	}
	samples := arg[neuro.Samples](a, 0)
	if a.err != nil {
		return gn.List(), nil // no run to show yet
	}
	return chart.List(a.owner.charts(samples.Best, nil, samples.Example)...), nil
}

func fitChart(_ *gn.Call, a *arguments) (gn.Value, error) {
	targets, bellman := arg[neuro.Targets](a, 0), arg[neuro.Bellman](a, 1)
	if a.err != nil {
		return gn.Value{}, a.err
	}
	// Every round has such a chart, so it shows only a few of the samples.
	const shown = 24
	wanted, fitted := a.owner.Compare(targets, bellman, shown)
	if wanted == nil {
		return gn.List(), nil
	}
	series := chart.Series{Name: a.owner.stageName(targets.Stage), X: rounded(wanted, 7), Y: rounded(fitted, 7)}
	return chart.Chart{
		Kind: chart.Scatter, Title: "Fit of the cost-to-go", XLabel: "backed-up value", YLabel: "approximation",
		Diagonal: true, Series: []chart.Series{series},
	}.Value(), nil
}
