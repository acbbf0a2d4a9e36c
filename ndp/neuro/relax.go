package neuro

import (
	"context"
	"math"
	"slices"

	"gnrun/ndp/internal/num"
	"gnrun/ndp/internal/search"
)

// setMargin sets a margin that covers a policy's error, which shrinks with the loss to exploring.
func setMargin(r *search.Relaxation, loss float64) { r.Margin = 0.05 * math.Sqrt(loss/r.Stiffness) }

// relaxedCost is what the relaxed constraints cost a run in its first stages.
func (r *Run) relaxedCost(limits []Limit, stages int) float64 {
	sum := 0.0
	for c, limit := range limits {
		for k := 0; limit.Relaxed != nil && k < stages; k++ {
			sum += limit.Relaxed.Cost(k, r.Slack[k*len(limits)+c])
		}
	}
	return sum
}

func (p *Plan) relaxed() bool { return len(p.Limits) > 0 && p.Limits[0].Relaxed != nil }

// cornered reports whether a run broke one constraint and reached another.
func (r *Run) cornered(limits []Limit) bool {
	reached := 0
	for c, limit := range limits {
		if r.Tightest[c] < 10*num.Margin*limit.Size {
			reached++
		}
	}
	return reached > 1 && violation(r.Shortfall, limits) > 0
}

// stalled counts the latest run if it was cornered to no profit, and reports whether that keeps
// happening with much still to gain. Until then prices serve better: they need fewer updates.
func (p *Performance) stalled(latest *Run, limits []Limit) bool {
	plan := &p.Plan
	if latest != nil && plan.Loss < widest*plan.Scale && latest.cornered(limits) && latest.merit(limits) < p.Best.Average.merit(limits) {
		plan.Cornered++
	}
	if !p.Best.Average.Feasible || p.Favoured.Path == nil {
		return false
	}
	return plan.Cornered >= 2 && plan.Lagging && p.Doubt > 3e-4 || plan.Cornered >= 4 && p.Doubt > 3e-3
}

const (
	stiffness = 20   // in the objective's scale per squared unit of slack
	annealing = 0.88 // of a plan's ceiling, from one update to the next
)

// relax replaces a plan's prices by relaxations, and widens exploration again.
func (t *Task) relax(plan *Plan, path *Run) {
	plan.Loss = max(plan.Loss, plan.Scale/100)
	plan.Ceiling = 2 * plan.Loss
	limits := make([]Limit, len(plan.Limits))
	for c, slack := range num.ByVariable(path.Slack, len(limits)) {
		// A bound far from 0 overstates how far its quantity moves.
		size := plan.Limits[c].Size
		unit := num.Clamp(3*(slices.Max(slack)-slices.Min(slack)), size/100, size)
		r := &search.Relaxation{Multipliers: make([]float64, t.Model.Stages), Stiffness: stiffness * plan.Scale / (unit * unit)}
		setMargin(r, plan.Loss)
		limits[c] = Limit{Size: size, Relaxed: r}
	}
	plan.Limits = limits
}

// moveMultipliers returns the limits with their multipliers half way to the forces on a run, as a
// whole step would outrun the policy. It also returns the gain that the whole step puts at stake.
func moveMultipliers(p *Plan, run *Run) (limits []Limit, stake float64) {
	limits = slices.Clone(p.Limits)
	for c, limit := range limits {
		r := *limit.Relaxed
		r.Multipliers = slices.Clone(r.Multipliers)
		for k := range run.Values {
			step := r.Force(k, run.Slack[k*len(limits)+c]) - r.Multipliers[k]
			r.Multipliers[k] += step / 2
			stake += step * step / (2 * r.Stiffness)
		}
		setMargin(&r, p.Loss)
		limits[c].Relaxed = &r
	}
	return limits, stake
}

// judgeRelaxed is [Task.Judge] for relaxed limits. The policy that may break them leads the next
// simulations. The one that may become the answer has the same values, and puts the constraints first.
func (t *Task) judgeRelaxed(ctx context.Context, record *Performance, s *Samples, bellman *Bellman) (*Performance, error) {
	limits, loss, firm := s.Plan.Limits, s.Plan.Loss, s.Plan
	firm.Limits = slices.Clone(limits)
	for c, limit := range limits {
		firm.Limits[c].Price = firm.Scale / limit.Size
	}
	free, _, err := t.candidate(ctx, bellman, &s.Plan)
	if err != nil {
		return nil, err
	}
	latest, _, err := t.candidate(ctx, bellman, &firm)
	if err != nil {
		return nil, err
	}
	p := &Performance{Best: record.Best, First: record.First, Favoured: record.Favoured, Change: bellman.change(), Plan: s.Plan}
	if latest.beats(p.Best, firm.Limits) {
		p.Best = latest
	}
	p.note(record, latest)

	progress := -loss
	if free.Path != nil {
		progress = free.Path.merit(limits) - p.Favoured.Path.merit(limits)
	}
	if progress > -loss {
		p.Favoured = free
	}
	plan, merit := &p.Plan, p.Favoured.Path.merit(limits)
	lag := t.Model.Sign()*s.Best - merit
	plan.Lagging, plan.Loss = lag > loss/2 || progress <= -loss, slowCooling*loss
	// Exploration keeps near a schedule: moving multipliers pass for progress, and a few poor fits
	// would freeze it before they have settled.
	plan.Ceiling *= annealing
	if !plan.Lagging {
		plan.Loss = num.Clamp(t.nextLoss(&s.Plan, progress), slowCooling*loss, max(loss, plan.Ceiling))
	}
	plan.Loss = max(plan.Loss, plan.Ceiling/2)
	// The multipliers wait until the best path for them is nearly found.
	if max(lag, progress) < loss {
		leader := leaders(append(slices.Clip(s.Runs), *p.Favoured.Path), limits, 1)
		var stake float64
		plan.Limits, stake = moveMultipliers(plan, &leader[0])
		plan.Loss = max(plan.Loss, min(stake, loss))
	}
	plan.rescale(merit + max(lag, 0))
	p.Doubt = p.doubt(max(lag, progress, (merit-p.Best.Average.Gain)/3))
	return p, nil
}
