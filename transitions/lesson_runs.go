package transitions

import (
	"fmt"
	"math"
	"slices"

	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/neuro"
)

// The most that a chart of runs shows. It is redrawn many times, and a page must stay small.
const mostRuns, mostRunPoints, mostControls, mostDots = 24, 120, 3, 200

// courseCharts draws paths under the best one.
func (l *lesson) courseCharts(courses []neuro.Course, best neuro.Course, note string) []chart.Chart {
	return l.runCharts(chart.Pick(courses, chart.Spread(len(courses), mostRuns)), &best, note)
}

// runCharts draws the first few controls and one state of some runs, and of the best unless it is nil.
func (l *lesson) runCharts(runs []neuro.Course, best *neuro.Course, note string) []chart.Chart {
	bundle := func(kind chart.Kind, title string, v variable, column func(*neuro.Course) []float64) chart.Chart {
		c := chart.Chart{Kind: v.drawnAs(kind), Title: title, XLabel: timeLabel(l.problem), YLabel: v.label(), YNames: v.Labels}
		add := func(name string, style chart.Style, run *neuro.Course) {
			s := chart.Series{Name: name, Style: style, X: times(l.problem, run.First, len(run.States[0])), Y: v.plotted(column(run))}
			c.Series = append(c.Series, s.Thinned(mostRunPoints))
		}
		for i := range runs {
			add("simulated", chart.Thin, &runs[i])
		}
		if best != nil {
			add("the best", chart.Bold, best)
		}
		return c
	}
	var charts []chart.Chart
	for j, v := range l.controls[:min(len(l.controls), mostControls)] {
		title := controlsTitle
		if j > 0 {
			title += ": " + v.name
		}
		charts = append(charts, bundle(chart.Steps, title, v, func(c *neuro.Course) []float64 { return c.Controls[j] }))
	}
	charts[0].Note = note
	// The first of the axes is on the picture of the cost-to-go.
	i := l.axes[min(1, len(l.axes)-1)]
	return append(charts, bundle(chart.Line, statesTitle, l.states[i], func(c *neuro.Course) []float64 { return c.States[i] }))
}

// climb notes the objective of each path before and after a backup. One that breaks a limit has none.
func (l *lesson) climb(before, after []neuro.Course, earlier int) {
	if l.climbs == nil {
		for range after {
			l.climbs = append(l.climbs, slices.Repeat([]float64{math.NaN()}, earlier))
		}
		l.climb(nil, before, earlier)
	}
	for i, c := range after {
		objective := c.Values[0]
		if !c.Feasible {
			objective = math.NaN()
		}
		l.climbs[i] = append(l.climbs[i], objective)
	}
}

func (l *lesson) climbChart(best int) chart.Chart {
	c := chart.Chart{Kind: chart.Line, Title: gainTitle, XLabel: "backup", YLabel: objectiveLabel(l.problem)}
	c.Note = fmt.Sprintf("Update %d. Paths that start apart and end level have found the same optimum.", l.samples.Update+1)
	if len(l.problem.Constraints) > 0 {
		c.Note += " A path is drawn only while it keeps the limits."
	}
	backups := counting(0, len(l.climbs[0]))
	for _, objectives := range l.climbs {
		c.Series = append(c.Series, chart.Series{Name: "each path", Style: chart.Thin, X: backups, Y: chart.Rounded(objectives, 6)})
	}
	c.Series = append(c.Series, chart.Series{Name: "the one now best", Style: chart.Bold, X: backups, Y: c.Series[best].Y})
	return c
}

// stateClouds draws the samples of an infinite horizon, which are states with no time.
func (l *lesson) stateClouds(s *neuro.Samples) []chart.Chart {
	states := make(ndp.Columns, len(l.states))
	var controls []float64
	for _, run := range chart.Pick(s.Runs, chart.Spread(len(s.Runs), mostDots)) {
		if len(run.Controls) > 0 {
			controls = append(controls, run.Controls[0])
			for i := range states {
				states[i] = append(states[i], run.States[i])
			}
		}
	}
	across := l.states[l.axes[0]]
	cloud := func(title string, up variable, ys []float64) chart.Chart {
		return chart.Chart{
			Kind: chart.Scatter, Title: title, XLabel: across.label(), YLabel: up.label(), XNames: across.Labels, YNames: up.Labels,
			Series: []chart.Series{{X: across.plotted(states[l.axes[0]]), Y: up.plotted(ys)}},
		}
	}
	charts := []chart.Chart{cloud(controlsTitle, l.controls[0], controls)}
	charts[0].Note = fmt.Sprintf("Update %d: %d of the %d states visited, each with the control that was applied there.", s.Update+1, len(controls), len(s.Runs))
	if len(l.axes) > 1 {
		charts = append(charts, cloud(statesTitle, l.states[l.axes[1]], states[l.axes[1]]))
	}
	return charts
}
