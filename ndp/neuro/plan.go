package neuro

import (
	"math"
	"slices"

	"gnrun/ndp/internal/num"
)

// A Plan says how simulations are made. Each judgement revises it.
type Plan struct {
	Scale   float64 `json:"scale"`  // the gain against which a loss is small
	Least   float64 `json:"least"`  // the scale of an objective that comes to nothing
	Loss    float64 `json:"loss"`   // the gain that a run is meant to give up by exploring
	Stages  int     `json:"stages"` // over which a run gathers its gain
	Limits  []Limit `json:"limits"`
	Updates int     `json:"updates"` // the policies judged in this attempt

	// For an infinite horizon: where to start, and the merit of the best suboptimal policy.
	Anchors   *Anchors `json:"anchors,omitempty"`
	Benchmark float64  `json:"benchmark"`
}

// temperature is the gain that exploring should cost per stage and control.
func (t *Task) temperature(p *Plan) float64 {
	return p.Loss / float64(max(p.Stages, 1)*len(t.Model.Controls))
}

// nextLoss works like a trust region: exploration narrows only once an update gains little
// beside it, or a policy with far to go would freeze on the way. After a setback it narrows
// slowly, to give the fits another chance.
func (t *Task) nextLoss(p *Plan, progress float64) float64 {
	least, most := fastCooling*p.Loss, num.Clamp(widest*p.Scale, p.Loss, fastestWidening*p.Loss)
	if progress < 0 {
		most = slowCooling * p.Loss
	}
	return max(num.Clamp(lossPerProgress*math.Abs(progress), least, most), num.Roundoff*p.Scale)
}

// steer fits the next plan to the attempt's best policy. It returns the gain by which that policy lags
// behind what is known to be possible.
func (t *Task) steer(p *Performance, s *Samples, runs []Run) (lag float64) {
	plan, merit := &p.Plan, p.Leader.Average.merit(s.Plan.Limits)
	switch {
	case t.single():
		lag = max(0, t.Model.Sign()*s.Best-merit)
	case t.infinite() && !t.noisy():
		lag = max(0, plan.Benchmark-merit-benchmarkError*plan.Scale)
	}
	if t.infinite() && p.Latest.Average.merit(plan.Limits) >= max(merit, plan.Benchmark)-widest*plan.Scale {
		if anchors := t.anchors(runs); anchors != nil {
			plan.Stages, plan.Anchors = t.usefulStages(runs), anchors
		}
	}
	// A cost may fall far below that of the first policies.
	plan.Scale = num.Clamp(math.Abs(merit+lag), max(plan.Scale/rescaling, plan.Least), rescaling*plan.Scale)
	return lag
}

func (p *Performance) seekingFeasible() bool {
	return !p.Leader.Average.Feasible && p.Plan.Updates < patience
}

// doubt is the share of the objective that the attempt may yet gain, given a gain that is in sight.
func (p *Performance) doubt(inSight float64) float64 {
	if p.seekingFeasible() || p.Leader.Score.Unsettled {
		return 1
	}
	return max(0, max(p.Plan.Loss, inSight)-unseenGain*p.Leader.Score.StdErr) / p.size(p.Leader)
}

// offenders returns the runs whose violations show a price to be too low.
func (t *Task) offenders(p *Performance, s *Samples, judged []Run) []Run {
	switch {
	case t.single() && !p.seekingFeasible():
		// Those that beat the best merit known, which they can only do by breaking a constraint.
		known := max(p.Leader.Average.merit(s.Plan.Limits), t.Model.Sign()*s.Best) + worthBreaking*s.Plan.Loss
		return slices.DeleteFunc(slices.Concat(s.Runs, judged), func(r Run) bool { return r.merit(s.Plan.Limits) <= known })
	case p.Plan.Updates < patience:
		return judged
	}
	return nil
}

// reprice returns the limits for the next plan. A constraint gets dearer if an offending run breaks it.
// Otherwise its price falls with the objective's scale, since too high a price makes a cliff that no fit can follow.
func (t *Task) reprice(p *Performance, s *Samples, runs []Run) []Limit {
	limits := slices.Clone(s.Plan.Limits)
	offenders := t.offenders(p, s, runs)
	for c, limit := range limits {
		if slices.ContainsFunc(offenders, func(r Run) bool { return limit.BrokenBy(r.Shortfall[c]) }) {
			limits[c].Price *= priceRise
		} else {
			limits[c].Price *= min(p.Plan.Scale/s.Plan.Scale, 1)
		}
	}
	return limits
}
