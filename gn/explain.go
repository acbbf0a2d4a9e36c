package gn

import (
	"fmt"
	"slices"
	"strings"
)

// A Wait says why a transition moves nothing.
type Wait struct {
	Transition string `json:"transition"`
	Why        string `json:"why"` // completes a sentence that begins with the transition's name
}

func (w Wait) String() string { return w.Transition + " " + w.Why }

// Waits explains each transition that cannot move a token as things stand.
// Those that hold tokens come first, as they are the likely cause of a deadlock.
func (r *Run) Waits() []Wait {
	var holding, empty []Wait
	marked := func(name string) bool { return r.places[r.prog.placeIndex[name]].ready > 0 }
	for i := range r.transitions {
		t := &r.transitions[i]
		typ, _ := t.ParseType()
		why := "waits for " + typ.Lacks(marked)
		if typ.Holds(marked) {
			why = r.obstacle(t)
		}
		switch {
		case why == "":
		case slices.ContainsFunc(t.inputs, func(p *place) bool { return p.count > 0 }):
			holding = append(holding, Wait{t.Name, why})
		default:
			empty = append(empty, Wait{t.Name, why})
		}
	}
	return append(holding, empty...)
}

// obstacle says what holds a transition whose type is true, or "" if it is about to try its tokens.
func (r *Run) obstacle(t *transition) string {
	if t.window != nil {
		switch _, active, next := t.window.locate(r.clock, r.step+1); {
		case active:
		case next >= never:
			return "is past its active window"
		default:
			return "is not active until time " + Number(r.clock.time(next)).Short()
		}
	}
	if r.agenda.has(t.index) {
		return ""
	}
	var full, spent, holding []string
	for _, p := range t.inputs {
		if p.ready == 0 {
			continue
		}
		holding = append(holding, p.Name)
		for i := range p.row {
			switch a := &p.row[i]; {
			case p.refusedByAll(a):
			case a.crossed >= a.limit:
				spent = append(spent, p.Name+" to "+a.target.Name)
			case a.target.room <= 0 && a.target != p && !slices.Contains(full, a.target.Name):
				full = append(full, a.target.Name)
			}
		}
	}
	switch {
	case full != nil:
		return "waits for room in " + strings.Join(full, " or ")
	case spent != nil:
		return "has no capacity left from " + strings.Join(spent, ", or from ")
	case t.joinOn != none:
		return fmt.Sprintf("waits for tokens with the same %s in %s", t.JoinOn.Name, strings.Join(holding, " and "))
	}
	return "has no true predicate for the tokens in " + strings.Join(holding, " and ")
}

// refusedByAll reports whether a's predicate is known to be false for every ready token.
func (p *place) refusedByAll(a *arc) bool {
	return p.fresh.front() == nil && len(p.classes) > 0 &&
		!slices.ContainsFunc(p.classes, func(c *class) bool { return c.front() != nil && !c.refuses(a) })
}

// Why says where the token with this ID is, and why it is still there.
func (r *Run) Why(id int64) (place string, why Reason, ok bool) {
	v := r.view(r.prog.layout)
	for i := range r.places {
		p := &r.places[i]
		tokens := v.contents(p)
		if k := slices.IndexFunc(tokens, func(t *token) bool { return t.id == id }); k >= 0 {
			return p.Name, p.reason(tokens[k]), true
		}
	}
	return "", "", false
}

func (p *place) reason(t *token) Reason {
	holds := func(q *queue) (found bool) {
		q.each(func(other *token) { found = found || other == t })
		return found
	}
	switch {
	case p.to == nil:
		return Finished
	case t.delayed:
		return Delayed
	case p.shut:
		return Blocked
	}
	for _, c := range p.classes {
		if holds(&c.queue) {
			if slices.ContainsFunc(p.row, func(a arc) bool { return !c.refuses(&a) && !a.clear() }) {
				return Blocked
			}
			if p.to.join == nil || c.lane == 0 && c.no != 0 {
				return Refused
			}
		}
	}
	if p.to.join != nil && (!p.to.marked() || !holds(&p.fresh)) {
		return Unmatched
	}
	return Queued
}
