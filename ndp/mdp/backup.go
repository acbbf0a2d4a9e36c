package mdp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/parallel"
)

// backup applies Bellman's equation to a block's states: out and choice get the best value and
// action. A state keeps its choice unless another is strictly better. No action's discounted
// future exceeds ceiling, which spares working out many of those that cannot win.
func (b *block) backup(v, out []float64, choice []int32, discount, ceiling float64) {
	for i := range b.size() {
		lo, hi := b.First[i], b.First[i+1]
		if lo == hi {
			continue
		}
		held := lo + choice[i]
		most := b.Reward[held] + discount*b.expect(held, v)
		for pair := lo; pair < hi; pair++ {
			if b.Reward[pair]+ceiling > most && pair != held {
				if q := b.Reward[pair] + discount*b.expect(pair, v); q > most {
					choice[i], most = pair-lo, q
				}
			}
		}
		out[i] = most
	}
}

// offerRest chooses to stay for ever at no reward, where that is possible and better.
func (m *Model) offerRest(v []float64, choice []int32) {
	for s, a := range m.rest {
		if a >= 0 && v[s] < 0 {
			v[s], choice[s] = 0, a
		}
	}
}

// backup backs up every state from v, and updates choice. In place, a state sees the new values
// of those before it; stages go from the last to the first.
func (m *Model) backup(ctx context.Context, v []float64, choice []int32, inPlace bool) ([]float64, error) {
	out := slices.Clone(v)
	if inPlace {
		v = out
	}
	for stage := max(m.stages-1, 0); stage >= 0; stage-- {
		layer, ahead := m.layers[stage], v[min(stage+1, m.stages)*m.n:][:m.n]
		grain, ceiling := m.grain(), m.discount*floats.Max(ahead)
		if inPlace && m.stages == 0 {
			grain, ceiling = len(layer), math.Inf(1)
		}
		err := parallel.For(ctx, len(layer), grain, func(_, lo, hi int) {
			for k := lo; k < hi; k++ {
				at := stage*m.n + k*blockSize
				layer[k].backup(ahead, out[at:], choice[at:], m.discount, ceiling)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	m.offerRest(out, choice)
	return out, nil
}

// greedy returns the policy that is best by the values v, changed if need be so that it ends.
func (m *Model) greedy(ctx context.Context, v []float64, held []int32) ([]int32, error) {
	choice := slices.Clone(held)
	best, err := m.backup(ctx, v, choice, false)
	if err != nil {
		return nil, err
	}
	m.settle(choice, 2*(largestFinite(v)+m.most-m.least), func(s int, a int32) float64 {
		if a < 0 {
			return best[s]
		}
		return best[s] - m.menu(s).worth(a, 1, v)
	})
	return choice, nil
}

// A difference is the least and the greatest change between two sets of values.
type difference struct{ least, most float64 }

func differ(from, to []float64) difference {
	d := difference{math.Inf(1), math.Inf(-1)}
	for s, x := range from {
		change := to[s] - x // NaN in a lost state, which neither test passes
		if change < d.least {
			d.least = change
		}
		if change > d.most {
			d.most = change
		}
	}
	return d
}

func (d difference) span() float64 { return d.most - d.least }
func (d difference) size() float64 { return max(d.most, -d.least) }

// scale is what errors are measured against: the largest value or, if all rewards have one sign, the
// smallest. Then no sum cancels, and even the tiny value of a distant goal can be found accurately.
func (m *Model) scale(v []float64, shift float64) float64 {
	least, most := magnitudes(v, shift)
	if m.oneSign() {
		return min(least, most)
	}
	return most
}

// magnitudes gives the least and greatest size of the values other than 0, once they are shifted.
func magnitudes(v []float64, shift float64) (least, most float64) {
	least = math.Inf(1)
	for _, x := range v {
		if x != 0 {
			x = math.Abs(x + shift)
			if x < least {
				least = x
			}
			if x > most {
				most = x
			}
		}
	}
	return least, most
}
