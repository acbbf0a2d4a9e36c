package neuro

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gnrun/internal/parallel"
	"gnrun/ndp"
	"gnrun/ndp/approx"
)

// fitSamples fits the approximator and its guard to a backup's targets, and returns the Bellman
// function with that stage renewed.
func (t *Task) fitSamples(ctx context.Context, targets *Targets, seed uint64) (*Bellman, error) {
	bellman, n := targets.Bellman, len(targets.Values)
	if n == 0 {
		return bellman, nil
	}
	value := &CostToGo{Axes: targets.Axes, Trend: targets.Trend}
	rest := approx.Samples{X: ndp.NewColumns(t.inputs(), n), Y: make([]float64, n), Weights: targets.Weights}
	for i, axis := range value.Axes {
		axis.fill(rest.X[i], targets.Features)
	}
	value.Trend.fill(rest.Y, targets.Features)
	floats.SubTo(rest.Y, targets.Values, rest.Y)
	least, most := slices.Min(targets.Values), slices.Max(targets.Values)
	span := most - least + tiny*math.Abs(most) + bellman.stage(targets.Stage).Guide.Temperature
	value.Floor, value.Ceiling = least-span, most+headroom*span
	value.Caution = cautionOfValues*stat.PopStdDev(targets.Values, nil) + cautionOfRest*stat.PopStdDev(rest.Y, nil)

	members, size := t.committee()
	warm := cmp.Or(bellman.value(targets.Stage+1), bellman.value(targets.Stage), &CostToGo{})
	value.Rest = make([]approx.Model, members)
	failures := make([]error, members+1)
	err := parallel.For(ctx, members+1, 1, func(_, i, _ int) {
		if i < members {
			options := approx.Options{Seed: seed + uint64(i), Size: size, Effort: fitEffort}
			if i < len(warm.Rest) {
				options.Warm = warm.Rest[i]
			}
			value.Rest[i], failures[i] = t.approximatorFor(rest).Fit(rest, options)
		} else if t.extrapolation != nil {
			value.Guard, failures[i] = t.extrapolation.Fit(t.outline(targets.Features))
		}
	})
	err = cmp.Or(err, cmp.Or(failures...))
	if err != nil {
		return nil, err
	}
	stage := *bellman.stage(targets.Stage)
	stage.Value = value
	return bellman.with(t.layers(), targets.Stage, &stage), nil
}

// approximatorFor puts a quadratic under the network where that alone explains nearly all of the
// samples: a few tanh units cannot match a narrow bowl in many dimensions. Elsewhere a quadratic
// would only swing wide at outlying samples.
func (t *Task) approximatorFor(s approx.Samples) approx.Approximator {
	if _, ok := t.approximator.(approx.Network); !ok || len(s.Y) < (len(s.X)+1)*(len(s.X)+2) {
		return t.approximator
	}
	bowl, err := approx.Linear{Quadratic: true}.Fit(s, approx.Options{})
	if err != nil {
		return t.approximator
	}
	misses := make([]float64, len(s.Y))
	bowl.Predict(misses, s.X)
	floats.Sub(misses, s.Y)
	if stat.PopVariance(misses, s.Weights) < unexplained*stat.PopVariance(s.Y, s.Weights) {
		return approx.OverQuadratic{Rest: t.approximator}
	}
	return t.approximator
}

// committee returns how many approximators a stage has, and their size. Two networks from
// different starting weights seldom go wrong in the same place, and are fitted side by side.
func (t *Task) committee() (members, size int) {
	if _, ok := t.approximator.(approx.Network); !ok {
		return 1, t.Settings.Size
	}
	if t.infinite() {
		return committeeSize, cmp.Or(t.Settings.Size, min(unitsPerInput*(2+t.inputs()), mostUnits))
	}
	return committeeSize, t.Settings.Size
}

// outline returns the samples that a guard is fitted to. Where they crowd, as in few dimensions or
// where a process comes to rest, every small gap between them would seem a hole, and all other
// regions empty. So there only one is kept in each cell of a grid.
func (t *Task) outline(features ndp.Columns) ndp.Columns {
	cells := float64(outlineCells)
	if t.infinite() {
		cells = outlineCellsAtRest
	} else if len(features) > 2 {
		return features
	}
	kept, taken := make(ndp.Columns, len(features)), make(map[uint64]bool, len(features[0]))
	widths := make([]float64, len(features))
	for i, column := range features {
		widths[i] = cmp.Or((slices.Max(column)-slices.Min(column))/cells, 1)
		kept[i] = make([]float64, 0, len(column))
	}
	for k := range features[0] {
		hash := uint64(0)
		for i, column := range features {
			hash = hash*1021 + uint64(int64(math.Floor((column[k]-column[0])/widths[i])))
		}
		if !taken[hash] {
			taken[hash] = true
			for i, column := range features {
				kept[i] = append(kept[i], column[k])
			}
		}
	}
	return kept
}

// Compare returns up to n of the targets beside what a Bellman function says of their states,
// in the problem's own sign. Both are nil if the function has no fit for their stage.
func (t *Task) Compare(targets *Targets, bellman *Bellman, n int) (wanted, fitted []float64) {
	if bellman.Learned != nil {
		return t.compareNeighbours(bellman, n)
	}
	value, n := bellman.value(targets.Stage), min(n, len(targets.Values))
	if value == nil || n == 0 {
		return nil, nil
	}
	fitted = value.at(targets.Features, n)
	floats.Scale(t.Model.Sign(), fitted)
	return floats.ScaleTo(make([]float64, n), t.Model.Sign(), targets.Values[:n]), fitted
}
