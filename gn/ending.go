package gn

import "slices"

// maxSpins is how many steps a run with no last step may take without a finite entry bringing a token.
const maxSpins = 10_000_000

// overshoot is how far past its limit on tokens a run may go in order to finish a step.
const overshoot = 1 << 20

// next returns the next step in which something may happen. If there is none, it ends the run.
func (r *Run) next() int64 {
	next := r.step + 1
	if len(r.agenda.used) == 0 && len(r.dueEntries) == 0 && r.step >= 0 {
		if next = r.nextTimer(); next < never && r.options.EveryStep {
			next = r.step + 1
		}
	}
	switch {
	case r.crowded && r.step < r.last:
		r.ending = Limit
	case next >= never && r.bound == "":
		r.ending = Quiet
	case next > r.last || next >= never:
		// It takes one step without a move to show that a net is quiet.
		if r.ending = Quiet; max(r.active+1, r.expired) >= r.last || r.pending() {
			r.step, r.ending = max(r.step, r.last), r.bound
		}
	case r.spins >= maxSpins && r.bound == "":
		r.ending = Limit
	default:
		return next
	}
	return none
}

// pending reports whether anything might still happen after the last step. For waiting tokens it
// looks at the marking and not at their timers, which depend on what happens to have been cached.
func (r *Run) pending() bool {
	if len(r.dueEntries) > 0 || slices.ContainsFunc(r.timers.heap, func(e keyed[timer]) bool {
		return !r.outdated(e) && (e.item.kind != aTransition || e.item.token != nil && e.item.token.delayed)
	}) {
		return true
	}
	v := r.view(r.prog.layout)
	v.step = r.last
	for i := range r.transitions {
		if t := &r.transitions[i]; t.marked() && (t.typ == nil || r.holds(t.typ)) && v.mayStir(t) {
			return true
		}
	}
	return false
}

// mayStir reports whether a window, the clock or a draw might yet let t move a token. r must be a view.
func (r *Run) mayStir(t *transition) bool {
	reopens := false
	if t.window != nil {
		_, active, next := t.window.locate(r.clock, r.step)
		if reopens = next < never; !active && !reopens {
			return false
		}
	}
	if t.draws { // evaluating it might ask a person, or do heavy work
		return reopens || t.clocked || r.agenda.has(t.index)
	}
	if !reopens && !t.clocked {
		return false
	}
	for _, p := range t.inputs {
		for _, tok := range r.contents(p) {
			for i := range p.row {
				if a := &p.row[i]; r.mayCross(t, a, tok, reopens) {
					return true
				}
			}
		}
	}
	return false
}

func (r *Run) mayCross(t *transition, a *arc, tok *token, reopens bool) bool {
	full := a.capacity == 0 || a.target.room <= 0 && a.target != a.source
	if full && t.split != SplitAll && t.join == nil {
		return false
	}
	if a.when == nil {
		return reopens
	}
	may := true
	r.take(a.source, tok)
	r.env.Try(func() {
		r.seen = dependence{}
		may = a.when(&r.env) && reopens || r.foresee(a.when, r.seen).wake != 0
	})
	return may
}
