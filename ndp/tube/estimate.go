package tube

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// An estimator corrects the model's parameters, and the measured states, by the gaps between what it
// predicted and what was measured. No one has said how noisy the instruments are or how good the model
// is, so it runs an extended Kalman filter for each of a few hypotheses, and believes the one that has
// predicted best. This is Magill's (1965) multiple-model estimation.
type estimator struct {
	*Space
	sizes, spans []float64 // of each state: how large it is, and how far it moves
	filters      []filter

	// The best estimates, of all states and all noises.
	state, noise []float64

	stepper *ndp.Stepper
	batch   *ndp.Probed
	slopes  ndp.Columns // of each next state, by the filters' variables and then by the noises of the stage
	scratch ndp.Columns
}

// A hypothesis is how wrong measurements and predictions are, as standard deviations.
type hypothesis struct {
	ofValue, ofSpan float64 // a measurement's error, as shares of the state's value and of how far it moves
	ofChange        float64 // the model's error, as a share of what a stage changes
	drift           float64 // of a parameter in a stage, in its own deviations
}

// A filter's variables are the continuous states, and then the params in deviations from their usual values.
type filter struct {
	hypothesis
	mean       []float64
	covariance ndp.Columns
	misfit     float64 // twice the negative log-likelihood of the gaps, the older ones discounted
	surprise   float64 // the latest measurement's greatest gap, in variances
}

func newEstimator(s *Space, plan *Plan) estimator {
	d, lanes := s.width(), s.width()+len(s.disturbances)
	e := estimator{
		Space: s, sizes: plan.Sizes, spans: plan.spans(), state: s.Model.Start(), noise: slices.Clone(s.noise),
		stepper: s.Model.NewStepper(decidingTolerance), batch: s.Model.NewProbed(1 + lanes),
		slopes: ndp.NewColumns(len(s.states), lanes), scratch: ndp.NewColumns(len(s.states), d),
	}
	for _, h := range instruments {
		for _, model := range models {
			h.ofChange, h.drift = model.ofChange, model.drift
			e.filters = append(e.filters, filter{hypothesis: h, mean: make([]float64, d), covariance: ndp.NewColumns(d, d)})
		}
	}
	return e
}

// reset takes a measurement as it is, and forgets all earlier ones.
func (e *estimator) reset(measured []float64) {
	copy(e.state, measured)
	copy(e.noise, e.Space.noise)
	for f := range e.filters {
		f := &e.filters[f]
		f.misfit = 0
		for v, row := range f.covariance {
			clear(row)
			f.mean[v], row[v] = 0, 1
			if v < len(e.states) {
				f.mean[v], row[v] = measured[e.states[v]], e.variance(f, e.states[v], measured)
			}
		}
	}
}

// variance is that of the measurement of state i, by a filter's hypothesis.
func (e *estimator) variance(f *filter, i int, measured []float64) float64 {
	deviation := f.ofValue*math.Abs(measured[i]) + f.ofSpan*e.spans[i] + decidingTolerance*e.sizes[i]
	return deviation * deviation
}

// observe takes the measurement that follows a stage under some controls.
func (e *estimator) observe(stage int, controls, measured []float64) {
	if !e.linearise(stage, controls) {
		e.reset(measured)
		return
	}
	best := &e.filters[0]
	for f := range e.filters {
		f := &e.filters[f]
		e.predict(f)
		e.correct(f, measured)
		if f.misfit < best.misfit {
			best = f
		}
	}
	if !(best.surprise < upset*upset) {
		// Something has happened that no hypothesis explains.
		e.reset(measured)
		return
	}
	copy(e.state, measured)
	for v, i := range e.states {
		// A state such as a concentration must not be smoothed across 0.
		if best.mean[v]*measured[i] > 0 {
			e.state[i] = best.mean[v]
		}
	}
	for w, i := range e.params {
		e.noise[i] = e.Space.noise[i] + e.spreads[i]*num.Clamp(best.mean[len(e.states)+w], -mostDeviations, mostDeviations)
	}
}

// linearise takes the best estimates through a stage, into lane 0 of the batch, and finds the slopes there.
func (e *estimator) linearise(stage int, controls []float64) bool {
	const nudge = 1e-6
	b, nudges := e.batch, make([]float64, len(e.slopes[0]))
	for lane := range b.Valid {
		b.X.SetLane(lane, e.state)
		b.U.SetLane(lane, controls)
		b.W.SetLane(lane, e.noise)
	}
	for v, i := range e.states {
		nudges[v] = nudge * (math.Abs(e.state[i]) + e.sizes[i])
		b.X[i][1+v] += nudges[v]
	}
	for w, i := range slices.Concat(e.params, e.disturbances) {
		nudges[len(e.states)+w] = nudge
		b.W[i][1+len(e.states)+w] += nudge * e.spreads[i]
	}
	b.N, b.Stage = 1, stage
	e.stepper.Probe(b, true)
	if !b.Valid[0] {
		return false
	}
	b.N = len(b.Valid)
	e.stepper.Follow(b, 0)
	for v, i := range e.states {
		for by, next := range b.Next[i][1:] {
			e.slopes[v][by] = (next - b.Next[i][0]) / nudges[by]
		}
	}
	return !slices.Contains(b.Valid, false)
}

// predict takes a filter through the linearised stage.
func (e *estimator) predict(f *filter) {
	n, d, p := len(e.states), len(f.mean), f.covariance
	offset := e.scratch[0]
	for v, i := range e.states {
		offset[v] = f.mean[v] - e.state[i]
	}
	for w, i := range e.params {
		offset[n+w] = f.mean[n+w] - (e.noise[i]-e.Space.noise[i])/e.spreads[i]
	}
	for v, i := range e.states {
		f.mean[v] = e.batch.Next[i][0] + floats.Dot(e.slopes[v][:d], offset)
	}
	for v, row := range e.scratch {
		for c := range row {
			row[c] = floats.Dot(e.slopes[v][:d], p[c])
		}
	}
	for v, row := range e.scratch {
		for c := range v + 1 {
			p[v][c] = floats.Dot(row, e.slopes[c][:d]) + floats.Dot(e.slopes[v][d:], e.slopes[c][d:])
			p[c][v] = p[v][c]
		}
		for c := n; c < d; c++ {
			p[v][c], p[c][v] = row[c], row[c]
		}
		change := f.ofChange * (e.batch.Next[e.states[v]][0] - e.state[e.states[v]])
		p[v][v] += change * change
	}
	for c := n; c < d; c++ {
		p[c][c] += f.drift * f.drift * max(0, 1-p[c][c])
	}
}

// correct gives a filter the measurement of each state in turn.
func (e *estimator) correct(f *filter, measured []float64) {
	f.misfit, f.surprise = memory*f.misfit, 0
	column := e.scratch[0]
	for v, i := range e.states {
		copy(column, f.covariance[v])
		gap, variance := measured[i]-f.mean[v], max(column[v], 0)+e.variance(f, i, measured)
		f.misfit += gap*gap/variance + math.Log(variance)
		f.surprise = max(f.surprise, gap*gap/variance)
		floats.AddScaled(f.mean, gap/variance, column)
		for c, row := range f.covariance {
			floats.AddScaled(row, -column[c]/variance, column)
		}
	}
}
