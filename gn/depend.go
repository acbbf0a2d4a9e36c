package gn

import "gnrun/internal/expr"

// A dependence is what an evaluation looked at besides its token.
// The result stands, and need not be evaluated again, until one of those things changes.
type dependence struct {
	on   causes
	wake int64 // the first step at which the clock alone may change the result; 0 if it cannot
}

type causes uint8

const (
	onPlace causes = 1 << iota
	onDraw
	onDeadline // a comparison with the time, whose next change Run.foresee can find
)

func (d *dependence) until(step int64) {
	if step != 0 && (d.wake == 0 || step < d.wake) {
		d.wake = step
	}
}

func (d *dependence) any() bool { return d.on != 0 || d.wake != 0 }

func (d *dependence) add(other dependence) {
	d.on |= other.on
	d.until(other.wake)
}

func (r *Run) readPlace(i int32) *place {
	r.seen.on |= onPlace
	return &r.places[i]
}

func (r *Run) readStep() int64 {
	r.seen.until(r.step + 1)
	return r.step
}

// foresee completes the dependence of a condition that has just been evaluated with the token
// now at hand. Finding when a comparison with the time changes takes a search, so it is done
// in this second pass, and only for results that make something wait.
func (r *Run) foresee(holds func(*expr.Env) bool, d dependence) dependence {
	if d.on&(onDeadline|onDraw) != onDeadline {
		return d
	}
	r.seen, r.foreseeing = dependence{}, true
	r.attempt++
	r.env.Try(func() { holds(&r.env) }) // it fails, if at all, where it did before
	r.foreseeing = false
	r.attempt++
	return r.seen
}
