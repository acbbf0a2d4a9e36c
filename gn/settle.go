package gn

import (
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// settle makes the tokens that this step's moves will bring: it unites them and runs their
// places' characteristic functions, while the marking still reads as it did when the step began.
func (r *Run) settle() {
	r.settling = true
	for i, moves := 0, r.moves; i < len(moves); i++ {
		m := &moves[i]
		p, t := m.arc.target, m.token
		if p.merge {
			if len(p.incoming) == 0 {
				r.merging = append(r.merging, p)
			}
			p.incoming = append(p.incoming, int32(i))
			continue
		}
		if !m.anew && !p.finishes && r.trace == nil {
			r.characterise(p, t)
			continue
		}
		if r.trace != nil {
			r.trace.descend(t)
		}
		for ; i+1 < len(moves) && moves[i+1].joins; i++ {
			r.absorb(t, &moves[i+1], p)
		}
		r.characterise(p, t)
		r.finish(p, t, m.anew)
	}
	for _, p := range r.merging {
		r.merge(p)
	}
	r.settling = false
}

func (r *Run) absorb(t *token, m *move, p *place) {
	if r.trace != nil {
		r.trace.descend(m.token)
	}
	r.take(p, m.token)
	r.unite(t, m.token, p)
	m.absorbed = true
}

// merge unites a merging place's own token, staying or returning, and then its arrivals.
// The result rides on one of the moves.
func (r *Run) merge(p *place) {
	in := p.incoming
	for k, i := range in {
		if r.moves[i].arc.source == p {
			// The returning token leads, with any group that it is in.
			for n := 0; n == 0 || k+n < len(in) && r.moves[in[k+n]].joins; n++ {
				lead := in[k+n]
				copy(in[n+1:], in[n:k+n])
				in[n] = lead
			}
			break
		}
	}
	carrier := &r.moves[in[0]]
	t, renumber := carrier.token, carrier.anew || len(in) > 1
	if p.resident != nil {
		t, renumber = r.pool.clone(p.resident), true
	} else {
		in = in[1:]
	}
	if r.trace != nil {
		r.trace.descend(t)
	}
	for _, i := range in {
		r.absorb(t, &r.moves[i], p)
	}
	if t != carrier.token {
		r.discard(carrier)
		carrier.token, carrier.absorbed = t, false
	}
	r.characterise(p, t)
	r.finish(p, t, renumber)
}

// discard recycles the token that a move carried, unless commit will, as the one that left.
func (r *Run) discard(m *move) {
	if m.token != m.left {
		r.pool.put(m.token)
	}
}

// characterise runs a place's characteristic function on an arriving token.
func (r *Run) characterise(p *place, t *token) {
	t.due = 0
	r.at, r.hand, r.env.Chars = p, t, &t.chars
	r.assign(t, p.set)
}

// finish gives a token its place's delay, keep and name.
func (r *Run) finish(p *place, t *token, renumber bool) {
	if p.finishes {
		if p.Source != "" && p.Set == nil {
			d := diag.Errorf(p.Pos, "the characteristic function of %s is in another tool's language", p.Name).Under(p.Name).
				Remedy("write it as set: {…}, or remove source to run without it")
			panic(&expr.Fault{Diagnostic: d})
		}
		r.delay(p, t)
		if p.keep != nil {
			t.keepOnly(p.keep)
		}
		if p.rename != none {
			t.name = p.rename
		}
	}
	if renumber {
		r.lastID++
		t.id = r.lastID
	}
	if r.trace != nil {
		r.trace.arrive(r, p, t, p.set, false)
	}
}

// delay starts the delay of the token at hand.
func (r *Run) delay(p *place, t *token) {
	if p.delay != nil {
		r.attempt++
		t.due = min(r.step+r.measure(p.delay, &p.rounding), never)
	}
}

// commit makes all of the step's moves at once.
func (r *Run) commit() {
	if r.stats != nil {
		r.stats.moves(r)
	}
	for _, p := range r.merging {
		if p.incoming = p.incoming[:0]; p.resident != nil {
			r.displace(p)
		}
	}
	r.merging = r.merging[:0]
	for i, moves := 0, r.moves; i < len(moves); i++ {
		m := &moves[i]
		to := m.arc.target
		if m.left != nil {
			from := m.arc.source
			if from.count--; from.finishes || from.slow {
				r.vacate(from)
			}
			from.left++
			r.live--
			r.changed(from)
			if m.left != m.token {
				r.pool.put(m.left)
			}
		}
		if to.entered++; m.absorbed {
			r.pool.put(m.token)
			continue
		}
		r.live++
		if t := m.token; to.slow || t.due|to.count|to.husks != 0 {
			r.admit(to, t)
		} else {
			// As admit would, for the commonest case: an empty place with no delay.
			r.stamp(t)
			t.next, to.fresh.head, to.fresh.tail, to.count, to.ready = nil, t, t, 1, 1
			r.rouse(to)
		}
		r.changed(to)
	}
	r.moved += int64(len(r.moves))
	r.moves = r.moves[:0]
}

// vacate keeps a place's accounts as a token leaves.
func (r *Run) vacate(p *place) {
	p.listed = nil
	if p.delay != nil && p.count+1 >= p.capacity {
		p.rounding.Steps++ // its room is not seen until the next step
	}
}

// displace removes a merging place's token, which has been united into another.
func (r *Run) displace(p *place) {
	r.evict(p, p.resident)
	p.resident = nil
	p.count--
	r.live--
}

// undo takes back a step that was given up before commit. Its tokens are unchanged if it was
// still deciding, or if the run is undoable.
func (r *Run) undo() {
	r.park()
	for _, m := range r.moves {
		a := m.arc
		a.crossed--
		a.target.room, a.target.incoming = a.target.capacity-a.target.count, nil
		if m.left != nil {
			if r.makeReady(a.source, m.left); a.source.merge {
				a.source.resident = m.left
			}
		}
	}
	for _, i := range r.firing {
		r.agenda.add(i)
		if j := r.transitions[i].join; j != nil {
			j.hope(false)
		}
	}
	r.moves, r.merging = r.moves[:0], r.merging[:0]
	r.settling, r.foreseeing, r.awaits = false, false, dependence{}
	r.streams.undo()
	r.step--
}
