package engine

import (
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/netdef"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A transition is the state of a transition in a run.
type transition struct {
	inputs []*place // in the order in which they are taken
	join   *join
	wide   *wide
	quick  bool // see quick.go
	compile.Transition
	sleeper
	activation int64      // the number of its latest activation, plus one
	reopens    int64      // the moment at which its arcs' capacities are next renewed, if it has a window
	awaits     dependence // so far, while it takes turns in a contest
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
	lent     bool // it is a shared token that unites with a case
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
	if r.open(t) {
		switch {
		case t.Type != nil && !r.holds(t.Type):
		case t.join != nil:
			r.fireJoin(t)
		default:
			for _, p := range t.holding() {
				if p.ready > 0 {
					r.send(t, p, t.Batch)
				}
			}
		}
		if t.HasTimeouts {
			r.timeOut(t)
		}
	}
	if r.awaits.any() || t.alarm != 0 {
		r.suspend(t)
	}
}

// open reports whether a transition is active, and if so readies it to fire.
func (r *Run) open(t *transition) bool {
	if t.Conditional && !r.activate(t) {
		return false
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
	return true
}

// activate reports whether a transition's window is open, and renews its arcs' capacities.
func (r *Run) activate(t *transition) bool {
	activation := r.step()
	if t.Window != nil {
		var active bool
		activation, active, t.reopens = t.Window.Locate(&r.clock, r.now)
		if !active {
			if t.reopens < compile.Never && (t.marked() || t.overdue()) {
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
	r.beginInput(p)
	for ; left > 0 && p.ready > 0; left-- {
		q, tok := r.offer(t, p)
		if tok == nil {
			break
		}
		q.pop(tok)
		r.depart(p, tok)
	}
	if left == 0 && p.ready > 0 {
		r.agenda.add(t.Index)
	}
	if len(r.stayed) > 0 {
		r.requeue()
	}
}

func (r *Run) beginInput(p *place) {
	p.outputsFull = false
	if len(p.guarded.byValue) > 0 {
		r.releaseGuarded(p)
	}
}

// offer returns the first token of an input that can move, routed, and its queue. The token is nil if none can.
func (r *Run) offer(t *transition, p *place) (*queue, *token) {
	for {
		q, tok := &p.untried, p.untried.front()
		var known record
		if len(p.classes) > 0 || p.tombstones > 0 {
			q, tok, known = r.pick(t, p)
		}
		if tok == nil {
			return nil, nil
		}
		r.beginRouting(tok)
		if r.route(t, p, tok, false) {
			return q, tok
		}
		r.stay(t, p, q, tok, refusal{record: known}, r.verdicts, 0)
	}
}

// beginRouting clears the working memory for one token, or for the group that it leads.
func (r *Run) beginRouting(tok *token) {
	r.taken, r.verdicts = r.taken[:0], r.verdicts[:0]
	if r.resources != nil {
		r.claims.reset()
		r.claims.bring(tok)
	}
}

// depart records the moves of a token that has been routed and taken out of its queue.
func (r *Run) depart(p *place, tok *token) {
	first, last := len(r.moves), len(r.taken)-1
	for i, a := range r.taken {
		r.cross(a, tok, i == last, last > 0)
		if a.target != p {
			a.target.room--
		}
	}
	if len(r.claims.wanted) > 0 {
		r.grant(first)
	}
	r.checkGrowth()
}

// route appends to r.taken the arcs that a token would take, and reports whether there are any.
// A token that goes alone, ahead of its delay or its join, tries only the timeouts.
func (r *Run) route(t *transition, p *place, tok *token, alone bool) bool {
	r.setToken(p, tok)
	if tok.visit != nil {
		r.forgetChoices(tok.visit)
	}
	if r.trace != nil {
		r.trace.try(r, p, tok)
	}
	start, firstVerdict := len(r.taken), len(r.verdicts)
	eager := p.Eager || alone
	chosen := false // chance has chosen an output that is not free
	r.holding = r.holding[:0]
	for i := range p.row {
		a := &p.row[i]
		if (alone || t.join != nil) && a.Timeout != alone {
			continue
		}
		if chosen && !a.Timeout {
			r.verdicts = append(r.verdicts, verdict{arc: a})
			continue
		}
		free := a.clear() || r.free(t, a)
		holds := free || eager
		r.seen = dependence{}
		if holds && a.When != nil {
			when := a.When
			if r.trace != nil {
				when = a.Witnessed
			}
			holds = when(&r.env)
			if !holds || eager || t.join != nil {
				r.verdicts = append(r.verdicts, verdict{a, holds, r.seen})
			}
		}
		drew := r.seen.on&onKept != 0
		var lacking *pool
		if holds && a.target.Needs != nil {
			lacking = r.claim(t, a, free)
			free = free && lacking == nil
		}
		if r.trace != nil {
			r.trace.cell(a, free || !holds && eager, holds, lacking)
		}
		if !holds {
			continue
		}
		r.holding = append(r.holding, a)
		if free {
			r.taken = append(r.taken, a)
		}
		if t.Split == netdef.SplitFirst {
			if free {
				break
			}
			chosen = chosen || drew
		}
	}
	switch holding := len(r.holding); {
	case holding == 0 && p.Chooses && !alone:
		r.refuse(t, p, tok, r.verdicts[firstVerdict:])
	case t.Split == netdef.SplitAll && len(r.taken)-start < holding:
		r.taken = r.taken[:start]
	case t.Split == netdef.SplitUnstated && holding > 1:
		checkSplit(t, p, r.holding)
	}
	if r.trace != nil {
		r.trace.routed(r.taken[start:])
	}
	return len(r.taken) > start
}

// checkSplit stops a run that would have to guess how a token with several true cells splits.
func checkSplit(t *transition, p *place, holding []*arc) {
	if i := slices.IndexFunc(holding, func(a *arc) bool { return a.Limited || a.Timeout }); i >= 0 {
		panic(rowFault(t, p, "write split: false for the first that has room, split: all to wait for room in all, or split: true for all that have room",
			"%s does not say how tokens split, and one could be lost or doubled: the cells to both %s and %s are true",
			t.Def.Name, holding[0].target.Def.Name, holding[max(i, 1)].target.Def.Name))
	}
}

// rowFault makes a fault that points at the row of an input.
func rowFault(t *transition, p *place, remedy, format string, args ...any) *expr.Fault {
	row := t.Def.Matrix[slices.Index(t.Def.Inputs(), p.Def.Name)]
	return &expr.Fault{Diagnostic: diag.Errorf(row.Pos, format, args...).Under(row.From).Remedy("%s", remedy)}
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
		if a.Capacity > 0 && t.Window == nil {
			r.awaits.on |= onStep
		} else if a.Capacity > 0 && t.reopens < compile.Never {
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
// The last carries a copy too if the original must stay unchanged, to be read, for undo or for its timer.
func (r *Run) cross(a *arc, tok *token, last, split bool) {
	m := r.newMove(a, tok, split)
	if last {
		m.left, tok.leaving = tok, true
		a.source.ready--
		if a.source.Merge {
			a.source.resident = nil
		}
	}
	a.crossed++
	if !last || a.source.ContentsRead || r.undoable || tok.delayed {
		m.token = r.tokens.clone(tok)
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
