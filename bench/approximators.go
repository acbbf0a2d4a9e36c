package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gnrun/ndp/approx"
)

// approximators runs the solver with each approximator and each guard, on the same problems and seeds.
// They are problems for sampled backups, where the choice matters most.
func approximators(b *bench) error {
	var optima []optimum
	for _, name := range []string{"unstable", "cake", "exit", "portfolio", "stopping"} {
		o := optimum{Problem: name}
		text, err := os.ReadFile(samplingProblem(name))
		if err == nil {
			_, err = fmt.Sscanf(string(text), "# optimum: %g", &o.Optimum)
		}
		if err != nil {
			return err
		}
		optima = append(optima, o)
	}
	var settings []string
	for _, name := range approx.Names() {
		settings = append(settings, "net.approximator="+name)
	}
	settings = append(settings, "net.guard=hull", "net.guard=none")
	columns := []string{"`--set`"}
	for _, o := range optima {
		columns = append(columns, o.Problem)
	}
	heading("Percent short of the optimum, median / worst of "+strconv.Itoa(b.seeds)+" seeds", append(columns, "Time on "+optima[0].Problem)...)
	for _, setting := range settings {
		row, seconds := []string{"`" + setting + "`"}, math.NaN()
		for _, o := range optima {
			t := b.tally(samplingProblem(o.Problem), o.Optimum, "--set", setting)
			row = append(row, shortBy(median(t.gaps))+" / "+shortBy(slices.Max(t.gaps)))
			if o.Problem == optima[0].Problem {
				seconds = median(t.seconds)
			}
		}
		cells(append(row, show(seconds, "s"))...)
	}
	return nil
}

func samplingProblem(name string) string {
	return filepath.Join("transitions", "testdata", "sampling", name+".problem.yaml")
}

// shortBy writes a gap of a tally, where 100 stands for no policy, or one that has not converged.
func shortBy(gap float64) string {
	if gap == 100 {
		return "none"
	}
	return strconv.FormatFloat(math.Round(1000*gap)/1000+0, 'f', 2, 64)
}
