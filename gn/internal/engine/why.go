package engine

import (
	"fmt"
	"slices"
	"strings"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/event"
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
	marked := func(name string) bool { return r.places[r.prog.PlaceIndex[name]].ready > 0 }
	for i := range r.transitions {
		t := &r.transitions[i]
		typ, _ := t.Def.ParseType()
		why := "waits for " + typ.Lacks(marked)
		if typ.Holds(marked) {
			why = r.obstacle(t)
		}
		switch {
		case why == "":
		case slices.ContainsFunc(t.inputs, func(p *place) bool { return p.count > 0 }):
			holding = append(holding, Wait{t.Def.Name, why})
		default:
			empty = append(empty, Wait{t.Def.Name, why})
		}
	}
	return append(holding, empty...)
}

// obstacle says what holds a transition whose type is true, or "" if it is about to try its tokens.
func (r *Run) obstacle(t *transition) string {
	if t.Window != nil {
		if why := t.Window.Inactive(r.clock, r.step+1); why != "" {
			return why
		}
	}
	if r.agenda.has(t.Index) {
		return ""
	}
	var full, spent, holding []string
	for _, p := range t.inputs {
		if p.ready == 0 {
			continue
		}
		holding = append(holding, p.Def.Name)
		for i := range p.row {
			switch a := &p.row[i]; {
			case p.refusedByAll(a):
			case a.crossed >= a.limit:
				spent = append(spent, p.Def.Name+" to "+a.target.Def.Name)
			case a.target.room <= 0 && a.target != p && !slices.Contains(full, a.target.Def.Name):
				full = append(full, a.target.Def.Name)
			}
		}
	}
	switch {
	case full != nil:
		return "waits for room in " + strings.Join(full, " or ")
	case spent != nil:
		return "has no capacity left from " + strings.Join(spent, ", or from ")
	case t.JoinOn != compile.None:
		return fmt.Sprintf("waits for tokens with the same %s in %s", t.Def.JoinOn.Name, strings.Join(holding, " and "))
	}
	return "has no true predicate for the tokens in " + strings.Join(holding, " and ")
}

// refusedByAll reports whether a's predicate is known to be false for every ready token.
func (p *place) refusedByAll(a *arc) bool {
	return p.untried.front() == nil && len(p.classes) > 0 &&
		!slices.ContainsFunc(p.classes, func(c *class) bool { return c.front() != nil && !c.refuses(a) })
}

// Why is gn.Run.Why.
func (r *Run) Why(id int64) (place string, why event.Reason, ok bool) {
	v := r.view(r.prog.Layout)
	for i := range r.places {
		p := &r.places[i]
		tokens := v.contents(p)
		if k := slices.IndexFunc(tokens, func(t *token) bool { return t.id == id }); k >= 0 {
			return p.Def.Name, p.reason(tokens[k]), true
		}
	}
	return "", "", false
}

func (p *place) reason(t *token) event.Reason {
	holds := func(q *queue) (found bool) {
		q.each(func(other *token) { found = found || other == t })
		return found
	}
	switch {
	case p.reader == nil:
		return event.Finished
	case t.delayed:
		return event.Delayed
	case p.outputsFull && !slices.ContainsFunc(p.row, func(a arc) bool { return a.clear() }):
		return event.Blocked
	}
	for _, c := range p.classes {
		if holds(&c.queue) {
			if slices.ContainsFunc(p.row, func(a arc) bool { return !c.refuses(&a) && !a.clear() }) {
				return event.Blocked
			}
			if p.reader.join == nil || c.input == 0 && c.isFalse != 0 {
				return event.Refused
			}
		}
	}
	if p.reader.join != nil && (!p.reader.marked() || !holds(&p.untried)) {
		return event.Unmatched
	}
	return event.Queued
}
