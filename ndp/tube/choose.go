package tube

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
)

// An Outcome is how one policy fared on the plants of a tube.
type Outcome struct {
	Name      string  `json:"name"`
	Objective float64 `json:"objective"` // the mean over the plants that got through
	Plants    int     `json:"plants"`
	Broken    int     `json:"broken"` // the plants that broke a limit or did not get through
	Excess    float64 `json:"excess"` // the most by which a limit was broken, as a share of its size
	// Merit is the mean cost with the price of broken limits, in units of the objective. Less is better.
	Merit  float64 `json:"merit"`
	Chosen bool    `json:"chosen,omitempty"`
}

// A Choice is the best plan so far, with all that it was compared with.
type Choice struct {
	Plan     *Plan     `json:"plan"`
	Outcome  Outcome   `json:"outcome"`
	Runs     []ndp.Run `json:"runs"` // of the plan
	Compared []Outcome `json:"compared"`
}

// Consider runs a controller on the tube's plants, and reports whether it beats the choice's plan.
// It adds the outcome to those compared.
func (s *Space) Consider(ctx context.Context, c *Choice, name string, policy ndp.Controller) (runs []ndp.Run, better bool, err error) {
	runs, err = s.simulate(ctx, policy, c.Plan.spans())
	if err != nil {
		return nil, false, err
	}
	o := s.outcome(name, runs, c.Plan.Path.Scale)
	switch {
	case len(c.Compared) == 0:
		better = true
	case s.noisy() && o.Broken != c.Outcome.Broken:
		better = o.Broken < c.Outcome.Broken
	default:
		better = o.Merit < c.Outcome.Merit-c.Plan.premium(policy)
	}
	o.Chosen = better
	c.Compared = c.with(o)
	return runs, better, nil
}

// premium is what a policy must gain over the plan's to replace it. Only a longer lookahead has a cost to repay.
func (p *Plan) premium(policy ndp.Controller) float64 {
	if other, ok := policy.(*Policy); ok && other.plan.Rule == LookAhead && other.plan.Lookahead > p.Lookahead {
		return worthwhile
	}
	return 0
}

// try is Consider for a plan, which becomes the choice if it is better.
func (s *Space) try(ctx context.Context, c *Choice, plan *Plan) (runs []ndp.Run, better bool, err error) {
	policy, err := s.Policy(plan)
	if err != nil {
		return nil, false, err
	}
	runs, better, err = s.Consider(ctx, c, plan.describe(), policy)
	if better {
		c.Plan, c.Outcome, c.Runs = s.reaching(plan, runs), c.Compared[len(c.Compared)-1], runs
	}
	return runs, better, err
}

func (p *Plan) describe() string {
	text := fmt.Sprintf("%d stages ahead", p.Lookahead)
	switch {
	case p.Rule == Initial:
		return "the initial policy"
	case p.Rule == Replay:
		text = "replay"
	case p.Lookahead >= len(p.Stages):
		text = "all stages ahead"
	case p.Fitted() > 0:
		text += ", with the network"
	}
	if p.Backoff != nil {
		text += fmt.Sprintf(", limits tightened by up to %.2g%%", 100*slices.Max(p.Backoff))
	}
	return text
}

func (s *Space) outcome(name string, runs []ndp.Run, scale float64) Outcome {
	m, o := s.Model, Outcome{Name: name, Plants: len(runs)}
	through := 0.0
	for i := range runs {
		r := &runs[i]
		if r.Failed {
			o.Broken, o.Merit = o.Broken+1, o.Merit+failureCost
			continue
		}
		through++
		o.Objective += m.Sign() * r.Gain
		o.Merit += min(-r.Gain/scale, failureCost)
		broken := false
		for c, constraint := range m.Constraints {
			excess := max(0, -r.Tightest[c]/constraint.Size())
			o.Excess, o.Merit = max(o.Excess, excess), o.Merit+excessPrice*min(max(0, excess-s.tolerated()), failureCost)
			broken = broken || s.breaks(r, c)
		}
		if broken {
			o.Broken++
		}
	}
	o.Objective, o.Merit = o.Objective/math.Max(through, 1), o.Merit/float64(len(runs))
	return o
}

// tolerated is the share of its size by which a plant may break a limit. A problem that declares its
// noise asks for its limits to be kept in spite of it.
func (s *Space) tolerated() float64 {
	if s.noisy() {
		return 0
	}
	return toleratedExcess
}

// breaks reports whether a run breaks a constraint by more than is tolerated, in a way that keeping
// some slack in hand could prevent.
func (s *Space) breaks(r *ndp.Run, c int) bool {
	constraint := &s.Model.Constraints[c]
	return !constraint.Equal && s.Model.Breaks(c, r.Tightest[c]+s.tolerated()*constraint.Size())
}

// Tighten runs a plan on the tube's plants, and backs off further from each limit that they break,
// for as long as that helps.
func (s *Space) Tighten(ctx context.Context, plan *Plan) (*Choice, error) {
	c, level := &Choice{Plan: plan}, make([]int, len(s.Model.Constraints))
	deviations := make([]float64, len(level))
	for candidate, setbacks := plan, 0; setbacks < 2; candidate = s.backOff(plan, deviations) {
		runs, better, err := s.try(ctx, c, candidate)
		if err != nil {
			return nil, err
		}
		if scale := usualCost(runs); len(c.Compared) == 1 && scale > outgrown*plan.Path.Scale {
			return s.Tighten(ctx, s.rescaled(plan, scale))
		}
		if !better && c.Outcome.Excess < cliff {
			setbacks++
		}
		tighter := false
		for constraint := range level {
			if level[constraint] < len(cautions) && slices.ContainsFunc(runs, func(r ndp.Run) bool { return s.breaks(&r, constraint) }) {
				deviations[constraint], tighter = cautions[level[constraint]], true
				level[constraint]++
			}
		}
		if !tighter {
			break
		}
	}
	if first := c.Compared[0]; s.noisy() || c.Outcome.Broken > 0 || first.Broken == 0 || first.Excess < cliff {
		return c, nil
	}
	// A plant has run away. That a few others just did not is too little to go by, so the plan keeps more in hand.
	floats.Scale(cliffCaution, deviations)
	safer := &Choice{Plan: plan}
	if _, _, err := s.try(ctx, safer, s.backOff(plan, deviations)); err != nil || safer.Outcome.Broken > 0 {
		return c, err
	}
	safer.Compared = c.with(safer.Outcome)
	return safer, nil
}

// usualCost is the median magnitude of the objective over some runs, in which a failed one counts as 0.
func usualCost(runs []ndp.Run) float64 {
	costs := make([]float64, len(runs))
	for i := range runs {
		if !runs[i].Failed {
			costs[i] = math.Abs(runs[i].Gain)
		}
	}
	slices.Sort(costs)
	return costs[len(costs)/2]
}

// with returns the outcomes compared, and one more.
func (c *Choice) with(o Outcome) []Outcome {
	all := slices.Clone(c.Compared)
	for i := range all {
		all[i].Chosen = all[i].Chosen && !o.Chosen
	}
	return append(all, o)
}

// Choose returns the best of a choice and its rivals: the learned plan, if not nil; longer lookaheads,
// unless the lookahead is fixed; and with noise, a backed-off replay and the user's own policy.
func (s *Space) Choose(ctx context.Context, earlier *Choice, learned *Plan, fixed bool) (*Choice, error) {
	c := new(*earlier)
	if learned != nil && learned.Fitted() > 0 {
		if _, _, err := s.try(ctx, c, learned); err != nil {
			return nil, err
		}
	}
	for gain := math.Inf(1); !fixed && gain > largeGain && c.Plan.Lookahead < min(s.Model.Stages, mostLookahead); {
		before := c.Outcome.Merit
		if _, _, err := s.try(ctx, c, earlier.Plan.with(LookAhead, c.Plan.Lookahead*lookaheadGrowth)); err != nil {
			return nil, err
		}
		gain = before - c.Outcome.Merit
	}
	if !s.noisy() {
		return c, nil
	}
	replay, err := s.safeReplay(ctx, earlier.Plan)
	if err == nil {
		_, _, err = s.try(ctx, c, replay)
	}
	if err == nil && s.Model.HasInitial {
		_, _, err = s.try(ctx, c, earlier.Plan.with(Initial, 1))
	}
	return c, err
}
