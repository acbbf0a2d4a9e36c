package gn

import "slices"

// A tracer builds the Step that an observer sees. Its slices are reused from step to step.
type tracer struct {
	step    Step
	fired   []*transition
	route   *Route // the one being decided
	parents []int64
}

// extend returns s with one more element, which still has the slices of its last use.
func extend[T any](s []T) ([]T, *T) {
	if len(s) < cap(s) {
		s = s[:len(s)+1]
	} else {
		s = append(s, *new(T))
	}
	return s, &s[len(s)-1]
}

func (t *tracer) reset() {
	t.step.Firings, t.step.Arrivals, t.fired = t.step.Firings[:0], t.step.Arrivals[:0], t.fired[:0]
	t.route, t.parents = nil, t.parents[:0]
}

func (t *tracer) firing() *Firing { return &t.step.Firings[len(t.step.Firings)-1] }

// dropIdle forgets the latest firing if it tried no token.
func (t *tracer) dropIdle() {
	if n := len(t.fired); n > 0 && len(t.firing().Routes) == 0 {
		t.step.Firings, t.fired = t.step.Firings[:n-1], t.fired[:n-1]
	}
}

func (t *tracer) begin(z *transition) {
	t.dropIdle()
	var f *Firing
	t.step.Firings, f = extend(t.step.Firings)
	t.fired = append(t.fired, z)
	f.Transition, f.Marked, f.Action, f.Routes = z.Name, f.Marked[:0], f.Action[:0], f.Routes[:0]
	for _, p := range z.inputs {
		if p.ready > 0 {
			f.Marked = append(f.Marked, p.Name)
		}
	}
}

func (t *tracer) try(r *Run, p *place, tok *token) {
	f := t.firing()
	f.Routes, t.route = extend(f.Routes)
	o := t.route
	o.Token, o.Name, o.From, o.Stayed = tok.id, r.prog.names[tok.name], p.Name, ""
	o.To, o.Cells, o.Predicates = o.To[:0], o.Cells[:0], o.Predicates[:0]
}

func (t *tracer) predicate(name string, truth Value) {
	if o := t.route; o != nil && !slices.ContainsFunc(o.Predicates, func(f Field) bool { return f.Name == name }) {
		o.Predicates = append(o.Predicates, Field{Name: name, Value: truth})
	}
}

func (t *tracer) cell(a *arc, free, holds bool) {
	verdict := False
	switch {
	case free && holds:
		verdict = True
	case free:
	case a.crossed >= a.limit:
		verdict = Spent
	default:
		verdict = Full
	}
	t.route.Cells = append(t.route.Cells, Outcome{a.target.Name, verdict})
}

func (t *tracer) routed(taken []*arc) {
	o := t.route
	for _, a := range taken {
		o.To = append(o.To, a.target.Name)
	}
	if t.route = nil; len(taken) == 0 {
		o.Stayed = Refused
		if slices.ContainsFunc(o.Cells, func(c Outcome) bool { return c.Verdict == Full || c.Verdict == Spent }) {
			o.Stayed = Blocked
		}
	}
}

// unmatched holds back the last n routes, whose group cannot move.
func (t *tracer) unmatched(n int) {
	routes := t.firing().Routes
	for i := len(routes) - n; i < len(routes); i++ {
		if o := &routes[i]; o.Stayed == "" {
			o.To, o.Stayed = o.To[:0], Unmatched
		}
	}
	t.route = nil
}

// retract forgets the last n routes, whose group is routed again.
func (t *tracer) retract(n int) {
	f := t.firing()
	f.Routes = f.Routes[:len(f.Routes)-n]
}

// descend names a parent of the next arrival.
func (t *tracer) descend(parent *token) { t.parents = append(t.parents, parent.id) }

func (t *tracer) arrive(r *Run, p *place, tok *token, set []assignment, entered bool) {
	var a *Arrival
	t.step.Arrivals, a = extend(t.step.Arrivals)
	a.Place, a.Token, a.Entered, a.Dropped = p.Name, r.export(tok, a.Token.Chars[:0]), entered, p.sink
	if p.to != nil {
		a.Token.Ready = max(a.Token.Ready, tok.due)
	}
	a.Parents, t.parents, a.Written = append(a.Parents[:0], t.parents...), t.parents[:0], a.Written[:0]
	if entered {
		set = slices.Concat(r.entering.columns, set)
	}
	for _, w := range set {
		if w.id != none && tok.chars.Find(w.id) != nil {
			a.Written = append(a.Written, r.prog.chars[w.id].name)
		}
	}
}

// flush hands the step to the observer, if anything happened in it.
func (t *tracer) flush(r *Run) error {
	if t.dropIdle(); len(t.step.Firings)+len(t.step.Arrivals) == 0 {
		return nil
	}
	for i, z := range t.fired {
		for _, line := range z.action {
			if m := &r.memos[line.memo]; m.stamp == r.epoch {
				t.step.Firings[i].Action = append(t.step.Firings[i].Action, Field{Name: line.name, Value: m.value})
			}
		}
	}
	t.step.Step, t.step.Time = r.step, r.clock.time(r.step)
	return r.options.Observe(&t.step)
}

// Clone returns a copy that shares no memory that the engine reuses.
func (s *Step) Clone() *Step {
	c := &Step{s.Step, s.Time, own(s.Firings), own(s.Arrivals)}
	for i := range c.Firings {
		f := &c.Firings[i]
		f.Marked, f.Action, f.Routes = own(f.Marked), own(f.Action), own(f.Routes)
		for k := range f.Routes {
			o := &f.Routes[k]
			o.To, o.Cells, o.Predicates = own(o.To), own(o.Cells), own(o.Predicates)
		}
	}
	for i := range c.Arrivals {
		a := &c.Arrivals[i]
		a.Token.Chars, a.Parents, a.Written = own(a.Token.Chars), own(a.Parents), own(a.Written)
	}
	return c
}

// own copies a slice. An empty one becomes nil, so that it keeps no reused memory alive.
func own[T any](s []T) []T { return append([]T(nil), s...) }
