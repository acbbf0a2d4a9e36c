package mdp

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/internal/sparse"
)

// A Model is a finite Markov decision process in sparse form. It never changes.
type Model struct {
	problem  *ndp.Problem
	compiled *ndp.Model // nil for a table
	states   space
	actions  space

	n        int        // states in one stage
	stages   int        // 0 for an infinite horizon
	layers   [][]*block // one, or one for each stage and one for the end; equal stages share theirs
	discount float64
	start    int

	census
	rest []int32 // without a discount, each state's action that can go on for ever at no reward, or -1

	predecessors func() *arcs
	firstPair    func() []int32 // where each state's actions start in a table of all pairs
	firstOutcome func() []int32
	observations func() *observations
}

// A census is what one pass over the model finds.
type census struct {
	pairs, outcomes int
	ends            bool    // some state is terminal
	least, most     float64 // of the rewards and final terms, and 0
}

// blockSize is the number of states that are built, stored and swept together. Small blocks
// spread over the cores, and let a large model grow without ever being copied.
const blockSize = 64

// A block has this package's methods on stored rows. A lost state is an infeasible one: no policy
// keeps the constraints from it, and no action leads to it.
type block sparse.Block

func (b *block) size() int { return len(b.Final) }

func (b *block) outcomes(pair int32) ([]int32, []float64) {
	lo, hi := b.Row[pair], b.Row[pair+1]
	return b.Next[lo:hi], b.Prob[lo:hi]
}

// expect is the mean of v over a pair's outcomes.
func (b *block) expect(pair int32, v []float64) float64 {
	next, prob := b.outcomes(pair)
	sum := 0.0
	for j, s := range next {
		sum += prob[j] * v[s]
	}
	return sum
}

// A menu is the actions of one state, counted from 0.
type menu struct {
	b     *block
	first int32
	count int32
	base  int // the first state of the stage that follows
	final float64
}

func (m *Model) menu(state int) menu {
	stage, base := 0, 0
	if m.stages > 0 {
		stage = state / m.n
		state -= stage * m.n
		base = (stage + 1) * m.n
	}
	b, i := m.layers[stage][uint(state)/blockSize], uint(state)%blockSize
	return menu{b, b.First[i], b.First[i+1] - b.First[i], base, b.Final[i]}
}

func (c menu) acts() bool             { return c.count > 0 }
func (c menu) terminal() bool         { return c.count == 0 && !math.IsNaN(c.final) }
func (c menu) lost() bool             { return c.count == 0 && math.IsNaN(c.final) }
func (c menu) action(a int32) int     { return int(c.b.Action[c.first+a]) }
func (c menu) reward(a int32) float64 { return c.b.Reward[c.first+a] }

// outcomes gives the next states, which count from c.base.
func (c menu) outcomes(a int32) ([]int32, []float64) { return c.b.outcomes(c.first + a) }

// worth is the value of taking an action when v values what follows.
func (c menu) worth(a int32, discount float64, v []float64) float64 {
	return c.reward(a) + discount*c.b.expect(c.first+a, v[c.base:])
}

// find returns the place in the menu of one of the problem's actions, or -1.
func (c menu) find(action int) int32 {
	for a := range c.count {
		if c.action(a) == action {
			return a
		}
	}
	return -1
}

// draw samples an outcome, and gives its state and its place in the row.
func (c menu) draw(a int32, r *rand.Rand) (state, place int) {
	next, prob := c.outcomes(a)
	if len(next) > 1 {
		place = num.Pick(prob, r.Float64())
	}
	return c.base + int(next[place]), place
}

// Problem returns the problem that the model describes.
func (m *Model) Problem() *ndp.Problem { return m.problem }

// Describe gives the model's size.
func (m *Model) Describe() string {
	if m.stages > 0 {
		return fmt.Sprintf("%d states in each of %d stages, %d state–action pairs", m.n, m.stages, m.pairs)
	}
	return fmt.Sprintf("%d states, %d state–action pairs", m.n, m.pairs)
}

// size counts the states of all stages.
func (m *Model) size() int { return m.n * len(m.layers) }

// undiscounted reports whether only an end keeps the sum of the rewards finite.
func (m *Model) undiscounted() bool { return m.stages == 0 && m.discount == 1 }

// oneSign reports whether values are sums without cancellation, so that even tiny ones are accurate.
func (m *Model) oneSign() bool { return m.least == 0 || m.most == 0 }

// horizon is the most stages that count towards a value; +Inf when undiscounted.
func (m *Model) horizon() float64 {
	if m.stages > 0 {
		return min(float64(m.stages), 1/(1-m.discount))
	}
	return 1 / (1 - m.discount)
}

// outward turns a value into the problem's own sign. Adding 0 turns −0 into 0.
func (m *Model) outward(v float64) float64 { return m.problem.Sign()*v + 0 }

// flat returns values that are the final term in states without actions, and level elsewhere.
func (m *Model) flat(level float64) []float64 {
	v := make([]float64, 0, m.size())
	for _, layer := range m.layers {
		for _, b := range layer {
			for i, final := range b.Final {
				if b.First[i] < b.First[i+1] {
					final = level
				}
				v = append(v, final)
			}
		}
	}
	return v
}

// name describes a state for a message.
func (m *Model) name(state int) string {
	if m.stages > 0 {
		return fmt.Sprintf("%s at stage %d", m.states.name(state%m.n), state/m.n)
	}
	return m.states.name(state)
}
