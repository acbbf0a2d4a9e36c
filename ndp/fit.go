package ndp

import (
	"cmp"
	"context"
	"math"
	"slices"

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
	value.Caution = K("cy", 0.5)*stat.PopStdDev(targets.Values, nil) + K("cr", 2)*stat.PopStdDev(rest.Y, nil)

	if t.infinite() {
		value.Caution *= K("ic", 0.1)
	}
	options := approx.Options{Seed: seed, Size: t.Settings.Size, Effort: K("effort", 0.5), Smoothing: K("smooth", 1) * math.Pow(K("sdecay", 1), float64(targets.Update))}
	if options.Size == 0 {
		options.Size = int(K("size", 0))
		if _, ok := t.approximator.(approx.Network); ok && t.infinite() {
			options.Size = min(int(K("isize", 8))+4*t.inputs(), 40)
		}
	}
	warm := cmp.Or(bellman.value(targets.Stage+1), bellman.value(targets.Stage), &CostToGo{})
	if K("warmown", 0) > 0 {
		warm = cmp.Or(bellman.value(targets.Stage), warm)
	}
	members := 1
	if _, random := t.approximator.(approx.Network); random {
		members = int(K("members", 2))
	}
	value.Rest = make([]approx.Model, members)
	failures := make([]error, members+1)
	err := parallel.For(ctx, members+1, 1, func(_, i, _ int) {
		if i < members {
			own := options
			if own.Seed += uint64(i); i < len(warm.Rest) {
				own.Warm = warm.Rest[i]
				if i == 1 && K("mix", 0) > 0 && bellman.value(targets.Stage) != nil {
					own.Warm = bellman.value(targets.Stage).Rest[i]
				}
			}
			value.Rest[i], failures[i] = t.approximator.Fit(rest, own)
		} else if t.extrapolation != nil {
			value.Guard, failures[i] = t.extrapolation.Fit(t.outline(targets.Features, cloud))
		}
	})
	if err = cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	stage := *bellman.stage(targets.Stage)
	stage.Value = value
	return bellman.with(t.layers(), targets.Stage, &stage), nil
}

// outline returns the samples that a guard is fitted to. Those of an infinite horizon crowd
// where the process comes to rest, and would make all other regions seem empty, so only one
// is kept in each cell of a coarse grid.
func (t *Task) outline(features Columns, c *cloud) Columns {
	if !t.infinite() {
		return features
	}
	kept, taken := make(Columns, len(features)), map[uint64]bool{}
	widths := make([]float64, len(features))
	for i, column := range features {
		widths[i] = cmp.Or((slices.Max(column)-slices.Min(column))/K("cells", 8), 1)
	}
	for k := range features[0] {
		cell := uint64(0)
		for i, column := range features {
			cell = cell*1021 + uint64(int64(math.Floor((column[k]-c.mean[i])/widths[i])))
		}
		if !taken[cell] {
			taken[cell] = true
			for i, column := range features {
				kept[i] = append(kept[i], column[k])
			}
		}
	}
	return kept
}

// Compare returns the targets beside what a Bellman function says of their states, in the
// problem's own sign. Both are nil if the function has no fit for their stage.
func (t *Task) Compare(targets *Targets, bellman *Bellman) (wanted, fitted []float64) {
	value, n := bellman.value(targets.Stage), len(targets.Values)
	if value == nil || n == 0 {
		return nil, nil
	}
	fitted = make([]float64, n)
	value.predict(fitted, nil, targets.Features, NewColumns(t.inputs()+1, n))
	floats.Scale(t.Model.Sign(), fitted)
	return floats.ScaleTo(make([]float64, n), t.Model.Sign(), targets.Values), fitted
}
