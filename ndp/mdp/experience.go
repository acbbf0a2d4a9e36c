package mdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sort"

	"gnrun/internal/chart"
)

// maxPairs is the largest table that is learned from experience.
const maxPairs = 2_000_000

// Training says how much experience a method gets, and from where.
type Training struct {
	// Episodes is the number of episodes from the initial state. With 0, a number of steps is
	// chosen to suit the model.
	Episodes int
	// Anywhere is the share of the steps spent on short runs from a random state and action.
	// They reach what episodes from the initial state rarely do.
	Anywhere float64
	// Rate is the learning rate. With 0, each entry's rate falls as it is visited.
	Rate float64
}

// Experience is how far a Training has come.
type Experience struct {
	Training
	Budget int // of steps, when Training.Episodes is 0

	Done, Ended   int     // episodes from the initial state, and those that were not cut short
	Steps, Strays int     // in those episodes, and in the runs from anywhere
	Earned        float64 // the mean return of recent episodes
	Curve         Curve   // of Earned
}

func (m *Model) experience(t Training, stepsPerPair int) (Experience, error) {
	switch {
	case t.Episodes < 0:
		return Experience{}, fmt.Errorf("got %d episodes, want 1 or more", t.Episodes)
	case !(t.Anywhere >= 0 && t.Anywhere <= 0.99):
		return Experience{}, fmt.Errorf("got %g for the share of steps from anywhere, want 0 to 0.99", t.Anywhere)
	case !(t.Rate >= 0 && t.Rate <= 1):
		return Experience{}, fmt.Errorf("got the rate %g, want one above 0 and at most 1", t.Rate)
	case m.pairs > maxPairs:
		return Experience{}, fmt.Errorf("the model has %d state–action pairs, and a table of at most %d can be learned from experience; use --method policy-iteration", m.pairs, maxPairs)
	case m.menu(m.start).count == 0:
		return Experience{}, errors.New("the initial state is terminal, so there is no experience to learn from; start from another")
	}
	// A step costs more where there are many actions to compare or outcomes to draw from.
	affordable := 1_000_000_000 / (25 + m.pairs/m.size() + m.outcomes/m.pairs/2)
	return Experience{Training: t, Budget: min(max(stepsPerPair*m.pairs, 100*stepsPerPair), affordable)}, nil
}

// progress runs from 0 to 1.
func (e *Experience) progress() float64 {
	if e.Episodes > 0 {
		return float64(e.Done) / float64(e.Episodes)
	}
	return min(1, float64(e.Steps+e.Strays)/float64(e.Budget))
}

func (e *Experience) figures() map[string]any {
	return map[string]any{"episodes": e.Done, "steps": e.Steps + e.Strays, "earned": e.Earned, "finished": e.progress() >= 1}
}

// span is about how many steps ahead a value depends on.
func (e *Experience) span(m *Model) float64 {
	if e.Ended == 0 {
		return min(m.horizon(), 100)
	}
	return min(m.horizon(), float64(e.Steps)/float64(e.Ended), 100)
}

// rate is the learning rate at an entry's latest visit. It falls as span/visits: slowly enough to
// forget early targets, which were biased, and fast enough to average out the noise.
func (e *Experience) rate(span float64, visits uint32) float64 {
	return cmp.Or(e.Rate, (span+1)/(span+float64(visits)))
}

// A runner takes at most limit steps from a state, starting with the given action unless that is -1.
// It returns the discounted sum of what it earned.
type runner func(state int, first int32, limit int) (steps int, earned float64, ended bool)

// batch is the episodes of the next firing: one at first, and later so many that a long training takes few firings.
func (e *Experience) batch() int { return max(1, e.Done/40) }

// gather runs at least so many episodes from the initial state and so many steps, unless the training ends first.
func (e *Experience) gather(ctx context.Context, m *Model, r *rand.Rand, episodes, steps, exploringLimit int, run runner) error {
	before, done, sum := e.Steps+e.Strays, e.Done, 0.0
	limit := m.episodeLimit()
	for e.Done == done || e.progress() < 1 && (e.Done < done+episodes || e.Steps+e.Strays < before+steps) {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, earned, ended := run(m.start, -1, limit)
		e.Done, e.Steps, sum = e.Done+1, e.Steps+n, sum+earned
		if ended {
			e.Ended++
		}
		for float64(e.Strays) < e.Anywhere*float64(e.Steps+e.Strays) {
			s, a := m.randomPair(r)
			n, _, _ := run(s, a, min(limit, exploringLimit))
			e.Strays += n
		}
	}
	mean, weight := m.outward(sum/float64(e.Done-done)), min(1, 4*float64(e.Done-done)/float64(e.Done))
	e.Earned += weight * (mean - e.Earned)
	e.Curve = e.Curve.add(float64(e.Done), e.Earned)
	return nil
}

// episodeLimit cuts an episode where the discount leaves next to nothing, or where it is far longer
// than a path through every state.
func (m *Model) episodeLimit() int {
	switch {
	case m.stages > 0:
		return m.stages
	case m.ends || m.undiscounted():
		return min(1000+20*m.n, 1_000_000)
	}
	return int(min(7*m.horizon(), 100_000))
}

func (m *Model) randomPair(r *rand.Rand) (state int, a int32) {
	first := m.firstPair()
	pair := r.Int32N(first[len(first)-1])
	state = m.stateOf(pair)
	return state, pair - first[state]
}

// stateOf finds the state of an entry in a table of all pairs.
func (m *Model) stateOf(pair int32) int {
	first := m.firstPair()
	return sort.Search(m.size(), func(s int) bool { return first[s+1] > pair })
}

// idle reports whether an action always returns to its state, without reward. Without a discount
// it would keep whatever value it was once given, though doing it for ever is worth 0.
func (m *Model) idle(state int, c menu, a int32) bool {
	if m.rest == nil || c.reward(a) != 0 {
		return false
	}
	next, _ := c.outcomes(a)
	return len(next) == 1 && int(next[0]) == state
}

// learningCurve has a logarithmic axis of episodes, as most of the rise comes in the first few.
func (e *Experience) learningCurve() []chart.Chart {
	charts := e.Curve.chart("Learning curve", "episode", "mean return of recent episodes", false)
	for i := range charts {
		charts[i].LogX = true
	}
	return charts
}
