package lanes

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"gnrun/internal/expr"
)

// choice returns options[pick], which has no value where pick is no index of theirs.
func (t *Translator) choice(n *expr.Node, options []expr.Value, pick Node) Value {
	given := slices.DeleteFunc(slices.Clone(options), func(o expr.Value) bool { return o == expr.Missing })
	if len(given) == 0 {
		panic(t.refuse(n, "", "there is no such item"))
	}
	v := Value{Kind: given[0].Kind(), form: formChoice, pick: pick, options: options}
	for _, o := range given {
		if o.Kind() != v.Kind {
			panic(t.refuse(n, "give all its items one type", "this may be %v or %v", v.Kind, o.Kind()))
		}
		if text, ok := o.Text(); ok {
			v.texts = append(v.texts, text)
		}
	}
	if !v.scalar() {
		return v
	}
	slices.Sort(v.texts)
	table := make([]float64, len(options))
	for i, o := range options {
		table[i] = t.Encode(o)
	}
	v.form, v.texts, v.pick = formNode, slices.Compact(v.texts), pick
	v.node = t.Graph.Call(lookup(func(args []float64) float64 {
		if i := int(args[0]); i >= 0 && i < len(table) && float64(i) == args[0] {
			return table[i]
		}
		return math.NaN()
	}), pick)[0]
	return v
}

// pure returns a Func of one result that needs no scratch space.
func pure(f func(args []float64) float64) *Func {
	call := func(args, results []float64) { results[0] = f(args) }
	return &Func{Results: 1, New: func() func(args, results []float64) { return call }}
}

// lookup is pure for a function that reads its result from a table.
func lookup(f func(args []float64) float64) *Func {
	fn := pure(f)
	fn.Stepwise = true
	return fn
}

// maxTable limits the cells of a table that variables index, with its short rows filled out.
const maxTable = 1 << 24

// index returns of[key]: an item of a list, a letter of a text, or a field of a record.
func (t *Translator) index(n *expr.Node, of, key Value) Value {
	g, rows, row := t.Graph, of.options, of.pick
	switch {
	case of.form == formList:
		return t.indexItems(n, t.items(n, of), t.as(expr.KindNumber, n, key))
	case of.form == formConstant:
		rows, row = []expr.Value{of.constant}, Zero
	case rows == nil:
		panic(t.refuse(n, "", "got %v, want a list or record", of.Kind))
	}
	rows = slices.Clone(rows)
	for i, r := range rows {
		if text, ok := r.Text(); ok {
			rows[i] = letters(text)
		}
	}
	// The rows become one table, with a column for each value that the key can take.
	var keys []expr.Value
	column := Zero
	switch {
	case key.form == formConstant:
		keys = []expr.Value{key.constant}
	case key.Kind == expr.KindText:
		for i, text := range key.texts {
			keys = append(keys, expr.Text(text))
			column = g.Add(column, g.Scale(float64(i), g.Equal(key.node, g.Const(t.Encode(keys[i])))))
		}
	default:
		for _, r := range rows {
			for i := len(keys); part(r, expr.Number(float64(i))) != expr.Missing; i++ {
				keys = append(keys, expr.Number(float64(i)))
			}
		}
		column = t.as(expr.KindNumber, n, key)
		inside := g.Mul(g.LessEq(Zero, column), g.Less(column, g.Const(float64(len(keys)))))
		column = g.Select(inside, column, g.Const(math.NaN()))
	}
	if len(rows)*len(keys) > maxTable {
		panic(t.refuse(n, "", "the table has more than %d cells", maxTable))
	}
	t.spend(n, len(rows)*len(keys)/256)
	var cells []expr.Value
	for _, r := range rows {
		for _, k := range keys {
			cells = append(cells, part(r, k))
		}
	}
	return t.choice(n, cells, g.Add(g.Scale(float64(len(keys)), row), column))
}

func letters(text string) expr.Value {
	var items []expr.Value
	for _, r := range text {
		items = append(items, expr.Text(string(r)))
	}
	return expr.List(items...)
}

// part returns one item or field of a constant, or expr.Missing.
func part(of, key expr.Value) expr.Value {
	if name, ok := key.Text(); ok {
		if field, ok := of.Field(name); ok {
			return field
		}
	}
	x, ok := key.Number()
	items, _ := of.List()
	if i := int(x); ok && float64(i) == x && i >= 0 && i < len(items) {
		return items[i]
	}
	return expr.Missing
}

func (t *Translator) indexItems(n *expr.Node, items []Value, key Node) Value {
	g := t.Graph
	if i, ok := g.Value(key); ok && i == math.Floor(i) && i >= 0 && i < float64(len(items)) {
		return items[int(i)]
	} else if ok || len(items) == 0 {
		panic(t.refuse(n, "", "the index is outside a list of %d items", len(items)))
	}
	v := t.blend(n, items[0], items[0], func(Node, Node) Node { return g.Const(math.NaN()) })
	for i, item := range items {
		here := g.Equal(key, g.Const(float64(i)))
		v = t.blend(n, item, v, func(a, b Node) Node { return g.Select(here, a, b) })
	}
	return v
}

// member returns the truth of `x in list`.
func (t *Translator) member(n, item, within *expr.Node) Node {
	g, x, among := t.Graph, t.value(item), t.value(within)
	if text, ok := among.constant.Text(); ok && x.Kind == expr.KindText {
		among = list(nil)
		for _, candidate := range x.Texts() {
			if strings.Contains(text, candidate) {
				among.items = append(among.items, Constant(expr.Text(candidate)))
			}
		}
	}
	// A long list of constants is a hash set; comparing with each item is quicker for a short one.
	if constants, _ := among.constant.List(); len(constants) > 16 {
		if found, ok := t.inSet(item, x, constants); ok {
			return found
		}
	}
	found := Zero
	for _, item := range t.someItems(within, among) {
		found = g.Max(found, g.And(g.Not(item.absent), t.equal(n, x, item)))
	}
	return found
}

// inSet looks up a scalar, or a list of scalars, among constants that all have its shape.
func (t *Translator) inSet(n *expr.Node, x Value, constants []expr.Value) (Node, bool) {
	parts := []Value{x}
	if !x.scalar() {
		parts = t.items(n, x)
	}
	keyOf := func(key []byte, numbers []float64) []byte {
		for _, v := range numbers {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
		}
		return key
	}
	set, numbers := map[string]float64{}, make([]float64, len(parts))
	for _, c := range constants {
		items := []expr.Value{c}
		if !x.scalar() {
			items, _ = c.List()
		}
		if !slices.EqualFunc(parts, items, func(p Value, item expr.Value) bool { return p.scalar() && p.Kind == item.Kind() }) {
			return Zero, false
		}
		for i, item := range items {
			numbers[i] = t.Encode(item)
		}
		set[string(keyOf(nil, numbers))] = 1
	}
	t.spend(n, len(constants)/64)
	args := make([]Node, len(parts))
	for i, p := range parts {
		args[i] = t.Node(p)
	}
	return t.Graph.Call(lookup(func(args []float64) float64 {
		var buffer [64]byte
		return set[string(keyOf(buffer[:0], args))]
	}), args...)[0], true
}
