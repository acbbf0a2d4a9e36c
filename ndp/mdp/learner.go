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

// exploringLimit is the length of a run from a random state and action, for methods that learn from single steps.
const exploringLimit = 20

// A Learner is a table of action values Q, learned by acting ε-greedily.
type Learner struct {
	on
	Experience
	Epsilon float64
	Q       []float64 // by pair
	Visits  []uint32

	// What Dyna has learned of the model: how often each outcome was seen.
	Seen      []uint32
	Unplanned int // steps since the last planning
	Planned   int // updates from the learned model
}

// Learner starts with Q = 0. It explores with the chance epsilon. With remember, it also learns
// a model to plan with.
func (m *Model) Learner(t Training, epsilon float64, remember bool) (*Learner, error) {
	if !(epsilon >= 0 && epsilon <= 1) {
		return nil, fmt.Errorf("got %g for epsilon, want 0 to 1", epsilon)
	}
	stepsPerPair := 5000
	if remember {
		stepsPerPair = 1000
	}
	e, err := m.experience(t, stepsPerPair)
	if err != nil {
		return nil, err
	}
	l := &Learner{on: on{m}, Experience: e, Epsilon: epsilon, Q: make([]float64, m.pairs), Visits: make([]uint32, m.pairs)}
	if remember {
		if m.outcomes > 10*maxPairs {
			return nil, fmt.Errorf("the model has %d transitions, and Dyna can remember %d; use --method q-learning", m.outcomes, 10*maxPairs)
		}
		l.Seen, l.Budget = make([]uint32, m.outcomes), min(l.Budget, 5_000_000)
	}
	return l, nil
}

// Act runs episodes, and updates Q after every step. On policy, as in SARSA, the target is the value
// of the action taken next; otherwise, as in Q-learning, that of the best.
func (l *Learner) Act(ctx context.Context, r *rand.Rand, onPolicy bool) (*Learner, error) {
	m, next := l.m, *l
	next.Q, next.Visits, next.Seen = slices.Clone(l.Q), slices.Clone(l.Visits), slices.Clone(l.Seen)
	first, q, discount := m.firstPair(), next.Q, l.discount()
	span, floor := l.schedule()
	var firstOutcome []int32
	if l.Seen != nil {
		firstOutcome = m.firstOutcome()
	}
	err := next.gather(ctx, m, r, l.batch(), m.pairs/100, exploringLimit, func(s int, a int32, limit int) (steps int, earned float64, ended bool) {
		c, weight := m.menu(s), 1.0
		if a < 0 {
			a, _ = choose(q[first[s]:first[s+1]], l.Epsilon, r)
		}
		for ; steps < limit && !ended; steps++ {
			pair, reward, idle := first[s]+a, c.reward(a), m.idle(s, c, a)
			var place int
			s, place = c.draw(a, r)
			c = m.menu(s)
			future := c.final
			earned, weight = earned+weight*reward, weight*m.discount
			ended = c.count == 0
			if ended {
				earned += weight * c.final
			} else {
				a, future = choose(q[first[s]:first[s+1]], l.Epsilon, r)
				if onPolicy {
					future = q[first[s]+a]
				}
			}
			if idle {
				future = 0
			}
			next.Visits[pair]++
			q[pair] += max(floor, l.rate(span, next.Visits[pair])) * (reward + discount*future - q[pair])
			if firstOutcome != nil {
				next.Seen[int(firstOutcome[pair])+place]++
			}
		}
		return steps, earned, ended
	})
	next.Unplanned += next.Steps + next.Strays - l.Steps - l.Strays
	return &next, err
}

// schedule sets the automatic rates. A rate that falls with the visits would keep an early
// overestimate longest in the action that is tried most, which then goes on looking best. So the
// rates have a floor until late, and a span above 1, which weighs recent targets more.
func (l *Learner) schedule() (span, floor float64) {
	if l.Seen != nil || l.Rate > 0 {
		return 1, 0 // in Dyna, planning spreads the values, so experience is simply averaged
	}
	left := 1 - l.progress()
	return 4 + l.span(l.m)*left*left, 0.2 * left * left * left
}

// discount is a little below 1 if the model has a cycle without reward. Otherwise a value that
// noise had raised on the cycle would never fall again.
func (l *Learner) discount() float64 {
	if l.m.rest != nil {
		return 0.999
	}
	return l.m.discount
}

// choose is ε-greedy, with ties broken at random. It also gives the best value.
func choose(q []float64, epsilon float64, r *rand.Rand) (action int32, best float64) {
	best, ties := q[0], 1
	for a, x := range q[1:] {
		if x > best {
			action, best, ties = int32(a+1), x, 1
		} else if x == best {
			ties++
			if r.IntN(ties) == 0 {
				action = int32(a + 1)
			}
		}
	}
	if r.Float64() < epsilon {
		action = r.Int32N(int32(len(q)))
	}
	return action, best
}

// numberOutcomes gives where each pair's outcomes start in a table of them all.
func (m *Model) numberOutcomes() []int32 {
	first := make([]int32, 1, m.pairs+1)
	for s := range m.size() {
		c := m.menu(s)
		for a := range c.count {
			next, _ := c.outcomes(a)
			first = append(first, first[len(first)-1]+int32(len(next)))
		}
	}
	return first
}

// Plan makes so many updates from the learned model for each real step since it last did. Each
// backs up a random pair that has been tried, over the outcomes seen and in their observed shares.
func (l *Learner) Plan(ctx context.Context, r *rand.Rand, perStep int) (*Learner, error) {
	if perStep == 0 {
		return l, nil
	}
	if l.Seen == nil {
		return nil, errors.New("this learner remembers no model to plan with")
	}
	m, next := l.m, *l
	next.Q, next.Unplanned = slices.Clone(l.Q), 0
	var tried []pair
	first, firstOutcome := m.firstPair(), m.firstOutcome()
	for s := range m.size() {
		for a, visits := range share(m, l.Visits, s) {
			if visits > 0 {
				tried = append(tried, pair{int32(s), int32(a)})
			}
		}
	}
	v, _ := l.greedy()
	// Beyond a few dozen updates of each pair, planning only repeats itself.
	updates := min(perStep*l.Unplanned, 30*len(tried), max(len(tried), 5_000_000*m.pairs/m.outcomes))
	for i := range updates {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		p := tried[r.IntN(len(tried))]
		s, at := int(p.state), first[p.state]+p.a
		c, sum := m.menu(s), 0.0
		outcomes, _ := c.outcomes(p.a)
		for j, seen := range l.Seen[firstOutcome[at]:firstOutcome[at+1]] {
			sum += float64(seen) * v[c.base+int(outcomes[j])]
		}
		if !m.idle(s, c, p.a) {
			next.Q[at] = c.reward(p.a) + l.discount()*sum/float64(l.Visits[at])
		}
		v[s] = slices.Max(share(m, next.Q, s))
	}
	next.Planned += max(updates, 0)
	return &next, nil
}

// greedy gives each state's best value and action, among the actions that were tried.
func (l *Learner) greedy() ([]float64, []int32) {
	m := l.m
	v, choice := m.flat(0), make([]int32, m.size())
	for s := range v {
		visits, best := share(m, l.Visits, s), math.Inf(-1)
		for a, q := range share(m, l.Q, s) {
			if visits[a] > 0 && q > best {
				best, v[s], choice[s] = q, q, int32(a)
			}
		}
	}
	return v, choice
}

func (l *Learner) unvisited() []bool {
	marks := make([]bool, l.m.size())
	for s := range marks {
		visits := share(l.m, l.Visits, s)
		marks[s] = len(visits) > 0 && slices.Max(visits) == 0
	}
	return marks
}

// Policy returns the greedy policy.
func (l *Learner) Policy(ctx context.Context) (*Policy, error) {
	m := l.m
	v, choice := l.greedy()
	m.settle(choice, largestFinite(v)/10, func(s int, a int32) float64 {
		switch {
		case a < 0:
			return v[s]
		case share(m, l.Visits, s)[a] == 0:
			return math.Inf(1)
		}
		return v[s] - share(m, l.Q, s)[a]
	})
	p, err := m.policy(ctx, choice, nil, v, l.Done)
	if err == nil {
		p.Unknown = l.unvisited()
	}
	return p, err
}

// Describe says how much has been learned from.
func (l *Learner) Describe() string {
	return fmt.Sprintf("Q of %d pairs after %d episodes", len(l.Q), l.Done)
}

// Figures gives episodes, steps, earned, planned and finished.
func (l *Learner) Figures() map[string]any {
	figures := l.figures()
	figures["planned"] = l.Planned
	return figures
}

// Charts draws the learning curve, and the greedy values and policy.
func (l *Learner) Charts() []chart.Chart {
	v, choice := l.greedy()
	return append(l.learningCurve(), l.m.picture(hide(v, l.unvisited()), choice)...)
}
