package neuro

import (
	"math"
	"slices"

	"gnrun/ndp/internal/num"
)

// A Plan says how simulations are made. Each judgement revises it.
type Plan struct {
	Scale  float64 `json:"scale"`  // the gain against which a loss is small
	Least  float64 `json:"least"`  // the scale of an objective that comes to nothing
	Loss   float64 `json:"loss"`   // the gain that a run is meant to give up by exploring
	Stages int     `json:"stages"` // over which a run gathers its gain
	Limits []Limit `json:"limits"`
	// Lagging says that no learned policy is yet a match for the runs it was learned from.
	Lagging bool `json:"astray"`
	// Cornered counts the policies that broke one constraint and reached another.
	Cornered int `json:"cornered"`
	// Ceiling is the most that Loss may rise to under relaxed limits.
	Ceiling float64 `json:"ceiling"`

	// For an infinite horizon: where to start, and the merit of the best suboptimal policy.
	Anchors   *Anchors `json:"anchors,omitempty"`
	Benchmark float64  `json:"benchmark"`
}

// temperature is the gain that exploring should cost per stage and control.
func (t *Task) temperature(p *Plan) float64 {
	return p.Loss / float64(max(p.Stages, 1)*len(t.Model.Controls))
}

// Exploration narrows by these factors from one update to the next.
const (
	firstCooling = 0.7
	fastCooling  = 0.35
	slowCooling  = 0.6
	widest       = 0.05 // the share of the objective's scale up to which it may widen again
)

// nextLoss works like a trust region: exploration narrows only once an update gains little
// beside it, or a policy with far to go would freeze on the way. After a setback it narrows
// slowly, to give the fits another chance.
func (t *Task) nextLoss(p *Plan, progress float64) float64 {
	least, most := fastCooling*p.Loss, num.Clamp(widest*p.Scale, p.Loss, 4*p.Loss)
	if t.ranged() && !t.infinite() {
		least = slowCooling * p.Loss // the mean hides the few starts that have further to go
	}
	if progress < 0 {
		most = slowCooling * p.Loss
	}
	return max(num.Clamp(8*math.Abs(progress), least, most), 1e-12*p.Scale)
}

// patience is the number of updates for which an infeasible policy counts as unfinished.
const patience = 16

// steer fits the next plan to how the best policy compares with the samples. It returns the
// gain by which that policy lags behind what is known to be possible.
func (t *Task) steer(p *Performance, s *Samples, runs []Run, latest Average) (lag float64) {
	plan, merit := &p.Plan, p.Best.Average.merit(s.Plan.Limits)
	if t.single() {
		lag = t.Model.Sign()*s.Best - merit
		ahead := max(0, p.Favoured.Average.merit(s.Plan.Limits)-merit)
		plan.Lagging = lag-ahead > s.Plan.Loss/2 && s.States() > 0
		if plan.Lagging {
			plan.Loss = min(plan.Loss, fastCooling*s.Plan.Loss)
		}
		lag = max(lag, ahead)
		plan.rescale(merit + max(lag, 0))
	} else if t.infinite() {
		lag = plan.Benchmark - merit - plan.Scale/1000
		plan.Lagging = lag > plan.Scale
		if anchors := t.anchors(runs); anchors != nil && latest.merit(plan.Limits) >= max(merit, plan.Benchmark)-widest*plan.Scale {
			plan.Stages, plan.Anchors = t.usefulStages(runs), anchors
		}
	}
	if p.seekingFeasible() {
		plan.Loss = max(plan.Loss, plan.Scale/1000)
	}
	return lag
}

// rescale follows the best merit known, as a cost may fall far below that of the first policies.
func (p *Plan) rescale(merit float64) {
	p.Scale = num.Clamp(math.Abs(merit), max(p.Scale/3, p.Least), 3*p.Scale)
}

func (p *Performance) seekingFeasible() bool {
	return !p.Best.Average.Feasible && p.Updates() < patience
}

// doubt is the share of the objective that may yet be gained, given a gain that is in sight.
func (p *Performance) doubt(inSight float64) float64 {
	if p.seekingFeasible() || p.Best.Score.Unsettled {
		return 1
	}
	// Gains far below the standard error of a noisy objective are not worth waiting for.
	gain := max(0, max(p.Plan.Loss, inSight)-0.03*p.Best.Score.StdErr)
	return gain / num.Clamp(math.Abs(p.Best.Average.Gain), p.Plan.Scale/100, p.Plan.Scale)
}

// profitableViolations returns the sampled and judged runs that beat the best merit known. They do it by breaking a constraint.
func (t *Task) profitableViolations(s *Samples, judged []Run, best float64) []Run {
	if !t.single() {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(s.Runs, judged), func(r Run) bool { return r.merit(s.Plan.Limits) < best+s.Plan.Loss/10 })
}

// reprice returns the limits for the next plan. A constraint gets dearer if an offending run breaks
// it. Otherwise its price falls towards a few times the most that any run has gained by breaking it,
// beyond the best merit known, since too high a price makes a cliff that no fit can follow.
func (t *Task) reprice(s *Samples, next *Plan, runs, offenders []Run, best float64) []Limit {
	limits := slices.Clone(s.Plan.Limits)
	for c, limit := range limits {
		breaks := func(r Run) bool { return limit.BrokenBy(r.Shortfall[c]) }
		switch {
		case slices.ContainsFunc(offenders, breaks):
			limits[c].Price *= 2
		case t.single() && slices.ContainsFunc(s.Runs, breaks):
			worth := 0.0
			for _, r := range slices.Concat(s.Runs, runs) {
				if breaks(r) && !r.Failed {
					worth = max(worth, (r.Gain-best)/r.Shortfall[c])
				}
			}
			limits[c].Price = num.Clamp(3*worth, slowCooling*limit.Price, limit.Price)
		default:
			limits[c].Price *= min(next.Scale/s.Plan.Scale, 1)
		}
		if t.single() {
			limits[c].Softness = next.Loss / 5 / limits[c].Price
		}
	}
	return limits
}
