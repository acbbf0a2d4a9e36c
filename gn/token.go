package gn

import (
	"math"
	"slices"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A token is kept to 72 bytes, and each characteristic to 24, as there may be millions.
type token struct {
	chars expr.Chars
	next  *token // in a queue, or in the pool
	// key orders the tokens of a place: the rank of its priority, then its turn of arrival.
	// No two arrivals share one, so a reference kept with the key shows when it is out of date.
	key  uint64
	id   int64
	came int64 // the step
	// due is the end of its delay while it is delayed, and after that the step, if any,
	// at which the clock may change a predicate that refused it.
	due     int64
	name    int32
	delayed bool
	gone    bool // in no place: a copy on its way, or a husk left in a queue rather than dug out of it
}

const (
	rankShift = 48
	maxRanks  = 1 << (64 - rankShift)
	rankMask  = (maxRanks - 1) << rankShift
)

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
	c.key, c.id, c.came, c.due, c.name, c.gone = t.key, t.id, t.came, t.due, t.name, true
	return c
}

// write assigns a characteristic of a token.
func (r *Run) write(t *token, a *assignment, v Value) {
	t.chars.Put(a.id, v, r.epoch)
	if a.past != none {
		t.chars.Put(a.past, Wrap(pastOf(t.chars, a.past).extend(v, a.remember)), r.epoch)
	}
}

// assign runs a characteristic function on the token at hand.
func (r *Run) assign(t *token, set []assignment) {
	for i := range set {
		r.attempt++ // the token has changed, so its named predicates may have
		a := &set[i]
		v := a.eval(&r.env)
		if slot := t.chars.At(a.id); slot != nil && a.past == none {
			*slot = expr.NewSlot(a.id, v, r.epoch)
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
		if k := slices.IndexFunc(p.combine, func(c combination) bool { return c.id == id }); k >= 0 {
			*own = expr.NewSlot(id, p.combine[k].apply(own.Value, slot.Value, p), max(own.Written(), slot.Written()))
			combined = append(combined, *own)
		} else if slot.Written() > own.Written() {
			*own = slot
		}
	}
	for _, slot := range combined { // a combined value follows the history that won
		if c := &r.prog.chars[slot.ID()]; c.past != none {
			t.chars.Put(c.past, Wrap(pastOf(t.chars, c.past).extend(slot.Value, c.remember)), slot.Written())
		}
	}
	r.combined = combined
}

func (c *combination) apply(a, b Value, p *place) Value {
	x, okx := a.Number()
	y, oky := b.Number()
	if z := c.by(x, y); okx && oky && !math.IsInf(z, 0) {
		return Number(z)
	}
	d := diag.Errorf(c.Pos, "the %s of %s and %s is not a finite number", c.By, a.Short(), b.Short()).Under(c.Name)
	panic(&expr.Fault{Diagnostic: d, Where: "the merge of " + c.Name + " for " + p.Name})
}

// keepOnly drops the characteristics that are not in keep, which is sorted.
func (t *token) keepOnly(keep []int) {
	t.chars = slices.DeleteFunc(t.chars, func(s expr.Slot) bool {
		_, kept := slices.BinarySearch(keep, s.ID())
		return !kept
	})
}

// fields appends a token's characteristics to buf.
func (r *Run) fields(t *token, buf []Field) []Field {
	for i := range t.chars {
		if name := r.prog.chars[t.chars[i].ID()].name; name != "" {
			buf = append(buf, Field{Name: name, Value: t.chars[i].Value})
		}
	}
	return buf
}

// export returns a token as callers see it, with its characteristics appended to buf.
func (r *Run) export(t *token, buf []Field) Token {
	ready := r.step + 1
	if t.delayed {
		ready = t.due
	}
	return Token{t.id, r.prog.names[t.name], r.prog.priorities[t.key>>rankShift], ready, r.fields(t, buf)}
}
