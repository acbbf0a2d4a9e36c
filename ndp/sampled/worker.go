package sampled

import (
	"math"
	"slices"

	"gnrun/ndp"
	"gnrun/ndp/internal/lookahead"
	"gnrun/ndp/internal/num"
)

// A worker is one goroutine's means of trying controls.
type worker struct {
	*process
	*lookahead.Lookahead
	broken []bool // by lane: it breaks a constraint
}

func (p *process) worker() *worker {
	if w, ok := p.workers.Get().(*worker); ok {
		return w
	}
	w := &worker{process: p, Lookahead: lookahead.New(p.Model, p.scenarios)}
	w.Stepper = p.NewStepper(1e-6)
	return w
}

func (w *worker) release() { w.workers.Put(w) }

// A valuer sets out to the gain that is expected from len(out) states at the start of a stage.
type valuer func(w *worker, stage int, x ndp.Columns, out []float64)

// An outcome is the worth of one choice of controls. A lower fault is better, whatever the gain.
type outcome struct {
	gain  float64
	fault int
}

const (
	feasible = iota
	breaks
	impossible
)

func (v outcome) beats(other outcome) bool {
	return v.fault < other.fault || v.fault == other.fault && v.gain > other.gain
}

// try takes the trials that were added through a stage, and gives each one's outcome. Without a
// valuer, only this stage and the final term count. The lanes' results hold until the next call.
func (w *worker) try(stage int, x ndp.Columns, value valuer) []outcome {
	outcomes := make([]outcome, len(w.From))
	w.Try(stage, x, 0, len(outcomes))
	w.Reset()
	for lane, valid := range w.Valid[:w.N] {
		if !valid { // a valuer must see only numbers
			w.Next.CopyLane(lane, w.X, lane)
		}
	}
	w.Value(stage+1, w.Next, w.N, func(stage int, x ndp.Columns, out, _ []float64) {
		if value != nil {
			value(w, stage, x, out)
		}
	})
	w.charge()
	for trial := range outcomes {
		gain, _, valid := w.Expect(trial)
		outcomes[trial].gain = gain
		if k := len(w.Weights); !valid || math.IsNaN(gain) {
			outcomes[trial].fault = impossible
		} else if slices.Contains(w.broken[trial*k:][:k], true) {
			outcomes[trial].fault = breaks
		}
	}
	return outcomes
}

// charge takes the price of broken constraints off each lane's reward. A lane that is not valid
// pays the whole price, and its run ends.
func (w *worker) charge() {
	sign := w.Sign()
	_, least := w.Margins(1)
	w.broken = num.Resize(w.broken, w.N)
	clear(w.broken)
	for c := range w.Constraints {
		for first, k := 0, len(w.Weights); first < w.N; first += k {
			slacks := w.Slack[c][first:][:k]
			// The noise may go further than its scenarios, so some slack is kept in hand.
			reserve := num.Clamp(slices.Min(slacks)-w.Worst(slacks), 0, math.Inf(1))
			for scenario, slack := range slacks {
				if lack := least - (slack-reserve)/w.Constraints[c].Size(); lack > 0 {
					w.Reward[first+scenario] -= sign * w.Price * lack
					w.broken[first+scenario] = true
				}
			}
		}
	}
	for lane := range w.N {
		known := w.Reward[lane]
		if w.Over[lane] {
			known = w.Gain(lane)
		}
		if !w.Valid[lane] || !(math.Abs(known) < 1e150) {
			w.Reward[lane], w.Ahead[lane], w.Over[lane], w.Valid[lane] = -sign*w.Price, 0, true, false
		}
	}
}

// assess gives the outcomes on the controls u in the first n states of x.
func (w *worker) assess(stage, n int, x, u ndp.Columns, value valuer) []outcome {
	for i := range n {
		w.AddLane(i, u, i)
	}
	return w.try(stage, x, value)
}

// halvings is how often the search around the best choice halves its step.
const halvings = 11

// lookAhead sets u to the best controls in the first n states of x: the best of the choices, and
// then of ever closer neighbours along each continuous control.
func (w *worker) lookAhead(stage, n int, x, u, choices ndp.Columns, value valuer) []outcome {
	k := len(choices[0])
	for i := range n {
		for j := range k {
			w.AddLane(i, choices, j)
		}
	}
	best := make([]outcome, n)
	for at, v := range w.try(stage, x, value) {
		if at%k == 0 || v.beats(best[at/k]) {
			best[at/k] = v
			u.CopyLane(at/k, choices, at%k)
		}
	}
	reach := 1 / math.Pow(float64(k), 1/float64(len(u)))
	for range halvings {
		reach /= 2
		for j := range w.Controls {
			if c := &w.Controls[j].Domain; !c.Discrete() {
				w.refine(stage, x, u, j, reach*(c.High-c.Low), best, value)
			}
		}
	}
	return best
}

// refine tries control j a step lower and a step higher.
func (w *worker) refine(stage int, x, u ndp.Columns, j int, step float64, best []outcome, value valuer) {
	for i := range best {
		for _, side := range [...]float64{-step, step} {
			w.AddLane(i, u, i)[j] = w.Controls[j].Nearest(u[j][i] + side)
		}
	}
	for at, v := range w.try(stage, x, value) {
		if v.beats(best[at/2]) {
			best[at/2], u[j][at/2] = v, w.U[j][at*len(w.Weights)]
		}
	}
}

// inputs gives what an approximator sees of n states.
func (w *worker) inputs(n int, x ndp.Columns) ndp.Columns {
	if len(w.Features) == 0 {
		return x.Slice(0, n)
	}
	out := ndp.NewColumns(len(w.Features), n)
	w.Stepper.Features(n, x, out)
	return out
}

// single returns one vector as columns with one lane.
func single(x []float64) ndp.Columns {
	c := ndp.NewColumns(len(x), 1)
	c.SetLane(0, x)
	return c
}
