package study

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/chart"
)

// maxCharts keeps a page of charts legible when the statistics are among the measures.
const maxCharts = 12

// Charts gives a chart for each of the first measures, with its intervals as error bars. After a
// sweep it runs along the first parameter, with a curve for each setting of the others. Without a
// sweep it shows the estimate settling as replications are added.
func (r *Result) Charts() []chart.Chart {
	var charts []chart.Chart
	for i, name := range r.Measures[:min(len(r.Measures), maxCharts)] {
		c := chart.Chart{Kind: chart.Line, Title: name, YLabel: "mean, with 95% interval"}
		if len(r.Sweep) > 0 {
			c.XLabel, c.Series = r.alongSweep(i)
		} else {
			c.XLabel, c.Series = "replications", []chart.Series{settling(r.Settings[0].Runs, name)}
		}
		if len(r.Settings[0].Runs) == 1 {
			c.YLabel = ""
		}
		charts = append(charts, c)
	}
	return charts
}

func (r *Result) alongSweep(measure int) (xlabel string, curves []chart.Series) {
	axis := r.Sweep[0]
	xs, numeric := gn.List(axis.Values...).Numbers()
	xlabel = axis.Name
	if !numeric {
		key := make([]string, len(axis.Values))
		xs = make([]float64, len(axis.Values))
		for i, v := range axis.Values {
			xs[i], key[i] = float64(i+1), fmt.Sprintf("%d: %s", i+1, v.Short())
		}
		xlabel += " (" + strings.Join(key, ", ") + ")"
	}
	curves = make([]chart.Series, len(r.Settings)/len(xs))
	for i, s := range r.Settings {
		curve := &curves[i%len(curves)]
		curve.Name = label(s.Params[1:])
		plot(curve, xs[i/len(curves)], s.Estimates[measure])
	}
	return xlabel, curves
}

func settling(runs []Replication, name string) (curve chart.Series) {
	var sample []gn.Value
	for _, run := range runs {
		if i := slices.IndexFunc(run.Values, func(f gn.Field) bool { return f.Name == name }); i >= 0 {
			sample = append(sample, run.Values[i].Value)
		}
	}
	// The intervals of the first few runs are so wide that they would flatten the rest.
	const points, fewest = 20, 4
	for n := len(sample); n >= min(fewest, len(sample)) && n > 0; n -= (len(sample) + points - 1) / points {
		plot(&curve, float64(n), estimate(sample[:n]))
	}
	return curve
}

// plot adds a point, keeping the curve in order of x.
func plot(curve *chart.Series, x float64, e Estimate) {
	if e.Runs == 0 {
		return
	}
	half := e.Margin()
	if math.IsNaN(half) {
		half = 0
	}
	i, _ := slices.BinarySearch(curve.X, x)
	curve.X, curve.Y, curve.Error = slices.Insert(curve.X, i, x), slices.Insert(curve.Y, i, e.Mean), slices.Insert(curve.Error, i, half)
}
