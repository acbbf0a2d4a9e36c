package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/transitions"
)

// An attempt is the outcome of one method on a problem.
type attempt struct {
	method   string
	solution *transitions.Solution // nil if it failed
	failure  error
	seconds  float64
}

// compare runs the methods one after another, so that their times can be compared.
func (c *solveCommand) compare(cmd *cobra.Command, p *ndp.Problem, jobs []*transitions.Job, options gn.RunOptions) error {
	var attempts []attempt
	var faults []error
	for _, job := range jobs {
		start := time.Now()
		s, err := c.solve(cmd, job, options)
		if s != nil && !s.Feasible && !s.Unfinished {
			err = ndp.ErrInfeasible
		}
		attempts = append(attempts, attempt{job.Method, s, err, time.Since(start).Seconds()})
		if cmd.Context().Err() != nil {
			break
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", job.Method, err))
		}
	}
	if out := cmd.OutOrStdout(); c.outputs.json {
		list := make([]any, len(attempts))
		for i, a := range attempts {
			list[i] = a.solution
			if a.solution == nil {
				list[i] = unsolved{p.Name, a.method, false, a.failure.Error()}
			}
		}
		faults = append(faults, printJSON(out, list))
	} else {
		printComparison(out, p, attempts)
	}
	c.outputs.plotLater(c.plot, func() []chart.Chart { return overlay(attempts) })
	return errors.Join(append(faults, writeOutput(c.csv, comparisonRows(attempts).writeCSV), cmd.Context().Err())...)
}

func printComparison(w io.Writer, p *ndp.Problem, attempts []attempt) {
	var best *transitions.Solution
	for _, a := range attempts {
		if s := a.solution; s != nil && s.Feasible && (best == nil || p.Sign()*s.Objective > p.Sign()*best.Objective) {
			best = s
		}
	}
	rows := [][]string{{"method", "objective", "iterations", "seconds"}}
	var figures [][]string
	for _, a := range attempts {
		s, seconds := a.solution, fmt.Sprintf("%.3f", a.seconds)
		if s == nil {
			rows = append(rows, []string{a.method, "–", "–", seconds, "no policy"})
			continue
		}
		remark := "breaks the constraints"
		if s == best {
			remark = "the best"
		} else if s.Feasible {
			remark = shortfall(p, s.Objective, best.Objective)
		}
		if s.Unfinished {
			remark += " (stopped early)"
		}
		rows = append(rows, []string{a.method, estimate(s.Objective, s.StdErr), grouped(s.Iterations), seconds, remark})
		if own := reportFigures(s); len(own) > 0 {
			figures = append(figures, headedRows(fold(assignments(own), pageWidth-30), a.method)...)
		}
	}
	fmt.Fprintf(w, "%s%s of each method's policy\n\n", titled(p.Name), objectiveTitle(p))
	printTable(w, "lrrrl", rows)
	if len(figures) > 0 {
		fmt.Fprint(w, "\nReports\n")
		printTable(w, "l", figures)
	}
}

func comparisonRows(attempts []attempt) grid {
	var rows [][]gn.Value
	for _, a := range attempts {
		row := []gn.Value{gn.Text(a.method), gn.Absent, gn.Absent, gn.Truth(false), gn.Absent, gn.Number(a.seconds)}
		if s := a.solution; s != nil {
			row[1], row[2], row[3], row[4] = gn.Number(s.Objective), gn.Number(s.StdErr), gn.Truth(s.Feasible), gn.Number(float64(s.Iterations))
		}
		rows = append(rows, row)
	}
	return grid{names: []string{"method", "objective", "stderr", "feasible", "iterations", "seconds"}, rows: slices.Values(rows)}
}

// overlay sets each method's objective against its time, and then draws the curves
// that share a title and axes in one panel.
func overlay(attempts []attempt) []chart.Chart {
	charts := []chart.Chart{{Kind: chart.Scatter, Title: "Objective and time taken", XLabel: "seconds", YLabel: "objective"}}
	var grids []chart.Chart
	for _, a := range attempts {
		s := a.solution
		if s == nil {
			continue
		}
		charts[0].Series = append(charts[0].Series, chart.Series{
			Name: a.method, X: []float64{a.seconds}, Y: []float64{s.Objective}, Error: []float64{z95 * s.StdErr},
		})
		for _, c := range s.Charts {
			if c.Kind == chart.Grid {
				c.Title = a.method + ": " + c.Title
				grids = append(grids, c)
				continue
			}
			series := c.Series
			i := slices.IndexFunc(charts, func(d chart.Chart) bool {
				return d.Kind == c.Kind && d.Title == c.Title && d.XLabel == c.XLabel && d.YLabel == c.YLabel
			})
			if i < 0 {
				c.Series = nil
				i = len(charts)
				charts = append(charts, c)
			}
			for len(charts[i].Series) < len(charts[0].Series)-1 { // a method keeps its colour
				charts[i].Series = append(charts[i].Series, chart.Series{})
			}
			for _, curve := range series {
				if len(series) > 1 {
					curve.Name = a.method + ": " + curve.Name
				} else {
					curve.Name = a.method
				}
				charts[i].Series = append(charts[i].Series, curve)
			}
		}
	}
	for i, c := range charts {
		if len(c.Series) == 1 { // a lone curve gets no legend
			charts[i].Title = c.Series[0].Name + ": " + c.Title
		}
	}
	return append(charts, grids...)
}
