package neuro

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/internal/search"
)

// A workspace is one goroutine's scratch space. Nothing in it outlasts a call.
type workspace struct {
	*Task
	search   *search.Search
	steppers [precisions]*ndp.Stepper
	features ndp.Columns
	axes     ndp.Columns
	edge     ndp.Columns
	outside  []int
}

// A precision is a tolerance of the integrator.
type precision int

const (
	learning precision = iota
	deciding
	precisions
)

func (t *Task) workspace() *workspace {
	if w, ok := t.workspaces.Get().(*workspace); ok {
		return w
	}
	return &workspace{Task: t, search: search.New(t.Model, t.scenarios), features: ndp.NewColumns(t.inputs(), 0), axes: ndp.NewColumns(t.inputs()+1, 0)}
}

func (w *workspace) release() { w.workspaces.Put(w) }

func (w *workspace) stepper(p precision) *ndp.Stepper {
	if w.steppers[p] == nil {
		tolerance := ndp.Fast
		if p == deciding && len(w.Model.Constraints) > 0 {
			tolerance = num.Margin / 50
		}
		w.steppers[p] = w.Model.NewStepper(tolerance)
	}
	return w.steppers[p]
}

// ask returns the search, set to value controls in some states by a Bellman function.
func (w *workspace) ask(b *Bellman, stage int, states ndp.Columns, p precision) *search.Search {
	s := w.search
	s.Stepper = w.stepper(p)
	s.Question = search.Question{Stage: stage, States: states, Limits: b.Limits, Scale: b.Scale}
	s.Estimate = func(stage int, x ndp.Columns, ahead, penalty []float64) {
		w.estimate(b.value(w.layer(stage)), stage, x, ahead, penalty, p == learning)
		if w.scenarios.HasTails() {
			w.capOutside(b.stage(w.layer(stage)), x, ahead)
		}
	}
	return s
}

// estimate values states at the start of a stage. Where nothing has been learned, a state is worth
// what it would pay if the run ended there. While learning, values above the credible range are
// refused: one such in a backup spoils all earlier stages. The tails of a noise lead to such states
// whatever is chosen, so there they are only capped.
func (w *workspace) estimate(value *CostToGo, stage int, x ndp.Columns, ahead, penalty []float64, learning bool) {
	if value == nil {
		w.search.Stepper.Final(stage, x, ahead)
		floats.Scale(w.Model.Sign(), ahead)
		return
	}
	w.predict(value, x, ahead, penalty)
	for lane, v := range ahead {
		switch {
		case w.scenarios.HasTails():
			ahead[lane] = min(v, value.Ceiling)
		case v > value.Ceiling && learning:
			ahead[lane] = math.NaN()
		case v > value.Ceiling && !w.infinite():
			// A decision must be made, so such a state only counts as far from the samples.
			ahead[lane], penalty[lane] = value.Ceiling, penalty[lane]+2*farPenalty*value.Caution
		case v < value.Floor && learning:
			ahead[lane] = value.Floor
		}
	}
}

// capOutside values no state beyond the box around a stage's samples above the nearest one within it.
// The tails of the noise lead there, and a fit that rises outwards would draw the controls after it.
func (w *workspace) capOutside(s *Stage, x ndp.Columns, ahead []float64) {
	if s == nil || s.Value == nil {
		return
	}
	features, g := w.featuresOf(x, len(ahead)), &s.Guide
	w.outside = w.outside[:0]
	for lane := range ahead {
		for i, column := range features {
			if v := column[lane]; v < g.Least[i] || v > g.Most[i] {
				w.outside = append(w.outside, lane)
				break
			}
		}
	}
	if len(w.outside) == 0 {
		return
	}
	if len(w.edge) == 0 || len(w.edge[0]) < len(w.outside) {
		w.edge = ndp.NewColumns(len(features)+1, len(ahead))
	}
	for i, column := range features {
		for k, lane := range w.outside {
			w.edge[i][k] = num.Clamp(column[lane], g.Least[i], g.Most[i])
		}
	}
	caps := w.edge[len(features)][:len(w.outside)]
	s.Value.predict(caps, nil, w.edge[:len(features)], w.axes)
	for k, lane := range w.outside {
		ahead[lane] = min(ahead[lane], caps[k])
	}
}

func (w *workspace) predict(value *CostToGo, x ndp.Columns, ahead, penalty []float64) {
	if len(ahead) > len(w.axes[0]) {
		w.axes = ndp.NewColumns(len(w.axes), len(ahead))
	}
	value.predict(ahead, penalty, w.featuresOf(x, len(ahead)), w.axes)
}

// featuresOf returns the features of n states, which hold until the next call.
func (w *workspace) featuresOf(states ndp.Columns, n int) ndp.Columns {
	if len(w.Model.Features) == 0 {
		return states
	}
	if n > len(w.features[0]) {
		w.features = ndp.NewColumns(w.inputs(), n)
	}
	w.stepper(learning).Features(n, states, w.features)
	return w.features
}
