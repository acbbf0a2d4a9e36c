package main

import (
	"slices"
	"strconv"

	"gnrun/ndp/approx"
)

func init() { suites["approximators"] = approximators }

// approximators runs the solver with each approximator and each guard, on the same problems and seeds.
func approximators(b *bench) error {
	optima, err := readOptima("testdata", "optima.json")
	if err != nil {
		return err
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
	heading("Percent short of the optimum, median / worst of "+strconv.Itoa(b.seeds)+" seeds", append(columns, "Time")...)
	var first float64
	for _, setting := range settings {
		row, seconds := []string{"`" + setting + "`"}, 0.0
		for _, o := range optima {
			var t tally
			for seed := range b.seeds {
				r, err := b.solve(shipped(o.Problem), "--seed", strconv.Itoa(seed+1), "--set", setting).once()
				if t.add(r.figure("objective"), o.Optimum, err == nil); err == nil {
					seconds += r.seconds
				}
			}
			row = append(row, strconv.FormatFloat(median(t.gaps), 'f', 3, 64)+" / "+strconv.FormatFloat(slices.Max(t.gaps), 'f', 3, 64))
		}
		if first == 0 {
			first = seconds
		}
		cells(append(row, strconv.FormatFloat(seconds/first, 'f', 1, 64)+"×")...)
	}
	return nil
}
