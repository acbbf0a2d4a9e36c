package mdp

import (
	"context"
	"math"
	"slices"

	"gnrun/internal/parallel"
)

// A shortcut is what one synchronous backup of an infinite horizon leaves to speed up the next.
// It changes no result, and is not saved.
type shortcut struct {
	chain  []*block // the rows of one policy, side by side in memory
	choice []int32  // that policy

	leader []int32   // each state's best action by the values from
	lead   []float64 // and by how much, at least
	from   []float64
}

// follow brings the chain up to date with a policy.
func (s shortcut) follow(ctx context.Context, m *Model, choice []int32) (shortcut, error) {
	chain := make([]*block, len(m.layers[0]))
	err := parallel.For(ctx, len(chain), m.grain(), func(_, lo, hi int) {
		for k := lo; k < hi; k++ {
			if b, at := m.layers[0][k], k*blockSize; s.chain == nil {
				chain[k] = b.only(choice[at:at+b.size()], nil, nil)
			} else {
				chain[k] = b.only(choice[at:at+b.size()], s.chain[k], s.choice[at:at+b.size()])
			}
		}
	})
	s.chain, s.choice = chain, choice
	return s, err
}

// backup is Model.backup, less the states whose best action cannot have been overtaken: by
// Hastings's test, a lead shrinks by no more than the discounted span of the change in the values.
func (s shortcut) backup(ctx context.Context, m *Model, v []float64, held []int32) (_ shortcut, out []float64, choice []int32, err error) {
	if s, err = s.follow(ctx, m, held); err != nil {
		return s, nil, nil, err
	}
	out, choice = make([]float64, m.n), slices.Clone(held)
	lead, ceiling, drift := make([]float64, m.n), m.discount*top(v), math.Inf(1)
	contests := make([]contest, parallel.Workers())
	if s.from != nil {
		drift = m.discount*differ(s.from, v).span() + 1e-14*(largestFinite(v)+m.most-m.least)
	}
	err = parallel.For(ctx, len(s.chain), m.grain(), func(worker, lo, hi int) {
		c := &contests[worker]
		for k := lo; k < hi; k++ {
			b, at := m.layers[0][k], k*blockSize
			s.chain[k].carry(v, out[at:], m.discount)
			c.rivals = c.rivals[:0]
			for i := range b.size() {
				if j := at + i; s.from != nil && s.lead[j] > drift && s.leader[j] == held[j] {
					lead[j] = s.lead[j] - drift
				} else {
					lead[j] = c.enter(b, i, held[j], out[j]-ceiling)
				}
			}
			c.decide(b, v, m.discount, out[at:], lead[at:], choice[at:])
		}
	})
	s.leader, s.lead, s.from = slices.Clone(choice), lead, v
	m.offerRest(out, choice)
	return s, out, choice, err
}

// A contest is the actions of a block that might beat the ones held. Listing them first, and then
// valuing them in one loop without branches, lets their cache misses overlap.
type contest struct {
	rivals []rival
	_      [64]byte // keeps two cores' contests off one cache line
}

type rival struct {
	state, pair int32
	value       float64
}

// enter lists the actions of state i whose reward is above bar, and returns how far below it the others are.
func (c *contest) enter(b *block, i int, held int32, bar float64) (lead float64) {
	lo, hi := b.first[i], b.first[i+1]
	n := len(c.rivals)
	rivals := slices.Grow(c.rivals, int(hi-lo))[:n+int(hi-lo)]
	// As unsigned bits, a negative gap is above all others, so no branch is needed.
	least := math.Float64bits(math.Inf(1))
	for a, reward := range b.reward[lo:hi] {
		gap := math.Float64bits(bar - reward)
		if int32(a) == held {
			gap = math.Float64bits(math.MaxFloat64)
		}
		rivals[n].state, rivals[n].pair = int32(i), lo+int32(a)
		n, least = n+int(gap>>63), min(least, gap)
	}
	c.rivals = rivals[:n]
	return math.Float64frombits(least)
}

func (c *contest) decide(b *block, v []float64, discount float64, out, lead []float64, choice []int32) {
	for j := range c.rivals {
		r := &c.rivals[j]
		r.value = b.reward[r.pair] + discount*b.expect(r.pair, v)
	}
	for _, r := range c.rivals {
		if gap := out[r.state] - r.value; gap < 0 {
			out[r.state], lead[r.state], choice[r.state] = r.value, -gap, r.pair-b.first[r.state]
		} else {
			lead[r.state] = min(lead[r.state], gap)
		}
	}
}
