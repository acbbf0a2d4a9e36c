package main

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"gnrun/gn"
	"gnrun/internal/sheet"
	"gnrun/ndp"
	"gnrun/transitions"
)

// Past these many rows a table is cut. --csv, --values and --json have them all.
const (
	maxStageRows = 101
	maxValueRows = 30
	maxTailRows  = 21 // of a run over an infinite horizon
)

func printSolution(w io.Writer, problem *ndp.Problem, s *transitions.Solution) {
	how := "Solved by " + s.Method + " in"
	if s.Unfinished {
		how = "The best policy so far, as " + s.Method + " was stopped after"
	} else if s.Evidence != nil && !s.Evidence.Converged {
		how = "Not converged: this is the best policy that " + s.Method + " found in"
	}
	fmt.Fprintf(w, "%s%s %s\n", titled(s.Problem.Name), how, counted(s.Iterations, "iteration"))
	if s.Evidence != nil && !s.Unfinished {
		fmt.Fprintln(w, evidence(s.Evidence))
	}
	if s.Result.Stuck() {
		printWaits(w, s.Result.Waits)
	}
	fmt.Fprintf(w, "\n%s\n", objectiveTitle(s.Problem))
	printTable(w, "l", scoreRows(s))
	if problem.FreeTime() {
		fmt.Fprintf(w, "\nFinal time: %s\n", digits(s.Problem.Step*float64(s.Problem.Stages), 7))
	}
	printCompared(w, s)

	if figures := reportFigures(s); len(figures) > 0 {
		fmt.Fprint(w, "\nReport\n")
		printTable(w, "l", fieldRows(figures))
	}
	if s.Values != nil {
		printRows(w, "Values and policy", valueRows(s), maxValueRows, "--values FILE")
		printTerminals(w, s)
	}
	// For a finite problem with noise, the policy above says more than one sampled run would.
	random := len(s.Problem.Noise) > 0 || s.Problem.Table != nil || mixed(s)
	if s.Trajectory != nil && (s.Values == nil || !random) {
		title, most := "Controls and states", maxStageRows
		if random {
			title += " of one random run"
		}
		if s.Problem.Stages == 0 {
			most = maxTailRows
		}
		printRows(w, title, profile(s), most, "--csv FILE")
	}
	printNotes(w, s.Result.Notes)
}

// printTerminals lists the terminal states of a problem given as CSV. That format does not declare
// them, so a misspelt state becomes one unnoticed.
func printTerminals(w io.Writer, s *transitions.Solution) {
	if s.Problem.Table == nil {
		return
	}
	var names []string
	for v := range s.Values {
		if v.Stage == 0 && v.Controls == nil {
			names = append(names, s.Problem.States[0].Value(v.State[0]).String())
		}
	}
	if more := len(names) - maxValueRows; more > 0 {
		names = append(names[:maxValueRows], fmt.Sprintf("and %d more", more))
	}
	if names != nil {
		fmt.Fprintf(w, "\nTaken as terminal: %s\n", strings.Join(names, ", "))
	}
}

// reportFigures are the plain numbers and texts that a method reports beside its solution.
func reportFigures(s *transitions.Solution) (figures []gn.Field) {
	for _, f := range s.Result.Report {
		_, number := f.Value.Number()
		_, text := f.Value.Text()
		if (number || text) && f.Name != "objective" && f.Name != "iterations" {
			figures = append(figures, f)
		}
	}
	return figures
}

func objectiveTitle(p *ndp.Problem) string {
	title := "Objective"
	if len(p.Noise) > 0 {
		title = "Expected objective"
	}
	if p.Minimize {
		return title + " (minimised)"
	}
	return title + " (maximised)"
}

// estimate writes a mean with its 95% interval.
func estimate(mean, stdErr float64) string {
	if stdErr == 0 {
		return digits(mean, 7)
	}
	return digits(mean, 6) + " ± " + digits(z95*stdErr, 2)
}

const z95 = 1.96

// digits writes x to n significant digits, with an exponent only if it is tiny or huge.
func digits(x float64, n int) string {
	if size := math.Abs(x); size >= math.Pow10(n-1) && size < 1e12 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x+0, 'g', n, 64)
}

func scoreRows(s *transitions.Solution) [][]string {
	own := ""
	if !s.Feasible {
		own = "breaks the constraints"
	} else if len(s.Problem.Constraints) > 0 {
		own = "meets the constraints"
	}
	rows := [][]string{{"this policy", estimate(s.Objective, s.StdErr), own}}
	add := func(name string, b *ndp.Score) {
		remark := "breaks " + strings.Join(b.Broken, " and ")
		if b.Feasible {
			remark = shortfall(s.Problem, b.Objective, s.Objective)
		} else if len(b.Broken) == 0 {
			remark = "leaves the model's domain"
		}
		rows = append(rows, []string{name, estimate(b.Objective, b.StdErr), remark})
	}
	if s.Initial != nil {
		add("the initial policy", s.Initial)
	}
	if b := s.Constant; b != nil && b.Trajectory != nil && len(b.Trajectory.Controls[0]) > 0 {
		var settings []string
		for j, c := range s.Problem.Controls {
			settings = append(settings, c.Name+" = "+cellText(c.Value(b.Trajectory.Controls[j][0]), 4))
		}
		add("best constant, "+strings.Join(settings, ", "), b)
	}
	if s.StdErr > 0 {
		rows[0][2] = strings.TrimPrefix(own+"; ± is the 95% interval", "; ")
	}
	return rows
}

// shortfall says how an objective compares with another.
func shortfall(p *ndp.Problem, objective, other float64) string {
	gap, word := p.Sign()*(other-objective), " worse"
	if gap < 0 {
		gap, word = -gap, " better"
	}
	switch {
	case gap <= 1e-7*math.Abs(other):
		return "the same"
	case objective*other <= 0 || gap > 10*math.Abs(other): // a percentage would mean nothing
		return digits(gap, 3) + word
	}
	return digits(100*gap/math.Abs(other), 3) + "%" + word
}

// A grid is a table that is printed or written as CSV. A row may be reused for the next.
type grid struct {
	names, units []string
	rows         iter.Seq[[]gn.Value]
}

func (g *grid) column(name, unit string) {
	g.names, g.units = append(g.names, name), append(g.units, unit)
}

func (g *grid) states(p *ndp.Problem) {
	for _, i := range p.Shown() {
		g.column(p.States[i].Name, p.States[i].Unit)
	}
}

func (g *grid) controls(p *ndp.Problem) {
	for _, c := range p.Controls {
		g.column(c.Name, c.Unit)
	}
}

// profile has a row for each stage: its controls, and the states at its start.
func profile(s *transitions.Solution) (g grid) {
	p, t, shown := s.Problem, s.Trajectory, s.Problem.Shown()
	g.column("stage", "")
	if p.Step > 0 {
		g.column("time", "")
	}
	g.controls(p)
	g.states(p)
	g.rows = func(yield func([]gn.Value) bool) {
		var row []gn.Value
		for k := 0; t != nil && k < len(t.States[0]); k++ {
			row = append(row[:0], gn.Number(float64(k)))
			if p.Step > 0 {
				time, _ := strconv.ParseFloat(digits(p.Step*float64(k), 14), 64) // 0.3, not 0.30000000000000004
				row = append(row, gn.Number(time))
			}
			for j, column := range t.Controls {
				control := gn.Absent // after the last stage
				if k < len(column) {
					control = p.Controls[j].Value(column[k])
				}
				row = append(row, control)
			}
			for _, i := range shown {
				row = append(row, p.States[i].Value(t.States[i][k]))
			}
			if !yield(row) {
				return
			}
		}
	}
	return g
}

// mixed reports whether a finite problem's policy chooses at random.
func mixed(s *transitions.Solution) bool {
	if s.Values != nil {
		for v := range s.Values {
			if v.Controls != nil {
				return v.Chances != nil
			}
		}
	}
	return false
}

// valueRows has a row for each state of a finite problem, and each choice of a random policy.
func valueRows(s *transitions.Solution) (g grid) {
	p, values := s.Problem, s.Values
	if values == nil {
		values = slices.Values([]transitions.StateValue(nil))
	}
	random := mixed(s)
	if p.Stages > 0 {
		g.column("stage", "")
	}
	g.states(p)
	g.column("value", "")
	g.controls(p)
	if random {
		g.column("probability", "")
	}
	g.rows = func(yield func([]gn.Value) bool) {
		var row []gn.Value
		for v := range values {
			row = row[:0]
			if p.Stages > 0 {
				row = append(row, gn.Number(float64(v.Stage)))
			}
			for i, x := range v.State {
				row = append(row, p.States[i].Value(x))
			}
			row = append(row, gn.Number(v.Value))
			choices := v.Chances
			if choices == nil {
				choices = []transitions.Chance{{Controls: v.Controls, Probability: 1}}
			}
			for _, choice := range choices {
				full := row
				for j, u := range choice.Controls {
					full = append(full, p.Controls[j].Value(u))
				}
				if random && choice.Controls != nil {
					full = append(full, gn.Number(choice.Probability))
				}
				for len(full) < len(g.names) {
					full = append(full, gn.Absent)
				}
				if !yield(full) {
					return
				}
			}
		}
	}
	return g
}

func cellText(v gn.Value, precision int) string {
	if x, ok := v.Number(); ok {
		return digits(x, precision)
	}
	text, _ := v.Text()
	return text
}

func printRows(w io.Writer, title string, g grid, most int, flag string) {
	rows := [][]string{g.names}
	if strings.Join(g.units, "") != "" {
		rows = append(rows, g.units)
	}
	n := 0
	for values := range g.rows {
		n++
		if n > most {
			break
		}
		row := make([]string, len(values))
		for i, v := range values {
			row[i] = cellText(v, 6)
		}
		rows = append(rows, row)
	}
	fmt.Fprintf(w, "\n%s\n", title)
	printTable(w, "r", rows)
	if n > most {
		fmt.Fprintf(w, "  and more: %s or --json gives them all\n", flag)
	}
}

func (g grid) writeCSV(w io.Writer) error {
	out := sheet.NewWriter(w)
	out.Text(g.names...)
	_ = out.EndRow() // Flush returns the first error
	for row := range g.rows {
		for _, v := range row {
			out.Value(v)
		}
		if out.EndRow() != nil {
			break
		}
	}
	return out.Flush()
}
