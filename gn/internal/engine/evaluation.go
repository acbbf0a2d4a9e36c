package engine

import "gnrun/internal/expr"

// evaluation is what an expression sees as it runs.
type evaluation struct {
	env        expr.Env
	token      *token // the token that its bare names read, or nil
	place      *place // where that token is
	seen       dependence
	attempt    int64 // changes whenever a named predicate may have another value
	predicting bool  // see predict
	memos      []memo
}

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
	onDeadline // a comparison with the time, whose next change Run.predict can find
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

// predict returns d, the dependence of a condition just evaluated, with the step at which its
// comparisons with the time next change. Finding that step takes a search, so it is done in this
// second evaluation, and only for a result that makes something wait.
func (r *Run) predict(holds func(*expr.Env) bool, d dependence) dependence {
	if d.on&(onDeadline|onDraw) != onDeadline {
		return d
	}
	r.seen, r.predicting = dependence{}, true
	r.attempt++
	r.env.Try(func() { holds(&r.env) }) // it fails, if at all, where it did before
	r.predicting = false
	r.attempt++
	return r.seen
}
