package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Truth compiles a term that must give a truth value.
func (t *Term) Truth() func(*Env) bool {
	s := t.site
	if t.kind != operation || !t.yields(KindTruth) {
		f := t.Value()
		return func(e *Env) bool {
			v := f(e)
			if v.box != truthBox {
				panic(s.wrongKind(v, KindTruth.String()))
			}
			return v.num != 0
		}
	}
	switch op := t.node.Op; op {
	case OpNot:
		f := t.args[0].Truth()
		return func(e *Env) bool { return !f(e) }
	case OpAnd, OpOr:
		return connect(t.args, op == OpOr)
	case OpChain:
		operands, links := values(t.args), t.node.Args
		return func(e *Env) bool {
			x := operands[0](e)
			for i, link := range links {
				y := operands[i+1](e)
				if !s.compare(link.Op, x, y) {
					return false
				}
				x = y
			}
			return true
		}
	case OpIn:
		a, b := t.args[0].Value(), t.args[1].Value()
		return func(e *Env) bool {
			x, within := a(e), b(e)
			s.admit(e, within, within.Kind() == KindRecord)
			found, err := contains(within, x)
			if err != nil {
				panic(s.fault("%v", err))
			}
			return found
		}
	}
	return t.comparison()
}

// connect compiles `or`, which the first true part decides, or `and`, which the first false one does.
func connect(terms []*Term, decisive bool) func(*Env) bool {
	parts := make([]func(*Env) bool, len(terms))
	for i, t := range terms {
		parts[i] = t.Truth()
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return func(e *Env) bool {
		for _, part := range parts {
			if part(e) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

// orders holds, for each comparison, a bit for each order in which it is true: less, equal, greater.
var orders = [...]uint8{OpEq: 0b010, OpNe: 0b101, OpLt: 0b001, OpLe: 0b011, OpGt: 0b100, OpGe: 0b110}

func ordered(accept uint8, x, y float64) bool {
	if x > y {
		accept >>= 1
	}
	if x >= y {
		accept >>= 1
	}
	return accept&1 != 0
}

func (t *Term) comparison() func(*Env) bool {
	s, op := t.site, t.node.Op
	accept, a, b := orders[op], t.args[0].Value(), t.args[1].Value()
	general := func(e *Env) bool {
		x, y := a(e), b(e)
		switch {
		case x.box == nil && y.box == nil:
			return ordered(accept, x.num, y.num)
		case op <= OpNe && x.box != nil && y.box != nil:
			return x.Equal(y) == (op == OpEq)
		}
		return s.compare(op, x, y)
	}
	id, k, ok := t.charAndNumber()
	if !ok {
		return general
	}
	return func(e *Env) bool {
		if slot := e.Chars.At(id); slot != nil && slot.Value.box == nil {
			return ordered(accept, slot.Value.num, k)
		}
		return general(e)
	}
}

func (s site) compare(op Op, x, y Value) bool {
	// flag == 1 would be false for ever, and nobody means that.
	mixed := x.box == truthBox && y.box == nil || x.box == nil && y.box == truthBox
	if (op == OpEq || op == OpNe) && !mixed {
		return x.Equal(y) == (op == OpEq)
	}
	order, err := Order(x, y)
	if err != nil {
		panic(s.fault("%v", err))
	}
	return ordered(orders[op], float64(order), 0)
}

// Order compares two numbers, two texts, or two lists item by item.
func Order(x, y Value) (order int, err error) {
	switch kind := x.Kind(); {
	case kind != y.Kind():
	case kind == KindNumber:
		return cmp.Compare(x.num, y.num), nil
	case kind == KindText:
		return strings.Compare(x.box.flat().text, y.box.flat().text), nil
	case kind == KindList:
		order = slices.CompareFunc(x.box.flat().items, y.box.flat().items, func(a, b Value) (o int) {
			o, err = Order(a, b)
			if err != nil {
				return 1
			}
			return o
		})
		return order, err
	}
	return 0, fmt.Errorf("cannot compare %s (%s) with %s (%s)", x.Kind(), x.Short(), y.Kind(), y.Short())
}
