package transitions

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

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
	c.Series = append(c.Series, chart.Series{Name: "the best", Style: chart.Bold, X: backups, Y: c.Series[best].Y})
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

// trial draws a result's policy beside a replay of the model's best controls, on disturbed plants.
func (l *lesson) trial(r *neuro.Result) []chart.Chart {
	trial, err := l.Try(context.Background(), r)
	if err != nil {
		return nil
	}
	var through []int // the plants on which neither failed
	for i := range trial.Replayed {
		if !trial.Followed[i].Failed && !trial.Replayed[i].Failed {
			through = append(through, i)
		}
	}
	if len(through) == 0 {
		return nil
	}
	m, v := trial.Model, l.controls[0]
	// The plant that is shown is the median one by what the policy gains, so it flatters neither.
	gained := func(i int) float64 { return trial.Followed[i].Gain - trial.Replayed[i].Gain }
	typical := slices.SortedStableFunc(slices.Values(through), func(a, b int) int { return cmp.Compare(gained(a), gained(b)) })[len(through)/2]

	one := chart.Chart{Kind: chart.Steps, Title: replayTitle, XLabel: timeLabel(&m.Problem), YLabel: v.label(), YNames: v.Labels}
	all := chart.Chart{Kind: chart.Scatter, Title: plantsTitle, XLabel: "plant", YLabel: objectiveLabel(l.problem)}
	var onTypical, onAll []any
	for i, runs := range [][]ndp.Run{trial.Followed, trial.Replayed} {
		name, controls := [...]string{"policy", "replay"}[i], m.Trajectory(&runs[typical]).Controls[0]
		one.Series = append(one.Series, chart.Series{Name: name, X: times(&m.Problem, 0, len(controls)+1), Y: v.plotted(controls)})
		objectives, broken := chart.Series{Name: name}, 0
		for plant := range runs {
			if slices.Contains(through, plant) {
				objectives.X, objectives.Y = append(objectives.X, float64(plant+1)), append(objectives.Y, m.Sign()*runs[plant].Gain)
			}
			if trial.Breaks(&runs[plant]) {
				broken++
			}
		}
		all.Series = append(all.Series, objectives)
		onTypical = append(onTypical, l.worth(m.Sign()*runs[typical].Gain))
		mean := l.worth(stat.Mean(objectives.Y, nil))
		if broken > 0 {
			mean += fmt.Sprintf(" (on %d of %d it fails or breaks a limit)", broken, len(runs))
		}
		onAll = append(onAll, mean)
	}
	one.Note = fmt.Sprintf("On plant %d, a typical one, ", typical+1) +
		fmt.Sprintf("the policy answers to what it measures and gives %s. Replaying the model's best controls gives %s.", onTypical...)
	all.Note = l.disturbances(r, trial) + fmt.Sprintf(" The policy's mean is %s, and replay's %s.", onAll...)
	return []chart.Chart{one, all}
}

// disturbances says how the plants of a result's trial differ from the model.
func (l *lesson) disturbances(r *neuro.Result, trial neuro.Trial) string {
	var ways []string
	start := trial.Model.Start()
	if slices.ContainsFunc(trial.Followed, func(r ndp.Run) bool { return !slices.Equal(r.States[:len(start)], start) }) {
		ways = append(ways, "start")
	}
	if len(trial.Model.Noise) > len(l.problem.Noise) {
		ways = append(ways, "parameters")
	}
	if len(l.problem.Noise) > 0 {
		ways = append(ways, "noise")
	}
	text := "The plants differ in their " + strings.Join(ways, " and ")
	if ways == nil {
		text = "The plants are all like the model"
	}
	if r.Plan != nil {
		text += ", and are measured with errors"
	}
	if l.problem.Stages == 0 {
		text += fmt.Sprintf(", and run for up to %d stages", neuro.TrialStages)
	}
	return text + "."
}
