package main

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"gnrun/gn"
)

func printStats(w io.Writer, stats *gn.Stats) {
	places := [][]string{{"place", "arrivals", "mean count", "peak", "mean stay", "50%", "90%", "95%", "99%", "longest"}}
	sinks := [][]string{{"at sink", "tokens", "mean", "sd", "least", "50%", "90%", "95%", "99%", "most"}}
	transitions := [][]string{{"transition", "firings"}}
	// With a small tick, passing through a place takes a tiny time, which is shown as ≈0.
	const slight = 1e-5
	longest := 0.0
	for _, p := range stats.Places {
		if p.Stay != nil {
			longest = max(longest, p.Stay.Mean)
		}
	}
	for _, p := range stats.Places {
		row := []string{p.Name, grouped(p.Arrivals), significant(slight, p.MeanCount)[0], grouped(p.PeakCount)}
		if s := p.Stay; s != nil {
			row = append(row, significant(slight*longest, s.Mean, s.P50, s.P90, s.P95, s.P99, s.Max)...)
		}
		places = append(places, row)
		for _, c := range p.Chars {
			row := []string{p.Name + "." + c.Name, grouped(c.Count)}
			sinks = append(sinks, append(row, significant(0, c.Mean, c.SD, c.Min, c.P50, c.P90, c.P95, c.P99, c.Max)...))
		}
	}
	for _, t := range stats.Transitions {
		transitions = append(transitions, []string{t.Name, grouped(t.Firings)})
	}
	resources := [][]string{{"resource", "capacity", "mean busy", "utilisation", "peak"}}
	for _, whole := range stats.Resources {
		for _, r := range append([]gn.ResourceStats{whole}, whole.Pools[:min(len(whole.Pools), maxPlaces)]...) {
			row := append([]string{r.Name}, significant(0, r.MeanCapacity, r.MeanBusy, r.Utilisation)...)
			resources = append(resources, append(row, grouped(r.PeakBusy)))
		}
	}
	fmt.Fprintf(w, "\nStatistics from time %s to %s", rounded(stats.From), rounded(stats.To))
	for _, rows := range [][][]string{places, resources, sinks, transitions} {
		if len(rows) > 1 {
			fmt.Fprintln(w)
			printTable(w, "lr", rows)
		}
	}
}

// significant writes numbers to four digits, since one run's statistics are no more precise.
func significant(negligible float64, xs ...float64) []string {
	cells := make([]string, len(xs))
	for i, x := range xs {
		switch size := math.Abs(x); {
		case size > 0 && size < negligible:
			cells[i] = "≈0"
		case size >= 1000 && size < 1e15:
			cells[i] = strconv.FormatFloat(x, 'f', 0, 64)
		default:
			cells[i] = strconv.FormatFloat(x, 'g', 4, 64)
		}
	}
	return cells
}
