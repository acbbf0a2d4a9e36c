package engine

import (
	"fmt"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/event"
	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

// A memo holds the latest result of a named predicate or of a line of an action.
type memo struct {
	stamp int64 // the attempt or the epoch that it is good for
	value expr.Value
	seen  dependence
	// drawn holds the results that came from a draw in this epoch, by token key. A join may
	// try a token many times, and a set may ask again, but a token gets one answer in a firing.
	drawn map[uint64]bool
	key   uint64
}

// evaluate fills a memo, keeping apart what this evaluation depended on.
func (r *Run) evaluate(m *memo, code *compile.Predicate) {
	defer r.restore(r.seen, r.token)
	r.seen = dependence{}
	holds := code.Holds
	if r.trace != nil && r.trace.route != nil && code.Witnessed != nil {
		holds = code.Witnessed
	}
	m.value = expr.Truth(holds(&r.env))
	m.seen = r.seen
}

// restore returns to an outer evaluation. Defer it, as `??` may recover from a fault in the inner one.
func (r *Run) restore(outer dependence, hand *token) {
	r.seen.add(outer)
	r.token = hand
}

// predicate evaluates a named predicate once for each attempt.
func (r *Run) predicate(code *compile.Predicate) expr.Value {
	m := &r.memos[code.Memo]
	if m.stamp != r.attempt {
		r.evaluate(m, code)
		m.stamp = r.attempt
	}
	r.seen.add(m.seen)
	if r.trace != nil {
		r.trace.predicate(code.Name, m.value)
	}
	return m.value
}

// drawnPredicate evaluates a named predicate that may draw or ask. A token keeps a drawn answer for the firing.
func (r *Run) drawnPredicate(code *compile.Predicate) expr.Value {
	m, key := &r.memos[code.Memo], uint64(0)
	if r.token != nil {
		key = r.token.key
	}
	if m.stamp != r.epoch {
		if len(m.drawn) > 0 {
			m.drawn = nil
		}
	} else if m.key != key && m.seen.on&onDraw != 0 {
		if m.drawn == nil {
			m.drawn = map[uint64]bool{}
		}
		m.drawn[m.key] = m.value == expr.Truth(true)
	}
	if truth, ok := m.drawn[key]; ok {
		m.value, m.seen = expr.Truth(truth), dependence{on: onDraw}
	} else if m.stamp != r.epoch || m.key != key || r.settling && m.seen.on&onDraw == 0 {
		r.evaluate(m, code)
	}
	m.stamp, m.key = r.epoch, key
	if r.trace != nil {
		r.trace.predicate(code.Name, m.value)
	}
	return r.reuse(m)
}

// reuse returns a memo's value. It cannot be evaluated again to predict when a comparison with the
// time changes, so whatever waits on one is woken in the next step.
func (r *Run) reuse(m *memo) expr.Value {
	r.seen.add(m.seen)
	if m.seen.on&onDeadline != 0 {
		r.seen.until(r.step + 1)
	}
	return m.value
}

// action returns a line of a transition's action, running the action that far if this firing has not.
func (r *Run) action(t *compile.Transition, line int) expr.Value {
	if m := &r.memos[t.Action[line].Memo]; m.stamp == r.epoch {
		return r.reuse(m)
	}
	defer r.restore(r.seen, r.token)
	r.seen, r.token = dependence{}, nil
	if line > 0 {
		r.action(t, line-1)
	}
	m := &r.memos[t.Action[line].Memo]
	m.value = t.Action[line].Eval(&r.env)
	m.stamp, m.seen = r.epoch, r.seen
	return r.reuse(m)
}

// ask puts a prose predicate to the person running the net. The use is at n in user.
func (r *Run) ask(p *netdef.Predicate, t *compile.Transition, user expr.Source, n *expr.Node) bool {
	r.seen.on |= onDraw
	if r.options.Ask == nil {
		d := user.Errorf(n, "%s is a prose predicate (%s), and the run needs its truth", p.Name, expr.Text(p.Means).Short()).
			Remedy("bind it, as with --set '%s=chance(0.5)', or answer it in gnrun step", p.Name)
		panic(&expr.Fault{Diagnostic: d})
	}
	q := event.Question{Predicate: p.Name, Means: p.Means, Step: r.step}
	if t != nil {
		q.Transition = t.Def.Name
	}
	if r.token != nil {
		q.Token, q.Place = new(r.export(r.token, nil)), r.place.Def.Name
	}
	truth, err := r.options.Ask(q)
	if err != nil {
		panic(&expr.Fault{Diagnostic: user.Errorf(n, "%s", fmt.Sprint(p.Name, " was not answered: ", err)), Cause: err})
	}
	return truth
}
