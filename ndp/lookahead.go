package ndp

import (
	"math"
	"slices"
)

// A workspace is one goroutine's scratch space. Nothing in it outlasts a call.
type workspace struct {
	*Task
	steppers [precisions]*Stepper
	batch    *Batch
	features Columns
	axes     Columns
	ahead    []float64 // per lane: the value of the next state
	penalty  []float64
	final    []float64
	ended    []bool
	allowed  []bool

	trials trials
	search search
}

// A precision is a tolerance of the integrator.
type precision int

const (
	learning precision = iota
	sketching
	deciding
	scoring
	precisions
)

// lookaheadLanes is the most lanes that one lookahead gives the stepper.
const lookaheadLanes = 256

func (t *Task) workspace() *workspace {
	if w, ok := t.workspaces.Get().(*workspace); ok {
		return w
	}
	n := max(lookaheadLanes, len(t.scenarios.weights))
	return &workspace{
		Task: t, batch: t.Model.NewBatch(n),
		features: NewColumns(t.inputs(), n), axes: NewColumns(t.inputs()+1, n),
		ahead: make([]float64, n), penalty: make([]float64, n), final: make([]float64, n),
		ended: make([]bool, n), allowed: make([]bool, n),
	}
}

func (w *workspace) release() { w.workspaces.Put(w) }

func (w *workspace) stepper(p precision) *Stepper {
	if w.steppers[p] == nil {
		tolerance := [...]float64{learning: Fast, sketching: 10 * Fast, deciding: Fast, scoring: Accurate}[p]
		if p == deciding && len(w.Model.Constraints) > 0 {
			tolerance = margin / 50
		}
		w.steppers[p] = w.Model.NewStepper(tolerance)
	}
	return w.steppers[p]
}

// margin is the share of a constraint's size that a search leaves for the integrator's error.
const margin = 2e-5

// roundoff is the share of a constraint's size that rounding may take it past its bound.
const roundoff = 1e-12

// room returns the slack that a search aims for, and the least that it accepts.
func (t *Task) room(l Limit) (aim, least float64) {
	if t.Model.Step == 0 || len(t.continuous) == 0 {
		return margin * l.Size / 10, -roundoff * l.Size
	}
	return margin * l.Size, margin * l.Size / 2
}

// trials are controls to be tried, each in one of a search's states.
type trials struct {
	state    []int
	controls []float64 // trial after trial
	outcomes []outcome
	slack    []float64 // trial after trial
}

// An outcome is the right-hand side of Bellman's equation for one trial.
type outcome struct {
	gain      float64 // expected over this stage and all later ones; -Inf if the trial is impossible
	penalty   float64 // for ending where the approximator has seen no samples
	violation float64 // of the constraints, at their prices
}

func (o outcome) possible() bool { return !math.IsInf(o.gain, -1) }

func (t *trials) reset() { t.state, t.controls = t.state[:0], t.controls[:0] }

// add appends a trial, and returns its controls for the caller to adjust.
func (t *trials) add(state int, u []float64) []float64 {
	t.state, t.controls = append(t.state, state), append(t.controls, u...)
	return t.controls[len(t.controls)-len(u):]
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// A question is the setting of a one-stage lookahead.
type question struct {
	bellman   *Bellman
	stage     int
	states    Columns
	precision precision
	// If aim is not nil, it has controls by state, and the gain is only how near a trial comes to them.
	aim [][]float64
}

// lookahead sets the outcomes and slacks of all trials.
func (w *workspace) lookahead(q *question) {
	t, b := &w.trials, w.batch
	m, k := len(w.Model.Controls), len(w.scenarios.weights)
	t.outcomes = resize(t.outcomes, len(t.state))
	t.slack = resize(t.slack, len(t.state)*len(b.Slack))
	stepper := w.stepper(q.precision)
	for lo, chunk := 0, len(w.ahead)/k; lo < len(t.state); lo += chunk {
		states := t.state[lo:min(lo+chunk, len(t.state))]
		b.N, b.Stage = len(states)*k, q.stage
		for i, column := range q.states {
			for lane, dst := 0, b.X[i][:b.N]; lane < k; lane++ {
				for trial, state := range states {
					dst[trial*k+lane] = column[state]
				}
			}
		}
		for j, dst := range b.U {
			for lane := range k {
				for trial := range states {
					dst[trial*k+lane] = t.controls[(lo+trial)*m+j]
				}
			}
		}
		for i, values := range w.scenarios.values {
			for trial := range states {
				copy(b.W[i][trial*k:], values)
			}
		}
		stepper.Step(b)
		if w.Model.HasAllowed {
			stepper.Allowed(q.stage, b.X, b.U, w.allowed[:b.N])
			for lane, ok := range w.allowed[:b.N] {
				b.Valid[lane] = b.Valid[lane] && ok
			}
		}
		if q.aim == nil {
			w.valueAhead(q.bellman, q.stage+1, b.Next, b.N, q.precision == learning)
		} else {
			clear(w.ahead[:b.N])
			clear(w.penalty[:b.N])
		}
		for trial, state := range states {
			o := w.expect(q, lo+trial, trial*k)
			if q.aim != nil && o.possible() {
				o.gain = -q.bellman.Scale * w.distance(t.controls[(lo+trial)*m:], q.aim[state])
			}
			t.outcomes[lo+trial] = o
		}
	}
}

// distance is the squared distance between controls, in units of their ranges.
func (t *Task) distance(u, v []float64) float64 {
	sum := 0.0
	for j := range v {
		if span := t.Model.Controls[j].High - t.Model.Controls[j].Low; span > 0 {
			sum += (u[j] - v[j]) * (u[j] - v[j]) / (span * span)
		}
	}
	return sum
}

// valueAhead sets w.ahead and w.penalty for n states at the start of a stage. Where nothing has
// been learned, a state is worth what it would pay if the run ended there. To be wary is to
// refuse values that are too good to be true: one such in a backup spoils all earlier stages.
func (w *workspace) valueAhead(bellman *Bellman, stage int, states Columns, n int, wary bool) {
	stepper, sign := w.stepper(learning), w.Model.Sign()
	ahead, penalty, final, ended := w.ahead[:n], w.penalty[:n], w.final[:n], w.ended[:n]
	value := bellman.value(w.layer(stage))
	if value == nil || stage == w.Model.Stages && !w.infinite() {
		stepper.Final(stage, states, ahead)
		for lane := range ahead {
			ahead[lane], penalty[lane] = sign*ahead[lane], 0
		}
		return
	}
	value.predict(ahead, penalty, w.featuresOf(states, n), w.axes)
	for lane, v := range ahead {
		switch {
		case v > value.Ceiling && wary:
			ahead[lane] = math.NaN()
		case v > value.Ceiling && !w.infinite():
			// A decision must be made, so such a state only counts as lost.
			ahead[lane], penalty[lane] = value.Ceiling, penalty[lane]+2*lost*value.Caution
		case v < value.Floor && wary:
			ahead[lane] = value.Floor
		}
	}
	if w.Model.HasTerminal {
		stepper.Terminal(stage, states, ended)
		stepper.Final(stage, states, final)
		for lane := range ahead {
			if ended[lane] {
				ahead[lane], penalty[lane] = sign*final[lane], 0
			}
		}
	}
}

// featuresOf returns the features of n states, which hold until the next call.
func (w *workspace) featuresOf(states Columns, n int) Columns {
	if len(w.Model.Features) == 0 {
		return states
	}
	if n > len(w.features[0]) {
		w.features = NewColumns(w.inputs(), n)
	}
	w.stepper(learning).Features(n, states, w.features)
	return w.features
}

// expect averages the scenarios of one trial, which begin at the given lane.
func (w *workspace) expect(q *question, trial, first int) outcome {
	b, weights := w.batch, w.scenarios.weights
	sign, discount := w.Model.Sign(), w.Model.Discount
	var o outcome
	valid := true
	for k, weight := range weights {
		lane := first + k
		valid = valid && b.Valid[lane]
		o.gain += weight * (sign*b.Reward[lane] + discount*w.ahead[lane])
		o.penalty += weight * w.penalty[lane]
	}
	for c, limit := range q.bellman.Limits {
		slack := w.scenarios.worst(b.Slack[c][first : first+len(weights)])
		if q.precision == learning && limit.Softness > 0 {
			// A smooth hinge, less the sharp one that the violation adds to a value.
			o.gain -= limit.Price * limit.Softness * math.Log1p(math.Exp(-math.Abs(slack)/limit.Softness))
		}
		if limit.Relaxed != nil {
			o.gain -= limit.Relaxed.cost(q.stage, slack) / math.Pow(discount, float64(q.stage))
		}
		w.trials.slack[trial*len(b.Slack)+c] = slack
		_, least := w.room(limit)
		o.violation += limit.Price * max(0, least-slack)
	}
	if !valid || !(math.Abs(o.gain)+o.penalty+o.violation < maxGain) {
		o = outcome{gain: math.Inf(-1)}
	}
	return o
}

// maxGain is the size from which a value counts as blown up. Its square is still a number.
const maxGain = 1e100

// worst is the least slack to be feared, given the slack in each scenario.
func (s *scenarios) worst(slack []float64) float64 {
	least := slices.Min(slack)
	if s.reach == 0 {
		return least
	}
	var mean, variance float64
	for k, weight := range s.weights {
		mean += weight * slack[k]
	}
	for k, weight := range s.weights {
		variance += weight * (slack[k] - mean) * (slack[k] - mean)
	}
	return min(least, mean-s.reach*math.Sqrt(variance))
}
