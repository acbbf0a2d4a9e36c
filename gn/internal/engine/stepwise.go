package engine

import (
	"gnrun/gn/internal/compile"
	"gnrun/internal/expr"
)

// stepwise evaluates a part that the clock changes only now and then, and if predicting, notes when.
func (r *Run) stepwise(s *compile.Stepwise) expr.Value {
	outer := r.seen.on & onFlow
	v := s.Eval(&r.env)
	r.seen.on = r.seen.on&^onFlow | outer | onStepwise
	if r.predicting && r.seen.on&onDraw == 0 {
		seen := r.seen
		r.predicting = false // its own stepwise parts have been predicted, and now count as constants
		seen.until(r.nextChange(s, seen.wake))
		r.seen, r.predicting = seen, true
	}
	return v
}

// nextChange returns the first later moment at which s may have another value, or limit if that comes first.
func (r *Run) nextChange(s *compile.Stepwise, limit int64) int64 {
	if limit == 0 {
		limit = compile.Never
	}
	now := r.clock.Time(r.now)
	period := expr.Period{Time: expr.Range{Low: now}, Step: expr.Range{Low: float64(r.now)}}
	changed := func(moment int64) bool {
		period.Time.High, period.Step.High = r.clock.Time(moment), float64(moment)
		if r.exact {
			period.Time.High = expr.AsWritten(period.Time.High)
		}
		return !s.Steady(&r.env, &period)
	}
	change := int64(compile.Never) // also if an operand is no number, which the clock cannot mend
	r.env.Try(func() {
		guess := int64(0)
		if s.Distance != nil {
			guess = r.clock.After(r.now, s.Distance(&r.env))
		}
		change = search(r.now, limit, guess, changed)
	})
	if r.exact && change < limit {
		change = max(change, r.clock.At(r.clock.Time(change)))
		if change-r.now < creep {
			r.creeper = s.Term
		}
	}
	return change
}

// search returns the first moment after lo at which changed holds, or hi if none before it does.
// A guess, if it is not 0, is often right or nearly so.
func search(lo, hi, guess int64, changed func(int64) bool) int64 {
	probe := func(moment int64) {
		switch {
		case moment <= lo || moment >= hi:
		case changed(moment):
			hi = moment
		default:
			lo = moment
		}
	}
	if guess != 0 {
		for _, offset := range [...]int64{0, -1, 1, -16, 16} {
			probe(guess + offset)
		}
	}
	probe(hi - 1)
	for hi-lo > 1 {
		probe(lo + (hi-lo)/2)
	}
	return hi
}
