package engine

import (
	"slices"

	"gnrun/gn/internal/compile"
)

// A token that waits for its delay or for a join is not routed, so its timeouts are looked at apart
// from that: when it comes, and then when what they depend on changes.

// waitsAside reports whether only a timeout can move a token by itself.
func (p *place) waitsAside(t *token) bool { return t.delayed || p.reader.join != nil }

// checkTimeouts has a token's timeouts looked at when its transition next fires.
func (r *Run) checkTimeouts(p *place, t *token) {
	p.overdue = append(p.overdue, keyed[*token]{t.turn, t})
	r.agenda.add(p.Reader)
}

func (t *transition) overdue() bool {
	return t.HasTimeouts && slices.ContainsFunc(t.inputs, func(p *place) bool { return len(p.overdue)+len(p.timedOut) > 0 })
}

// timeOut moves the tokens whose timeouts hold.
func (r *Run) timeOut(t *transition) {
	for _, p := range t.inputs {
		r.recallTimedOut(t, p)
		if len(p.overdue) == 0 {
			continue
		}
		p.overdue.prune(p.needsNoTimeout)
		// A token stays listed until it has been dealt with, in case the step is taken back.
		listed := len(p.overdue)
		var buckets []*bucket
		for _, e := range p.overdue {
			tok := e.item
			r.beginRouting(tok)
			if !r.route(t, p, tok, true) {
				r.awaitTimeout(p, tok)
				continue
			}
			if !tok.delayed {
				if t.JoinOn != compile.None {
					buckets = append(buckets, r.bucketOf(p, tok))
				}
				tok = r.extract(p, tok)
			}
			p.ready++ // as cross counts it off
			r.depart(p, tok)
			if t.join != nil {
				r.agenda.add(t.Index) // other tokens are first now
			}
		}
		p.overdue = slices.Delete(p.overdue, 0, listed)
		if len(p.timedOut) > 0 {
			r.free(t, p.onlyTimeout())
		}
		for _, b := range buckets {
			r.regroup(t, b, turn{})
			r.releaseLeader(t, b)
			t.join.dropIfEmpty(b)
		}
	}
}

func (p *place) needsNoTimeout(e keyed[*token]) bool {
	return departed(e) || e.item.leaving || !p.waitsAside(e.item)
}

// onlyTimeout returns the place's timeout, if it has just one and its output has no needs.
func (p *place) onlyTimeout() (only *arc) {
	for i := range p.row {
		if a := &p.row[i]; a.Timeout {
			if only != nil || a.target.Needs != nil {
				return nil
			}
			only = a
		}
	}
	return only
}

// recallTimedOut lists as overdue as many of the tokens that wait for room as there is room for.
func (r *Run) recallTimedOut(t *transition, p *place) {
	if len(p.timedOut) == 0 {
		return
	}
	a := p.onlyTimeout()
	if !r.free(t, a) {
		return
	}
	room := a.limit - a.crossed
	if a.target != p {
		room = min(room, a.target.room)
	}
	for ; room > 0 && len(p.timedOut) > 0; p.timedOut.pop() {
		if e := p.timedOut[0]; !p.needsNoTimeout(e) && !(len(p.overdue) > 0 && p.overdue[len(p.overdue)-1] == e) {
			p.overdue = append(p.overdue, e)
			room--
		}
	}
}

// awaitTimeout arranges the next look at a token whose timeouts have just been tried.
func (r *Run) awaitTimeout(p *place, tok *token) {
	var seen dependence
	blocked := false
	for _, v := range r.verdicts {
		if v.arc.When != nil {
			seen.add(r.predict(v.arc.When, v.seen))
		}
		blocked = blocked || v.holds
	}
	if blocked && seen.wake == 0 && seen.on&^onStepwise == 0 && p.onlyTimeout() != nil {
		p.timedOut.push(tok.turn, tok)
		return
	}
	if seen.wake != 0 && seen.wake != tok.visiting().timeout {
		tok.visit.timeout = seen.wake
		r.setTokenTimer(aTimeout, seen.wake, p, tok)
	}
	if seen.on&onKept != 0 && !r.exact {
		seen.on |= onStep // the token may draw again
	}
	if blocked || seen.on&(onPlace|onStep) != 0 {
		r.awaits.on |= seen.on & (onPlace | onStep)
		p.overdue = append(p.overdue, keyed[*token]{tok.turn, tok})
	}
}
