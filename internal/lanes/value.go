package lanes

import (
	"math"
	"slices"

	"gnrun/internal/expr"
)

// A Value is what an expression comes to. The zero Value stands for one whose fault has been reported.
type Value struct {
	Kind expr.Kind
	form form

	constant expr.Value
	node     Node     // the number, truth value or code
	texts    []string // that a text may be
	declared bool     // texts were listed for a variable, so any other is a slip
	items    []Value
	options  []expr.Value // that a table may have given; some may be expr.Missing
	pick     Node         // which of the options it is

	absent Node // of a list's item: the truth that a comprehension's condition leaves it out
}

type form uint8

const (
	formFaulty   form = iota
	formConstant      // constant
	formNode          // node
	formList          // items
	formChoice        // options[pick]: one of some constant lists or records
)

// Constant returns a value that is the same in every lane.
func Constant(v expr.Value) Value { return Value{Kind: v.Kind(), form: formConstant, constant: v} }

// Number returns the value of a node.
func Number(n Node) Value { return Variable(expr.KindNumber, n, nil) }

// Variable returns the value of a node that holds a number, a truth value, or the code of one of the texts.
func Variable(kind expr.Kind, n Node, texts []string) Value {
	return Value{Kind: kind, form: formNode, node: n, texts: texts, declared: true}
}

func truth(n Node) Value       { return Variable(expr.KindTruth, n, nil) }
func list(items []Value) Value { return Value{Kind: expr.KindList, form: formList, items: items} }

// Faulty reports whether the value is only a stand-in.
func (v Value) Faulty() bool { return v.form == formFaulty }

// Constant returns the value, if it reads no variable.
func (v Value) Constant() (expr.Value, bool) { return v.constant, v.form == formConstant }

// Texts returns what a text value may be.
func (v Value) Texts() []string {
	if text, ok := v.constant.Text(); ok {
		return []string{text}
	}
	return v.texts
}

func (v Value) scalar() bool { return v.Kind <= expr.KindText }

// Node returns the node of a number, truth value or text.
func (t *Translator) Node(v Value) Node {
	if v.form == formConstant {
		return t.Graph.Const(t.Encode(v.constant))
	}
	return v.node
}

// Encode returns the number that stands for a number, truth value or text, and NaN for anything
// else. Texts are numbered from 0 as they are met.
func (t *Translator) Encode(v expr.Value) float64 {
	if x, ok := v.Number(); ok {
		return x
	}
	if holds, ok := v.Truth(); ok {
		if holds {
			return 1
		}
		return 0
	}
	text, ok := v.Text()
	if !ok {
		return math.NaN()
	}
	if _, seen := t.codes[text]; !seen {
		t.codes[text] = float64(len(t.codes))
	}
	return t.codes[text]
}

// someItems returns the items of a list, of which some may be absent in some lanes.
func (t *Translator) someItems(n *expr.Node, v Value) []Value {
	if v.Kind != expr.KindList {
		panic(t.refuse(n, "", "got %v, want a list", v.Kind))
	}
	var items []Value
	switch v.form {
	case formConstant:
		constants, _ := v.constant.List()
		t.spend(n, len(constants))
		for _, c := range constants {
			items = append(items, Constant(c))
		}
	case formChoice:
		lengths := make([]expr.Value, len(v.options))
		shortest, longest := math.MaxInt, 0
		for i, option := range v.options {
			if parts, ok := option.List(); ok {
				lengths[i], shortest, longest = expr.Number(float64(len(parts))), min(shortest, len(parts)), max(longest, len(parts))
			}
		}
		length := t.Node(t.choice(n, lengths, v.pick))
		t.spend(n, longest)
		for i := range longest {
			item := t.index(n, v, Constant(expr.Number(float64(i))))
			if i >= shortest {
				item.absent = t.Graph.LessEq(length, t.Graph.Const(float64(i)))
			}
			items = append(items, item)
		}
	default:
		t.spend(n, len(v.items))
		items = v.items
	}
	return items
}

// items returns the items of a list whose length is the same in every lane.
func (t *Translator) items(n *expr.Node, v Value) []Value {
	items := t.someItems(n, v)
	if slices.ContainsFunc(items, func(item Value) bool { return item.absent != Zero }) {
		panic(t.refuse(n, "such a list can go to in, len, sum, mean, min, max, any and all", "the length of this list changes with the variables"))
	}
	return items
}
