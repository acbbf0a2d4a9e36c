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
}

func newJoin(t *transition) *join {
	j := &join{members: make([]member, len(t.inputs))}
	for lane, p := range t.inputs {
		if slices.ContainsFunc(p.row, func(a arc) bool { return a.target == p }) {
			j.returns = append(j.returns, p)
		}
		if t.joinOn != none {
			p.lane, p.slow = lane, p.slow || lane > 0
		}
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
	j.spare = append(j.spare, b)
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
	b.lanes[p.lane].push(tok)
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
		} else {
			if r.trace != nil {
				r.trace.unmatched(stuck + 1)
			}
			var seen dependence
			if stuck > 0 {
				seen = r.awaitGroup(t, stuck)
			}
			partnerFails := stuck > 0 && mayPass && regardless
			if partnerFails && b == nil {
				break // every leader would meet the same partner
			}
			if partnerFails && seen == (dependence{}) && r.refusedEverywhere(t, stuck) {
				q.pop(leader)
				b.lanes[0].push(leader) // until another partner comes
				continue
			}
			r.stay(t, first, q, leader, known, r.verdicts[:j.members[0].verdicts])
		}
		if b != nil {
			r.releaseLeader(t, b)
			j.dropIfEmpty(b)
		}
	}
	j.hope(false)
	if left == 0 && t.marked() {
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
		r.stayed = append(r.stayed, stayer{token: leader, place: p, retry: true})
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

// awaitGroup has the transition wait for whatever the members up to last read, and returns what the last did.
func (r *Run) awaitGroup(t *transition, last int) (seen dependence) {
	start := 0
	for i, m := range t.join.members[:last+1] {
		r.take(t.inputs[i], m.token)
		seen = dependence{}
		for _, v := range r.verdicts[start:m.verdicts] {
			seen.add(r.foresee(v.arc.when, v.seen))
		}
		r.awaits.add(seen)
		start = m.verdicts
	}
	return seen
}

// refusedEverywhere reports whether every cell was evaluated for a member, and false.
func (r *Run) refusedEverywhere(t *transition, i int) bool {
	verdicts := r.verdicts[t.join.members[i-1].verdicts:t.join.members[i].verdicts]
	return len(verdicts) == len(t.inputs[i].row) && !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.holds })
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
					r.moves[len(r.moves)-1].joins, r.taken[n] = len(r.moves)-1 > start, nil
				}
			}
		}
	}
}
