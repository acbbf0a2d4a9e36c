package neuro

import (
	"math"
	"slices"
)

// An Attempt is the best that sampled backups reached from one set of first simulations. Exploration
// narrows whether or not the policy is good, so one attempt cannot tell that it has failed. Its
// Bellman residual can, and so can another attempt.
type Attempt struct {
	Gain    float64 `json:"gain"`    // the mean over the starts
	Nominal float64 `json:"nominal"` // the objective from the initial state
}

func (c Candidate) attempt() Attempt { return Attempt{c.Average.Gain, c.Score.Objective} }

// agreeing counts the attempts that came to the best policy's objective.
func (p *Performance) agreeing() (n int) {
	best := p.Best.attempt()
	within := attemptAgreement*p.size(p.Best) + credible*p.Best.Score.StdErr
	for _, a := range append(slices.Clip(p.Attempts), p.Leader.attempt()) {
		if math.Abs(a.Gain-best.Gain) <= within && math.Abs(a.Nominal-best.Nominal) <= max(within, attemptAgreement*math.Abs(best.Nominal)) {
			n++
		}
	}
	return n
}

// size is the gain of which a candidate's errors are shares.
func (p *Performance) size(c Candidate) float64 {
	return max(min(math.Abs(c.Average.Gain), p.Plan.Scale), p.Plan.Scale*leastSize)
}

// weigh sets the evidence for the best policy, and calls for another attempt if this one is nearly
// over and the evidence falls short.
func (t *Task) weigh(p *Performance) {
	e := Evidence{Residual: p.Doubt, Starts: len(p.Attempts) + 1, Agreeing: p.agreeing()}
	// Noise smooths the cost-to-go, and a tube is a second opinion already.
	needed, most := 2, mostAttempts
	if p.Tube != nil {
		needed, most = 1, 1
	} else if t.noisy() {
		needed = 1
	}
	if t.Settings.Starts > 0 && p.Tube == nil {
		needed, most = min(needed, t.Settings.Starts), t.Settings.Starts
	}
	residual := p.Best.Residual / p.size(p.Best)
	if residual > largestResidual {
		e.Residual = max(e.Residual, residual)
	}
	e.Converged = residual <= largestResidual && e.Agreeing >= needed && !p.Best.Score.Unreached
	p.Sampled = e
	frozen := p.Plan.Loss < attemptFrozen*p.size(p.Leader) && p.Doubt >= attemptOver
	switch {
	case e.Starts < most && (frozen || !e.Converged):
		p.Afresh, p.Doubt = frozen || p.Doubt < attemptOver, 1
	case frozen:
		p.Doubt = 0 // there is nothing more to try
	}
}
