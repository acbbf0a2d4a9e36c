package gn

import (
	"slices"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// A join is the state of a transition that moves its tokens in groups. The first input's tokens
// lead, and wait like any others. With a key, the other inputs' ready tokens wait in buckets.
type join struct {
	members []member
	returns []*place // the inputs that a token may return to
	numbers map[float64]*bucket
	texts   map[string]*bucket
	others  map[string]*bucket
	spare   []*bucket
}

// A member is one token of the group at hand, with its ranges in Run.taken and Run.verdicts.
type member struct {
	token            *token
	queue            *queue
	taken, verdicts  int // where they end
	outputs, crossed int
}

// A bucket holds the tokens that share a key, in a lane for each input. Lane 0 has the leaders
// that found no partner; they are let out one at a time while the other lanes all have a token.
type bucket struct {
	key   Value
	lanes []queue
	held  heap[*token] // the leaders whose refusal rests on the first partners, in no order
}

func newJoin(t *transition) *join {
	j := &join{members: make([]member, len(t.inputs))}
	for lane, p := range t.inputs {
		if slices.ContainsFunc(p.row, func(a arc) bool { return a.target == p }) {
			j.returns = append(j.returns, p)
		}
		p.slow = p.slow || lane > 0 && t.joinOn != none
	}
	if t.joinOn != none {
		j.numbers, j.texts, j.others = map[float64]*bucket{}, map[string]*bucket{}, map[string]*bucket{}
	}
	return j
}

// named returns the map for a key that is not a number, and its name there.
func (j *join) named(key Value) (map[string]*bucket, string) {
	if s, ok := key.Text(); ok {
		return j.texts, s
	}
	return j.others, key.Key()
}

func (j *join) bucket(key Value) *bucket {
	if x, ok := key.Number(); ok {
		return obtain(j, j.numbers, x, key)
	}
	m, name := j.named(key)
	return obtain(j, m, name, key)
}

func obtain[K comparable](j *join, m map[K]*bucket, k K, key Value) *bucket {
	b := m[k]
	if b == nil {
		if n := len(j.spare); n > 0 {
			b, j.spare = j.spare[n-1], j.spare[:n-1]
		} else {
			b = &bucket{lanes: make([]queue, len(j.members))}
		}
		b.key, m[k] = key, b
	}
	return b
}

func (j *join) dropIfEmpty(b *bucket) {
	if b.key == Absent {
		return // a sweep has dropped it
	}
	for i := range b.lanes {
		if b.lanes[i].front() != nil {
			return
		}
	}
	if x, ok := b.key.Number(); ok {
		delete(j.numbers, x)
	} else {
		m, name := j.named(b.key)
		delete(m, name)
	}
	b.key, j.spare = Absent, append(j.spare, b)
}

func (j *join) each(visit func(*bucket)) {
	for _, b := range j.numbers {
		visit(b)
	}
	for _, m := range []map[string]*bucket{j.texts, j.others} {
		for _, b := range m {
			visit(b)
		}
	}
}

func (r *Run) bucketOf(p *place, tok *token) *bucket {
	t := p.to
	slot := tok.chars.Find(t.joinOn)
	if slot == nil {
		r.take(p, tok)
		d := diag.Errorf(t.JoinOn.Pos, "the token has no characteristic %q", t.JoinOn.Name).Under(t.JoinOn.Name).
			Remedy("give it one before it reaches %s", p.Name)
		panic(&expr.Fault{Diagnostic: d, Where: "the join of " + t.Name})
	}
	return t.join.bucket(slot.Value)
}

func (r *Run) offerPartner(p *place, tok *token) {
	b := r.bucketOf(p, tok)
	if b.lanes[p.lane].push(tok); r.front(p, &b.lanes[p.lane]) == tok {
		r.regroup(p.to, b, 0)
	}
	r.releaseLeader(p.to, b)
}

func (r *Run) releaseLeader(t *transition, b *bucket) {
	if leader := r.front(t.inputs[0], &b.lanes[0]); leader != nil && r.findPartners(t, b) {
		b.lanes[0].pop(leader)
		t.inputs[0].fresh.push(leader)
	}
}

// findPartners fills in the other members from a bucket, or without one from their places.
func (r *Run) findPartners(t *transition, b *bucket) bool {
	for i := 1; i < len(t.inputs); i++ {
		m, p := &t.join.members[i], t.inputs[i]
		if m.queue = &p.fresh; b != nil {
			m.queue = &b.lanes[i]
		}
		if m.token = r.front(p, m.queue); m.token == nil {
			return false
		}
	}
	return true
}

func (r *Run) fireJoin(t *transition) {
	j, first := t.join, t.inputs[0]
	// With no draws, passing over groups that cannot move leaves no trace in the random streams.
	mayPass := !t.draws && !r.options.EveryStep
	left := t.batch
	for left > 0 && t.marked() {
		r.checkGrowth()
		j.hope(true)
		if mayPass && r.shutOut(t) {
			break
		}
		q, leader, known := r.pick(t, first)
		if leader == nil {
			break
		}
		var b *bucket
		if t.joinOn != none {
			b = r.bucketOf(first, leader)
		}
		j.members[0].token, j.members[0].queue = leader, q
		if !r.findPartners(t, b) {
			r.awaitPartner(first, q, leader, b)
			continue
		}
		stuck, regardless := r.routeGroup(t)
		if stuck == none {
			r.moveGroup(t)
			left--
			r.regroup(t, b, leader.key)
		} else if !r.holdGroup(t, b, known, stuck, mayPass && regardless) {
			break
		}
		if b != nil {
			r.releaseLeader(t, b)
			j.dropIfEmpty(b)
		}
	}
	j.hope(false)
	// The leaders that stayed may do better with the partners that are first now.
	if (left == 0 || left < t.batch && len(r.stayed) > 0) && t.marked() {
		r.agenda.add(t.index)
	}
	r.park()
}

func (j *join) hope(hoped bool) {
	for _, p := range j.returns {
		p.hoped = hoped
	}
}

// shutOut reports whether some input has no free arc, so that no group can move.
// An unkeyed join's leaders are left to be tried, once each, which shows in a trace why they wait.
func (r *Run) shutOut(t *transition) bool {
	if first := t.inputs[0]; t.joinOn == none && first.fresh.front() != nil {
		return false
	}
	for _, p := range t.inputs {
		i := 0
		for i < len(p.row) && !r.free(t, &p.row[i]) {
			i++
		}
		if i == len(p.row) {
			return true
		}
	}
	return false
}

func (r *Run) awaitPartner(p *place, q *queue, leader *token, b *bucket) {
	if r.trace != nil {
		r.trace.try(r, p, leader)
		r.trace.unmatched(1)
	}
	if q.pop(leader); r.options.EveryStep {
		r.stayed = append(r.stayed, stayer{token: leader, place: p})
		p.to.join.dropIfEmpty(b)
	} else {
		b.lanes[0].push(leader)
	}
}

// routeGroup routes every member. It returns the first that has no output, or none, and whether
// that is so whatever the others do.
//
// A full place has room for the group if a member returns to it. That is hoped for at first,
// and the group is routed again without each hope that fails.
func (r *Run) routeGroup(t *transition) (stuck int, regardless bool) {
	j := t.join
	for regardless = true; ; regardless = false {
		r.taken, r.verdicts = r.taken[:0], r.verdicts[:0]
		for i, p := range t.inputs {
			m, start := &j.members[i], len(r.taken)
			ok := r.route(t, p, m.token)
			m.taken, m.verdicts, m.outputs, m.crossed = len(r.taken), len(r.verdicts), len(r.taken)-start, 0
			if !ok {
				return i, regardless
			}
		}
		failed := slices.IndexFunc(r.taken, func(a *arc) bool { return a.target.room <= 0 && !r.returning(a.target) })
		if failed < 0 {
			return none, true
		}
		r.awaitGroup(t, len(t.inputs)-1)
		if r.taken[failed].target.hoped = false; r.trace != nil {
			r.trace.retract(len(t.inputs))
		}
	}
}

func (r *Run) returning(p *place) bool {
	return slices.ContainsFunc(r.taken, func(a *arc) bool { return a != nil && a.source == p && a.target == p })
}

// holdGroup deals with a group in which the member stuck has no output. It is certain if that is so
// whoever leads. It reports whether other groups are worth trying.
func (r *Run) holdGroup(t *transition, b *bucket, known record, stuck int, certain bool) bool {
	if r.trace != nil {
		r.trace.unmatched(stuck + 1)
	}
	members, why, wake := t.join.members, refusal{record: known}, int64(0)
	leader := members[0].token
	switch {
	case stuck == 0:
	case certain && b != nil:
		why.lane = stuck
		wake = r.learn(t, t.inputs[stuck], members[stuck].token, &why.partner, r.verdicts[members[stuck-1].verdicts:]).wake
		if held := (keyed[*token]{leader.key, leader}); len(b.held) == 0 || b.held[len(b.held)-1] != held {
			if len(b.held) == cap(b.held) {
				b.held.prune(departed)
				b.held = slices.Grow(b.held, len(b.held))
			}
			b.held = append(b.held, held)
		}
	default:
		if r.awaitGroup(t, stuck); certain {
			return false // every leader would meet the same partner
		}
	}
	r.stay(t, t.inputs[0], members[0].queue, leader, why, r.verdicts[:members[0].verdicts], wake)
	return true
}

// regroup has the leaders that a bucket's partners held tried again, as one of those has changed.
// Leaders up to the key turn have had their turn in this firing, and the one with that key has left.
func (r *Run) regroup(t *transition, b *bucket, turn uint64) {
	if b == nil || len(b.held) == 0 {
		return
	}
	b.held.prune(departed)
	for _, e := range b.held {
		switch p := t.inputs[0]; {
		case e.key > turn:
			r.makeReady(p, r.extract(p, e.item))
		case e.key < turn:
			r.stayed = append(r.stayed, stayer{token: r.extract(p, e.item), place: p})
			p.ready++
		}
	}
	b.held = b.held[:0]
}

// awaitGroup has the transition wait for whatever the members up to last read.
func (r *Run) awaitGroup(t *transition, last int) {
	start := 0
	for i, m := range t.join.members[:last+1] {
		r.take(t.inputs[i], m.token)
		for _, v := range r.verdicts[start:m.verdicts] {
			r.awaits.add(r.foresee(v.arc.when, v.seen))
		}
		start = m.verdicts
	}
}

// moveGroup records the moves of a group, output by output: those to one output unite, a returning member first.
func (r *Run) moveGroup(t *transition) {
	members := t.join.members
	for i := range members {
		members[i].queue.pop(members[i].token)
	}
	for i, first := range r.taken {
		if first == nil {
			continue
		}
		to, start := first.target, len(r.moves)
		if !to.hoped || !r.returning(to) {
			to.room--
		}
		for _, returning := range [2]bool{true, false} {
			k := 0
			for n := i; n < len(r.taken); n++ {
				if a := r.taken[n]; a != nil && a.target == to && (a.source == to) == returning {
					for members[k].taken <= n {
						k++
					}
					m := &members[k]
					m.crossed++
					r.cross(a, m.token, m.crossed == m.outputs, m.outputs > 1)
					if r.taken[n] = nil; len(r.moves)-1 > start {
						r.moves[len(r.moves)-1].joins, r.moves[start].anew = true, true
					}
				}
			}
		}
	}
}
