package engine

import (
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/internal/expr"
)

// An entry is the state of an entry in a run.
type entry struct {
	compile.Entry
	sleeper
	target   *place
	due      int64
	brought  int64
	queued   bool
	rounding rounding
}

// wakeEntry has an entry looked at: in this step if its turn is still to come, or else in the next.
func (r *Run) wakeEntry(e *entry) {
	switch {
	case e.queued:
	case r.entering == nil:
		e.queued = true
		r.dueEntries = append(r.dueEntries, e.number)
	case e.number > r.entering.number:
		at, _ := slices.BinarySearch(r.dueEntries, e.number)
		e.queued = true
		r.dueEntries = slices.Insert(r.dueEntries, at, e.number)
	case e.due <= r.step+1 && e.brought < e.Count:
		r.sleep(&e.sleeper, dependence{wake: r.step + 1})
	}
}

// enter lets in the tokens that are due, entry by entry.
func (r *Run) enter() {
	if len(r.dueEntries) > 1 {
		slices.Sort(r.dueEntries)
	}
	for i := 0; i < len(r.dueEntries); i++ {
		e := &r.entries[r.dueEntries[i]]
		r.entering, e.queued = e, false
		r.sleep(&e.sleeper, r.bringDue(e))
	}
	r.entering, r.dueEntries = nil, r.dueEntries[:0]
}

// bringDue brings in an entry's due tokens, and returns what it then waits for.
func (r *Run) bringDue(e *entry) dependence {
	for e.brought < e.Count {
		switch {
		case e.due > r.step:
			return dependence{wake: e.due}
		case e.target.room <= 0 && e.target.Sink:
			return dependence{}
		case e.target.room <= 0:
			return dependence{on: onPlace}
		case e.exceedsLimit(r):
			r.overLimit, r.midStep, r.ending = true, true, Limit
			return dependence{}
		}
		if e.When != nil {
			if holds, seen := r.test(e.When); !holds {
				if e.target.Capacity != compile.Unlimited {
					seen.on |= onPlace
				}
				return seen
			}
		}
		r.bring(e)
	}
	return dependence{}
}

// exceedsLimit reports whether an entry would go so far past the limit on tokens that the step cannot be finished.
func (e *entry) exceedsLimit(r *Run) bool {
	coming := int64(1)
	if e.Every == nil && e.When == nil && e.Rows == nil {
		coming = min(e.Count-e.brought, e.target.room)
	}
	return r.tokenCount+coming > r.maxTokens+overshoot
}

// test evaluates a condition, and if it is false says what it waits for.
func (r *Run) test(c *compile.Condition) (bool, dependence) {
	r.token, r.seen = nil, dependence{}
	r.attempt++
	if c.Holds(&r.env) {
		return true, dependence{}
	}
	return false, r.predict(c.Holds, r.seen)
}

func (r *Run) bring(e *entry) {
	p, t := e.target, r.pool.get(e.Slots)
	r.arrivals++
	r.lastID++
	t.key, t.id, t.name, t.arrived, t.due = e.Rank|r.arrivals, r.lastID, e.Name, r.step, 0
	r.setToken(p, t)
	r.assign(t, e.Set[:len(e.Def.Chars)])
	if e.Rows != nil {
		for i, v := range e.Rows[e.brought].Values {
			if e.Columns[i].ID != compile.None && v != expr.Missing {
				r.write(t, &e.Columns[i], v)
			}
		}
	}
	r.assign(t, e.Set[len(e.Def.Chars):])
	r.scheduleNext(e)
	e.brought++
	r.lastActive = r.step
	if e.Count != compile.Unlimited {
		r.openSteps = 0
	}

	if own := p.resident; own != nil {
		if r.trace != nil {
			r.trace.addParent(own)
		}
		united := r.pool.clone(own)
		r.unite(united, t, p)
		united.id, united.due = t.id, 0
		r.pool.put(t)
		t = united
		r.setToken(p, t)
	}
	r.delay(p, t)
	if r.trace != nil {
		r.trace.arrive(r, p, t, e.Set, true)
	}
	if r.stats != nil {
		r.stats.entry(r, p, t)
	}
	if p.resident != nil {
		r.removeResident(p)
	}
	p.entered++
	r.tokenCount++
	r.admit(p, t)
	r.changed(p)
}

// scheduleNext sets when the token after the one at hand is due.
func (r *Run) scheduleNext(e *entry) {
	switch {
	case e.brought+1 == e.Count:
		return
	case e.Every != nil:
		r.attempt++
		e.due = min(r.step+r.measure(e.Every, &e.rounding), compile.Never)
	case e.When != nil:
		e.due = r.step + 1
	}
	if e.Rows != nil {
		e.due = max(e.due, e.Rows[e.brought+1].Due)
	}
}
