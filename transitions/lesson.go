package transitions

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/neuro"
)

// The titles of the NDP page's charts. The tour in nets/ndp.gn.yaml names them.
const (
	problemTitle  = "The problem"
	controlsTitle = "Controls tried"
	statesTitle   = "States visited"
	valueTitle    = "The cost-to-go"
	equationTitle = "Bellman's equation"
	gainTitle     = "What the backups gain"
	decisionTitle = "One decision"
	fitTitle      = "The fit"
	errorTitle    = "Error of the fit"
	comparedTitle = "Policies compared"
	replayTitle   = "Policy beside replay"
	plantsTitle   = "On each plant"
)

// A lesson draws the results of a task's steps for one page. It remembers what keeps the page's
// redraws comparable. A chart that cannot be made is left out, as it must not end the run.
type lesson struct {
	*task
	problem          *ndp.Problem
	states, controls variables

	axes        []int          // the states to draw, the most telling first
	samples     *neuro.Samples // the latest
	climbs      [][]float64    // the objective of each of their paths, by backup
	fitRange    []float64      // of the chart of a tube's fit
	colourRange []float64      // of the cost-to-go over time
	errors      map[neuro.Phase][2][]float64
}

// shown puts a step's result on a token, with an offer of its charts, unless the step failed.
func (t *task) shown(contents any, err error, draw func(*lesson) []chart.Chart) (gn.Value, error) {
	offer := &chart.Offer{Draw: func(memory chart.Memory) []chart.Chart {
		if memory[t] == nil {
			p := &t.Model.Problem
			memory[t] = &lesson{task: t, problem: p, states: stateVariables(p), controls: controlVariables(p), errors: map[neuro.Phase][2][]float64{}}
		}
		return draw(memory[t].(*lesson))
	}}
	return wrapped(&neuroValue{t, contents, offer}, err)
}

// Offer gives a page the value's charts. One that was loaded from a snapshot has none.
func (d *neuroValue) Offer() *chart.Offer { return d.offer }

// among picks the counts at which a long series of steps is redrawn: so many for each doubling.
func among(count, perDoubling int) bool {
	return count%(1<<max(0, bits.Len(uint(count))-bits.Len(uint(perDoubling)))) == 0
}

// middle is the stage that is shown where only one can be.
func (l *lesson) middle() int { return l.problem.Stages / 2 }

func (l *lesson) worth(x float64) string { return amount(x, 5, l.problem.ObjectiveUnit) }

// see takes note of new samples. The first decide which states are drawn.
func (l *lesson) see(s *neuro.Samples) {
	if s != l.samples {
		l.samples, l.climbs = s, nil
	}
	if l.axes != nil {
		return
	}
	l.axes = slices.DeleteFunc(l.problem.Shown(), func(i int) bool { return i >= len(l.problem.OwnStates()) })
	if influences := l.Influences(s); influences != nil {
		slices.SortStableFunc(l.axes, func(a, b int) int { return cmp.Compare(influences[b], influences[a]) })
	}
}

// simulated draws what Z1 has made.
func (l *lesson) simulated(s *neuro.Samples) []chart.Chart {
	l.see(s)
	courses, best := l.Courses(s.Paths...)
	switch {
	case s.Phase == neuro.Searching:
		note := fmt.Sprintf("Update %d: %s, before any backup. %s", s.Update+1, counted(len(courses), "suboptimal run"), l.standing(courses[best]))
		return append(l.courseCharts(courses, courses[best], note), l.pathValues(courses, courses[best]))
	case s.Phase == neuro.Widening:
		centre, _ := l.Courses(s.Tube.Plan.Path)
		note := fmt.Sprintf("Update %d: %s around the best one, each on a plant that differs from the model.", s.Update+1, counted(len(courses), "path"))
		if len(courses) == 0 {
			note = fmt.Sprintf("Update %d: the best path. A decision looks to its end, so there is nothing to learn around it.", s.Update+1)
		}
		return slices.Concat(l.courseCharts(courses, centre[0], note), l.plannedValues(s.Tube.Plan), l.decision(s.Tube.Plan))
	case !among(s.Update+1, 4):
		return nil
	case l.problem.Stages == 0:
		return l.stateClouds(s)
	}
	var runs []neuro.Course
	for _, i := range chart.Spread(len(s.Runs), mostRuns) {
		runs = append(runs, neuro.Course{Trajectory: *l.Model.Trajectory(&s.Runs[i].Run)})
	}
	return l.runCharts(runs, nil, fmt.Sprintf("Update %d: %d of %s.", s.Update+1, len(runs), counted(len(s.Runs), "simulated run")))
}

func (l *lesson) standing(best neuro.Course) string {
	if !best.Feasible {
		return "None keeps the limits yet."
	}
	return "The best gives " + l.worth(best.Values[0]) + "." + l.noiseHeld()
}

// backedUp draws what Z2 has made of a Bellman function, after so many earlier backups on the samples.
func (l *lesson) backedUp(s *neuro.Samples, before *neuro.Bellman, after *neuro.Targets, earlier int) []chart.Chart {
	l.see(s)
	which := fmt.Sprintf("Update %d, backup %d", s.Update+1, earlier+1)
	if s.Phase == neuro.Sampling {
		return l.sampledBackup(s, after, which)
	}
	if len(s.Paths) == 0 {
		return nil
	}
	if earlier == 0 || len(before.Paths) != len(s.Paths) {
		before = &neuro.Bellman{Paths: s.Paths}
	}
	old, _ := l.Courses(before.Paths...)
	courses, best := l.Courses(after.Bellman.Paths...)
	if s.Phase == neuro.Widening {
		if after.Last {
			return nil // this round only ends the sweep
		}
		centre, _ := l.Courses(s.Tube.Plan.Path)
		gains := make([]float64, len(courses))
		for i := range gains {
			gains[i] = l.problem.Sign() * (courses[i].Values[0] - old[i].Values[0])
		}
		i := floats.MaxIdx(gains)
		note := fmt.Sprintf("%s: each of %s around the best one is made optimal for its own plant.", which, counted(len(courses), "path"))
		return append(l.courseCharts(courses, centre[0], note), l.pathEquation(old[i], courses[i], which+", on the path that gains most.")...)
	}
	if before.Polished != nil {
		polished, _ := l.Courses(before.Polished, after.Bellman.Polished)
		old[best], courses[best] = polished[0], polished[1]
	}
	l.climb(old, courses, earlier)
	// The first update is the one to watch closely, and the later ones only repeat it.
	watched := s.Update == 0 && among(earlier+1, 8) || s.Update < 4 && among(earlier+1, 1)
	if !watched && !after.Last {
		return nil
	}
	return slices.Concat(l.courseCharts(courses, courses[best], which+". "+l.standing(courses[best])),
		[]chart.Chart{l.pathValues(courses, courses[best]), l.climbChart(best)}, l.pathEquation(old[best], courses[best], which+", on the best path."))
}

func (l *lesson) sampledBackup(s *neuro.Samples, after *neuro.Targets, which string) (charts []chart.Chart) {
	if !among(s.Update+1, 4) {
		return nil
	}
	if after.Stage == l.middle() {
		charts = l.sampledEquation(s, after, which)
	}
	if l.problem.Stages > 0 && (after.Last || s.Update == 0 && among(l.problem.Stages-after.Stage, 4)) {
		charts = append(charts, l.sampledValues(after.Bellman, after.Stage, which)...)
	}
	return charts
}

// fitted draws what Z3 has made of a backup.
func (l *lesson) fitted(targets *neuro.Targets, fit *neuro.Bellman) []chart.Chart {
	switch {
	case targets.Plan != nil:
		return append(l.tubeFit(fit), l.plannedValues(fit.Learned)...)
	case targets.Stage != l.middle():
		return nil
	case l.problem.Stages == 0 && l.samples != nil && among(l.samples.Update+1, 4):
		return append(l.sampledFit(targets, fit), l.sampledValues(fit, 0, fmt.Sprintf("Update %d", l.samples.Update+1))...)
	}
	return l.sampledFit(targets, fit)
}

// judged draws the record that Z4 keeps.
func (l *lesson) judged(p *neuro.Performance) []chart.Chart {
	charts := []chart.Chart{convergenceChart(l.problem, p.First, p.History)}
	if p.Tube != nil {
		charts = append(charts, l.compared(p.Tube.Compared))
	}
	return charts
}

// concluded draws the answer.
func (l *lesson) concluded(r *neuro.Result) []chart.Chart {
	charts := l.besideReplay(r)
	if len(r.Compared) > 0 {
		charts = append(charts, l.compared(r.Compared))
	}
	switch {
	case l.samples == nil: // the page has seen none, so it has no axes
	case r.Plan != nil:
		charts = slices.Concat(charts, l.plannedValues(r.Plan), l.decision(r.Plan))
	case r.Bellman != nil && l.samples.Phase == neuro.Sampling:
		charts = append(charts, l.sampledValues(r.Bellman, 0, "The best policy")...)
	}
	return append(charts, resultCharts(l.problemOf(r), r.First, r.History, r.Score.Trajectory)...)
}
