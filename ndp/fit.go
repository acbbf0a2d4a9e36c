package ndp

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gnrun/internal/parallel"
	"gnrun/ndp/approx"
)

// Fit fits the approximator and its guard to a backup's targets, and returns the Bellman
// function with that stage renewed.
func (t *Task) Fit(ctx context.Context, targets *Targets, seed uint64) (*Bellman, error) {
	bellman, n := targets.Bellman, len(targets.Values)
	if err := t.check(bellman); err != nil || n == 0 {
		return bellman, err
	}
	cloud := newCloud(targets.Features, targets.Weights)
	value := &CostToGo{Axes: cloud.axes(K("floor", 1e-3)), Trend: cloud.regress(targets.Values, K("ridge", 1e-8))}
	rest := approx.Samples{X: NewColumns(t.inputs(), n), Y: make([]float64, n), Weights: targets.Weights}
	for i, axis := range value.Axes {
		axis.fill(rest.X[i], targets.Features)
	}
	value.Trend.fill(rest.Y, targets.Features)
	floats.SubTo(rest.Y, targets.Values, rest.Y)
	value.Caution = K("cy", 0.05)*stat.PopStdDev(targets.Values, nil) + K("cr", 0.5)*stat.PopStdDev(rest.Y, nil)

	options := approx.Options{Seed: seed, Size: t.Settings.Size, Effort: K("effort", 1), Smoothing: K("smooth", 1) * math.Pow(K("sdecay", 1), float64(targets.Update))}
	if options.Size == 0 {
		options.Size = int(K("size", 0))
	}
	own, later := bellman.value(targets.Stage), bellman.value(targets.Stage+1)
	if later != nil && (own == nil || K("warmown", 0) == 0) {
		options.Warm = later.Rest
	} else if own != nil {
		options.Warm = own.Rest
	}
	if K("cold", 0) > 0 {
		options.Warm = nil
	}
	var failures [2]error
	err := parallel.For(ctx, 2, 1, func(_, part, _ int) {
		if part == 0 {
			value.Rest, failures[0] = t.approximator.Fit(rest, options)
		} else if t.extrapolation != nil {
			x := targets.Features
			if K("gw", 0) > 0 {
				x = rest.X
			}
			value.Guard, failures[1] = t.extrapolation.Fit(x)
		}
	})
	if err = errors.Join(err, failures[0], failures[1]); err != nil {
		return nil, err
	}
	stage := *bellman.stage(targets.Stage)
	stage.Value = value
	return bellman.with(t.layers(), targets.Stage, &stage), nil
}

// Compare returns the targets beside what a Bellman function says of their states, in the
// problem's own sign. Both are nil if the function has no fit for their stage.
func (t *Task) Compare(targets *Targets, bellman *Bellman) (wanted, fitted []float64) {
	value, n := bellman.value(targets.Stage), len(targets.Values)
	if value == nil || n == 0 {
		return nil, nil
	}
	fitted = make([]float64, n)
	value.predict(fitted, nil, targets.Features, NewColumns(t.inputs(), n))
	floats.Scale(t.Model.Sign(), fitted)
	return floats.ScaleTo(make([]float64, n), t.Model.Sign(), targets.Values), fitted
}
