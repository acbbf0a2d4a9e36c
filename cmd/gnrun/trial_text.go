package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/trial"
)

var trialNames = map[string]string{"policy": "this policy", "replay": "replay", "initial": "the initial policy"}

func printTrial(w io.Writer, p *ndp.Problem, r *trial.Result) {
	fmt.Fprintf(w, "%sTried on %s", titled(r.Problem), counted(r.Count, "plant"))
	if p.Stages == 0 && r.Stages > 0 {
		fmt.Fprintf(w, ", for %s", counted(r.Stages, "stage"))
	}
	fmt.Fprintln(w)
	printTable(w, "l", plantRows(p, &r.Plants))

	sense := "maximised"
	if p.Minimize {
		sense = "minimised"
	}
	fmt.Fprintf(w, "\nObjective (%s); ± is the 95%% interval of the mean\n", sense)
	printTable(w, "l", outcomeRows(p, r))
	if len(p.Constraints) > 0 {
		fmt.Fprint(w, "\nLimits\n")
		printTable(w, "l", limitRows(r))
	}
	if slices.ContainsFunc(r.Outcomes, func(o trial.Outcome) bool { return o.Failed > 0 }) {
		printNotes(w, []string{"a plant fails if it blows up, leaves the model's domain or gets no control; the objectives are of the others"})
	}
}

func percent(share float64) string { return digits(100*share, 3) + "%" }

// ends writes a range, with digits enough to tell its ends apart.
func ends(r []float64) string {
	if r[0] == r[1] {
		return "= " + digits(r[0], 7)
	}
	n := chart.Digits(r, 3)
	return digits(r[0], n) + " to " + digits(r[1], n)
}

func plantRows(p *ndp.Problem, plants *trial.Plants) (rows [][]string) {
	add := func(head string, parts []string) {
		if len(parts) > 0 {
			rows = append(rows, headedRows(fold(parts, pageWidth-16), head)...)
		}
	}
	spreads := func(all []trial.Spread) (parts []string) {
		for _, s := range all {
			if s.Range != nil {
				parts = append(parts, s.Name+" "+ends(s.Range))
			} else {
				parts = append(parts, s.Name+" ±"+percent(s.Share))
			}
		}
		return parts
	}
	var errors, steps []string
	for _, n := range plants.Noise {
		switch {
		case n.Deviation > 0:
			errors = append(errors, n.Name+" "+digits(n.Deviation, 7))
		case n.Most > 0:
			errors = append(errors, n.Name+" "+percent(n.Share)+" up to "+digits(n.Most, 2))
		default:
			errors = append(errors, n.Name+" "+percent(n.Share))
		}
	}
	for _, s := range plants.Steps {
		change, clock := "up by "+percent(s.Share), "stage"
		if s.To != nil {
			change = "to " + digits(*s.To, 7)
		} else if s.Share < 0 {
			change = "down by " + percent(math.Abs(s.Share))
		}
		if p.Step > 0 {
			clock = "time"
		}
		steps = append(steps, strings.Join([]string{s.Name, change, "at", clock, digits(*s.Time, 6)}, " "))
	}
	add("set", plants.Set)
	add("parameters", spreads(plants.Parameters))
	add("own noise", plants.Declared)
	add("starts", spreads(plants.Starts))
	add("sensor noise", errors)
	add("steps", steps)
	if rows == nil {
		add("all are", []string{"just as the model says"})
	}
	return rows
}

func outcomeRows(p *ndp.Problem, r *trial.Result) [][]string {
	rows, own := [][]string{{"", "mean", "worst", "best"}}, r.Outcomes[0]
	for i, o := range r.Outcomes {
		row := []string{trialNames[o.Name], "–", "–", "–"}
		if o.Summary != nil {
			row[1], row[2], row[3] = estimate(o.Objective, o.StdErr), digits(o.Worst, 5), digits(o.Best, 5)
		}
		var remarks []string
		if i > 0 && o.Failed+own.Failed == 0 {
			remarks = append(remarks, shortfall(p, o.Objective, own.Objective))
		}
		if i > 0 {
			remarks = append(remarks, "behind on "+counted(o.Behind, "plant"))
		}
		if o.Failed > 0 {
			remarks = append(remarks, grouped(o.Failed)+" failed")
		}
		if o.Unfinished > 0 {
			remarks = append(remarks, grouped(o.Unfinished)+" cut off before terminal")
		}
		rows = append(rows, append(row, strings.Join(remarks, "; ")))
	}
	return rows
}

func limitRows(r *trial.Result) [][]string {
	rows := [][]string{{"", "", "broken on", "mean excess", "worst excess"}}
	for c, limit := range r.Outcomes[0].Limits {
		excess := func(x float64) string {
			if limit.Bound == 0 {
				return digits(x, 3)
			}
			return digits(x, 3) + " (" + digits(100*x/limit.Bound, 2) + "%)"
		}
		name := limit.Name
		for _, o := range r.Outcomes {
			l := o.Limits[c]
			row := []string{name, trialNames[o.Name], strconv.Itoa(l.Broken) + " of " + strconv.Itoa(r.Count)}
			if l.Broken > 0 {
				row = append(row, excess(l.MeanExcess), excess(l.WorstExcess))
			}
			rows, name = append(rows, row), ""
		}
	}
	return rows
}
