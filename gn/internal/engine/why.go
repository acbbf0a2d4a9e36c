package engine

import (
	"fmt"
	"maps"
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
		switch why := r.waitOf(t, marked); {
		case why == "":
		case slices.ContainsFunc(t.inputs, func(p *place) bool { return p.count > 0 }):
			holding = append(holding, Wait{t.Def.Name, why})
		default:
			empty = append(empty, Wait{t.Def.Name, why})
		}
	}
	return append(holding, empty...)
}

func (r *Run) waitOf(t *transition, marked func(string) bool) string {
	typ, _ := t.Def.ParseType()
	if typ.Holds(marked) {
		return r.obstacle(t)
	}
	return "waits for " + typ.Lacks(marked)
}

// obstacle says what holds a transition whose type is true, or "" if it is about to try its tokens.
func (r *Run) obstacle(t *transition) string {
	if t.Window != nil {
		if why := t.Window.Inactive(&r.clock, r.soon()); why != "" {
			return why
		}
	}
	if r.agenda.has(t.Index) && !r.idle {
		return ""
	}
	var full, lacking, spent, holding []string
	for _, p := range t.inputs {
		if p.ready == 0 {
			continue
		}
		holding = append(holding, p.Def.Name)
		for i := range p.row {
			switch a := &p.row[i]; {
			case p.refusedByAll(a) || a.Timeout && t.join != nil:
			case a.crossed >= a.limit:
				spent = append(spent, p.Def.Name+" to "+a.target.Def.Name)
			case a.target.room <= 0 && a.target != p && !slices.Contains(full, a.target.Def.Name):
				full = append(full, a.target.Def.Name)
			}
		}
		lacking = append(lacking, p.shortages()...)
	}
	switch {
	case full != nil:
		return "waits for room in " + strings.Join(full, " or ")
	case lacking != nil:
		slices.Sort(lacking)
		return "waits for " + some(slices.Compact(lacking), ", or ")
	case spent != nil:
		return "has no capacity left from " + strings.Join(spent, ", or from ")
	case t.JoinOn != compile.None:
		return fmt.Sprintf("waits for tokens with the same %s in %s", t.Def.JoinOn.Name, strings.Join(holding, " and "))
	}
	return "has no true predicate for the tokens in " + strings.Join(holding, " and ")
}

// refusedByAll reports whether a's predicate is known to be false for every ready token.
func (p *place) refusedByAll(a *arc) bool {
	return p.untried.front() == nil && len(p.classes)+len(p.parked)+len(p.guarded.byValue) > 0 &&
		!slices.ContainsFunc(p.allClasses(), func(c *class) bool { return c.front() != nil && !c.refuses(a) })
}

func (p *place) allClasses() []*class {
	return slices.AppendSeq(slices.Clone(p.classes), maps.Values(p.parked))
}

// shortages describes the units that p's tokens wait for.
func (p *place) shortages() (lacking []string) {
	note := func(c claim) {
		if c.pool != nil && c.pool.capacity-c.pool.used < c.units {
			lacking = append(lacking, fmt.Sprintf("%d of %s (%d of %d in use)", c.units, c.pool.name, c.pool.used, c.pool.capacity))
		}
	}
	for _, c := range p.allClasses() {
		if c.front() != nil {
			note(c.lacks.claim)
		}
	}
	for i := range p.row {
		if a := &p.row[i]; a.target.fixed != nil && a.FixedNeeds && !p.refusedByAll(a) {
			for _, need := range a.target.fixed {
				note(need)
			}
		}
	}
	return lacking
}

// some joins the first few of many items.
func some(items []string, separator string) string {
	const most = 3
	if len(items) > most {
		items = append(items[:most:most], "…")
	}
	return strings.Join(items, separator)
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
	case p.outputsFull && !slices.ContainsFunc(p.row, func(a arc) bool { return a.clear() && a.target.Needs == nil }):
		return event.Blocked
	}
	for _, q := range p.guarded.byValue {
		if holds(q) {
			return event.Refused
		}
	}
	for _, c := range p.allClasses() {
		if holds(&c.queue) {
			if slices.ContainsFunc(p.row, func(a arc) bool { return !c.refuses(&a) && (!a.clear() || a.target.Needs != nil) }) {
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
