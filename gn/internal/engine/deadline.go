package engine

import (
	"math"

	"gnrun/gn/internal/compile"
	"gnrun/internal/expr"
)

// nextChange returns the first later step at which a deadline may have another value.
func (r *Run) nextChange(d *compile.Deadline) int64 {
	now, first := r.step, int64(compile.Never)
	cross := func(moving, level compile.Read) {
		r.step = now
		at, from := level(&r.env), moving(&r.env)
		side, _ := expr.Order(from, at)
		x, _ := from.Number()
		y, _ := at.Number()
		first = search(now, first, now+r.clock.Steps(math.Abs(y-x)), func(step int64) bool {
			r.step = step
			order, _ := expr.Order(moving(&r.env), at)
			return order != side
		})
	}
	fault := r.env.Try(func() {
		for _, lap := range d.Periods {
			cross(lap, lap)
		}
		for _, level := range d.Levels {
			cross(d.Moving, level)
		}
	})
	r.step = now
	if fault != nil {
		return now + 1
	}
	return first
}

// search returns the first step between lo and hi at which crossed holds, or hi. The guess is usually right.
func search(lo, hi, guess int64, crossed func(int64) bool) int64 {
	if !crossed(hi - 1) {
		return hi
	}
	hi--
	for probe := guess; hi-lo > 1; probe = lo + (hi-lo)/2 {
		if lo == guess {
			probe = lo + 1
		} else if hi == guess {
			probe = hi - 1
		}
		probe = min(probe, hi-1)
		if crossed(probe) {
			hi = probe
		} else {
			lo = probe
		}
	}
	return hi
}
