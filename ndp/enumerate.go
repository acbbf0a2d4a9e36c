package ndp

import (
	"fmt"
	"math"
	"slices"
)

// Outcomes is the exact result of one stage from one state under one choice of controls.
type Outcomes struct {
	Next        Columns   // the distinct next states
	Probability []float64 // of each; its length is their number
	Reward      float64   // the expected running term
	Slack       []float64 // each constraint's least slack over the outcomes
	Valid       bool      // false if the model has no value for some outcome
}

// Branching is the number of evaluations that Enumerate makes per lane, or +Inf if it would refuse.
func (m *Model) Branching() float64 {
	factors, err := m.factors()
	if err != nil {
		return math.Inf(1)
	}
	total := 0.0
	for _, f := range factors {
		total += float64(len(f.chances))
	}
	return total
}

// An enumerator is a stepper's scratch space for Enumerate.
type enumerator struct {
	chunk    int      // lanes worked at a time
	batches  []*Batch // per factor: every lane of a chunk with every draw; Next and Slack are the factor's own
	outcomes Outcomes
	merger   merger
}

func (s *Stepper) newEnumerator(factors []*factor) *enumerator {
	e := &enumerator{chunk: max(1, int(2048/s.m.Branching()))}
	e.outcomes = Outcomes{Next: make(Columns, len(s.m.States)), Slack: make([]float64, len(s.m.Constraints))}
	for _, f := range factors {
		b := s.m.NewBatch(e.chunk * len(f.chances))
		b.Next, b.Slack = b.Next[:len(f.states)], b.Slack[:len(f.constraints)]
		for i, w := range f.noise {
			b.W[w] = slices.Repeat(f.draws[i], e.chunk)
		}
		e.batches = append(e.batches, b)
	}
	return e
}

// Enumerate calls visit for each lane of b in order, with the outcomes over all values of the
// noise. It reads N, Stage, Stages, X and U. The outcomes hold only during the call.
func (s *Stepper) Enumerate(b *Batch, visit func(lane int, o *Outcomes)) error {
	factors, err := s.m.factors()
	if err != nil {
		return err
	}
	if s.enumerator == nil {
		s.enumerator = s.newEnumerator(factors)
	}
	e := s.enumerator
	for lo := 0; lo < b.N; lo += e.chunk {
		hi := min(lo+e.chunk, b.N)
		for i, f := range factors {
			s.expand(f, e.batches[i], b, lo, hi)
		}
		for lane := lo; lane < hi; lane++ {
			if err := e.gather(factors, lane-lo); err != nil {
				return err
			}
			visit(lane, &e.outcomes)
		}
	}
	return nil
}

// expand evaluates a factor for each of the lanes lo to hi of b with each draw.
func (s *Stepper) expand(f *factor, all, b *Batch, lo, hi int) {
	draws := len(f.chances)
	all.N, all.Stage, all.Stages = (hi-lo)*draws, b.Stage, nil
	for i := range b.X {
		repeatEach(all.X[i], b.X[i][lo:hi], draws)
	}
	for i := range b.U {
		repeatEach(all.U[i], b.U[i][lo:hi], draws)
	}
	if b.Stages != nil {
		all.Stages = make([]int, all.N)
		repeatEach(all.Stages, b.Stages[lo:hi], draws)
	}
	if f.function == nil {
		s.Step(all)
		return
	}
	for i := range all.Valid[:all.N] {
		all.Valid[i] = true
	}
	s.out = append(append(append(s.out[:0], all.Next...), all.Slack...), all.Reward)
	s.evaluate(f.function, all.N, s.arguments(all.X, all.U, all.W, s.stageColumn(all.N, all.Stage, all.Stages)), s.out, all.Valid)
}

func repeatEach[T any](dst, src []T, times int) {
	for i, v := range src {
		run := dst[i*times : (i+1)*times]
		for j := range run {
			run[j] = v
		}
	}
}

// gather combines the factors' results for one lane of the chunk.
func (e *enumerator) gather(factors []*factor, lane int) error {
	o := &e.outcomes
	o.Probability, o.Reward, o.Valid = append(o.Probability[:0], 1), 0, true
	for i := range o.Next {
		o.Next[i] = o.Next[i][:0]
	}
	for i, f := range factors {
		b, lo, hi := e.batches[i], lane*len(f.chances), (lane+1)*len(f.chances)
		o.Valid = o.Valid && !slices.Contains(b.Valid[lo:hi], false)
		for j, reward := range b.Reward[lo:hi] {
			o.Reward += f.chances[j] * reward
		}
		for j, c := range f.constraints {
			o.Slack[c] = slices.Min(b.Slack[j][lo:hi])
		}
		if len(f.states) == 0 {
			continue
		}
		firsts, chances := e.merger.merge(b.Next, lo, f.chances)
		if len(firsts)*len(o.Probability) > maxDraws {
			return fmt.Errorf("a state has more than %d possible next states, which is too many to enumerate", maxDraws)
		}
		o.cross(f.states, b.Next, firsts, chances)
	}
	return nil
}

// cross pairs every outcome so far with every outcome of some further, independent states.
func (o *Outcomes) cross(states []int, values Columns, lanes []int, chances []float64) {
	n := len(o.Probability)
	for _, chance := range chances[1:] {
		for i, column := range o.Next {
			if len(column) > 0 {
				o.Next[i] = append(column, column[:n]...)
			}
		}
		for _, p := range o.Probability[:n] {
			o.Probability = append(o.Probability, p*chance)
		}
	}
	for i := range n {
		o.Probability[i] *= chances[0]
	}
	for i, state := range states {
		for _, lane := range lanes {
			for range n {
				o.Next[state] = append(o.Next[state], values[i][lane])
			}
		}
	}
}

// A merger unites equal outcomes, by a hash table with open addressing.
type merger struct {
	table   []int32 // an index into firsts, plus 1
	firsts  []int
	chances []float64
}

// merge returns the first lane and the total chance of each distinct vector in the lanes from lo on.
func (m *merger) merge(c Columns, lo int, chances []float64) ([]int, []float64) {
	size, shift := 2, 63
	for size < 2*len(chances) {
		size, shift = 2*size, shift-1
	}
	m.table, m.firsts, m.chances = slices.Grow(m.table[:0], size)[:size], m.firsts[:0], m.chances[:0]
	clear(m.table)
	for i, chance := range chances {
		lane, hash := lo+i, uint64(0)
		for _, column := range c {
			hash ^= math.Float64bits(column[lane] + 0) // −0 + 0 is 0
			hash = (hash ^ hash>>32) * 0x9E3779B97F4A7C15
		}
		at := int(hash >> shift)
		for m.table[at] != 0 && !c.sameLanes(lane, m.firsts[m.table[at]-1]) {
			at = (at + 1) & (size - 1)
		}
		if m.table[at] == 0 {
			m.firsts, m.chances = append(m.firsts, lane), append(m.chances, 0)
			m.table[at] = int32(len(m.firsts))
		}
		m.chances[m.table[at]-1] += chance
	}
	return m.firsts, m.chances
}

// sameLanes takes one NaN for another, so that lanes without a value do not fill a hash table.
func (c Columns) sameLanes(i, j int) bool {
	for _, column := range c {
		if a, b := column[i], column[j]; a != b && !(math.IsNaN(a) && math.IsNaN(b)) {
			return false
		}
	}
	return true
}
