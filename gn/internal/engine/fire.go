package engine

import (
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/netdef"
)

// A transition is the state of a transition in a run.
type transition struct {
	inputs []*place // in the order in which they are taken
	join   *join
	wide   *wide
	quick  bool // see quick.go
	compile.Transition
	sleeper
	activation int64 // the number of its latest activation, plus one
	reopens    int64 // the step at which its arcs' capacities are next renewed
}

// A move is one token crossing one arc.
type move struct {
	token *token // what arrives: the token itself, or a copy
	left  *token // the token that leaves its place, on the last of its moves
	arc   *arc
	newID bool // the token splits or unites, so it arrives with a new ID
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

// suspend puts a transition that has fired to sleep on what it awaits.
func (r *Run) suspend(t *transition) {
	r.sleep(&t.sleeper, r.awaits)
	r.awaits = dependence{}
}

// fire decides where a transition's tokens go. It changes nothing that another transition reads.
func (r *Run) fire(t *transition) {
	if t.Conditional && !r.open(t) {
		if r.awaits.wake != 0 || t.alarm != 0 {
			r.suspend(t)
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
				r.send(t, p, t.Batch)
			}
		}
	}
	if r.awaits.any() || t.alarm != 0 {
		r.suspend(t)
	}
}

// open reports whether a transition is active and its type holds, and renews its arcs' capacities.
func (r *Run) open(t *transition) bool {
	if t.Type != nil && !r.holds(t.Type) {
		return false
	}
	activation := r.step
	t.reopens = r.step + 1
	if t.Window != nil {
		var active bool
		activation, active, t.reopens = t.Window.Locate(r.clock, r.step)
		if !active {
			if t.reopens < compile.Never && t.marked() {
				r.awaits.until(t.reopens)
			}
			return false
		}
	}
	for _, i := range t.Counted {
		a := &r.arcs[i]
		a.before, a.firing = a.crossed, r.epoch
		if t.activation != activation+1 {
			a.limit = a.crossed + a.Capacity
		}
	}
	t.activation = activation + 1
	return true
}

func (r *Run) holds(t *compile.Type) bool {
	if t.Place != compile.None {
		return r.places[t.Place].ready > 0
	}
	for i := range t.Parts {
		if r.holds(&t.Parts[i]) != t.All {
			return !t.All
		}
	}
	return t.All
}

// marked reports whether the default type holds.
func (t *transition) marked() bool {
	if t.join != nil {
		return !slices.ContainsFunc(t.inputs, func(p *place) bool { return p.ready == 0 })
	}
	return slices.ContainsFunc(t.inputs, func(p *place) bool { return p.ready > 0 })
}

// send tries the ready tokens of one input, in order, until left of them have gone.
func (r *Run) send(t *transition, p *place, left int64) {
	p.outputsFull = false
	for left > 0 {
		q, tok := &p.untried, p.untried.front()
		var known record
		if len(p.classes) > 0 || p.tombstones > 0 {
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
		left--
		if p.ready == 0 {
			break
		}
		r.checkGrowth()
	}
	if left == 0 && p.ready > 0 {
		r.agenda.add(t.Index)
	}
	if len(r.stayed) > 0 {
		r.requeue()
	}
}

// route appends to r.taken the arcs that a token would take, and reports whether there are any.
func (r *Run) route(t *transition, p *place, tok *token) bool {
	r.setToken(p, tok)
	if r.trace != nil {
		r.trace.try(r, p, tok)
	}
	start, blocked := len(r.taken), false
	for i := range p.row {
		a := &p.row[i]
		free := a.clear() || r.free(t, a)
		holds := free || t.Split == netdef.SplitAll
		if holds && a.When != nil {
			r.seen = dependence{}
			when := a.When
			if r.trace != nil {
				when = a.Witnessed
			}
			holds = when(&r.env)
			if !holds || t.TrueMayStay {
				r.verdicts = append(r.verdicts, verdict{a, holds, r.seen})
			}
		}
		if r.trace != nil {
			r.trace.cell(a, free || !holds && t.Split == netdef.SplitAll, holds)
		}
		if holds {
			r.taken = append(r.taken, a)
			blocked = blocked || !free
			if t.Split == netdef.SplitFirst {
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

// setToken makes tok the token that expressions read.
func (r *Run) setToken(p *place, tok *token) {
	r.place, r.token, r.env.Chars = p, tok, &tok.chars
	r.attempt++
}

// clear is the usual case of free, small enough to inline.
func (a *arc) clear() bool { return a.crossed < a.limit && a.target.room > 0 }

// free reports whether an arc has capacity left and its output room. If not, it sees to it that
// the transition is woken when they have.
func (r *Run) free(t *transition, a *arc) bool {
	switch {
	case a.crossed >= a.limit:
		if a.Capacity > 0 && t.reopens < compile.Never {
			r.awaits.until(t.reopens)
		}
		return false
	case a.target.room > 0 || a.target == a.source:
		return true
	}
	a.target.writerWaits = true
	return a.target.assumedRoom
}

// cross records a move. A token's last move carries the token itself and the others carry copies.
// The last carries a copy too if the original must stay unchanged, to be read or for undo.
func (r *Run) cross(a *arc, tok *token, last, split bool) {
	m := r.newMove(a, tok, split)
	if last {
		m.left = tok
		a.source.ready--
		if a.source.Merge {
			a.source.resident = nil
		}
	}
	a.crossed++
	if !last || a.source.ContentsRead || r.undoable {
		m.token = r.pool.clone(tok)
	}
}

// newMove fills a move in place, which is faster than copying a struct with small fields.
func (r *Run) newMove(a *arc, tok *token, split bool) *move {
	r.moves = append(r.moves, move{})
	m := &r.moves[len(r.moves)-1]
	m.token, m.arc, m.newID = tok, a, split
	return m
}

// checkGrowth gives up a step whose splits would exhaust memory before its end, where the limit is checked.
func (r *Run) checkGrowth() {
	if int64(len(r.moves)) > 2*r.maxTokens+overshoot {
		panic(tooManyTokens{})
	}
}
