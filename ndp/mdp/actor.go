package mdp

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/internal/chart"
	"gnrun/ndp"
)

// observations say what a parametric policy can tell apart: states with equal features look alike.
type observations struct {
	of      []int32 // by state
	slot    []int32 // by pair: its observation and action
	owner   []int32 // by slot: its observation
	count   int
	aliased bool // some states look alike
}

func (m *Model) observe() *observations {
	o := &observations{of: make([]int32, m.size())}
	features := m.features()
	numbers, slots := map[string]int32{}, map[[2]int32]int32{}
	for s := range o.of {
		c := m.menu(s)
		if c.count == 0 {
			continue
		}
		key := binary.AppendUvarint(nil, uint64(s/m.n))
		for _, column := range features {
			key = binary.AppendUvarint(key, math.Float64bits(column[s%m.n]+0))
		}
		observation, seen := numbers[string(key)]
		if !seen {
			observation = int32(len(numbers))
			numbers[string(key)] = observation
		}
		o.of[s], o.aliased = observation, o.aliased || seen
		for a := range c.count {
			key := [2]int32{observation, int32(c.action(a))}
			if _, seen := slots[key]; !seen {
				slots[key], o.owner = int32(len(o.owner)), append(o.owner, observation)
			}
			o.slot = append(o.slot, slots[key])
		}
	}
	o.count = len(numbers)
	return o
}

// features gives the problem's features, or else its states, for the states of one stage.
func (m *Model) features() ndp.Columns {
	x := m.states.columns(m.n)
	if len(m.problem.Features) == 0 {
		return x
	}
	out := ndp.NewColumns(len(m.problem.Features), m.n)
	m.compiled.NewStepper(ndp.Accurate).Features(m.n, x, out)
	return out
}

// An Actor is a random policy, the softmax of a preference for each observation and action,
// together with a critic that values each observation.
type Actor struct {
	on
	Experience
	Preferences []float64 // by slot
	Critic      []float64 // by observation
	Evidence    []float64 // how many returns lie behind each of Critic
	Updates     int

	Moves      []Move    // from Act, until they are criticised
	Advantages []float64 // by slot, in standard deviations of the return; from Criticise, until Climb uses them
}

// A Move is one step of a run.
type Move struct {
	State, Action, Next int32
	Last                bool // of its run
	Forced              bool // it starts a run from anywhere, so it says nothing of the policy's own value
}

// updates is the number of gradient steps that a training is divided into.
const updates = 400

// Actor starts with every allowed action equally likely.
func (m *Model) Actor(t Training) (*Actor, error) {
	e, err := m.experience(t, 12_000)
	if err != nil {
		return nil, err
	}
	o := m.observations()
	if o.aliased {
		// The best policy now depends on where runs start, and its chances must be found precisely.
		e.Anywhere, e.Budget = 0, 4*e.Budget
	}
	e.Budget = min(e.Budget, 8_000_000)
	return &Actor{on: on{m}, Experience: e, Preferences: make([]float64, len(o.owner)), Critic: make([]float64, o.count), Evidence: make([]float64, o.count)}, nil
}

func (a *Actor) chances() []float64 {
	m, o := a.m, a.m.observations()
	chances := make([]float64, m.pairs)
	for s := range m.size() {
		own, sum := share(m, chances, s), 0.0
		for i, slot := range share(m, o.slot, s) {
			own[i] = math.Exp(a.Preferences[slot])
			sum += own[i]
		}
		for i := range own {
			own[i] /= sum
		}
	}
	return chances
}

// Act runs a batch of episodes under the policy as it stands.
func (a *Actor) Act(ctx context.Context, r *rand.Rand) (*Actor, error) {
	m, next, chances := a.m, *a, a.chances()
	steps := a.Budget / updates
	if a.Episodes > 0 {
		steps = 0
	}
	next.Moves = make([]Move, 0, steps+steps/4)
	err := next.gather(ctx, m, r, max(1, a.Episodes/updates), steps, int(3*a.span(m)), func(s int, action int32, limit int) (steps int, earned float64, ended bool) {
		c, weight := m.menu(s), 1.0
		for ; steps < limit && !ended; steps++ {
			forced := steps == 0 && action >= 0
			if !forced {
				action = m.act(nil, chances, s, r)
			}
			to, _ := c.draw(action, r)
			next.Moves = append(next.Moves, Move{State: int32(s), Action: action, Next: int32(to), Forced: forced})
			earned, weight = earned+weight*c.reward(action), weight*m.discount
			s, c = to, m.menu(to)
			ended = c.count == 0
			if ended {
				earned += weight * c.final
			}
		}
		next.Moves[len(next.Moves)-1].Last = true
		return steps, earned, ended
	})
	return &next, err
}

// A tally is a weighted mean and variance.
type tally struct{ weight, sum, squares float64 }

func (t *tally) add(weight, x float64) {
	t.weight, t.sum, t.squares = t.weight+weight, t.sum+weight*x, t.squares+weight*x*x
}

// Criticise finds how much better than usual each action did, and updates the critic. Each move is
// judged by its λ-return: with lambda 1 the whole return, as in REINFORCE, and with less, partly
// by the critic's value of where it led. A negative lambda leaves the choice to the model.
func (a *Actor) Criticise(lambda float64) (*Actor, error) {
	m, o, next := a.m, a.m.observations(), *a
	switch {
	case !(lambda <= 1):
		return nil, fmt.Errorf("got %g for lambda, want 0 to 1", lambda)
	case lambda < 0 && o.aliased:
		lambda = 1 // a critic that cannot tell states apart would mislead the actor
	case lambda < 0:
		lambda = 0.5
	}
	weights := a.weights()
	byObservation, usual, bySlot := make([]tally, o.count), make([]tally, o.count), make([]tally, len(o.owner))
	first, later := m.firstPair(), 0.0
	for i, move := range slices.Backward(a.Moves) {
		future := a.Critic[o.of[move.Next]]
		if end := m.menu(int(move.Next)); end.count == 0 {
			future = end.final
		} else if !move.Last {
			future += lambda * (later - future)
		}
		observation := o.of[move.State]
		later = m.menu(int(move.State)).reward(move.Action) + m.discount*future
		byObservation[observation].add(weights[i], later-a.Critic[observation])
		if !move.Forced {
			usual[observation].add(weights[i], later-a.Critic[observation])
		}
		bySlot[o.slot[first[move.State]+move.Action]].add(weights[i], later-a.Critic[observation])
	}
	next.Moves, next.Advantages = nil, make([]float64, len(bySlot))
	for slot, t := range bySlot {
		if all := byObservation[o.owner[slot]]; t.weight > 0 {
			// The critic's own value counts as one more return, so that a lone visit teaches something.
			baseline := all.sum / (all.weight + 1)
			spread := math.Sqrt(max(all.squares/(all.weight+1)-baseline*baseline, 0)) + 1e-9*math.Abs(a.Critic[o.owner[slot]]) + 1e-300
			next.Advantages[slot] = max(-2, min(2, (t.sum-t.weight*baseline)/(t.weight+2)/spread))
		}
	}
	next.Critic, next.Evidence = slices.Clone(a.Critic), slices.Clone(a.Evidence)
	for observation, t := range usual {
		if t.weight > 0 {
			next.Evidence[observation] = a.Evidence[observation]/2 + t.weight
			next.Critic[observation] += t.sum / next.Evidence[observation]
		}
	}
	return &next, nil
}

// weights gives each move's part in the gradient. Where states look alike, a late move counts
// for less by the discount; where they do not, that would only slow the late states down.
func (a *Actor) weights() []float64 {
	weights, weight := make([]float64, len(a.Moves)), 1.0
	aliased := a.m.observations().aliased
	for i, move := range a.Moves {
		weights[i] = weight
		if move.Last {
			weight = 1
		} else if aliased {
			weight *= a.m.discount
		}
	}
	return weights
}

// leastPreference, below an observation's best, keeps every action tried now and then. It doubles as training goes on.
const leastPreference = -4.5

// Climb moves the preferences along the natural gradient, by steps that shrink as training ends.
func (a *Actor) Climb() *Actor {
	o, next := a.m.observations(), *a
	next.Preferences, next.Advantages = slices.Clone(a.Preferences), nil
	rate := a.Rate
	if rate == 0 {
		rate = 0.005 + (1-a.progress())*(1-a.progress())
	}
	best := slices.Repeat([]float64{math.Inf(-1)}, o.count)
	for slot, advantage := range a.Advantages {
		next.Preferences[slot] += rate * advantage
	}
	for slot, observation := range o.owner {
		best[observation] = max(best[observation], next.Preferences[slot])
	}
	for slot, observation := range o.owner {
		next.Preferences[slot] = max(next.Preferences[slot]-best[observation], leastPreference*(1+a.progress()))
	}
	next.Updates++
	return &next
}

// Policy returns the random policy, or its likeliest actions if always taking those is better.
func (a *Actor) Policy(ctx context.Context) (*Policy, error) {
	m, chances := a.m, a.chances()
	choice := m.likeliest(chances)
	p, err := m.policy(ctx, choice, chances, nil, a.Updates)
	if sure, sureErr := m.policy(ctx, choice, nil, nil, a.Updates); sureErr == nil && (err != nil || sure.Values[m.start] >= p.Values[m.start]) {
		p, err = sure, nil
	}
	if err == nil {
		_, p.Unknown = a.values()
	}
	return p, err
}

func (a *Actor) values() (v []float64, unknown []bool) {
	v, unknown = a.m.flat(0), make([]bool, a.m.size())
	for s, observation := range a.m.observations().of {
		if a.m.menu(s).count > 0 {
			v[s], unknown[s] = a.Critic[observation], a.Evidence[observation] == 0
		}
	}
	return v, unknown
}

// Describe says what the actor holds.
func (a *Actor) Describe() string {
	switch {
	case a.Moves != nil:
		return fmt.Sprintf("%d steps of experience", len(a.Moves))
	case a.Advantages != nil:
		return fmt.Sprintf("advantages of %d actions", len(a.Advantages))
	}
	return fmt.Sprintf("%d preferences after %d updates", len(a.Preferences), a.Updates)
}

// Figures gives episodes, steps, earned, updates and finished.
func (a *Actor) Figures() map[string]any {
	figures := a.figures()
	figures["updates"] = a.Updates
	return figures
}

// Charts draws the learning curve, and the critic's values with the chances of the actions.
func (a *Actor) Charts() []chart.Chart {
	return append(a.learningCurve(), a.m.randomPicture(hide(a.values()), a.chances())...)
}
