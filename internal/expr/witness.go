package expr

import (
	"slices"
	"sync"
)

// A Clause is a part of a condition that is not an and, an or, a not or an if, as it was evaluated.
type Clause struct {
	Predicate string // the named predicate that it is a part of, if any
	Text      string
	Holds     bool
	Values    []Field // of its parts, each named by its text, innermost first
}

// A Witness is an Env.Host that is told which clauses decide a condition.
type Witness interface {
	Witness(Clause)
	// Aside makes an evaluation that must leave no mark on the run.
	Aside(evaluate func())
}

// StandsFor says that a reading gives the truth of a comparison that draws nothing. It returns t.
func (t *Term) StandsFor(comparison *Term) *Term {
	t.plain = comparison
	return t
}

// CalledWith gives the arguments of a reading that is a call, for a Witness to be told. It returns t.
func (t *Term) CalledWith(args ...*Term) *Term {
	t.inputs = args
	return t
}

// RecalledBy returns a term with t's text that reads what t came to, and so draws nothing.
// While there is no such value, recall gives Missing.
func (t *Term) RecalledBy(recall func(*Env) Value) *Term {
	recalled := t.readBy(recall)
	recalled.Uses &^= UsesDraw
	return recalled
}

// Witnessed is Truth for an Env whose Host is a Witness. It evaluates the same parts in the same
// order, so it makes the same draws. Most runs have no witness, so it is compiled on first use.
func (t *Term) Witnessed(predicate string) func(*Env) bool {
	code := sync.OnceValue(func() func(*Env) bool { return t.witnessed(predicate).Truth() })
	return func(e *Env) bool { return code()(e) }
}

func (t *Term) witnessed(predicate string) *Term {
	op := t.node.Op
	switch {
	case op == OpLiteral:
		return t
	case t.plain != nil:
		holds, again := t.Truth(), t.plain.witnessed(predicate).Truth()
		return t.readBy(func(e *Env) Value {
			truth := holds(e)
			e.Host.(Witness).Aside(func() { again(e) })
			return Truth(truth)
		})
	case t.kind == operation && (op == OpAnd || op == OpOr || op == OpNot || op == OpCall && t.fn.Name == "if"):
		return t.withArgs(func(arg *Term) *Term { return arg.witnessed(predicate) })
	}
	return t.clause(predicate)
}

func (t *Term) clause(predicate string) *Term {
	holds, text := t.withArgs((*Term).noted).Truth(), t.text()
	var inputs []func(*Env) Value
	for _, input := range t.inputs {
		if input.Uses&UsesDraw == 0 {
			inputs = append(inputs, input.noted().Value())
		}
	}
	return t.readBy(func(e *Env) Value {
		first := len(e.noted)
		defer func() { e.noted = e.noted[:first] }() // `??` may recover from a fault
		c := Clause{Predicate: predicate, Text: text, Holds: holds(e)}
		for _, input := range inputs {
			e.Host.(Witness).Aside(func() { e.Try(func() { input(e) }) })
		}
		for _, f := range e.noted[first:] {
			if f.Value != Missing && !slices.Contains(c.Values, f) {
				c.Values = append(c.Values, f)
			}
		}
		e.Host.(Witness).Witness(c)
		return Truth(c.Holds)
	})
}

// noted returns a term that notes its value and those of its operands, unless it is written out.
func (t *Term) noted() *Term {
	if t.kind == constant && !namesSomething(t.node) {
		return t
	}
	value, name := t.withArgs((*Term).noted).Value(), t.text()
	return t.readBy(func(e *Env) Value {
		v := value(e)
		e.noted = append(e.noted, Field{Name: name, Value: v})
		return v
	})
}

func namesSomething(root *Node) bool {
	for n := range root.All() {
		if n.Op == OpName {
			return true
		}
	}
	return false
}

// withArgs returns t with other operands. Lookups, lists and comprehensions are left whole.
func (t *Term) withArgs(replace func(*Term) *Term) *Term {
	if op := t.node.Op; t.kind != operation || op != OpCall && op < OpNeg || op == OpElse {
		return t
	}
	changed := *t
	changed.args = make([]*Term, len(t.args))
	for i, arg := range t.args {
		changed.args[i] = replace(arg)
	}
	return &changed
}

func (t *Term) readBy(read func(*Env) Value) *Term {
	return &Term{kind: reading, Uses: t.Uses, site: t.site, read: read}
}
