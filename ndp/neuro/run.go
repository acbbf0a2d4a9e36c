package neuro

import (
	"context"
	"math"

	"gnrun/ndp"
)

// A Run is a simulated trajectory as a sample. Its Past has the price of its violations taken off.
type Run struct {
	ndp.Run
	Weight float64 `json:"weight"` // in a fit
}

// violation is a breach of the constraints at their prices.
func violation(shortfall []float64, limits []Limit) float64 {
	sum := 0.0
	for c, limit := range limits {
		if limit.BrokenBy(shortfall[c]) {
			sum += limit.Price * shortfall[c]
		}
	}
	return sum
}

// merit is the gain less the price of any violation.
func (r *Run) merit(limits []Limit) float64 {
	if r.Failed {
		return math.Inf(-1)
	}
	return r.Gain - violation(r.Shortfall, limits)
}

// rankingMerit ranks runs so that breaking a constraint does not pay, even at too low a price.
func (r *Run) rankingMerit(limits []Limit) float64 {
	return r.merit(limits) - rankingSurcharge*violation(r.Shortfall, limits)
}

// A law sets a cohort's controls.
type law func(*workspace, *ndp.Cohort)

// initialLaw is the user's present policy.
func initialLaw(_ *workspace, c *ndp.Cohort) { c.FollowInitial() }

// Streams of one seed. The process's noise has those below 1 << 32.
const (
	exploreStream = (iota + 1) << 32
	startStream
	inventStream
	breedStream
	shiftStream
	pickStream
)

// perform makes an experiment's runs, and prices their violations by the limits, which may be nil.
func (t *Task) perform(ctx context.Context, law law, limits []Limit, e ndp.Experiment) ([]Run, error) {
	simulated, err := t.Model.Simulate(ctx, func(c *ndp.Cohort) {
		w := t.workspace()
		law(w, c)
		w.release()
	}, e)
	runs, shortfall := make([]Run, len(simulated)), make([]float64, len(limits))
	for i, r := range simulated {
		runs[i] = Run{r, 1}
		clear(shortfall)
		for k := range r.Past {
			r.Past[k] -= violation(shortfall, limits)
			for c := range limits {
				shortfall[c] += max(0, -r.Slack[k*len(limits)+c])
			}
		}
	}
	return runs, err
}

func simulated(runs []Run) []ndp.Run {
	plain := make([]ndp.Run, len(runs))
	for i, r := range runs {
		plain[i] = r.Run
	}
	return plain
}

func (t *Task) tally(runs []Run) *ndp.Score { return t.Model.Tally(simulated(runs)) }

func (t *Task) trajectory(r *Run) *ndp.Trajectory { return t.Model.Trajectory(&r.Run) }
