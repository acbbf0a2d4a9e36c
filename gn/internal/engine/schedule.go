package engine

import (
	"math/bits"
	"slices"

	"gnrun/gn/internal/compile"
)

// The scheduler knows what must be looked at, and when. Everything else sleeps.
type scheduler struct {
	agenda     agenda // the transitions for the next step
	dueEntries []int32
	timers     timers
	stop       sleeper
}

// An agenda is a set, such as the transitions that the next step must look at: a bit for each,
// and a list of the words in use, so that its cost follows its members.
type agenda struct {
	words []uint64
	used  []int32
}

func newAgenda(size int) agenda { return agenda{words: make([]uint64, size/64+1)} }

func (a *agenda) add(i int32) {
	w := &a.words[i>>6]
	if *w == 0 {
		a.used = append(a.used, i>>6)
	}
	*w |= 1 << (i & 63)
}

func (a *agenda) has(i int32) bool { return a.words[i>>6]>>(i&63)&1 != 0 }

// take empties the agenda into buf, in order.
func (a *agenda) take(buf []int32) []int32 {
	if len(a.used) > 1 {
		slices.Sort(a.used)
	}
	for _, w := range a.used {
		word := a.words[w]
		a.words[w] = 0
		for ; word != 0; word &= word - 1 {
			buf = append(buf, w<<6|int32(bits.TrailingZeros64(word)))
		}
	}
	a.used = a.used[:0]
	return buf
}

// A sleeper is a transition, an entry or the stop condition, which is looked at only when
// something that it depends on has changed.
type sleeper struct {
	alarm    int64 // the step at which the clock wakes it, or 0
	watches  []watch
	outdated bool // a place that it read has changed
	kind     sleeperKind
	number   int32
}

type sleeperKind uint8

const (
	aTransition sleeperKind = iota
	anEntry
	theStop
)

// A watch is a sleeper's link in a place's list of listeners. It is in the list only while the
// sleeper waits on that place, so a change costs nothing for conditions that nothing waits on.
type watch struct {
	place   *place
	sleeper *sleeper
	next    *watch
	linked  bool
}

func (r *Run) newSleeper(s *sleeper, kind sleeperKind, number int32, watched []int32) {
	*s = sleeper{kind: kind, number: number}
	for _, p := range watched {
		s.watches = append(s.watches, watch{place: &r.places[p], sleeper: s})
	}
}

// sleep arranges for s to be looked at again when what it saw may have changed.
func (r *Run) sleep(s *sleeper, seen dependence) {
	if seen.on&onPlace != 0 {
		for i := range s.watches {
			if w := &s.watches[i]; !w.linked {
				w.linked, w.next, w.place.listeners = true, w.place.listeners, w
			}
		}
	}
	if seen.on&onDraw != 0 {
		seen.wake = r.step + 1
	}
	if s.kind == aTransition && seen.wake == r.step+1 {
		r.agenda.add(s.number)
		seen.wake = 0
	}
	if seen.wake != s.alarm {
		s.alarm = seen.wake
		if s.alarm != 0 {
			r.setTimer(s.alarm, timer{index: s.number, kind: s.kind})
		}
	}
}

func (r *Run) wake(s *sleeper) {
	switch s.kind {
	case aTransition:
		r.agenda.add(s.number)
	case anEntry:
		r.wakeEntry(&r.entries[s.number])
	default:
		s.outdated = true
	}
}

// changed restores a place's room after tokens have come or gone, and wakes what waited on it.
func (r *Run) changed(p *place) {
	p.room = p.Capacity - p.count
	if p.writerWaits || p.listeners != nil {
		r.notify(p)
	}
}

func (r *Run) notify(p *place) {
	if p.writerWaits && p.room > 0 {
		p.writerWaits = false
		r.agenda.add(p.writer.Index)
	}
	for w := p.listeners; w != nil; w = w.next {
		w.linked, w.sleeper.outdated = false, true
		r.wake(w.sleeper)
	}
	p.listeners = nil
}

// timers are everything that waits for a step, keyed by that step. A timer is never removed:
// it goes out of date, and is dropped when it comes to the top or when many have.
type timers struct {
	heap  heap[timer]
	limit int
}

// A timer is for a token, in the place index, or else for the sleeper index.
type timer struct {
	token *token
	key   uint64
	index int32
	kind  sleeperKind
}

func (r *Run) setTokenTimer(p *place, t *token) {
	r.setTimer(t.due, timer{token: t, key: t.key, index: p.Index})
}

func (r *Run) setTimer(step int64, t timer) {
	if len(r.timers.heap) >= r.timers.limit {
		r.timers.heap.prune(r.outdated)
		r.timers.limit = 2*len(r.timers.heap) + 64
	}
	r.timers.heap.push(uint64(step), t)
}

func (r *Run) sleeperOf(t timer) *sleeper {
	switch t.kind {
	case aTransition:
		return &r.transitions[t.index].sleeper
	case anEntry:
		return &r.entries[t.index].sleeper
	}
	return &r.stop
}

func (r *Run) outdated(e keyed[timer]) bool {
	if t := e.item.token; t != nil {
		return t.key != e.item.key || t.gone || t.due != int64(e.key)
	}
	return r.sleeperOf(e.item).alarm != int64(e.key)
}

// nextTimer returns the step of the earliest timer, or never.
func (r *Run) nextTimer() int64 {
	for h := &r.timers.heap; len(*h) > 0; h.pop() {
		if !r.outdated((*h)[0]) {
			return int64((*h)[0].key)
		}
	}
	return compile.Never
}

// expireTimers serves the timers of this step.
func (r *Run) expireTimers() {
	for h := &r.timers.heap; len(*h) > 0 && int64((*h)[0].key) <= r.step; {
		e := (*h)[0]
		h.pop()
		switch t := e.item.token; {
		case r.outdated(e):
		case t == nil:
			s := r.sleeperOf(e.item)
			s.alarm = 0
			r.wake(s)
		case t.delayed:
			r.lastExpiry = r.step
			r.makeReady(&r.places[e.item.index], t)
		default:
			p := &r.places[e.item.index]
			r.makeReady(p, r.extract(p, t))
		}
	}
}

// wideRows is how many inputs make a transition wide.
const wideRows = 16

// A wide transition keeps the set of inputs that may hold a ready token, so as not to scan them all.
type wide struct {
	marked agenda
	taken  []int32
	inputs []*place
}

// holding returns, in order, inputs of t that include all those with a ready token.
func (t *transition) holding() []*place {
	if t.wide == nil {
		return t.inputs
	}
	return t.wide.holding(t.inputs)
}

func (w *wide) holding(all []*place) []*place {
	w.taken, w.inputs = w.marked.take(w.taken[:0]), w.inputs[:0]
	for _, input := range w.taken {
		if p := all[input]; p.ready > 0 {
			w.marked.add(input)
			w.inputs = append(w.inputs, p)
		}
	}
	return w.inputs
}
