package gn

import "slices"

// Most firings are plain: an input's next token has never been tried, and either takes exactly
// one arc or finds every output full. This file does those with nothing recorded about why.
// Anything else is left to send, which evaluates the cells again; so a transition is not quick
// if its cells may draw, nor while the run is observed.

// fireDue fires the transitions that are due in this step.
func (r *Run) fireDue() {
	for _, i := range r.firing {
		t := &r.transitions[i]
		if !t.quick || r.trace != nil || t.outdated || t.alarm != 0 {
			r.fire(t)
			continue
		}
		if len(t.inputs) == 1 {
			r.sendQuickly(t, t.inputs[0])
		} else {
			for _, p := range t.holding() {
				r.sendQuickly(t, p)
			}
		}
		if r.awaits.any() {
			r.rest(t)
		}
	}
}

func (r *Run) sendQuickly(t *transition, p *place) {
	p.shut = false
	if crowd := min(t.batch, p.ready); crowd > 1<<12 && len(p.classes) == 0 {
		r.moves = slices.Grow(r.moves, int(crowd)) // growing by steps would leave several times as much garbage
	}
	for left := t.batch; p.ready > 0; left-- {
		if left == 0 {
			r.agenda.add(t.index)
			return
		}
		tok := p.fresh.head
		if len(p.classes)|len(p.fresh.early)|int(p.husks) != 0 || len(p.row) == 0 {
			r.send(t, p, left)
			return
		}
		r.take(p, tok)
		a := &p.row[0]
		if len(p.row) > 1 {
			a = r.onlyArc(t, p)
		} else if a.target.room <= 0 || a.when != nil && !a.when(&r.env) {
			a = nil
		}
		if a == nil {
			if !p.shutIn() {
				r.send(t, p, left)
			}
			return
		}
		if p.fresh.head = tok.next; a.target != p {
			a.target.room--
		}
		if p.slow || r.undoable {
			r.cross(a, tok, true, false)
			continue
		}
		p.ready--
		a.crossed++
		r.newMove(a, tok, false).left = tok
	}
}

// onlyArc returns the one arc that the token at hand takes, or nil if it is not as plain as that.
func (r *Run) onlyArc(t *transition, p *place) (only *arc) {
	for i := range p.row {
		switch a := &p.row[i]; {
		case a.target.room <= 0:
			if a.target == p || t.split == SplitAll {
				return nil
			}
		case a.when != nil && !a.when(&r.env):
		case only != nil:
			return nil
		case t.split == SplitFirst:
			return a
		default:
			only = a
		}
	}
	return only
}

// shutIn reports whether every output of p is full. If so, only room there wakes the transition for p.
func (p *place) shutIn() bool {
	for i := range p.row {
		if to := p.row[i].target; to.room > 0 || to == p {
			return false
		}
	}
	for i := range p.row {
		p.row[i].target.wanted = true
	}
	p.shut = !p.slow // elsewhere tokens can be replaced, and a new one must rouse it
	return true
}
