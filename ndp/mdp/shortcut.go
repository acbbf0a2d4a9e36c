package mdp

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gnrun/internal/parallel"
)

// A shortcut is what one synchronous step of an infinite horizon leaves to speed up the next. It
// changes no result, and is not saved. The first step to use it takes it over, and so may change it.
type shortcut struct {
	m      *Model
	chain  []*block // the rows of one policy, side by side in memory
	choice []int32  // that policy

	leader []int32   // each state's best action by the values from
	lead   []float64 // and by how much, at least
	from   []float64

	spare []float64
}

// passShortcut moves the shortcut on to a successor that is still being made, and returns it.
func (it *Iterate) passShortcut(next *Iterate) (s *shortcut) {
	if it.shortcut != nil {
		s = it.shortcut.Swap(nil)
	}
	if s == nil {
		m := it.m
		s = &shortcut{m: m, chain: make([]*block, len(m.layers[0])), leader: make([]int32, m.n), lead: make([]float64, m.n), spare: make([]float64, m.n)}
	}
	next.shortcut = new(atomic.Pointer[shortcut])
	next.shortcut.Store(s)
	return s
}

// follow brings the chain up to date with a policy.
func (s *shortcut) follow(ctx context.Context, choice []int32) error {
	before := s.choice
	if s.choice = choice; before != nil && &before[0] == &choice[0] {
		return nil
	}
	return parallel.For(ctx, len(s.chain), s.m.grain(), func(_, lo, hi int) {
		for k := lo; k < hi; k++ {
			b, at, fits := s.m.layers[0][k], k*blockSize, before != nil
			for i := 0; fits && i < b.size(); i++ {
				fits = choice[at+i] == before[at+i] || s.chain[k].setRow(i, b, b.first[i]+choice[at+i])
			}
			if !fits {
				s.chain[k] = b.only(choice[at : at+b.size()])
			}
		}
	})
}

// relax sweeps a policy's own equations so many times, or until the changes span no more than enough.
func (s *shortcut) relax(ctx context.Context, v []float64, choice []int32, sweeps int, enough float64) ([]float64, error) {
	if err := s.follow(ctx, choice); err != nil {
		return nil, err
	}
	m, out := s.m, make([]float64, len(v))
	grain := m.grain() * max(1, m.pairs/m.n/2)
	changes := make([]difference, (len(s.chain)+grain-1)/grain)
	for range sweeps {
		err := parallel.For(ctx, len(s.chain), grain, func(_, lo, hi int) {
			for k := lo; k < hi; k++ {
				s.chain[k].carry(v, out[k*blockSize:], m.discount)
			}
			changes[lo/grain] = differ(v[lo*blockSize:min(hi*blockSize, m.n)], out[lo*blockSize:])
		})
		if err != nil {
			return nil, err
		}
		d := changes[0]
		for _, c := range changes {
			d = difference{min(d.least, c.least), max(d.most, c.most)}
		}
		if v, out, s.spare = out, s.spare, out; d.span() <= enough && m.discount < 1 {
			break
		}
	}
	s.spare = out
	return v, nil
}

// backup is Model.backup, less the states whose best action cannot have been overtaken: by
// Hastings's test, a lead shrinks by no more than the discounted span of the change in the values.
func (s *shortcut) backup(ctx context.Context, v []float64, held []int32) (out []float64, choice []int32, err error) {
	if err := s.follow(ctx, held); err != nil {
		return nil, nil, err
	}
	m := s.m
	out, choice = make([]float64, m.n), slices.Clone(held)
	ceiling, drift := m.discount*top(v), math.Inf(1)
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
				if j := at + i; s.lead[j] > drift && s.leader[j] == held[j] {
					s.lead[j] -= drift
				} else {
					s.lead[j] = c.enter(b, i, held[j], out[j]-ceiling)
				}
			}
			c.decide(b, v, m.discount, out[at:], s.lead[at:], choice[at:])
		}
	})
	s.from = v
	copy(s.leader, choice)
	m.offerRest(out, choice)
	return out, choice, err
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
