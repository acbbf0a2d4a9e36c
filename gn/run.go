package gn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gnrun/internal/expr"
)

// checkEvery is how much work is done between looks at the context: about a millisecond's.
const checkEvery = 1 << 16

// A RunError is a failed evaluation. It names the expression, the token and the step.
// It wraps the error of a Go function, if that was the cause.
type RunError struct {
	Step  int64
	fault *expr.Fault
}

func (e *RunError) Error() string { return e.fault.Error() }

// Unwrap returns the fault's diagnostic and cause.
func (e *RunError) Unwrap() []error { return e.fault.Unwrap() }

// tooManyTokens is the panic that gives up a step whose splits would exhaust memory.
type tooManyTokens struct{}

// Step takes the next step that is not skipped, and reports whether there may be more.
// If ctx is cancelled the run is Interrupted, and a later call continues it.
func (r *Run) Step(ctx context.Context) (more bool, err error) {
	err = r.drive(ctx, 1)
	return err == nil && r.ending == "", err
}

// Finish runs to the end. If ctx is cancelled, the result so far is Interrupted.
func (r *Run) Finish(ctx context.Context) (*Result, error) {
	if err := r.drive(ctx, unlimited); err != nil {
		return nil, err
	}
	return r.Result()
}

func (r *Run) drive(ctx context.Context, steps int64) (err error) {
	if r.ending == Interrupted && !r.torn {
		r.ending = ""
	}
	if r.failure != nil || r.ending != "" {
		return r.failure
	}
	r.env.Context = ctx
	lastID := r.lastID
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case tooManyTokens:
			r.undo()
			r.crowded, r.ending = true, Limit
		case *expr.Fault:
			if r.env.Reset(); ctx.Err() == nil || !errors.Is(cause, ctx.Err()) {
				err = r.located(cause)
			} else if r.ending, r.torn = Interrupted, r.committed; !r.torn {
				r.undo()
				r.lastID = lastID
			}
		default:
			panic(cause)
		}
		r.failure = err
	}()
	// Asking the context costs as much as a move, so a net with no Go functions asks only now and then.
	for check := int64(0); steps > 0 && r.ending == ""; steps-- {
		if work := r.moved + r.epoch + r.attempt + r.env.Work(); work >= check || r.undoable || r.trace != nil {
			if r.options.Progress != nil && (work >= check || r.undoable) && r.step >= 0 {
				r.options.Progress(Progress{r.step, r.clock.time(r.step), r.moved})
			}
			if work >= check {
				check = work + checkEvery
			}
			if ctx.Err() != nil {
				r.ending = Interrupted
				break
			}
		}
		next := r.next()
		if next == none {
			break
		}
		lastID = r.lastID
		r.advance(next)
		if r.trace != nil {
			if err := r.trace.flush(r); errors.Is(err, ErrSeenEnough) {
				r.trace = nil
			} else if err != nil {
				return err
			}
		}
	}
	if r.ending == "" {
		r.next() // so that the last step knows that it is the last
	}
	return nil
}

// located words a fault with the token and the step.
func (r *Run) located(fault *expr.Fault) error {
	if fault.Where != "" {
		fault.Message += " in " + fault.Where
	}
	if fault.Pos.Line == 0 && fault.Source.Given() {
		fault.Message += " (" + fault.Source.Text + ")"
	}
	if r.hand != nil {
		fault.Message += fmt.Sprintf(", for the token %s in %s", r.prog.names[r.hand.name], r.at.Name)
	}
	fault.Message += fmt.Sprintf(", at step %d", max(r.step, 0))
	return &RunError{r.step, fault}
}

// advance takes one step.
func (r *Run) advance(step int64) {
	r.step, r.committed = step, false
	r.epoch++
	r.spins++
	r.streams.journal = r.streams.journal[:0]
	if len(r.timers.heap) > 0 {
		r.ring()
	}
	if r.trace != nil {
		r.trace.reset()
	}
	if r.firing = r.firing[:0]; len(r.agenda.used) > 0 {
		r.firing = r.agenda.take(r.firing)
	}
	if r.options.EveryStep {
		r.fireAll()
	} else {
		r.fireDue()
	}
	if len(r.moves) > 0 {
		r.settle()
		r.commit()
		r.active = step
	}
	r.committed = true
	if len(r.dueEntries) > 0 {
		r.enter()
	}
	if r.stats != nil {
		r.stats.endStep(r)
	}
	r.crowded = r.crowded || r.live > r.maxTokens
	if r.stop.outdated {
		holds, seen := r.test(r.prog.stop)
		if r.stop.outdated = false; holds {
			r.ending = Condition
		}
		r.sleep(&r.stop, seen)
	}
}

// fireAll looks at everything in the net, whether or not anything has woken it.
func (r *Run) fireAll() {
	for i := range r.transitions {
		_, woken := slices.BinarySearch(r.firing, int32(i))
		r.forced = !woken
		r.fire(&r.transitions[i])
	}
	for i := range r.entries {
		r.wakeEntry(&r.entries[i])
	}
	r.stop.outdated = r.prog.stop != nil
}
