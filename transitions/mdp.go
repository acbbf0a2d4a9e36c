package transitions

import (
	"context"
	"slices"

	"gnrun/gn"
	"gnrun/ndp/mdp"
	"gnrun/ndp/sampled"
)

// mdpLibrary has the functions of the nets of every method but ndp. Each calls one step of
// package mdp or sampled.
func mdpLibrary(s *problemCache) gn.Library {
	models := &modelCache{problems: s, models: map[modelRef]*modelValue{}}
	return gn.Library{
		Funcs:   slices.Concat(models.functions(), exactFunctions(), learningFunctions(), sampledFunctions(), resultFunctions()),
		Loaders: models.loaders(),
	}
}

func (c *call) training() mdp.Training {
	return mdp.Training{Episodes: c.whole(), Anywhere: c.number(), Rate: c.number()}
}

// start defines a function whose first argument is a model, and which gives a method's first step.
func start(signature, doc string, body func(*call, *mdp.Model) (mdp.Step, error)) gn.Func {
	return define(signature, doc, func(c *call) (gn.Value, error) {
		m := opaque[*modelValue](c, "a model from mdp.model")
		return m.wrap(body(c, m.model))
	})
}

// advance defines a function whose first argument is a step of type S, and which gives the next.
func advance[S mdp.Step](signature, doc string, body func(*call, S) (mdp.Step, error)) gn.Func {
	return define(signature, doc, func(c *call) (gn.Value, error) {
		earlier := next(c, "an earlier step of the same method", func(v gn.Value) (*stepValue, bool) {
			s, ok := v.Opaque().(*stepValue)
			if ok {
				_, ok = s.Step.(S)
			}
			return s, ok
		})
		return earlier.owner.wrap(body(c, earlier.Step.(S)))
	})
}

// learn defines a step of approximate policy iteration.
func learn(signature, doc string, step func(*sampled.Learner, context.Context, uint64) (*sampled.Learner, error)) gn.Func {
	return define(signature, doc, func(c *call) (gn.Value, error) {
		l := opaque[*learnerValue](c, "a learner from mdp.survey")
		return l.problem.wrapLearner(step(l.Learner, c.ctx, c.seed()))
	})
}

func exactFunctions() []gn.Func {
	return []gn.Func{
		start("mdp.guess(model, value)", "the same value in every state", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.Guess(c.number()), nil
		}),
		advance("mdp.sweep(values, in_place, tolerance)", "a backup of every state", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Sweep(c.ctx, c.truth(), c.tolerance())
		}),
		start("mdp.first_policy(model, policy)", "a policy to start from: sensible, given or uniform", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.FirstPolicy(mdp.Start(c.oneOf("sensible", "given", "uniform"))), nil
		}),
		advance("mdp.evaluate(values, sweeps, tolerance)", "the policy's values; exact with 0 sweeps", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Evaluate(c.ctx, c.whole(), c.tolerance())
		}),
		advance("mdp.improve(values, tolerance)", "the greedy policy", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Improve(c.ctx, c.tolerance())
		}),
		start("mdp.fitting(model, guess, fit_ends)", "the start of fitted value iteration", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.Fitting(c.number(), c.truth()), nil
		}),
		advance("mdp.fit(values, approximator, tolerance)", "an approximator's fit to swept values", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Fit(c.ctx, c.text(), c.tolerance())
		}),
		advance("mdp.project(values, approximator)", "an approximator's fit to a policy's values", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Project(c.text())
		}),
		advance("mdp.follow(values)", "the policy that is greedy for projected values", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Follow(c.ctx)
		}),
		start("mdp.program(model)", "the exact linear program", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.Program(c.ctx)
		}),
		start("mdp.approximate_program(model, degree)", "the linear program over basis functions", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.ApproximateProgram(c.whole())
		}),
		advance("mdp.price(program)", "each state's most violated constraint", func(c *call, p *mdp.Program) (mdp.Step, error) {
			return p.Price(c.ctx)
		}),
		advance("mdp.pivot(program)", "the corner at which those constraints are tight", func(c *call, p *mdp.Program) (mdp.Step, error) {
			return p.Pivot(c.ctx)
		}),
	}
}

func learningFunctions() []gn.Func {
	return []gn.Func{
		advance("mdp.predictor(policy, episodes, anywhere, rate, lambda, traces)", "the start of TD(λ)", func(c *call, it *mdp.Iterate) (mdp.Step, error) {
			return it.Model().Predictor(c.ctx, it, c.training(), c.number(), c.oneOf("accumulating", "replacing") == 1)
		}),
		advance("mdp.watch(estimates)", "episodes of TD(λ)", func(c *call, p *mdp.Predictor) (mdp.Step, error) {
			return p.Watch(c.ctx, c.Rand())
		}),
		start("mdp.learner(model, episodes, anywhere, rate, epsilon, remember)", "a table of action values", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.Learner(c.training(), c.number(), c.truth())
		}),
		advance("mdp.act(Q, on_policy)", "episodes of Q-learning or SARSA", func(c *call, l *mdp.Learner) (mdp.Step, error) {
			return l.Act(c.ctx, c.Rand(), c.truth())
		}),
		advance("mdp.plan(Q, planning)", "Dyna's updates from the learned model", func(c *call, l *mdp.Learner) (mdp.Step, error) {
			return l.Plan(c.ctx, c.Rand(), c.whole())
		}),
		start("mdp.planner(model)", "optimistic values", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.Planner()
		}),
		advance("mdp.try(values)", "trials of real-time dynamic programming", func(c *call, p *mdp.Planner) (mdp.Step, error) {
			return p.Try(c.ctx, c.Rand())
		}),
		advance("mdp.check(values, tolerance)", "a backup of what the greedy policy can reach", func(c *call, p *mdp.Planner) (mdp.Step, error) {
			return p.Check(c.ctx, c.tolerance())
		}),
		start("mdp.actor(model, episodes, anywhere, rate)", "a uniform softmax policy", func(c *call, m *mdp.Model) (mdp.Step, error) {
			return m.Actor(c.training())
		}),
		advance("mdp.perform(actor)", "episodes under the actor's policy", func(c *call, a *mdp.Actor) (mdp.Step, error) {
			return a.Act(c.ctx, c.Rand())
		}),
		advance("mdp.criticise(actor, lambda)", "the advantage of each action", func(c *call, a *mdp.Actor) (mdp.Step, error) {
			return a.Criticise(c.number())
		}),
		advance("mdp.climb(actor)", "a gradient step", func(c *call, a *mdp.Actor) (mdp.Step, error) {
			return a.Climb(), nil
		}),
	}
}

func sampledFunctions() []gn.Func {
	return []gn.Func{
		define("mdp.survey(problem, approximator, samples)", "the states that simple policies visit", func(c *call) (gn.Value, error) {
			p := c.problem()
			return p.wrapLearner(sampled.Survey(c.ctx, p.Model, c.text(), c.whole(), c.seed()))
		}),
		learn("mdp.fit_critic(learner)", "a critic fitted to the policy's simulated returns", (*sampled.Learner).FitCritic),
		learn("mdp.fit_actor(learner)", "an actor fitted to the critic's greedy controls", (*sampled.Learner).FitActor),
		learn("mdp.explore(learner)", "new states from around the policy", (*sampled.Learner).Explore),
		learn("mdp.look_ahead(learner)", "the policy that is greedy for the critic", func(l *sampled.Learner, ctx context.Context, _ uint64) (*sampled.Learner, error) {
			return l.LookAhead()
		}),
		learn("mdp.judge(learner)", "the policy's score", func(l *sampled.Learner, ctx context.Context, _ uint64) (*sampled.Learner, error) {
			return l.Judge(ctx)
		}),
	}
}
