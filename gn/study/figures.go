package study

import "gnrun/gn"

// figures flattens a run's statistics into measures, named after the functions that a report would call.
func figures(stats *gn.Stats) (fields []gn.Field) {
	add := func(owner, figure string, x float64) {
		fields = append(fields, gn.Field{Name: owner + "." + figure, Value: gn.Number(x)})
	}
	for _, p := range stats.Places {
		add(p.Name, "arrivals", float64(p.Arrivals))
		if p.PeakCount > 0 || len(p.Chars) == 0 { // a sink holds nothing
			add(p.Name, "mean_count", p.MeanCount)
			add(p.Name, "peak_count", float64(p.PeakCount))
		}
		if p.Stay != nil {
			add(p.Name, "mean_stay", p.Stay.Mean)
			add(p.Name, "p95_stay", p.Stay.P95)
		}
		for _, c := range p.Chars {
			add(p.Name, c.Name+".mean", c.Mean)
			add(p.Name, c.Name+".p95", c.P95)
		}
	}
	for _, t := range stats.Transitions {
		add(t.Name, "firings", float64(t.Firings))
	}
	return fields
}
