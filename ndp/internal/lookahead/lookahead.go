// Package lookahead evaluates the right-hand side of Bellman's equation: what some controls gain
// in one stage, plus the discounted value of the state that they lead to, averaged over the noise.
//
// A caller adds trials, each a choice of controls in one state. [Lookahead.Try] takes them through
// the stage, [Lookahead.Value] values the states reached, and [Lookahead.Expect] gives each
// trial's mean. What a broken constraint costs is left to the caller.
package lookahead

import "gnrun/ndp"

// A Lookahead is for one goroutine. In its batch, each trial has one lane per scenario, side by side.
type Lookahead struct {
	*ndp.Batch
	Scenarios
	Trials
	Stepper *ndp.Stepper // set by the caller

	// By lane, as set by Value.
	Ahead   []float64 // the gain from the next state on
	Penalty []float64 // the estimator's, for a state unlike those that it learned from
	Over    []bool    // the run ends there, so Ahead is the final term

	model   *ndp.Model
	final   []float64
	allowed []bool
}

// New returns a lookahead that takes its expectations over the given scenarios.
func New(m *ndp.Model, s Scenarios) *Lookahead {
	return &Lookahead{model: m, Scenarios: s, Batch: m.NewBatch(0)}
}

// Reserve makes room for n lanes. Their contents may be lost.
func (l *Lookahead) Reserve(n int) {
	if n > len(l.Ahead) {
		l.Batch = l.model.NewBatch(n)
		l.Ahead, l.Penalty, l.final = make([]float64, n), make([]float64, n), make([]float64, n)
		l.Over, l.allowed = make([]bool, n), make([]bool, n)
	}
}

// Trials are controls to be tried, each in one state.
type Trials struct {
	From   []int     // by trial, the lane of its state
	Chosen []float64 // the controls, trial after trial
}

// Reset removes all trials.
func (t *Trials) Reset() { t.From, t.Chosen = t.From[:0], t.Chosen[:0] }

// Add appends a trial, and returns its controls for the caller to adjust.
func (t *Trials) Add(state int, u []float64) []float64 {
	t.From, t.Chosen = append(t.From, state), append(t.Chosen, u...)
	return t.Chosen[len(t.Chosen)-len(u):]
}

// AddLane is Add for the controls in one lane of u.
func (t *Trials) AddLane(state int, u ndp.Columns, lane int) []float64 {
	t.From = append(t.From, state)
	for _, column := range u {
		t.Chosen = append(t.Chosen, column[lane])
	}
	return t.Chosen[len(t.Chosen)-len(u):]
}

// Try takes the trials from lo up to hi through a stage. A lane whose controls are not allowed is not Valid.
func (l *Lookahead) Try(stage int, states ndp.Columns, lo, hi int) {
	from, k, m := l.From[lo:hi], len(l.Weights), len(l.model.Controls)
	l.Reserve(len(from) * k)
	b := l.Batch
	b.N, b.Stage = len(from)*k, stage
	for i, column := range states {
		dst := b.X[i][:b.N]
		for scenario := range k {
			for trial, state := range from {
				dst[trial*k+scenario] = column[state]
			}
		}
	}
	chosen := l.Chosen[lo*m:]
	for j, dst := range b.U {
		for scenario := range k {
			for trial := range from {
				dst[trial*k+scenario] = chosen[trial*m+j]
			}
		}
	}
	for i, values := range l.Draws {
		for trial := range from {
			copy(b.W[i][trial*k:], values)
		}
	}
	l.Stepper.Step(b)
	if l.model.HasAllowed {
		l.Stepper.Allowed(stage, b.X, b.U, l.allowed[:b.N])
		for lane, ok := range l.allowed[:b.N] {
			b.Valid[lane] = b.Valid[lane] && ok
		}
	}
}

// An Estimator sets value to the gain expected from len(value) states at the start of a stage.
// It may also set their penalties. Both start as 0.
type Estimator func(stage int, x ndp.Columns, value, penalty []float64)

// Value sets Ahead, Penalty and Over for n states at the start of a stage. Where a run ends, the
// final term takes the place of the estimate.
func (l *Lookahead) Value(stage int, x ndp.Columns, n int, estimate Estimator) {
	m, ahead, penalty, over := l.model, l.Ahead[:n], l.Penalty[:n], l.Over[:n]
	clear(ahead)
	clear(penalty)
	clear(over)
	last := m.Stages > 0 && stage == m.Stages
	if !last {
		estimate(stage, x, ahead, penalty)
		if !m.HasTerminal {
			return
		}
		l.Stepper.Terminal(stage, x, over)
	}
	l.Stepper.Final(stage, x, l.final[:n])
	for lane, final := range l.final[:n] {
		if last || over[lane] {
			ahead[lane], penalty[lane], over[lane] = m.Sign()*final, 0, true
		}
	}
}

// Gain is what one lane gains in this stage and all later ones.
func (l *Lookahead) Gain(lane int) float64 {
	return l.model.Sign()*l.Reward[lane] + l.model.Discount*l.Ahead[lane]
}

// Expect averages the scenarios of a trial, counted from the lo of the latest Try. It is valid if all of them are.
func (l *Lookahead) Expect(trial int) (gain, penalty float64, valid bool) {
	valid = true
	for scenario, weight := range l.Weights {
		lane := trial*len(l.Weights) + scenario
		gain += weight * l.Gain(lane)
		penalty += weight * l.Penalty[lane]
		valid = valid && l.Valid[lane]
	}
	return gain, penalty, valid
}
