package search

import (
	"math"

	"gnrun/ndp"
	"gnrun/ndp/internal/lookahead"
	"gnrun/ndp/internal/num"
)

// A Limit says how a search treats one constraint.
type Limit struct {
	Size  float64 `json:"size"`  // of the constrained quantity
	Price float64 `json:"price"` // the gain that a backup gives up per unit of violation
}

// BrokenBy reports whether a shortfall is more than rounding.
func (l Limit) BrokenBy(shortfall float64) bool { return shortfall > num.Roundoff*l.Size }

// A Question says in which states controls are tried, and how they are valued.
type Question struct {
	Stage    int
	States   ndp.Columns
	Estimate lookahead.Estimator
	Limits   []Limit

	// If Aim is not nil, it has controls by state, and a trial's gain is only its squared distance
	// from them, times -Scale.
	Aim   [][]float64
	Scale float64
}

// An Outcome is the right-hand side of Bellman's equation for one trial.
type Outcome struct {
	Gain      float64 // expected over this stage and all later ones; -Inf if the trial is impossible
	Penalty   float64 // for ending where the approximator has seen no samples
	Violation float64 // of the constraints, at their prices
}

// Possible reports whether the controls are allowed, and the model has a value for them.
func (o Outcome) Possible() bool { return !math.IsInf(o.Gain, -1) }

func (o Outcome) merit() float64 { return o.Gain - o.Penalty - strict*o.Violation }

// batchLanes is the most lanes that are stepped at a time, so that they stay in the cache.
const batchLanes = 256

// Evaluate sets the Outcomes and Slacks of all trials.
func (s *Search) Evaluate() {
	trials, m := len(s.From), len(s.model.Controls)
	s.Outcomes = num.Resize(s.Outcomes, trials)
	s.Slacks = num.Resize(s.Slacks, trials*len(s.model.Constraints))
	chunk := max(batchLanes/len(s.Weights), 1)
	for lo := 0; lo < trials; lo += chunk {
		hi := min(lo+chunk, trials)
		s.Try(s.Stage, s.States, lo, hi)
		if s.Aim == nil {
			s.Value(s.Stage+1, s.Next, s.N, s.Estimate)
		} else {
			clear(s.Ahead)
			clear(s.Penalty)
		}
		for trial := lo; trial < hi; trial++ {
			o := s.outcome(trial, lo)
			if s.Aim != nil && o.Possible() {
				o.Gain = -s.Scale * s.distance(s.Chosen[trial*m:], s.Aim[s.From[trial]])
			}
			s.Outcomes[trial] = o
		}
	}
}

// outcome prices the constraints for one trial of the batch that begins with trial lo.
func (s *Search) outcome(trial, lo int) Outcome {
	gain, penalty, valid := s.Expect(trial - lo)
	violation, k := 0.0, len(s.Weights)
	for c, limit := range s.Limits {
		slack := s.Worst(s.Slack[c][(trial-lo)*k:][:k])
		s.Slacks[trial*len(s.Slack)+c] = slack
		_, least := s.model.Margins(limit.Size)
		violation += limit.Price * max(0, least-slack)
	}
	if !valid || !(math.Abs(gain)+penalty+violation < num.MaxGain) {
		return Outcome{Gain: math.Inf(-1)}
	}
	return Outcome{gain, penalty, violation}
}

// distance is the squared distance between controls, in units of their ranges.
func (s *Search) distance(u, v []float64) float64 {
	sum := 0.0
	for j := range v {
		if span := s.model.Controls[j].High - s.model.Controls[j].Low; span > 0 {
			sum += (u[j] - v[j]) * (u[j] - v[j]) / (span * span)
		}
	}
	return sum
}
