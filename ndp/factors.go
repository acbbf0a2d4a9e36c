package ndp

import (
	"fmt"
	"math/bits"
	"slices"

	"gnrun/internal/lanes"
)

// maxDraws limits the combinations of noise that are enumerated together, and the next states of one state.
const maxDraws = 1 << 20

// A factor is a part of a stage that depends on only some of the noise. The states of different
// factors are independent, so two lots with two Poisson draws each cost 2·25² evaluations, not 25⁴.
type factor struct {
	mask                uint64 // of its noise
	noise               []int
	states, constraints []int
	reward              lanes.Node // its share of the running term
	function            *function  // of states, slacks and reward; nil for an ODE, which is one factor

	draws   Columns   // every combination of its noise that can occur
	chances []float64 // of each
}

func (m *Model) factorise() ([]*factor, error) {
	for _, n := range m.Noise {
		if !n.Discrete() {
			return nil, fmt.Errorf("the noise %s is continuous, so it cannot be enumerated", n.Name)
		}
	}
	if len(m.Noise) > 64 {
		return nil, fmt.Errorf("%d noises are too many to enumerate; the limit is 64", len(m.Noise))
	}
	factors := []*factor{{mask: 1<<len(m.Noise) - 1, states: indices(len(m.States)), constraints: indices(len(m.Constraints))}}
	if m.Step == 0 {
		factors = m.split()
	}
	for _, f := range factors {
		if err := f.tabulate(m.Noise); err != nil {
			return nil, err
		}
	}
	return factors, nil
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// split puts states that share noise into one factor. A constraint or a term of the reward joins
// a factor that has all its noise, or makes one of its own.
func (m *Model) split() []*factor {
	f := m.formulas.clone(&m.Problem)
	f.step = lanes.One
	g, next, slacks := f.Graph, f.Dynamics, m.slacksAfter(f)
	for i, c := range m.Constraints {
		if c.Equal {
			slacks[i] = g.Sub(g.Const(EqualWithin*c.Size()), g.Abs(slacks[i]))
		}
	}
	terms := g.Terms(f.Running, f.W)
	masks := make([]uint64, g.Len())
	for i, w := range f.W {
		for n, depends := range g.Dependents(w) {
			if depends {
				masks[n] |= 1 << i
			}
		}
	}

	var factors []*factor
	for i, n := range next {
		joined := &factor{mask: masks[n], states: []int{i}}
		factors = append(slices.DeleteFunc(factors, func(other *factor) bool {
			linked := other.mask&masks[n] != 0 || other.mask == masks[n]
			if linked {
				joined.mask, joined.states = joined.mask|other.mask, append(other.states, joined.states...)
			}
			return linked
		}), joined)
	}
	home := func(n lanes.Node) *factor {
		// What no noise touches gets a factor without noise, where no rounding touches it either.
		i := slices.IndexFunc(factors, func(f *factor) bool { return f.mask == masks[n] || masks[n] != 0 && masks[n]&^f.mask == 0 })
		if i < 0 {
			i, factors = len(factors), append(factors, &factor{mask: masks[n]})
		}
		return factors[i]
	}
	for i, n := range slacks {
		part := home(n)
		part.constraints = append(part.constraints, i)
	}
	for _, n := range terms {
		if n != lanes.Zero {
			part := home(n)
			part.reward = g.Add(part.reward, n)
		}
	}
	for _, part := range factors {
		var results []lanes.Node
		for _, i := range part.states {
			results = append(results, next[i])
		}
		for _, i := range part.constraints {
			results = append(results, slacks[i])
		}
		part.function = f.compile(0, append(results, part.reward)...)
	}
	return factors
}

// tabulate lists the combinations of the factor's noise.
func (f *factor) tabulate(noise []Noise) error {
	o := Outcomes{Next: make(Columns, bits.OnesCount64(f.mask)), Probability: []float64{1}}
	for i, n := range noise {
		if f.mask>>i&1 == 0 {
			continue
		}
		possible := slices.DeleteFunc(indices(len(n.Values)), func(j int) bool { return n.Probabilities[j] == 0 })
		if len(possible)*len(o.Probability) > maxDraws {
			return fmt.Errorf("%s and the noise that acts together with it have more than %d combinations, which is too many to enumerate", n.Name, maxDraws)
		}
		chances := slices.DeleteFunc(slices.Clone(n.Probabilities), func(p float64) bool { return p == 0 })
		o.cross([]int{len(f.noise)}, Columns{n.Values}, possible, chances)
		f.noise = append(f.noise, i)
	}
	f.draws, f.chances = o.Next, o.Probability
	return nil
}
