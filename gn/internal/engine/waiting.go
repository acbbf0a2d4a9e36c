package engine

import (
	"slices"

	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

// A record says which cells were false or true for a token that stayed. Each mask has a bit for
// each cell, or for each sharedCase of a cell. It is valid until the token leaves or its timer expires.
type record struct {
	isFalse    uint64
	isTrue     uint64 // only in an eager row, where a true cell can keep a token
	readPlaces uint64 // the bits that are valid only until a place that the transition reads changes
	lacks      shortage
}

// A refusal is why a token stayed. For the leader of a join, it may be that its partner from
// another input had no output.
type refusal struct {
	record
	partner record
	input   int
}

// A class holds the tokens of a place that stayed for the same reason. The whole class is skipped
// unless a cell that is not known to be false is free, so waiting tokens cost nothing.
type class struct {
	queue
	refusal
	place *place // if it is parked
}

// A stayer is a token that was tried and stays. It rejoins its place when the row is done,
// so that it is not tried twice in a firing.
type stayer struct {
	token *token
	place *place
	refusal
}

// A sharedCase is one combination of values of a cell's shared parts, two bits for each.
type sharedCase struct {
	values uint64
	bit    uint64
}

// pick returns the first token of p that might move, with its queue and what is known of it.
func (r *Run) pick(t *transition, p *place) (q *queue, tok *token, known record) {
	q, tok = &p.untried, r.front(p, &p.untried)
	for i := 0; i < len(p.classes); i++ {
		c := p.classes[i]
		first := r.front(p, &c.queue)
		if first == nil {
			last := len(p.classes) - 1
			p.classes[i], p.classes[last] = p.classes[last], c // kept beyond the end, for reuse
			p.classes = p.classes[:last]
			i--
		} else if len(p.classes) > maxUnparked && r.park(t, p, c) {
			last := len(p.classes) - 1
			p.classes[i], p.classes[last] = p.classes[last], nil
			p.classes = p.classes[:last]
			i--
		} else if (tok == nil || first.before(tok.turn)) && r.mayMove(t, p, &c.record) &&
			(c.input == 0 || r.mayMove(t, t.inputs[c.input], &c.partner)) {
			q, tok, known = &c.queue, first, c.record
		}
	}
	return q, tok, known
}

// maxUnparked is how many classes a place looks through before those that wait for a pool wait there.
const maxUnparked = 8

// park leaves a class with a pool if only that can free it, so that a place whose tokens wait for
// many different pools does not look at them all. It reports whether it did.
func (r *Run) park(t *transition, p *place, c *class) bool {
	if c.lacks.pool == nil || c.readPlaces != 0 || t.join != nil || p.parked[c.refusal] != nil {
		return false
	}
	for i := range p.row {
		if a := &p.row[i]; a.Shared != nil || a.Bit != c.lacks.bit && c.isFalse&a.Bit == 0 || a.Bit == 0 {
			return false
		}
	}
	if c.isFalse&c.lacks.bit != 0 || r.available(t, c.lacks.claim) {
		return false
	}
	if p.parked == nil {
		p.parked = map[refusal]*class{}
	}
	c.place, p.parked[c.refusal] = p, c
	c.lacks.pool.parked = append(c.lacks.pool.parked, c)
	return true
}

// mayMove reports whether a token with this record might move now, or must draw.
// If not, the transition waits for what would change that.
func (r *Run) mayMove(t *transition, p *place, known *record) bool {
	some, blocked := false, false
	for i := range p.row {
		a := &p.row[i]
		if a.Timeout && t.join != nil {
			continue
		}
		bit := a.Bit
		if a.Shared != nil {
			bit = r.caseOf(a)
		}
		switch {
		case known.isFalse&bit != 0:
		case p.Eager && a.When != nil && known.isTrue&bit == 0:
			return true
		case !r.free(t, a) || a.target.Needs != nil && !r.mayClaim(t, a, known):
			blocked = true
		case t.Split != netdef.SplitAll:
			return true
		default:
			some = true
		}
	}
	return some && !blocked
}

// mayClaim reports whether the needs of an arc's output might be met for a token with this record.
func (r *Run) mayClaim(t *transition, a *arc, known *record) bool {
	if a.FixedNeeds {
		return !slices.ContainsFunc(a.target.fixed, func(need claim) bool { return !r.available(t, need) })
	}
	return known.lacks.bit&a.Bit == 0 || r.available(t, known.lacks.claim)
}

// caseOf returns the bit for the present values of a cell's shared parts, and has the transition
// wait for them to change. It is 0 if the row has run out of bits.
func (r *Run) caseOf(a *arc) uint64 {
	values, trace := uint64(0), r.trace
	r.trace = nil
	for _, part := range a.Shared {
		values <<= 2
		r.seen = dependence{}
		r.attempt++
		// A part that fails counts as a third value. It is no error yet, as a test of the token may guard it.
		r.env.Try(func() {
			if part(&r.env) {
				values++
			}
			values++
		})
		r.awaits.add(r.predict(part, r.seen))
	}
	r.trace = trace
	for _, c := range a.cases {
		if c.values == values {
			return c.bit
		}
	}
	p := a.source
	bit := uint64(1) << (len(p.row) + p.cases)
	if bit != 0 {
		p.cases = p.cases + 1
		a.cases = append(a.cases, sharedCase{values, bit})
	}
	return bit
}

// recordVerdicts adds a token's verdicts to what is known of it, and returns the moment, if any, at which the clock may change them.
func (r *Run) recordVerdicts(t *transition, p *place, tok *token, known *record, verdicts []verdict) (timer dependence) {
	r.setToken(p, tok)
	for _, v := range verdicts {
		a, bit := v.arc, v.arc.Bit
		if v.seen.on&(onDraw|onStep) != 0 {
			r.awaits.add(r.predict(a.When, v.seen))
			continue
		}
		if a.Shared != nil {
			bit = r.caseOf(a)
		}
		if a.Own&(expr.UsesClock|expr.UsesDraw) != 0 {
			timer.until(r.predict(a.When, v.seen).wake)
		}
		if a.Own&(expr.UsesPlaces|expr.UsesDraw) != 0 && v.seen.on&onPlace != 0 {
			r.awaits.on |= onPlace
			known.readPlaces |= bit
		}
		if !v.holds {
			known.isFalse |= bit
		} else if p.Eager {
			known.isTrue |= bit
		}
	}
	return timer
}

// stay takes a token that cannot move off its queue, and notes what keeps it. It is to be tried
// again at the moment wake, if that is not 0.
func (r *Run) stay(t *transition, p *place, q *queue, tok *token, why refusal, verdicts []verdict, wake int64) {
	if p.Chooses {
		why.record = record{} // all its cells have just been evaluated, perhaps with new draws
	}
	var alarm int64
	if tok.visit != nil && why.record != (record{}) {
		alarm = tok.visit.alarm // it is for verdicts that are still known
	}
	timer := r.recordVerdicts(t, p, tok, &why.record, verdicts)
	timer.until(wake)
	timer.until(alarm)
	if timer.wake != 0 && timer.wake != tok.visiting().alarm {
		r.setTokenTimer(aRefusal, timer.wake, p, tok)
	}
	if tok.visit != nil {
		tok.visit.alarm = timer.wake
	}
	why.lacks = shortage{}
	if len(r.taken) == 0 {
		why.lacks = r.claims.lacks // and not a partner's
	}
	q.pop(tok)
	switch {
	case p.Guard != nil && why.readPlaces != 0 && r.setAside(p, tok, &why.record):
	case t.join == nil && !r.mayMove(t, p, &why.record):
		p.class(why).push(tok) // at once, as it cannot be picked again
	default:
		r.stayed = append(r.stayed, stayer{tok, p, why})
	}
}

// requeue returns the tokens that stayed to their places.
func (r *Run) requeue() {
	for _, s := range r.stayed {
		s.place.class(s.refusal).push(s.token)
	}
	r.stayed = r.stayed[:0]
}

func (p *place) class(why refusal) *class {
	for _, c := range p.classes {
		if c.refusal == why {
			return c
		}
	}
	if len(p.parked) > 0 && p.parked[why] != nil {
		return p.parked[why]
	}
	n := len(p.classes)
	p.classes = slices.Grow(p.classes, 1)[:n+1]
	if p.classes[n] == nil {
		p.classes[n] = new(class)
	}
	p.classes[n].refusal = why
	return p.classes[n]
}

// forgetPlaces has the tokens tried again whose verdicts read other places, as one of those has changed.
func (p *place) forgetPlaces() {
	for _, c := range p.classes {
		if c.readPlaces|c.partner.readPlaces != 0 {
			c.drain(p.untried.push)
		}
	}
}

// refuses reports whether a cell was false for the token whenever it was evaluated.
func (k *record) refuses(a *arc) bool {
	bits := a.Bit
	for _, c := range a.cases {
		bits |= c.bit
	}
	return k.isFalse&bits != 0 && k.isTrue&bits == 0
}
