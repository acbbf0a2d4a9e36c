package gn

import (
	"cmp"
	"slices"

	"gnrun/internal/expr"
)

// A place is the state of a place in a run. Each of its tokens is in one of: the run's timers
// (delayed), fresh, a class (tried and stayed), or a bucket of a keyed join.
type place struct {
	fresh     queue // ready, and not tried since they came
	count     int64
	ready     int64
	room      int64 // less this step's arrivals, while transitions decide
	entered   int64
	left      int64
	to, from  *transition // its reader and its writer
	row       []arc
	classes   []*class
	listeners *watch
	wanted    bool // its writer found it full
	shut      bool // its reader found all its outputs full, so an arrival is no reason to look again
	hoped     bool // a member of the group at hand may return here
	slow      bool // it merges, is a sink, is peeked, is a keyed partner or feeds a wide transition
	placeDef

	lane     int   // its position among its reader's inputs
	cases    int   // how many bits its arcs' cases have taken
	husks    int64 // in its queues
	resident *token
	incoming []int32      // the moves that will unite here
	order    heap[*token] // all its tokens, if it is peeked
	listed   *Value       // tokens(l), until it changes
	rounding rounding
}

type arc struct {
	source, target *place
	crossed        int64
	limit          int64 // what crossed may reach in this activation
	arcDef
	cases          []sharedCase // the values of its shared parts that have been met
	before, firing int64        // crossed as the latest firing began, and that firing's epoch
}

// moved returns how many tokens have crossed in the firing of this epoch.
func (a *arc) moved(epoch int64) int64 {
	if a.firing != epoch {
		return 0
	}
	return a.crossed - a.before
}

// admit puts a token in a place, once its characteristics and due are final.
func (r *Run) admit(p *place, t *token) {
	r.stamp(t)
	if p.sink {
		r.live--
		r.pool.put(t)
		return
	}
	p.count++
	if p.slow {
		r.house(p, t)
	}
	if t.delayed = t.due > r.step+1 && p.to != nil; t.delayed {
		r.setTokenTimer(p, t)
	} else {
		r.makeReady(p, t)
	}
}

// stamp dates an arrival.
func (r *Run) stamp(t *token) {
	r.turn++
	t.key, t.came, t.gone = t.key&rankMask|r.turn, r.step, false
}

// rouse has the next firing of p's reader looked at.
func (r *Run) rouse(p *place) {
	if p.reader != none && !p.shut {
		r.agenda.add(p.reader)
	}
}

// house records a token wherever its place must be able to find it directly.
func (r *Run) house(p *place, t *token) {
	if p.merge {
		p.resident = t
	}
	if p.peeked {
		if int64(len(p.order)) > 2*p.count+16 {
			p.order.prune(departed)
		}
		p.order.push(t.key, t)
		p.listed = nil
	}
}

func departed(e keyed[*token]) bool { return e.item.key != e.key || e.item.gone }

// makeReady offers a token to the transition that reads its place.
func (r *Run) makeReady(p *place, t *token) {
	t.delayed, t.due = false, 0
	p.ready++
	if p.lane > 0 && p.to.joinOn != none {
		r.offerPartner(p, t)
	} else if p.fresh.push(t); p.slow && p.to != nil && p.to.wide != nil {
		p.to.wide.lanes.add(int32(p.lane))
	}
	r.rouse(p)
}

// evict takes a token out of a place from wherever it waits there. It does not change the count.
func (r *Run) evict(p *place, t *token) {
	if t.delayed {
		r.pool.put(t) // which puts its timer out of date
		return
	}
	t.gone = true
	p.ready--
	if p.husks++; p.husks > p.ready+64 {
		r.sweep(p)
	}
}

// extract takes a ready token out of its queue. It returns the token, which is then at another address.
func (r *Run) extract(p *place, t *token) *token {
	same := r.pool.clone(t)
	same.gone, same.due = false, 0
	r.evict(p, t)
	r.house(p, same)
	return same
}

// front returns the first token of one of p's queues, or nil.
func (r *Run) front(p *place, q *queue) *token {
	for {
		t := q.front()
		if t == nil || !t.gone {
			return t
		}
		q.pop(t)
		p.husks--
		r.pool.put(t)
	}
}

// queues visits every queue that holds p's ready tokens.
func (p *place) queues(visit func(*queue)) {
	visit(&p.fresh)
	for _, c := range p.classes {
		visit(&c.queue)
	}
	if p.to != nil && p.to.joinOn != none {
		p.to.join.each(func(b *bucket) { visit(&b.lanes[p.lane]) })
	}
}

// sweep clears the husks out of p's queues.
func (r *Run) sweep(p *place) {
	p.queues(func(q *queue) {
		q.drain(func(t *token) {
			if t.gone {
				p.husks--
				r.pool.put(t)
			} else {
				q.push(t)
			}
		})
	})
	if p.to != nil && p.to.joinOn != none {
		p.to.join.each(p.to.join.dropIfEmpty)
	}
}

// first returns the first token in a place, ready or not, or nil.
func (r *Run) first(p *place) *token {
	switch {
	case p.count == 0:
		return nil
	case !p.peeked:
		return r.contents(p)[0]
	}
	for departed(p.order[0]) {
		p.order.pop()
	}
	return p.order[0].item
}

// contents returns the tokens in a place, in order. Unless the place is peeked, r must be a view.
func (r *Run) contents(p *place) []*token {
	if p.peeked {
		p.order.prune(departed)
		tokens := make([]*token, len(p.order))
		for i, e := range p.order {
			tokens[i] = e.item
		}
		return tokens
	}
	if r.gathered == nil {
		r.gathered, r.sorted = make([][]*token, len(r.places)), make([]bool, len(r.places))
		for _, e := range r.timers.heap {
			if t := e.item.token; t != nil && t.delayed && !r.outdated(e) {
				r.gathered[e.item.index] = append(r.gathered[e.item.index], t)
			}
		}
	}
	tokens := r.gathered[p.index]
	if !r.sorted[p.index] {
		r.sorted[p.index], tokens = true, slices.Grow(tokens, int(p.ready))
		p.queues(func(q *queue) {
			q.each(func(t *token) {
				if !t.gone {
					tokens = append(tokens, t)
				}
			})
		})
		slices.SortFunc(tokens, func(a, b *token) int { return cmp.Compare(a.key, b.key) })
		r.gathered[p.index] = tokens
	}
	return tokens
}

// records returns the value of tokens(l).
func (r *Run) records(p *place) Value {
	if p.listed != nil {
		return *p.listed
	}
	var records []Value
	var buf []Field
	for _, t := range r.contents(p) {
		buf = r.fields(t, buf[:0])
		records = append(records, expr.Record(buf...))
	}
	list := List(records...)
	if p.peeked {
		p.listed = &list
	}
	return list
}
