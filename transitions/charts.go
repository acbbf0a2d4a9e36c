package transitions

import (
	"slices"
	"strconv"

	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/neuro"
)

// charts shows how the policies improved, from the best suboptimal one on, and what the best one does.
func (t *task) charts(p *ndp.Problem, first float64, history []neuro.Update, run *ndp.Trajectory) []chart.Chart {
	convergence := chart.Chart{Kind: chart.Line, Title: "Convergence", XLabel: "policy update", YLabel: "objective"}
	each, best := chart.Series{Name: "each policy"}, chart.Series{Name: "best so far"}
	for i, update := range append([]neuro.Update{{Finished: true, Objective: first, Best: first}}, history...) {
		if update.Finished {
			each.X, each.Y = append(each.X, float64(i)), append(each.Y, update.Objective)
		}
		if update.Finished && i > 0 {
			best.X, best.Y = append(best.X, float64(i)), append(best.Y, update.Best)
		}
	}
	each.Y, best.Y = rounded(each.Y, 7), rounded(best.Y, 7)
	convergence.Series = []chart.Series{each}
	if len(best.X) > 0 {
		convergence.Series = append(convergence.Series, best)
	}
	return append([]chart.Chart{convergence}, profileCharts(p, run)...)
}

// profileCharts draws each control and state of a trajectory over time.
func profileCharts(p *ndp.Problem, t *ndp.Trajectory) []chart.Chart {
	const mostStages = 500 // the tail of an infinite horizon shows nothing new
	times, axis := make([]float64, min(len(t.States[0]), max(p.Stages, mostStages)+1)), "stage"
	for k := range times {
		times[k] = float64(k)
		if p.Step > 0 {
			times[k], axis = p.Step*float64(k), "time"
		}
	}
	times = rounded(times, 6)
	var charts []chart.Chart
	add := func(kind chart.Kind, role string, vs variables, columns ndp.Columns, n int) {
		for i, v := range vs {
			label := v.name
			if v.unit != "" {
				label += " (" + v.unit + ")"
			}
			values := columns[i][:n]
			c := chart.Chart{
				Kind: kind, Title: role + " " + v.name, XLabel: axis, YLabel: label,
				Series: []chart.Series{{Name: v.name, X: times, Y: chart.Rounded(values, chart.Digits(values, 5))}},
			}
			if len(v.Labels) > 0 {
				c.Kind, c.YNames, c.Series[0].Y = chart.Steps, v.Labels, chart.Ranks(values, v.Values)
			}
			charts = append(charts, c)
		}
	}
	add(chart.Steps, "Control", controlVariables(p), t.Controls, len(times)-1)
	states, columns := shownStates(p, t)
	add(chart.Line, "State", states, columns, len(times))
	return charts
}

// rounded keeps a few significant digits, which makes a trace several times smaller.
func rounded(xs []float64, digits int) []float64 {
	xs = slices.Clone(xs)
	var buffer [32]byte
	for i, x := range xs {
		xs[i], _ = strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', digits-1, 64)), 64)
	}
	return xs
}
