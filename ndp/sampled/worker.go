package sampled

import (
	"cmp"
	"math"

	"gnrun/ndp"
)

// A worker is one goroutine's means of trying controls. Lanes are added, and then stepped together.
type worker struct {
	*process
	*ndp.Batch
	stepper *ndp.Stepper

	gain    []float64 // of the stage, with the final term if it ends the run, less the price of what it broke
	over    []bool    // nothing follows
	illegal []bool    // the controls are not allowed, or the model has no value
	broken  []bool    // a constraint is
	future  []float64
	flags   []bool
}

func (p *process) worker() *worker {
	w, _ := p.workers.Get().(*worker)
	if w == nil {
		w = &worker{process: p, Batch: p.NewBatch(0), stepper: p.NewStepper(1e-6)}
	}
	return w
}

func (w *worker) release() { w.workers.Put(w) }

// begin makes room for n lanes.
func (w *worker) begin(stage, n int) {
	if n > len(w.gain) {
		w.Batch, w.gain, w.future = w.NewBatch(n), make([]float64, n), make([]float64, n)
		w.over, w.illegal, w.broken, w.flags = make([]bool, n), make([]bool, n), make([]bool, n), make([]bool, n)
	}
	w.N, w.Stage = 0, stage
}

// add takes lane i of x and lane j of u, with one scenario of the noise.
func (w *worker) add(x ndp.Columns, i int, u ndp.Columns, j, scenario int) {
	copyLane(w.X, w.N, x, i)
	copyLane(w.U, w.N, u, j)
	copyLane(w.W, w.N, w.noise, scenario)
	w.N++
}

func (w *worker) addScenarios(x ndp.Columns, i int, u ndp.Columns, j int) {
	for scenario := range w.weights {
		w.add(x, i, u, j, scenario)
	}
}

func copyLane(to ndp.Columns, lane int, from ndp.Columns, source int) {
	for i := range to {
		to[i][lane] = from[i][source]
	}
}

// step takes the lanes through the stage.
func (w *worker) step() {
	m, n := w.Model, w.N
	w.stepper.Step(w.Batch)
	w.stepper.Allowed(w.Stage, w.X, w.U, w.flags[:n])
	for lane := range n {
		if w.illegal[lane] = !w.flags[lane] || !w.Valid[lane]; w.illegal[lane] {
			copyLane(w.Batch.Next, lane, w.X, lane)
		}
	}
	w.stepper.Terminal(w.Stage+1, w.Batch.Next, w.over[:n])
	last := w.Stage+1 == m.Stages
	if last || m.HasTerminal {
		w.stepper.Final(w.Stage+1, w.Batch.Next, w.future[:n])
	}
	margin := -1e-10
	if m.Step > 0 {
		margin = 1e-5 // for the error of integration
	}
	for lane := range n {
		gain := m.Sign() * w.Reward[lane]
		if w.over[lane] = w.over[lane] || last; w.over[lane] {
			gain += m.Discount * m.Sign() * w.future[lane]
		}
		w.broken[lane] = false
		for c, constraint := range m.Constraints {
			if lack := margin - w.Slack[c][lane]/cmp.Or(math.Abs(constraint.Scale), 1); lack > 0 {
				gain, w.broken[lane] = gain-w.Price*lack, true
			}
		}
		if w.illegal[lane] || !(math.Abs(gain) < 1e150) {
			gain, w.over[lane], w.illegal[lane] = -w.Price, true, true
		}
		w.gain[lane] = gain
	}
}

// A valuer sets out to the gain that is expected from len(out) states at the start of a stage.
type valuer func(w *worker, stage int, x ndp.Columns, out []float64)

// A verdict is the worth of one choice of controls. A lower fault is better, whatever the gain.
type verdict struct {
	gain  float64
	fault int
}

const (
	sound = iota
	breaks
	impossible
)

func (v verdict) beats(other verdict) bool {
	return v.fault < other.fault || v.fault == other.fault && v.gain > other.gain
}

// judge steps lanes that were added with all their scenarios, and gives each choice's verdict.
func (w *worker) judge(value valuer) []verdict {
	w.step()
	if clear(w.future); value != nil && w.Stage+1 != w.Model.Stages {
		value(w, w.Stage+1, w.Batch.Next, w.future[:w.N])
	}
	verdicts := make([]verdict, w.N/len(w.weights))
	for lane := range w.N {
		v, gain := &verdicts[lane/len(w.weights)], w.gain[lane]
		if !w.over[lane] {
			gain += w.Discount * w.future[lane]
		}
		v.gain += w.weights[lane%len(w.weights)] * gain
		if w.illegal[lane] || math.IsNaN(gain) {
			v.fault = impossible
		} else if w.broken[lane] {
			v.fault = max(v.fault, breaks)
		}
	}
	return verdicts
}

// assess gives the verdicts on the controls u in the first n states of x.
func (w *worker) assess(stage, n int, x, u ndp.Columns, value valuer) []verdict {
	w.begin(stage, n*len(w.weights))
	for i := range n {
		w.addScenarios(x, i, u, i)
	}
	return w.judge(value)
}

// halvings is how often the search around the best choice halves its step.
const halvings = 11

// lookAhead sets u to the best controls in the first n states of x: the best of the choices, and
// then of ever closer neighbours along each continuous control.
func (w *worker) lookAhead(stage, n int, x, u, choices ndp.Columns, value valuer) []verdict {
	k := len(choices[0])
	w.begin(stage, n*k*len(w.weights))
	for i := range n {
		for j := range k {
			w.addScenarios(x, i, choices, j)
		}
	}
	best := make([]verdict, n)
	for at, v := range w.judge(value) {
		if at%k == 0 || v.beats(best[at/k]) {
			best[at/k] = v
			copyLane(u, at/k, choices, at%k)
		}
	}
	reach := 1 / math.Pow(float64(k), 1/float64(len(u)))
	for range halvings {
		reach /= 2
		for j := range w.Controls {
			if c := &w.Controls[j].Domain; !c.Discrete() {
				w.nudge(stage, x, u, j, reach*(c.High-c.Low), best, value)
			}
		}
	}
	return best
}

// nudge tries control j a step lower and a step higher.
func (w *worker) nudge(stage int, x, u ndp.Columns, j int, step float64, best []verdict, value valuer) {
	scenarios := len(w.weights)
	w.begin(stage, 2*len(best)*scenarios)
	for i := range best {
		for _, side := range [...]float64{-step, step} {
			w.addScenarios(x, i, u, i)
			for lane := w.N - scenarios; lane < w.N; lane++ {
				w.U[j][lane] = nearest(&w.Controls[j].Domain, u[j][i]+side)
			}
		}
	}
	for at, v := range w.judge(value) {
		if v.beats(best[at/2]) {
			best[at/2], u[j][at/2] = v, w.U[j][at*scenarios]
		}
	}
}

// inputs gives what an approximator sees of n states.
func (w *worker) inputs(n int, x ndp.Columns) ndp.Columns {
	if len(w.Features) == 0 {
		return window(x, 0, n)
	}
	out := ndp.NewColumns(len(w.Features), n)
	w.stepper.Features(n, x, out)
	return out
}

// window shares some lanes of c.
func window(c ndp.Columns, lo, hi int) ndp.Columns {
	part := make(ndp.Columns, len(c))
	for i := range c {
		part[i] = c[i][lo:hi]
	}
	return part
}

func single(x []float64) ndp.Columns {
	c := ndp.NewColumns(len(x), 1)
	c.SetLane(0, x)
	return c
}
