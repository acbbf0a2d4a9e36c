package mdp

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/parallel"
)

// A sweepCache is kept from one synchronous step of an infinite horizon to speed up the next. It
// changes no result, and is not saved. The first step to use it takes it over, and so may change it.
type sweepCache struct {
	m      *Model
	chain  []*block // the rows of one policy, side by side in memory
	choice []int32  // that policy

	lead []float64 // by state, a lower bound on how far its action beats the others
	from []float64 // the values for which those bounds hold

	spare []float64
}

// passCache moves the sweepCache on to a successor that is still being made, and returns it.
func (it *Iterate) passCache(next *Iterate) (s *sweepCache) {
	if it.sweepCache != nil {
		s = it.sweepCache.Swap(nil)
	}
	if s == nil {
		m := it.m
		s = &sweepCache{m: m, chain: make([]*block, len(m.layers[0])), choice: make([]int32, m.n), lead: make([]float64, m.n), spare: make([]float64, m.n)}
	}
	next.sweepCache = new(atomic.Pointer[sweepCache])
	next.sweepCache.Store(s)
	return s
}

// follow brings the chain up to date with a policy.
func (s *sweepCache) follow(ctx context.Context, choice []int32) error {
	return parallel.For(ctx, len(s.chain), s.m.grain(), func(_, lo, hi int) {
		for k := lo; k < hi; k++ {
			for i := k * blockSize; i < min((k+1)*blockSize, len(choice)); i++ {
				if choice[i] != s.choice[i] {
					s.lead[i] = 0
				}
			}
			s.adopt(k, choice)
		}
	})
}

// adopt is follow for one block.
func (s *sweepCache) adopt(k int, choice []int32) {
	b, at, fits := s.m.layers[0][k], k*blockSize, s.chain[k] != nil
	choice, before := choice[at:at+b.size()], s.choice[at:at+b.size()]
	for i := 0; fits && i < len(choice); i++ {
		fits = choice[i] == before[i] || s.chain[k].setRow(i, b, b.First[i]+choice[i])
	}
	copy(before, choice)
	if !fits {
		s.chain[k] = b.only(choice)
	}
}

// relax sweeps a policy's own equations so many times, or until the changes span no more than enough.
func (s *sweepCache) relax(ctx context.Context, v []float64, choice []int32, sweeps int, enough float64) ([]float64, error) {
	if err := s.follow(ctx, choice); err != nil {
		return nil, err
	}
	m, v, out := s.m, v[:s.m.n], make([]float64, s.m.n)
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
		v, out, s.spare = out, s.spare, out
		if d.span() <= enough && m.discount < 1 {
			break
		}
	}
	s.spare = out
	return v, nil
}

// backup is Model.backup, less the states whose best action cannot have been overtaken: by
// Hastings's test, a lead shrinks by no more than the discounted span of the change in the values.
func (s *sweepCache) backup(ctx context.Context, v []float64, held []int32) (out []float64, choice []int32, err error) {
	if err := s.follow(ctx, held); err != nil {
		return nil, nil, err
	}
	m := s.m
	v, out, choice = v[:m.n], make([]float64, m.n), slices.Clone(held)
	ceiling, drift := m.discount*floats.Max(v), math.Inf(1)
	shortlists := make([]shortlist, parallel.Workers())
	if s.from != nil {
		drift = m.discount*differ(s.from, v).span() + 1e-14*(largestFinite(v)+m.most-m.least)
	}
	err = parallel.For(ctx, len(s.chain), m.grain(), func(worker, lo, hi int) {
		c := &shortlists[worker]
		for k := lo; k < hi; k++ {
			b, at := m.layers[0][k], k*blockSize
			s.chain[k].carry(v, out[at:], m.discount)
			c.pairs, c.states = c.pairs[:0], c.states[:0]
			for i := range b.size() {
				if j := at + i; s.lead[j] > drift {
					s.lead[j] -= drift
				} else {
					s.lead[j] = c.enter(b, i, held[j], out[j]-ceiling)
				}
			}
			c.decide(b, v, m.discount, out[at:], s.lead[at:], choice[at:])
			s.adopt(k, choice) // while the winners' rows are in the cache
		}
	})
	s.from = v
	m.offerRest(out, choice)
	return out, choice, err
}

// A shortlist is the actions of a block that might beat the ones held. Listing them first, and then
// valuing them in one loop without branches, lets their cache misses overlap.
type shortlist struct {
	states, pairs []int32
	values        []float64
	_             [64]byte // keeps two cores' shortlists off one cache line
}

// enter lists the actions of state i whose reward is above bar, and returns how far below it the others are.
func (c *shortlist) enter(b *block, i int, held int32, bar float64) (lead float64) {
	lo, hi := b.First[i], b.First[i+1]
	n, most := len(c.pairs), int(hi-lo)
	pairs, states := slices.Grow(c.pairs, most)[:n+most], slices.Grow(c.states, most)[:n+most]
	// As unsigned bits, a negative gap is above all others, so no branch is needed.
	least := math.Float64bits(math.Inf(1))
	for a, reward := range b.Reward[lo:hi] {
		gap := math.Float64bits(bar - reward)
		if int32(a) == held {
			gap = math.Float64bits(math.MaxFloat64)
		}
		states[n], pairs[n] = int32(i), lo+int32(a)
		n, least = n+int(gap>>63), min(least, gap)
	}
	c.pairs, c.states = pairs[:n], states[:n]
	return math.Float64frombits(least)
}

func (c *shortlist) decide(b *block, v []float64, discount float64, out, lead []float64, choice []int32) {
	prefetch(c.pairs, b.Row, b.Next, b.Prob)
	c.values = c.values[:0]
	for _, pair := range c.pairs {
		c.values = append(c.values, b.Reward[pair]+discount*b.expect(pair, v))
	}
	for j, s := range c.states {
		if gap := out[s] - c.values[j]; gap < 0 {
			out[s], lead[s], choice[s] = c.values[j], -gap, c.pairs[j]-b.First[s]
		} else {
			lead[s] = min(lead[s], gap)
		}
	}
}
