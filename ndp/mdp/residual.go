package mdp

import (
	"context"
	"math"
	"slices"
)

// Residual is the most that one backup adds to the policy's exact value in any state that it knows, as
// a share of the largest value. By Bellman's equation it is 0 exactly if the policy is optimal.
func (p *Policy) Residual(ctx context.Context) (float64, error) {
	choice := make([]int32, len(p.Values))
	copy(choice, p.Choice)
	backedUp, err := p.m.backup(ctx, p.Values, choice, false)
	if err != nil {
		return 0, err
	}
	gain := max(0, differ(hide(p.Values, p.Unknown), backedUp).most)
	return shareOf(gain, largestFinite(p.Values)), nil
}

// Shortfall is the share of the optimal value of the initial state that the policy does not reach.
func (p *Policy) Shortfall(ctx context.Context) (float64, error) {
	first := p.m.FirstPolicy(Sensible)
	if p.Chances == nil && !p.m.undiscounted() {
		first = p.m.iterate(slices.Clone(p.Choice), p.Values)
	}
	best, err := first.optimise(ctx)
	if err != nil {
		return 0, err
	}
	optimum, own := best.Values[p.m.start], p.Values[p.m.start]
	return shareOf(max(0, optimum-own), max(math.Abs(optimum), math.Abs(own))), nil
}

// shareOf is part/whole, but at most 1.
func shareOf(part, whole float64) float64 {
	if part == 0 {
		return 0
	}
	return min(part/whole, 1)
}

// optimise makes exact policy iterations until the policy is optimal.
func (it *Iterate) optimise(ctx context.Context) (*Iterate, error) {
	for !it.Converged {
		evaluated, err := it.Evaluate(ctx, 0, 0)
		if err != nil {
			return nil, err
		}
		it, err = evaluated.Improve(ctx, 0)
		if err != nil {
			return nil, err
		}
	}
	return it, nil
}
