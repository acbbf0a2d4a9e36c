package gn

import "slices"

// A refusal is what is known about a token that stayed: the cells of its row that are false for it.
type refusal struct {
	always uint64 // false for as long as it stays, or until its timer
	placed uint64 // false until a place that the transition reads changes
}

// A class holds the tokens of a place that share a refusal. It is passed over whole unless one
// of its other cells is open, so waiting tokens cost nothing however many they are.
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
	retry bool // nothing is known that could be reused
}

// pick returns the first token of p that might move, with its queue and what is known of it.
func (r *Run) pick(t *transition, p *place) (q *queue, tok *token, known refusal) {
	q, tok = &p.fresh, r.front(p, &p.fresh)
	for i := 0; i < len(p.classes); i++ {
		c := p.classes[i]
		first := r.front(p, &c.queue)
		if first == nil {
			last := len(p.classes) - 1
			p.classes[i], p.classes[last] = p.classes[last], c // kept beyond the end, for reuse
			p.classes = p.classes[:last]
			i--
		} else if (tok == nil || first.key < tok.key) && r.promising(t, p, c.always|c.placed) {
			q, tok, known = &c.queue, first, c.refusal
		}
	}
	return q, tok, known
}

// promising reports whether a token for which the cells in refused are false might move now.
func (r *Run) promising(t *transition, p *place, refused uint64) bool {
	some := false
	for i := range p.row {
		a := &p.row[i]
		if refused&a.bit != 0 {
			continue
		}
		open := r.free(t, a) && (a.gate == nil || r.gateOpen(a))
		if open != (t.split == SplitAll) {
			return open
		}
		some = some || open
	}
	return some
}

// gateOpen evaluates an arc's gate. If it is shut, the transition waits for it.
func (r *Run) gateOpen(a *arc) bool {
	open, trace := true, r.trace
	r.seen, r.trace = dependence{}, nil
	r.attempt++
	// The gate may be behind a test of the token, so a fault here is left for a token to meet.
	r.env.Try(func() {
		if open = a.gate(&r.env); !open {
			r.awaits.add(r.foresee(a.gate, r.seen))
		}
	})
	r.trace = trace
	return open
}

// stay takes a token that has no output off its queue, and notes what keeps it.
func (r *Run) stay(t *transition, p *place, q *queue, tok *token, known refusal, verdicts []verdict) {
	s := stayer{token: tok, place: p, refusal: known, retry: r.options.EveryStep}
	var timer dependence
	if known != (refusal{}) {
		timer.wake = tok.due
	}
	r.take(p, tok)
	for _, v := range verdicts {
		a := v.arc
		if v.seen.on&onDraw != 0 {
			r.awaits.on |= onDraw
			s.retry = s.retry || t.split == SplitAll
			continue
		}
		if a.gate != nil && !r.gateOpen(a) {
			continue
		}
		seen := r.foresee(a.when, v.seen)
		timer.until(seen.wake)
		placed := seen.on&onPlace != 0 && a.gate == nil
		if placed {
			r.awaits.on |= onPlace
		}
		switch {
		case a.bit == 0 || v.holds && placed:
			s.retry = s.retry || t.split == SplitAll // no mask can say when it might move
		case v.holds:
		case placed:
			s.placed |= a.bit
		default:
			s.always |= a.bit
		}
	}
	if tok.due != timer.wake {
		if tok.due = timer.wake; tok.due != 0 {
			r.setTokenTimer(p, tok)
		}
	}
	q.pop(tok)
	if !s.retry && t.join == nil && !r.promising(t, p, s.always|s.placed) {
		p.class(s.refusal).push(tok) // at once, as it cannot be picked again
	} else {
		r.stayed = append(r.stayed, s)
	}
}

// park returns the tokens that stayed to their places.
func (r *Run) park() {
	for _, s := range r.stayed {
		if s.retry {
			s.place.fresh.push(s.token)
		} else {
			s.place.class(s.refusal).push(s.token)
		}
	}
	r.stayed = r.stayed[:0]
}

func (p *place) class(known refusal) *class {
	for _, c := range p.classes {
		if c.refusal == known {
			return c
		}
	}
	n := len(p.classes)
	if p.classes = slices.Grow(p.classes, 1)[:n+1]; p.classes[n] == nil {
		p.classes[n] = new(class)
	}
	p.classes[n].refusal = known
	return p.classes[n]
}

// forgetPlaces drops the refusals that rested on other places, as one of those has changed.
func (p *place) forgetPlaces() {
	for _, c := range p.classes {
		if c.placed != 0 {
			c.drain(p.fresh.push)
		}
	}
}
