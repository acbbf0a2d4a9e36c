package gn

import (
	"slices"

	"gnrun/internal/expr"
)

// A record is what is known of one token's cells: masks with a bit for each cell, or for each
// case of a cell that has shared parts. It stands while the token stays, or until its timer.
type record struct {
	no     uint64
	yes    uint64 // only with split: all, where a true cell can keep a token
	placed uint64 // the bits that stand only until a place that the transition reads changes
}

// A refusal is why a token stayed. A join's leader may also be held by its partner in a lane.
type refusal struct {
	record
	partner record
	lane    int
}

// A class holds the tokens of a place that share a refusal. It is passed over whole unless
// that leaves them a way out, so waiting tokens cost nothing however many they are.
type class struct {
	queue
	refusal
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

const maxShared = 32

// pick returns the first token of p that might move, with its queue and what is known of it.
func (r *Run) pick(t *transition, p *place) (q *queue, tok *token, known record) {
	q, tok = &p.fresh, r.front(p, &p.fresh)
	for i := 0; i < len(p.classes); i++ {
		c := p.classes[i]
		first := r.front(p, &c.queue)
		if first == nil {
			last := len(p.classes) - 1
			p.classes[i], p.classes[last] = p.classes[last], c // kept beyond the end, for reuse
			p.classes = p.classes[:last]
			i--
		} else if (tok == nil || first.key < tok.key) && r.promising(t, p, &c.record) &&
			(c.lane == 0 || r.promising(t, t.inputs[c.lane], &c.partner)) {
			q, tok, known = &c.queue, first, c.record
		}
	}
	return q, tok, known
}

// promising reports whether a token with this record might move now, or must draw.
// If not, the transition waits for what would change that.
func (r *Run) promising(t *transition, p *place, known *record) bool {
	some, blocked := false, false
	for i := range p.row {
		a := &p.row[i]
		bit := a.bit
		if a.shared != nil {
			bit = r.caseOf(a)
		}
		switch {
		case known.no&bit != 0:
		case t.split != SplitAll:
			if r.free(t, a) {
				return true
			}
		case a.when != nil && known.yes&bit == 0:
			return true
		default:
			some, blocked = true, !r.free(t, a) || blocked
		}
	}
	return some && !blocked
}

// caseOf returns the bit for the present values of a cell's shared parts, and has the transition
// wait for them to change. It is 0 if the row has run out of bits.
func (r *Run) caseOf(a *arc) uint64 {
	values, trace := uint64(0), r.trace
	r.trace = nil
	for _, part := range a.shared {
		values <<= 2
		r.seen = dependence{}
		r.attempt++
		// The part may be behind a test of the token, so a fault is one more value, left for a token to meet.
		r.env.Try(func() {
			if part(&r.env) {
				values++
			}
			values++
		})
		r.awaits.add(r.foresee(part, r.seen))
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
		p.cases, a.cases = p.cases+1, append(a.cases, sharedCase{values, bit})
	}
	return bit
}

// learn adds a token's verdicts to its record, and returns the step, if any, at which the clock may undo them.
func (r *Run) learn(t *transition, p *place, tok *token, known *record, verdicts []verdict) (timer dependence) {
	r.take(p, tok)
	for _, v := range verdicts {
		a, bit := v.arc, v.arc.bit
		if v.seen.on&onDraw != 0 {
			r.awaits.on |= onDraw
			continue
		}
		if a.shared != nil {
			bit = r.caseOf(a)
		}
		if a.own&(expr.UsesClock|expr.UsesDraw) != 0 {
			timer.until(r.foresee(a.when, v.seen).wake)
		}
		if a.own&(expr.UsesPlaces|expr.UsesDraw) != 0 && v.seen.on&onPlace != 0 {
			r.awaits.on |= onPlace
			known.placed |= bit
		}
		if !v.holds {
			known.no |= bit
		} else if t.split == SplitAll {
			known.yes |= bit
		}
	}
	return timer
}

// stay takes a token that cannot move off its queue, and notes what keeps it. It is to be tried
// again at the step wake, if that is not 0.
func (r *Run) stay(t *transition, p *place, q *queue, tok *token, why refusal, verdicts []verdict, wake int64) {
	if why.record == (record{}) {
		tok.due = 0 // nothing is left that rests on its timer
	}
	timer := r.learn(t, p, tok, &why.record, verdicts)
	timer.until(wake)
	if timer.until(tok.due); tok.due != timer.wake {
		tok.due = timer.wake
		r.setTokenTimer(p, tok)
	}
	q.pop(tok)
	if t.join == nil && !r.options.EveryStep && !r.promising(t, p, &why.record) {
		p.class(why).push(tok) // at once, as it cannot be picked again
	} else {
		r.stayed = append(r.stayed, stayer{tok, p, why})
	}
}

// park returns the tokens that stayed to their places.
func (r *Run) park() {
	for _, s := range r.stayed {
		if r.options.EveryStep {
			s.place.fresh.push(s.token)
		} else {
			s.place.class(s.refusal).push(s.token)
		}
	}
	r.stayed = r.stayed[:0]
}

func (p *place) class(why refusal) *class {
	for _, c := range p.classes {
		if c.refusal == why {
			return c
		}
	}
	n := len(p.classes)
	if p.classes = slices.Grow(p.classes, 1)[:n+1]; p.classes[n] == nil {
		p.classes[n] = new(class)
	}
	p.classes[n].refusal = why
	return p.classes[n]
}

// forgetPlaces drops the refusals that rested on other places, as one of those has changed.
func (p *place) forgetPlaces() {
	for _, c := range p.classes {
		if c.placed|c.partner.placed != 0 {
			c.drain(p.fresh.push)
		}
	}
}

// refuses reports whether a cell was false for the token whenever it was evaluated.
func (k *record) refuses(a *arc) bool {
	bits := a.bit
	for _, c := range a.cases {
		bits |= c.bit
	}
	return k.no&bits != 0 && k.yes&bits == 0
}
