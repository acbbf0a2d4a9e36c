package gn

import "slices"

// A transition is the state of a transition in a run.
type transition struct {
	inputs []*place // in the order in which they are taken
	join   *join
	wide   *wide
	quick  bool // see quick.go
	transitionDef
	sleeper
	activation int64 // the latest, plus one
	reopens    int64 // the step at which its arcs' capacities are next renewed
}

// A move is one token crossing one arc.
type move struct {
	token *token // what arrives: the token itself, or a copy
	left  *token // the token that leaves its place, on the last of its moves
	arc   *arc
	anew  bool // the token splits or unites, so it arrives with a new ID
	joins bool // it unites with the move before it
	// absorbed is set once it has united with another, which arrives for both.
	absorbed bool
}

// A verdict is a cell that was evaluated for a token, kept in case the token stays.
type verdict struct {
	arc   *arc
	holds bool
	seen  dependence
}

// rest puts a transition that has fired to sleep on what it awaits.
func (r *Run) rest(t *transition) {
	r.sleep(&t.sleeper, r.awaits)
	r.awaits = dependence{}
}

// fire decides where a transition's tokens go. It changes nothing that another transition reads.
func (r *Run) fire(t *transition) {
	if t.gated && !r.open(t) {
		if r.awaits.wake != 0 || t.alarm != 0 && !r.forced {
			r.rest(t)
		}
		return
	}
	if t.outdated {
		t.outdated = false
		for _, p := range t.holding() {
			p.forgetPlaces()
		}
	}
	if r.trace != nil {
		r.trace.begin(t)
	}
	if t.join != nil {
		r.fireJoin(t)
	} else {
		for _, p := range t.holding() {
			if p.ready > 0 {
				r.send(t, p, t.batch)
			}
		}
	}
	if r.awaits.any() || t.alarm != 0 {
		r.rest(t)
	}
}

// open reports whether a transition is active and its type holds, and renews its arcs' capacities.
func (r *Run) open(t *transition) bool {
	if t.typ != nil && !r.holds(t.typ) {
		return false
	}
	activation := r.step
	t.reopens = r.step + 1
	if t.window != nil {
		var active bool
		if activation, active, t.reopens = t.window.locate(r.clock, r.step); !active {
			if t.reopens < never && !r.forced && t.marked() {
				r.awaits.until(t.reopens)
			}
			return false
		}
	}
	for _, i := range t.counted {
		a := &r.arcs[i]
		if a.before, a.firing = a.crossed, r.epoch; t.activation != activation+1 {
			a.limit = a.crossed + a.capacity
		}
	}
	t.activation = activation + 1
	return true
}

func (r *Run) holds(t *typeDef) bool {
	if t.place != none {
		return r.places[t.place].ready > 0
	}
	for i := range t.parts {
		if r.holds(&t.parts[i]) != t.all {
			return !t.all
		}
	}
	return t.all
}

// marked reports whether the default type holds.
func (t *transition) marked() bool {
	if t.join != nil {
		return !slices.ContainsFunc(t.inputs, func(p *place) bool { return p.ready == 0 })
	}
	return slices.ContainsFunc(t.inputs, func(p *place) bool { return p.ready > 0 })
}

// send tries the ready tokens of one input, in order, until so many have left.
func (r *Run) send(t *transition, p *place, left int64) {
	p.shut = false
	for left > 0 {
		q, tok := &p.fresh, p.fresh.front()
		var known record
		if len(p.classes) > 0 || p.husks > 0 {
			q, tok, known = r.pick(t, p)
		}
		if tok == nil {
			break
		}
		r.taken, r.verdicts = r.taken[:0], r.verdicts[:0]
		if !r.route(t, p, tok) {
			r.stay(t, p, q, tok, refusal{record: known}, r.verdicts, 0)
			continue
		}
		q.pop(tok)
		last := len(r.taken) - 1
		for i, a := range r.taken {
			r.cross(a, tok, i == last, last > 0)
			if a.target != p {
				a.target.room--
			}
		}
		if left--; p.ready == 0 {
			break
		}
		r.checkGrowth()
	}
	if left == 0 && p.ready > 0 {
		r.agenda.add(t.index)
	}
	if len(r.stayed) > 0 {
		r.park()
	}
}

// route appends to r.taken the arcs that a token would take, and reports whether there are any.
func (r *Run) route(t *transition, p *place, tok *token) bool {
	r.take(p, tok)
	if r.trace != nil {
		r.trace.try(r, p, tok)
	}
	start, blocked := len(r.taken), false
	for i := range p.row {
		a := &p.row[i]
		free := a.clear() || r.free(t, a)
		holds := free || t.split == SplitAll
		if holds && a.when != nil {
			r.seen = dependence{}
			if holds = a.when(&r.env); !holds || t.weighs {
				r.verdicts = append(r.verdicts, verdict{a, holds, r.seen})
			}
		}
		if r.trace != nil {
			r.trace.cell(a, free || !holds && t.split == SplitAll, holds)
		}
		if holds {
			if r.taken, blocked = append(r.taken, a), blocked || !free; t.split == SplitFirst {
				break
			}
		}
	}
	if blocked {
		r.taken = r.taken[:start]
	}
	if r.trace != nil {
		r.trace.routed(r.taken[start:])
	}
	return len(r.taken) > start
}

// take makes tok the token at hand.
func (r *Run) take(p *place, tok *token) {
	r.at, r.hand, r.env.Chars = p, tok, &tok.chars
	r.attempt++
}

// clear is the usual case of free, small enough to inline.
func (a *arc) clear() bool { return a.crossed < a.limit && a.target.room > 0 }

// free reports whether an arc has capacity left and its output room. If not, it sees to it that
// the transition is woken when they have.
func (r *Run) free(t *transition, a *arc) bool {
	switch {
	case a.crossed >= a.limit:
		if a.capacity > 0 && t.reopens < never {
			r.awaits.until(t.reopens)
		}
		return false
	case a.target.room > 0 || a.target == a.source:
		return true
	}
	a.target.wanted = true
	return a.target.hoped
}

// cross records a move. The token itself goes on its last one, unless it must still be seen
// where it is, unchanged, for the rest of the step.
func (r *Run) cross(a *arc, tok *token, last, split bool) {
	m := r.newMove(a, tok, split)
	if last {
		m.left = tok
		if a.source.ready--; a.source.merge {
			a.source.resident = nil
		}
	}
	if a.crossed++; !last || a.source.peeked || r.undoable {
		m.token = r.pool.clone(tok)
	}
}

// newMove fills a move in place: copying one in would stall on its small fields.
func (r *Run) newMove(a *arc, tok *token, split bool) *move {
	r.moves = append(r.moves, move{})
	m := &r.moves[len(r.moves)-1]
	m.token, m.arc, m.anew = tok, a, split
	return m
}

// checkGrowth gives up a step whose splits would exhaust memory before its end, where the limit is checked.
func (r *Run) checkGrowth() {
	if int64(len(r.moves)) > 2*r.maxTokens+overshoot {
		panic(tooManyTokens{})
	}
}
