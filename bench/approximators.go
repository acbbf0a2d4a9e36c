package main

import (
	"math"
	"slices"
	"strconv"

	"gnrun/ndp/approx"
)

// approximators runs the solver with each approximator and each guard, on the same problems and seeds.
func approximators(b *bench) error {
	optima, err := readOptima("testdata", "optima.json")
	if err != nil {
		return err
	}
	for _, name := range []string{"lqr", "van-de-vusse"} {
		starts, err := readOptima("testdata", name+"-starts.json")
		if err != nil {
			return err
		}
		optima = append(optima, optimum{Problem: name, Optimum: starts[0].Optimum}) // the problem's own start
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
			t := b.tally(shipped(o.Problem), o.Optimum, "--set", setting)
			row = append(row, shortBy(median(t.gaps))+" / "+shortBy(slices.Max(t.gaps)))
			if o.Problem == optima[0].Problem {
				seconds = median(t.seconds)
			}
		}
		cells(append(row, show(seconds, "s"))...)
	}
	return nil
}

// shortBy writes a gap of a tally, where 100 stands for no policy.
func shortBy(gap float64) string {
	if gap == 100 {
		return "none"
	}
	return strconv.FormatFloat(math.Round(1000*gap)/1000+0, 'f', 3, 64)
}
