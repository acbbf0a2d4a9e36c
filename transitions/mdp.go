package transitions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/ndp/mdp"
	"gnrun/ndp/sampled"
)

// mdpLibrary has the functions of the nets of every method but ndp. Each calls one step of
// package mdp or sampled.
func mdpLibrary(s *shelf) gn.Library {
	models := &modelShelf{shelf: s, models: map[modelRef]*modelValue{}}
	return gn.Library{
		Funcs:   slices.Concat(models.functions(), exactFunctions(), learningFunctions(), sampledFunctions(), resultFunctions()),
		Loaders: models.loaders(),
	}
}

// A call reads the arguments of one function in order, and keeps the first fault.
type call struct {
	*gn.Call
	ctx   context.Context
	names []string
	args  []gn.Value
	at    int
	err   error
}

// define makes a function from a signature such as "mdp.guess(model, value)". read takes the
// arguments, and returns the work, which is done only if they were all good.
func define(signature, doc string, read func(*call) func() (gn.Value, error)) gn.Func {
	name, rest, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	names := strings.Split(rest, ", ")
	return gn.Func{
		Name: name, Doc: signature + ": " + doc, MinArgs: len(names) - strings.Count(rest, "?"), MaxArgs: len(names),
		Call: func(engine *gn.Call, args []gn.Value) (gn.Value, error) {
			c := &call{Call: engine, ctx: engine.Context(), names: names, args: args}
			work := read(c)
			if c.err != nil {
				return gn.Value{}, c.err
			}
			return work()
		},
	}
}

// next converts the next argument.
func next[T any](c *call, want string, convert func(gn.Value) (T, bool)) T {
	v, name := c.args[c.at], strings.TrimSuffix(c.names[c.at], "?")
	c.at++
	x, ok := convert(v)
	if !ok && c.err == nil {
		c.err = fmt.Errorf("got %s for %s, want %s", v.Short(), name, want)
	}
	return x
}

func (c *call) number() float64 { return next(c, "a number", gn.Value.Number) }
func (c *call) truth() bool     { return next(c, "true or false", gn.Value.Truth) }
func (c *call) text() string    { return next(c, "text", gn.Value.Text) }

func (c *call) whole() int {
	return next(c, "a whole number from 0", func(v gn.Value) (int, bool) {
		n, err := wholeArg("", v)
		return n, err == nil
	})
}

func (c *call) tolerance() float64 {
	return next(c, "a share from 0 to 1", func(v gn.Value) (float64, bool) {
		x, ok := v.Number()
		return x, ok && x >= 0 && x <= 1
	})
}

// oneOf gives the place of the next argument among some words.
func (c *call) oneOf(words ...string) int {
	return next(c, strings.Join(words, " or "), func(v gn.Value) (int, bool) {
		text, _ := v.Text()
		i := slices.Index(words, strings.ToLower(text))
		return i, i >= 0
	})
}

func opaque[T gn.Opaque](c *call, want string) T {
	return next(c, want, func(v gn.Value) (T, bool) {
		x, ok := v.Opaque().(T)
		return x, ok
	})
}

func (c *call) problem() *problemValue { return opaque[*problemValue](c, "a problem from ndp.problem") }
func (c *call) model() *modelValue     { return opaque[*modelValue](c, "a model from mdp.model") }

func (c *call) training() mdp.Training {
	return mdp.Training{Episodes: c.whole(), Anywhere: c.number(), Rate: c.number()}
}

// start defines a function whose first argument is a model, and which gives a method's first step.
func start(signature, doc string, read func(*call) func(*mdp.Model) (mdp.Step, error)) gn.Func {
	return define(signature, doc, func(c *call) func() (gn.Value, error) {
		m := c.model()
		work := read(c)
		return func() (gn.Value, error) { return m.wrap(work(m.model)) }
	})
}

// advance defines a function whose first argument is a step of type S, and which gives the next.
func advance[S mdp.Step](signature, doc string, read func(*call) func(S) (mdp.Step, error)) gn.Func {
	return define(signature, doc, func(c *call) func() (gn.Value, error) {
		var owner *modelValue
		step := next(c, "an earlier step of the same method", func(v gn.Value) (step S, ok bool) {
			if s, isStep := v.Opaque().(*stepValue); isStep {
				owner = s.owner
				step, ok = s.Step.(S)
			}
			return step, ok
		})
		work := read(c)
		return func() (gn.Value, error) { return owner.wrap(work(step)) }
	})
}

// plain adapts a step that needs no further argument.
func plain[S any, R mdp.Step](step func(S, context.Context) (R, error)) func(*call) func(S) (mdp.Step, error) {
	return func(c *call) func(S) (mdp.Step, error) {
		return func(s S) (mdp.Step, error) { return step(s, c.ctx) }
	}
}

type (
	fromModel   = func(*mdp.Model) (mdp.Step, error)
	fromIterate = func(*mdp.Iterate) (mdp.Step, error)
)

func exactFunctions() []gn.Func {
	return []gn.Func{
		start("mdp.guess(model, value)", "the same value in every state", func(c *call) fromModel {
			value := c.number()
			return func(m *mdp.Model) (mdp.Step, error) { return m.Guess(value), nil }
		}),
		advance("mdp.sweep(values, in_place, tolerance)", "a backup of every state", func(c *call) fromIterate {
			inPlace, tolerance := c.truth(), c.tolerance()
			return func(it *mdp.Iterate) (mdp.Step, error) { return it.Sweep(c.ctx, inPlace, tolerance) }
		}),
		start("mdp.first_policy(model, policy)", "a policy to start from: sensible, given or uniform", func(c *call) fromModel {
			policy := mdp.Start(c.oneOf("sensible", "given", "uniform"))
			return func(m *mdp.Model) (mdp.Step, error) { return m.FirstPolicy(policy), nil }
		}),
		advance("mdp.evaluate(values, sweeps, tolerance)", "the policy's values; exact with 0 sweeps", func(c *call) fromIterate {
			sweeps, tolerance := c.whole(), c.tolerance()
			return func(it *mdp.Iterate) (mdp.Step, error) { return it.Evaluate(c.ctx, sweeps, tolerance) }
		}),
		advance("mdp.improve(values, tolerance)", "the greedy policy", func(c *call) fromIterate {
			tolerance := c.tolerance()
			return func(it *mdp.Iterate) (mdp.Step, error) { return it.Improve(c.ctx, tolerance) }
		}),
		start("mdp.fitting(model, guess, fit_ends)", "the start of fitted value iteration", func(c *call) fromModel {
			guess, ends := c.number(), c.truth()
			return func(m *mdp.Model) (mdp.Step, error) { return m.Fitting(guess, ends), nil }
		}),
		advance("mdp.fit(values, approximator, tolerance)", "an approximator's fit to swept values", func(c *call) fromIterate {
			approximator, tolerance := c.text(), c.tolerance()
			return func(it *mdp.Iterate) (mdp.Step, error) { return it.Fit(c.ctx, approximator, tolerance) }
		}),
		advance("mdp.project(values, approximator)", "an approximator's fit to a policy's values", func(c *call) fromIterate {
			approximator := c.text()
			return func(it *mdp.Iterate) (mdp.Step, error) { return it.Project(approximator) }
		}),
		advance("mdp.follow(values)", "the policy that is greedy for projected values", plain((*mdp.Iterate).Follow)),
		start("mdp.program(model)", "the exact linear program", plain((*mdp.Model).Program)),
		start("mdp.approximate_program(model, degree)", "the linear program over basis functions", func(c *call) fromModel {
			degree := c.whole()
			return func(m *mdp.Model) (mdp.Step, error) { return m.ApproximateProgram(degree) }
		}),
		advance("mdp.price(program)", "each state's most violated constraint", plain((*mdp.Program).Price)),
		advance("mdp.pivot(program)", "the corner at which those constraints are tight", plain((*mdp.Program).Pivot)),
	}
}

func learningFunctions() []gn.Func {
	type (
		fromLearner = func(*mdp.Learner) (mdp.Step, error)
		fromPlanner = func(*mdp.Planner) (mdp.Step, error)
		fromActor   = func(*mdp.Actor) (mdp.Step, error)
	)
	return []gn.Func{
		advance("mdp.predictor(policy, episodes, anywhere, rate, lambda, traces)", "the start of TD(λ)", func(c *call) fromIterate {
			training, lambda, replacing := c.training(), c.number(), c.oneOf("accumulating", "replacing") == 1
			return func(it *mdp.Iterate) (mdp.Step, error) {
				return it.Model().Predictor(c.ctx, it, training, lambda, replacing)
			}
		}),
		advance("mdp.watch(estimates)", "episodes of TD(λ)", func(c *call) func(*mdp.Predictor) (mdp.Step, error) {
			return func(p *mdp.Predictor) (mdp.Step, error) { return p.Watch(c.ctx, c.Rand()) }
		}),
		start("mdp.learner(model, episodes, anywhere, rate, epsilon, remember)", "a table of action values", func(c *call) fromModel {
			training, epsilon, remember := c.training(), c.number(), c.truth()
			return func(m *mdp.Model) (mdp.Step, error) { return m.Learner(training, epsilon, remember) }
		}),
		advance("mdp.act(Q, on_policy)", "episodes of Q-learning or SARSA", func(c *call) fromLearner {
			onPolicy := c.truth()
			return func(l *mdp.Learner) (mdp.Step, error) { return l.Act(c.ctx, c.Rand(), onPolicy) }
		}),
		advance("mdp.plan(Q, planning)", "Dyna's updates from the learned model", func(c *call) fromLearner {
			planning := c.whole()
			return func(l *mdp.Learner) (mdp.Step, error) { return l.Plan(c.ctx, c.Rand(), planning) }
		}),
		start("mdp.planner(model)", "optimistic values", func(*call) fromModel {
			return func(m *mdp.Model) (mdp.Step, error) { return m.Planner() }
		}),
		advance("mdp.try(values)", "trials of real-time dynamic programming", func(c *call) fromPlanner {
			return func(p *mdp.Planner) (mdp.Step, error) { return p.Try(c.ctx, c.Rand()) }
		}),
		advance("mdp.check(values, tolerance)", "a backup of what the greedy policy can reach", func(c *call) fromPlanner {
			tolerance := c.tolerance()
			return func(p *mdp.Planner) (mdp.Step, error) { return p.Check(c.ctx, tolerance) }
		}),
		start("mdp.actor(model, episodes, anywhere, rate)", "a uniform softmax policy", func(c *call) fromModel {
			training := c.training()
			return func(m *mdp.Model) (mdp.Step, error) { return m.Actor(training) }
		}),
		advance("mdp.perform(actor)", "episodes under the actor's policy", func(c *call) fromActor {
			return func(a *mdp.Actor) (mdp.Step, error) { return a.Act(c.ctx, c.Rand()) }
		}),
		advance("mdp.criticise(actor, lambda)", "the advantage of each action", func(c *call) fromActor {
			lambda := c.number()
			return func(a *mdp.Actor) (mdp.Step, error) { return a.Criticise(lambda) }
		}),
		advance("mdp.climb(actor)", "a gradient step", func(*call) fromActor {
			return func(a *mdp.Actor) (mdp.Step, error) { return a.Climb(), nil }
		}),
	}
}

func sampledFunctions() []gn.Func {
	step := func(signature, doc string, work func(*sampled.Learner, context.Context, uint64) (*sampled.Learner, error)) gn.Func {
		return define(signature, doc, func(c *call) func() (gn.Value, error) {
			l := opaque[*learnerValue](c, "a learner from mdp.survey")
			return func() (gn.Value, error) { return l.problem.wrapLearner(work(l.Learner, c.ctx, c.Rand().Uint64())) }
		})
	}
	return []gn.Func{
		define("mdp.survey(problem, approximator, samples)", "the states that simple policies visit", func(c *call) func() (gn.Value, error) {
			p, approximator, samples := c.problem(), c.text(), c.whole()
			return func() (gn.Value, error) {
				return p.wrapLearner(sampled.Survey(c.ctx, p.Model, approximator, samples, c.Rand().Uint64()))
			}
		}),
		step("mdp.fit_critic(learner)", "a critic fitted to the policy's simulated returns", (*sampled.Learner).FitCritic),
		step("mdp.fit_actor(learner)", "an actor fitted to the critic's greedy controls", (*sampled.Learner).FitActor),
		step("mdp.explore(learner)", "new states from around the policy", (*sampled.Learner).Explore),
		step("mdp.look_ahead(learner)", "the policy that is greedy for the critic", func(l *sampled.Learner, _ context.Context, _ uint64) (*sampled.Learner, error) {
			return l.LookAhead()
		}),
		step("mdp.judge(learner)", "the policy's score", func(l *sampled.Learner, ctx context.Context, _ uint64) (*sampled.Learner, error) {
			return l.Judge(ctx)
		}),
	}
}
