package gn

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"gnrun/internal/expr"
)

// A netFunc is a function whose arguments name parts of the net.
type netFunc struct {
	usage string
	// args has a letter for each argument: p a place, c a characteristic of the token at hand,
	// t a transition, f a place's characteristic (l.x), and n a number.
	args string
	bind func(s *scope, a *netCall) *expr.Term
}

// A netCall is a call of a netFunc with its arguments resolved.
type netCall struct {
	binder     *expr.Binder
	node       *expr.Node
	places     []int32
	char       int
	transition int32
	number     *expr.Term
}

// netFuncs is assigned in init, because binding a call comes back to the table.
var netFuncs func() map[string]netFunc

func init() {
	netFuncs = sync.OnceValue(func() map[string]netFunc {
		funcs := map[string]netFunc{
			"count":   {"count(place)", "p", (*scope).count},
			"entered": {"entered(place)", "p", (*scope).entered},
			"tokens":  {"tokens(place)", "p", (*scope).tokens},
			"moved":   {"moved(from, to)", "pp", (*scope).moved},
			"waited":  {"waited(duration)", "n", (*scope).waited},
			"has":     {"has(characteristic)", "c", (*scope).has},
			"prev":    {"prev(characteristic)", "c", (*scope).prev},
			"history": {"history(characteristic)", "c", (*scope).history},
		}
		maps.Copy(funcs, statisticFuncs())
		return funcs
	})
}

func (s *scope) call(b *expr.Binder, n *expr.Node) *expr.Term {
	f, ok := netFuncs()[n.Name]
	if !ok {
		return nil
	}
	if err := (&expr.Func{Name: n.Name, MinArgs: len(f.args), MaxArgs: len(f.args)}).CheckArity(len(n.Args)); err != nil {
		return b.Fail(n, f.usage, "%v", err)
	}
	a := &netCall{binder: b, node: n}
	for i, arg := range n.Args {
		if failed := s.argument(a, f.args[i], arg, f.usage); failed != nil {
			return failed
		}
	}
	return f.bind(s, a)
}

// argument resolves one argument into a. It returns a broken term if it cannot.
func (s *scope) argument(a *netCall, kind byte, n *expr.Node, usage string) *expr.Term {
	b := a.binder
	name, isText := n.Value.Text()
	if !isText {
		name = n.Name
	}
	var ok bool
	switch {
	case kind == 'n':
		if a.number = b.Bind(n); a.number.Broken() {
			return a.number
		}
	case kind == 'f' && n.Op == expr.OpField:
		if a.char, ok = s.charIndex[name]; !ok {
			return b.Unknown(n, "characteristic", name, keysOf(s.charIndex))
		}
		return s.argument(a, 'p', n.Args[0], usage)
	case kind == 'f' || n.Op != expr.OpName && !isText:
		return b.Fail(n, usage, "%s takes a name, not an expression,", a.node.Name)
	case kind == 'p':
		p, ok := s.placeIndex[name]
		if !ok {
			return b.Unknown(n, "place", name, keysOf(s.placeIndex))
		}
		a.places = append(a.places, p)
	case kind == 't':
		if a.transition, ok = s.transitionIndex[name]; !ok {
			return b.Unknown(n, "transition", name, keysOf(s.transitionIndex))
		}
	default:
		if a.char, ok = s.charIndex[name]; !ok {
			return b.Unknown(n, "characteristic", name, keysOf(s.charIndex))
		}
		return s.needToken(a)
	}
	return nil
}

func (s *scope) needToken(a *netCall) *expr.Term {
	if s.token && !s.owner.after {
		return nil
	}
	return a.binder.Fail(a.node, "use it in a predicate, or store its value with a place's set", "no token is at hand for %s", a.node.Name)
}

func (s *scope) count(a *netCall) *expr.Term {
	p := a.places[0]
	s.read(p, false)
	return expr.Reading(expr.UsesPlaces, func(e *expr.Env) Value { return Number(float64(host(e).readPlace(p).count)) }, nil)
}

func (s *scope) entered(a *netCall) *expr.Term {
	p := a.places[0]
	s.read(p, false)
	return expr.Reading(expr.UsesPlaces, func(e *expr.Env) Value { return Number(float64(host(e).readPlace(p).entered)) }, nil)
}

func (s *scope) tokens(a *netCall) *expr.Term {
	p := a.places[0]
	s.read(p, true)
	return expr.Reading(expr.UsesPlaces, func(e *expr.Env) Value { r := host(e); return r.records(r.readPlace(p)) }, nil)
}

func (s *scope) moved(a *netCall) *expr.Term {
	from, to, t := &s.places[a.places[0]], &s.places[a.places[1]], s.owner.transition
	switch s.owned = true; {
	case s.owner.unused:
		return expr.Constant(Number(0))
	case !s.arrival || t == nil:
		return a.binder.Fail(a.node, "use it in the set or delay of a transition's output", "moved has no value")
	case from.reader != t.index || to.writer != t.index:
		return a.binder.Fail(a.node, "name one of its inputs, then one of its outputs", "%s has no arc from %s to %s", t.Name, from.Name, to.Name)
	}
	offset := slices.IndexFunc(s.arcs[from.firstArc:from.endArc], func(a arcDef) bool { return a.to == to.index })
	if offset < 0 {
		return expr.Constant(Number(0))
	}
	i := from.firstArc + int32(offset)
	t.counted, t.gated = append(t.counted, i), true
	return expr.Reading(expr.UsesPlaces, func(e *expr.Env) Value { return Number(float64(host(e).arcs[i].moved(host(e).epoch))) }, nil)
}

func (s *scope) waited(a *netCall) *expr.Term {
	if failed := s.needToken(a); failed != nil {
		return failed
	}
	term, length := a.number, a.number.Number()
	if v, ok := term.Constant(); ok && v.Kind() == expr.KindNumber {
		s.fail(s.clock.checkDuration(term, length(nil)))
	}
	if s.owned = true; s.arrival {
		return a.binder.Fail(a.node, "use it in a predicate; to measure a stay, store time with set and subtract", "the token has only just come, so waited is always false")
	}
	return expr.Reading(term.Uses|expr.UsesToken|expr.UsesClock, func(e *expr.Env) Value {
		r := host(e)
		due := r.hand.came + r.span(term, length(e))
		if due > r.step {
			r.seen.until(due)
		}
		return Truth(due <= r.step)
	}, nil)
}

func (s *scope) has(a *netCall) *expr.Term {
	id := a.char
	return expr.Reading(expr.UsesToken, func(e *expr.Env) Value { return Truth(e.Chars.Find(id) != nil) }, nil)
}

func (s *scope) prev(a *netCall) *expr.Term {
	char := *s.remember(a.char)
	return expr.Reading(expr.UsesToken, func(e *expr.Env) Value {
		if h := pastOf(*e.Chars, char.past); h != nil && h.before != nil {
			return h.before.value
		}
		return expr.Missing
	}, func(*expr.Env) string { return fmt.Sprintf("the token has no earlier value of %q", char.name) })
}

func (s *scope) history(a *netCall) *expr.Term {
	if def := s.remember(a.char); def.remember == undeclared {
		def.remember = everything
	}
	char := s.chars[a.char]
	return expr.Reading(expr.UsesToken, func(e *expr.Env) Value {
		if h := pastOf(*e.Chars, char.past); h != nil {
			return List(h.values(char.remember)...)
		}
		return expr.Missing
	}, func(*expr.Env) string { return fmt.Sprintf("the token has no characteristic %q", char.name) })
}
