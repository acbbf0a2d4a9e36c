package gn

import (
	"errors"

	"gnrun/internal/expr"
)

// errNoObservation is the cause of a fault in a statistic of an empty sample.
// The net is not at fault, so the report goes on without that line.
var errNoObservation = errors.New("no observation")

// statisticFuncs are the functions through which a report reads the run's statistics.
func statisticFuncs() map[string]netFunc {
	funcs := map[string]netFunc{
		"arrivals": statistic("arrivals(place)", "p", func(r *Run, a *netCall) float64 {
			return float64(r.stats.Places[a.places[0]].Arrivals)
		}),
		"mean_count": statistic("mean_count(place)", "p", func(r *Run, a *netCall) float64 {
			mean, _ := r.stats.counts(a.places[0], r.step)
			return mean
		}),
		"peak_count": statistic("peak_count(place)", "p", func(r *Run, a *netCall) float64 {
			_, peak := r.stats.counts(a.places[0], r.step)
			return float64(peak)
		}),
		"firings": statistic("firings(transition)", "t", func(r *Run, a *netCall) float64 {
			return float64(r.stats.Firings[a.transition])
		}),
		"mean_stay": statistic("mean_stay(place)", "p", func(r *Run, a *netCall) float64 { return a.stay(r).summary().Mean }),
		"stay_percentile": statistic("stay_percentile(place, percent)", "pn", func(r *Run, a *netCall) float64 {
			return a.percentile(r, a.stay(r))
		}),
		"percentile_of": statistic("percentile_of(sink.characteristic, percent)", "fn", func(r *Run, a *netCall) float64 {
			return a.percentile(r, a.dropped(r))
		}),
		"sum_of": statistic("sum_of(sink.characteristic)", "f", func(r *Run, a *netCall) float64 {
			if s := r.stats.Places[a.places[0]].Chars[r.prog.chars[a.char].name]; s != nil {
				return s.Sum
			}
			return 0
		}),
	}
	for name, of := range map[string]func(Summary) float64{
		"mean_of": func(s Summary) float64 { return s.Mean }, "sd_of": func(s Summary) float64 { return s.SD },
		"min_of": func(s Summary) float64 { return s.Min }, "max_of": func(s Summary) float64 { return s.Max },
	} {
		funcs[name] = statistic(name+"(sink.characteristic)", "f", func(r *Run, a *netCall) float64 { return of(a.dropped(r).summary()) })
	}
	return funcs
}

func statistic(usage, args string, value func(*Run, *netCall) float64) netFunc {
	return netFunc{usage, args, func(s *scope, a *netCall) *expr.Term {
		switch s.owned = true; {
		case !s.owner.after && !s.owner.unused:
			return a.binder.Fail(a.node, "statistics can be read only in report", "%s has no value", a.node.Name)
		case args[0] == 'f' && !s.places[a.places[0]].sink:
			return a.binder.Fail(a.node, "make it one with sink: true, or read its tokens with tokens(place)",
				"%s is not a sink", s.places[a.places[0]].Name)
		}
		s.readsStats = true
		return expr.Reading(expr.UsesPlaces, func(e *expr.Env) Value {
			if host(e).stats == nil {
				a.fail(nil, "this run gathers no statistics")
			}
			return Number(value(host(e), a))
		}, nil)
	}}
}

func (a *netCall) fail(cause error, format string, args ...any) {
	fault := a.binder.Fault(a.node, format, args...)
	fault.Cause, fault.Missing = cause, cause == errNoObservation
	panic(fault)
}

func (a *netCall) stay(r *Run) *sample {
	s := &r.stats.Places[a.places[0]].Stay
	if s.Count == 0 {
		a.fail(errNoObservation, "no token has left %s", r.places[a.places[0]].Name)
	}
	return s
}

func (a *netCall) dropped(r *Run) *sample {
	name := r.prog.chars[a.char].name
	s := r.stats.Places[a.places[0]].Chars[name]
	if s == nil {
		a.fail(errNoObservation, "no token with a number for %s has reached %s", name, r.places[a.places[0]].Name)
	}
	return s
}

func (a *netCall) percentile(r *Run, s *sample) float64 {
	percent := a.number.Number()(&r.env)
	if percent < 0 || percent > 100 {
		a.fail(nil, "got %v, want a percentage from 0 to 100", percent)
	}
	return s.percentiles(percent)[0]
}
