package gn

import (
	"fmt"

	"gnrun/internal/expr"
)

// A Question asks a person for the truth of a prose predicate.
type Question struct {
	Predicate, Means  string
	Transition, Place string // "" outside a firing
	Token             *Token // nil where none is at hand
	Step              int64
}

// A predicateUse is a named predicate in one kind of place. The owner is nil if it means the same everywhere.
type predicateUse struct {
	name    string
	owner   *owner
	arrival bool
}

type predicateCode struct {
	name    string
	holds   func(*expr.Env) bool
	uses    expr.Uses
	shared  []*expr.Term // see dissect
	own     expr.Uses
	watched []int32
	owned   bool
	memo    int
}

// A memo holds the latest result of a named predicate or of a line of an action.
type memo struct {
	stamp int64 // the attempt or the epoch that it is good for
	value Value
	seen  dependence
	// drawn holds the results that came from a draw in this epoch, by token key. A join may
	// try a token many times, and a set may ask again, but a token gets one answer in a firing.
	drawn map[uint64]bool
	key   uint64
}

func (c *compiler) newMemo() int {
	c.layout.memos++
	return c.layout.memos - 1
}

func (s *scope) predicate(b *expr.Binder, n *expr.Node) *expr.Term {
	if s.checked[n.Name] {
		return b.Fail(n, "a predicate cannot be defined by itself", "%s leads back to itself", n.Name)
	}
	code := s.compilePredicate(n, s.predicates[n.Name], b.Source)
	switch {
	case code.holds == nil:
		return expr.Broken()
	case code.uses&expr.UsesToken != 0 && !s.token:
		return b.Fail(n, "it reads a characteristic; name the place instead, as in l1.x", "no token is at hand for %s", n.Name)
	}
	s.watched, s.owned = append(s.watched, code.watched...), s.owned || code.owned
	read := func(e *expr.Env) Value { return host(e).judge(code) }
	if code.uses&expr.UsesDraw != 0 {
		read = func(e *expr.Env) Value { return host(e).judgeDrawn(code) }
	}
	term := expr.Reading(code.uses, read, nil)
	s.referred[term] = code
	return term
}

func (s *scope) compilePredicate(n *expr.Node, p *Predicate, user Expr) *predicateCode {
	use := predicateUse{name: p.Name}
	if code := s.named[use]; code != nil {
		return code
	}
	if use.owner, use.arrival = s.owner, s.arrival; s.named[use] != nil {
		return s.named[use]
	}
	code := &predicateCode{name: p.Name, memo: s.newMemo(), uses: expr.UsesDraw}
	if p.When.Given() {
		inner := scope{where: where{"the predicate %s", p.Name}, key: []string{"predicate", p.Name}, owner: s.owner, token: true, arrival: s.arrival}
		s.checked[p.Name] = true
		term := s.typed(p.When, &inner, expr.KindTruth)
		code.uses, code.watched, code.owned = term.Uses, distinct(inner.watched), inner.owned
		if !term.Broken() {
			code.holds = term.Truth()
			code.shared, code.own = s.dissect(term)
		}
	} else {
		t := s.owner.transition
		code.holds = func(e *expr.Env) bool { return host(e).ask(p, t, user, n) }
	}
	s.checked[p.Name] = false
	switch {
	case code.uses&expr.UsesDraw != 0:
		// Routing and arriving share it, so that a set sees the answer that sent the token there.
		code.owned = true
		s.named[predicateUse{p.Name, s.owner, !s.arrival}] = code
	case !code.owned:
		use = predicateUse{name: p.Name}
	}
	s.named[use] = code
	return code
}

func (c *compiler) checkUnusedPredicates() {
	for _, p := range c.net.Predicates {
		if _, used := c.checked[p.Name]; !used {
			s := scope{compiler: c, owner: &owner{unused: true}}
			s.compilePredicate(nil, c.predicates[p.Name], Expr{})
		}
	}
}

// evaluate fills a memo, keeping apart what this evaluation depended on.
func (r *Run) evaluate(m *memo, code *predicateCode) {
	defer r.restore(r.seen, r.hand)
	r.seen = dependence{}
	m.value = Truth(code.holds(&r.env))
	m.seen = r.seen
}

// restore returns to an outer evaluation. It is deferred, as `??` may recover from a fault in the inner one.
func (r *Run) restore(outer dependence, hand *token) {
	r.seen.add(outer)
	r.hand = hand
}

// judge evaluates a named predicate once for each attempt.
func (r *Run) judge(code *predicateCode) Value {
	m := &r.memos[code.memo]
	if m.stamp != r.attempt {
		r.evaluate(m, code)
		m.stamp = r.attempt
	}
	r.seen.add(m.seen)
	if r.trace != nil {
		r.trace.predicate(code.name, m.value)
	}
	return m.value
}

// judgeDrawn is judge for a predicate that may draw or ask.
func (r *Run) judgeDrawn(code *predicateCode) Value {
	m, key := &r.memos[code.memo], uint64(0)
	if r.hand != nil {
		key = r.hand.key
	}
	if m.stamp != r.epoch {
		if len(m.drawn) > 0 {
			m.drawn = nil
		}
	} else if m.key != key && m.seen.on&onDraw != 0 {
		if m.drawn == nil {
			m.drawn = map[uint64]bool{}
		}
		m.drawn[m.key] = m.value == Truth(true)
	}
	if truth, ok := m.drawn[key]; ok {
		m.value, m.seen = Truth(truth), dependence{on: onDraw}
	} else if m.stamp != r.epoch || m.key != key || r.settling && m.seen.on&onDraw == 0 {
		r.evaluate(m, code)
	}
	m.stamp, m.key = r.epoch, key
	if r.trace != nil {
		r.trace.predicate(code.name, m.value)
	}
	return r.recall(m)
}

// recall returns a result that is not evaluated again to foresee its change.
func (r *Run) recall(m *memo) Value {
	if r.seen.add(m.seen); m.seen.on&onDeadline != 0 {
		r.seen.until(r.step + 1)
	}
	return m.value
}

// act returns a line of a transition's action, running the action that far if this firing has not.
func (r *Run) act(t *transitionDef, line int) Value {
	if m := &r.memos[t.action[line].memo]; m.stamp == r.epoch {
		return r.recall(m)
	}
	defer r.restore(r.seen, r.hand)
	r.seen, r.hand = dependence{}, nil
	if line > 0 {
		r.act(t, line-1)
	}
	m := &r.memos[t.action[line].memo]
	m.value = t.action[line].eval(&r.env)
	m.stamp, m.seen = r.epoch, r.seen
	return r.recall(m)
}

// ask puts a prose predicate to the person running the net. The use is at n in user.
func (r *Run) ask(p *Predicate, t *transitionDef, user Expr, n *expr.Node) bool {
	r.seen.on |= onDraw
	if r.options.Ask == nil {
		d := user.Errorf(n, "%s is a prose predicate (%s), and the run needs its truth", p.Name, Text(p.Means).Short()).
			Remedy("bind it, as with --set '%s=chance(0.5)', or answer it in gnrun step", p.Name)
		panic(&expr.Fault{Diagnostic: d})
	}
	q := Question{Predicate: p.Name, Means: p.Means, Step: r.step}
	if t != nil {
		q.Transition = t.Name
	}
	if r.hand != nil {
		q.Token, q.Place = new(r.export(r.hand, nil)), r.at.Name
	}
	truth, err := r.options.Ask(q)
	if err != nil {
		panic(&expr.Fault{Diagnostic: user.Errorf(n, "%s", fmt.Sprint(p.Name, " was not answered: ", err)), Cause: err})
	}
	return truth
}
