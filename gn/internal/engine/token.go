package engine

import (
	"math"
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/event"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A token is kept to 72 bytes, and each characteristic to 24, as there may be millions.
type token struct {
	chars expr.Chars
	next  *token // in a queue, or in the pool
	// key orders the tokens of a place: the rank of its priority, then its number of arrival. No two
	// arrivals share a key, so a pointer stored with the key is out of date once the two differ.
	key     uint64
	id      int64
	arrived int64 // the step
	// due is the end of its delay while it is delayed, and after that the step, if any,
	// at which the clock may change a predicate that refused it.
	due     int64
	name    int32
	delayed bool
	gone    bool // in no place: a copy on its way, or a tombstone, which its queue drops when it comes to the front
}

// A pool recycles tokens with their slots, so that a steady run allocates nothing.
type pool struct {
	free   *token
	tokens []token
	slots  []expr.Slot
	slab   int
}

// get returns a token with no characteristics and room for some.
func (p *pool) get(slots int) *token {
	t := p.free
	if t != nil {
		p.free = t.next
	} else {
		if len(p.tokens) == 0 {
			p.slab = min(2*p.slab+16, 1024)
			p.tokens = make([]token, p.slab)
		}
		t, p.tokens = &p.tokens[0], p.tokens[1:]
	}
	if cap(t.chars) < slots {
		if len(p.slots) < slots {
			p.slots = make([]expr.Slot, max(slots, 4*p.slab))
		}
		t.chars, p.slots = p.slots[:0:slots], p.slots[slots:]
	}
	return t
}

func (p *pool) put(t *token) {
	clear(t.chars)
	t.chars, t.key, t.gone, t.delayed = t.chars[:0], 0, false, false
	t.next, p.free = p.free, t
}

// clone copies a token. The copy shares its key, so it counts as gone until it is put in a place.
func (p *pool) clone(t *token) *token {
	c := p.get(len(t.chars))
	c.chars = append(c.chars, t.chars...)
	c.key, c.id, c.arrived, c.due, c.name, c.gone = t.key, t.id, t.arrived, t.due, t.name, true
	return c
}

// write assigns a characteristic of a token.
func (r *Run) write(t *token, a *compile.Assignment, v expr.Value) {
	t.chars.Put(a.ID, v, r.epoch)
	if a.HistoryID != compile.None {
		t.chars.Put(a.HistoryID, expr.Wrap(historyOf(t.chars, a.HistoryID).extend(v, a.Remember)), r.epoch)
	}
}

// assign runs a characteristic function on t, which must be the current token.
func (r *Run) assign(t *token, set []compile.Assignment) {
	for i := range set {
		r.attempt++ // the token has changed, so its named predicates may have
		a := &set[i]
		v := a.Eval(&r.env)
		if slot := t.chars.At(a.ID); slot != nil && a.HistoryID == compile.None {
			*slot = expr.NewSlot(a.ID, v, r.epoch)
		} else {
			r.write(t, a, v)
		}
	}
}

// unite gives t the characteristics of other: the later write wins, unless the place combines the two.
func (r *Run) unite(t, other *token, p *place) {
	i, combined := 0, r.combined[:0]
	for _, slot := range other.chars {
		id := slot.ID()
		for i < len(t.chars) && t.chars[i].ID() < id {
			i++
		}
		if i == len(t.chars) || t.chars[i].ID() != id {
			t.chars.Put(id, slot.Value, slot.Written())
			continue
		}
		own := &t.chars[i]
		if k := slices.IndexFunc(p.Combine, func(c compile.Combination) bool { return c.ID == id }); k >= 0 {
			*own = expr.NewSlot(id, combine(&p.Combine[k], own.Value, slot.Value, p), max(own.Written(), slot.Written()))
			combined = append(combined, *own)
		} else if slot.Written() > own.Written() {
			*own = slot
		}
	}
	for _, slot := range combined { // a combined value follows the history that won
		if c := &r.prog.Chars[slot.ID()]; c.HistoryID != compile.None {
			t.chars.Put(c.HistoryID, expr.Wrap(historyOf(t.chars, c.HistoryID).extend(slot.Value, c.Remember)), slot.Written())
		}
	}
	r.combined = combined
}

func combine(c *compile.Combination, a, b expr.Value, p *place) expr.Value {
	x, okx := a.Number()
	y, oky := b.Number()
	if z := c.By(x, y); okx && oky && !math.IsInf(z, 0) {
		return expr.Number(z)
	}
	d := diag.Errorf(c.Def.Pos, "the %s of %s and %s is not a finite number", c.Def.By, a.Short(), b.Short()).Under(c.Def.Name)
	panic(&expr.Fault{Diagnostic: d, Where: "the merge of " + c.Def.Name + " for " + p.Def.Name})
}

// keepOnly drops the characteristics that are not in keep, which is sorted.
func (t *token) keepOnly(keep []int) {
	t.chars = slices.DeleteFunc(t.chars, func(s expr.Slot) bool {
		_, kept := slices.BinarySearch(keep, s.ID())
		return !kept
	})
}

// fields appends a token's characteristics to buf.
func (r *Run) fields(t *token, buf []expr.Field) []expr.Field {
	for i := range t.chars {
		if name := r.prog.Chars[t.chars[i].ID()].Name; name != "" {
			buf = append(buf, expr.Field{Name: name, Value: t.chars[i].Value})
		}
	}
	return buf
}

// export returns a token as callers see it, with its characteristics appended to buf.
func (r *Run) export(t *token, buf []expr.Field) event.Token {
	ready := r.step + 1
	if t.delayed {
		ready = t.due
	}
	return event.Token{ID: t.id, Name: r.prog.Names[t.name], Priority: r.prog.Priorities[t.key>>compile.RankShift], Ready: ready, Chars: r.fields(t, buf)}
}
