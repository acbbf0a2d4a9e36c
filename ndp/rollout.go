package ndp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/internal/parallel"
)

// A Run is one simulated trajectory.
type Run struct {
	States   []float64 `json:"states"`   // state after state, one more than there are stages
	Controls []float64 `json:"controls"` // stage after stage
	Values   []float64 `json:"values"`   // the cost-to-go of each stage's state, as a gain
	Past     []float64 `json:"past"`     // the merit gathered before each stage
	Slack    []float64 `json:"slack"`    // of the constraints, stage after stage
	Weight   float64   `json:"weight"`   // in a fit

	Gain      float64   `json:"gain"`
	Shortfall []float64 `json:"shortfall"` // per constraint, summed over the stages
	Failed    bool      `json:"-"`         // it blew up, left the model's domain, or had no allowed control

	unsettled bool      // its horizon is infinite, and its sum was still growing when it was cut off
	ended     bool      // it reached a terminal state
	tightest  []float64 // per constraint, the least slack
	greedy    []float64 // per stage, what the policy expected of its greedy controls
}

func (l Limit) brokenBy(shortfall float64) bool { return shortfall > roundoff*l.Size }

// violation is a breach of the constraints at their prices.
func violation(shortfall []float64, limits []Limit) float64 {
	sum := 0.0
	for c, limit := range limits {
		if limit.brokenBy(shortfall[c]) {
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
	return r.Gain - violation(r.Shortfall, limits) - r.relaxedCost(limits, len(r.Values))
}

// standing ranks runs so that breaking a constraint does not pay, even at too low a price.
func (r *Run) standing(limits []Limit) float64 {
	return r.merit(limits) - 10*violation(r.Shortfall, limits)
}

// A law sets a cohort's controls.
type law func(*workspace, *cohort)

// An experiment is a number of runs under one law.
type experiment struct {
	runs      int
	law       law
	start     func(run int, x []float64) // changes the initial state; may be nil
	precision precision

	stages int     // where an infinite horizon is cut off
	scale  float64 // of such a run's gain, if known

	seed uint64
	luck func(run int) int // runs with the same luck meet the same noise; nil means each has its own
	calm bool              // every noise takes its median

	cohort int     // runs that go side by side, if not cohortSize
	brief  bool    // keep no states, controls or past
	limits []Limit // the prices in a run's past
}

// cohortSize is the number of runs that go through the stages side by side.
const cohortSize = 32

// A cohort is runs that are at the same stage, one in each lane of its batch.
type cohort struct {
	*Batch
	members []member
}

type member struct {
	*Run
	index              int
	noise, whim        *rand.Rand // for the process and for the law
	boldness, discount float64
	quiet              int // stages in a row that added next to nothing
}

// Streams of one seed.
const (
	noiseStream = iota << 32
	whimStream
	startStream
	inventStream
	breedStream
	shiftStream
	pickStream
)

func stream(seed uint64, id uint64) *rand.Rand {
	// The generator's first draws are alike for neighbouring states, so they are scrambled.
	mix := rand.NewPCG(seed, id)
	return rand.New(rand.NewPCG(mix.Uint64(), mix.Uint64()^id*0x9e3779b97f4a7c15))
}

// perform makes an experiment's runs, on all cores.
func (t *Task) perform(ctx context.Context, e experiment) ([]Run, error) {
	runs := make([]Run, e.runs)
	if !t.infinite() {
		e.stages = t.Model.Stages
	}
	if e.cohort == 0 {
		e.cohort = cohortSize
	}
	err := parallel.For(ctx, e.runs, e.cohort, func(_, lo, hi int) {
		w := t.workspace()
		c := t.newCohort(&e, runs, lo, hi)
		for w.retire(c, e.stages); c.N > 0 && ctx.Err() == nil; w.retire(c, e.stages) {
			e.law(w, c)
			w.step(c, &e)
		}
		w.release()
	})
	return runs, err
}

func (t *Task) newCohort(e *experiment, runs []Run, lo, hi int) *cohort {
	m := t.Model
	c := &cohort{Batch: m.NewBatch(hi - lo), members: make([]member, hi-lo)}
	for lane := range c.members {
		index, x := lo+lane, m.Start()
		if e.start != nil {
			e.start(index, x)
		}
		c.X.SetLane(lane, x)
		r := &runs[index]
		r.Weight = 1
		r.Values = make([]float64, 0, m.Stages+1)
		r.Shortfall, r.tightest = make([]float64, len(m.Constraints)), slices.Repeat([]float64{maxGain}, len(m.Constraints))
		if !e.brief {
			r.States = append(make([]float64, 0, (m.Stages+1)*len(x)), x...)
			r.Slack = make([]float64, 0, m.Stages*len(m.Constraints))
			r.Past = make([]float64, 0, m.Stages)
			r.Controls = make([]float64, 0, m.Stages*len(m.Controls))
		}
		c.members[lane] = member{Run: r, index: index, boldness: boldness(index), discount: 1, whim: stream(e.seed, whimStream+uint64(index))}
		if t.noisy() {
			if e.luck != nil {
				index = e.luck(index)
			}
			c.members[lane].noise = stream(e.seed, noiseStream+uint64(index))
		}
	}
	return c
}

// step takes a cohort through one stage.
func (w *workspace) step(c *cohort, e *experiment) {
	m, stepper := w.Model, w.stepper(e.precision)
	for i := range m.Noise {
		if c.Stage == 0 || !m.Noise[i].PerEpisode {
			for lane, r := range c.members {
				if e.calm {
					c.W[i][lane] = m.Noise[i].Quantile(0.5)
				} else {
					c.W[i][lane] = m.Noise[i].Sample(r.noise)
				}
			}
		}
	}
	stepper.Step(c.Batch)
	if m.HasAllowed {
		stepper.Allowed(c.Stage, c.X, c.U, w.allowed[:c.N])
	}
	for lane := range c.members {
		r := &c.members[lane]
		gain := m.Sign() * c.Reward[lane]
		if !c.Valid[lane] || m.HasAllowed && !w.allowed[lane] || !(math.Abs(gain) < maxGain) {
			r.Failed = true
			continue
		}
		if !e.brief {
			r.Past = append(r.Past, r.Gain-violation(r.Shortfall, e.limits))
		}
		for k := range c.Slack {
			r.Shortfall[k] += max(0, -c.Slack[k][lane])
			r.tightest[k] = min(r.tightest[k], c.Slack[k][lane])
		}
		for i := range c.Next {
			r.Failed = r.Failed || !(math.Abs(c.Next[i][lane]) < maxGain)
		}
		if !e.brief {
			for i := range c.Next {
				r.States = append(r.States, c.Next[i][lane])
			}
			for k := range c.Slack {
				r.Slack = append(r.Slack, c.Slack[k][lane])
			}
			for j := range c.U {
				r.Controls = append(r.Controls, c.U[j][lane])
			}
		}
		r.Values = append(r.Values, gain)
		r.Gain += r.discount * gain
		r.discount *= m.Discount
		if r.quiet++; !w.negligible(c, lane, gain, e.scale) {
			r.quiet = 0
		}
	}
	c.X, c.Next = c.Next, c.X
	c.Stage++
}

// settled is the share of an infinite sum below which further terms are dropped.
const settled = 1e-6

// negligible reports whether a lane's infinite sum has come to rest with the latest gain.
func (w *workspace) negligible(c *cohort, lane int, gain, scale float64) bool {
	r := &c.members[lane]
	if w.Model.Discount < 1 {
		return r.discount < math.Sqrt(settled)
	}
	// A run that has gained nothing yet may be on its way to a terminal state.
	return math.Abs(gain) <= settled*max(math.Abs(r.Gain), scale) && !w.Model.HasTerminal && (math.Abs(r.Gain) > scale/1000 || c.Stage > 50)
}

// retire ends the runs that are over, and closes the gaps that they leave in the cohort.
func (w *workspace) retire(c *cohort, stages int) {
	m, stepper := w.Model, w.stepper(learning)
	ended, final := w.ended[:c.N], w.final[:c.N]
	clear(ended)
	if m.HasTerminal {
		stepper.Terminal(c.Stage, c.X, ended)
	}
	if m.HasTerminal || c.Stage == stages {
		stepper.Final(c.Stage, c.X, final)
	}
	kept := 0
	for lane, r := range c.members {
		switch {
		case r.Failed:
		case ended[lane] || c.Stage == stages && !w.infinite():
			r.ended = true
			r.close(m.Sign()*final[lane], m.Discount)
		case w.infinite() && (c.Stage == stages || r.quiet >= 5):
			r.unsettled = r.quiet == 0 && math.Abs(r.Values[c.Stage-1]) > 100*settled*math.Abs(r.Gain)
			// With a discount, the latest gain stands for all that follow.
			tail := 0.0
			if m.Discount < 1 && c.Stage > 0 {
				tail = r.Values[c.Stage-1] / (1 - m.Discount)
			}
			r.close(tail, m.Discount)
		default:
			if kept < lane {
				c.members[kept] = r
				for _, columns := range []Columns{c.X, c.W} {
					for _, column := range columns {
						column[kept] = column[lane]
					}
				}
			}
			kept++
		}
	}
	c.N, c.members = kept, c.members[:kept]
}

// close pays the final gain, and turns the gains of the stages into their cost-to-go.
func (r *member) close(final, discount float64) {
	r.Gain += r.discount * final
	r.Failed = !(math.Abs(r.Gain) < maxGain)
	for k := len(r.Values) - 1; k >= 0; k-- {
		final = r.Values[k] + discount*final
		r.Values[k] = final
	}
}

// permit replaces controls that are not allowed by the nearest allowed ones of a scan.
func (w *workspace) permit(c *cohort) {
	if !w.Model.HasAllowed {
		return
	}
	controls, stepper, b := w.Model.Controls, w.stepper(learning), w.batch
	var allowed [1]bool
	for lane := range c.N {
		for i := range b.X {
			b.X[i][0] = c.X[i][lane]
		}
		wanted := c.U.Lane(lane, make([]float64, len(controls)))
		b.U.SetLane(0, wanted)
		if stepper.Allowed(c.Stage, b.X, b.U, allowed[:]); allowed[0] {
			continue
		}
		for k := range lookaheadLanes {
			for i := range b.X {
				b.X[i][k] = c.X[i][lane]
			}
			for j := range controls {
				b.U[j][k] = controls[j].at(scanShare(k, j))
			}
		}
		stepper.Allowed(c.Stage, b.X, b.U, w.allowed[:lookaheadLanes])
		nearest := math.Inf(1)
		for k, ok := range w.allowed[:lookaheadLanes] {
			distance := 0.0
			for j := range controls {
				distance += math.Abs(b.U[j][k]-wanted[j]) / max(controls[j].High-controls[j].Low, 1e-300)
			}
			if ok && distance < nearest {
				nearest = distance
				for j := range controls {
					c.U[j][lane] = b.U[j][k]
				}
			}
		}
	}
}
