package transitions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gnrun/internal/chart"
	"gnrun/ndp/neuro"
	"gnrun/ndp/trial"
)

// mostEndlessStages is how much of an infinite horizon is drawn: two curves that switch often are a blur beyond it.
const mostEndlessStages = 40

// besideReplay draws a trial of a result's policy. Its plants are not those that the policy was chosen on.
func (l *lesson) besideReplay(r *neuro.Result) []chart.Chart {
	controller, err := l.Controller(r)
	if err != nil {
		return nil
	}
	tried, err := trial.Run(context.Background(), controller, trial.Options{Plants: trial.DrawnPlants, Seed: 1})
	if err != nil {
		return nil
	}
	policy, replay := tried.Outcomes[0], tried.Outcomes[1]
	var through []int // the plants on which neither failed
	for plant := range tried.Count {
		if policy.Objectives[plant] != nil && replay.Objectives[plant] != nil {
			through = append(through, plant)
		}
	}
	if len(through) == 0 {
		return nil
	}
	// The plant that is shown is the median one by what the policy gains, so it flatters neither.
	gap := func(plant int) float64 { return *policy.Objectives[plant] - *replay.Objectives[plant] }
	slices.SortStableFunc(through, func(a, b int) int { return cmp.Compare(gap(a), gap(b)) })
	typical, p, v := through[len(through)/2], controller.Problem(), l.controls[0]

	one := chart.Chart{Kind: chart.Steps, Title: replayTitle, XLabel: timeLabel(p), YLabel: v.label(), YNames: v.Labels}
	one.Note = fmt.Sprintf("On plant %d, a typical one, the policy gives %s, and replay %s.", typical+1, l.worth(*policy.Objectives[typical]), l.worth(*replay.Objectives[typical]))
	all := chart.Chart{Kind: chart.Scatter, Title: plantsTitle, XLabel: "plant", YLabel: objectiveLabel(p)}
	all.Note = fmt.Sprintf("The policy's mean is %s, and replay's %s. %s", l.mean(policy), l.mean(replay), disturbances(tried.Plants))
	for i, outcome := range []trial.Outcome{policy, replay} {
		controls := tried.Trajectory(i, typical).Controls[0]
		controls = controls[:min(len(controls), cmp.Or(p.Stages, mostEndlessStages))]
		one.Series = append(one.Series, chart.Series{Name: outcome.Name, X: times(p, 0, len(controls)+1), Y: v.plotted(controls)})
		dots := chart.Series{Name: outcome.Name}
		for plant, objective := range outcome.Objectives {
			if objective != nil {
				dots.X, dots.Y = append(dots.X, float64(plant+1)), append(dots.Y, *objective)
			}
		}
		all.Series = append(all.Series, dots)
	}
	return []chart.Chart{one, all}
}

// mean writes an outcome's mean objective, with what that hides.
func (l *lesson) mean(o trial.Outcome) string {
	var faults []string
	if o.Broken > 0 {
		faults = append(faults, "breaks a limit on "+counted(o.Broken, "plant"))
	}
	if o.Failed > 0 {
		faults = append(faults, "fails on "+counted(o.Failed, "plant"))
	}
	if o.Unfinished > 0 {
		faults = append(faults, "is cut off on "+counted(o.Unfinished, "plant"))
	}
	if faults == nil {
		return l.worth(o.Objective)
	}
	return l.worth(o.Objective) + " (it " + strings.Join(faults, " and ") + ")"
}

// disturbances says how a trial's plants differ from the model.
func disturbances(p trial.Plants) string {
	var ways []string
	for i, count := range []int{len(p.Starts), len(p.Parameters), len(p.Declared), len(p.Noise)} {
		if count > 0 {
			ways = append(ways, [...]string{"start", "parameters", "noise", "errors of measurement"}[i])
		}
	}
	if ways == nil {
		return "The plants are all like the model."
	}
	return "The plants differ in: " + strings.Join(ways, ", ") + "."
}
