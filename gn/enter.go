package gn

import "slices"

// An entry is the state of an entry in a run.
type entry struct {
	entryDef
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
		e.queued, r.dueEntries = true, append(r.dueEntries, e.number)
	case e.number > r.entering.number:
		at, _ := slices.BinarySearch(r.dueEntries, e.number)
		e.queued, r.dueEntries = true, slices.Insert(r.dueEntries, at, e.number)
	case e.due <= r.step+1 && e.brought < e.count:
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
		r.sleep(&e.sleeper, r.serve(e))
	}
	r.entering, r.dueEntries = nil, r.dueEntries[:0]
}

// serve brings in an entry's due tokens, and returns what it then waits for.
func (r *Run) serve(e *entry) dependence {
	for e.brought < e.count {
		switch {
		case e.due > r.step:
			return dependence{wake: e.due}
		case e.target.room <= 0 && e.target.sink:
			return dependence{}
		case e.target.room <= 0:
			return dependence{on: onPlace}
		case e.floods(r):
			r.crowded, r.torn, r.ending = true, true, Limit
			return dependence{}
		}
		if e.when != nil {
			if holds, seen := r.test(e.when); !holds {
				if e.target.capacity != unlimited {
					seen.on |= onPlace
				}
				return seen
			}
		}
		r.bring(e)
	}
	return dependence{}
}

// floods reports whether an entry would go so far past the limit on tokens that the step cannot be finished.
func (e *entry) floods(r *Run) bool {
	coming := int64(1)
	if e.every == nil && e.when == nil && e.rows == nil {
		coming = min(e.count-e.brought, e.target.room)
	}
	return r.live+coming > r.maxTokens+overshoot
}

// test evaluates a condition, and if it is false says what it waits for.
func (r *Run) test(c *condition) (bool, dependence) {
	r.hand, r.seen = nil, dependence{}
	r.attempt++
	if c.holds(&r.env) {
		return true, dependence{}
	}
	return false, r.foresee(c.holds, r.seen)
}

func (r *Run) bring(e *entry) {
	p, t := e.target, r.pool.get(e.slots)
	r.turn++
	r.lastID++
	t.key, t.id, t.name, t.came, t.due = e.rank|r.turn, r.lastID, e.name, r.step, 0
	r.take(p, t)
	r.assign(t, e.set[:len(e.Chars)])
	if e.rows != nil {
		for i, v := range e.rows[e.brought].values {
			if e.columns[i].id != none && v != Absent {
				r.write(t, &e.columns[i], v)
			}
		}
	}
	r.assign(t, e.set[len(e.Chars):])
	r.scheduleNext(e)
	e.brought++
	if r.active = r.step; e.count != unlimited {
		r.spins = 0
	}

	if own := p.resident; own != nil {
		if r.trace != nil {
			r.trace.descend(own)
		}
		united := r.pool.clone(own)
		r.unite(united, t, p)
		united.id, united.due = t.id, 0
		r.pool.put(t)
		t = united
		r.take(p, t)
	}
	r.delay(p, t)
	if r.trace != nil {
		r.trace.arrive(r, p, t, e.set, true)
	}
	if r.stats != nil {
		r.stats.entry(r, p, t)
	}
	if p.resident != nil {
		r.displace(p)
	}
	p.entered++
	r.live++
	r.admit(p, t)
	r.changed(p)
}

// scheduleNext sets when the token after the one at hand is due.
func (r *Run) scheduleNext(e *entry) {
	switch {
	case e.brought+1 == e.count:
		return
	case e.every != nil:
		r.attempt++
		e.due = min(r.step+r.measure(e.every, &e.rounding), never)
	case e.when != nil:
		e.due = r.step + 1
	}
	if e.rows != nil {
		e.due = max(e.due, e.rows[e.brought+1].due)
	}
}
