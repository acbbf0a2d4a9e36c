package expr

import "slices"

// A Kind is the type of a Value.
type Kind uint8

// The kinds of value.
const (
	KindNumber Kind = iota
	KindTruth
	KindText
	KindList
	KindRecord
	KindOpaque
	kindMissing // the result of a read that `??` guards; it never leaves an expression
)

func (k Kind) String() string {
	return [...]string{"a number", "a truth value", "text", "a list", "a record", "an opaque value", "nothing"}[k]
}

// A Value is a number, truth value, text, list, record or opaque Go value.
// It never changes once made. The zero Value is the number 0.
type Value struct {
	num float64
	box *box // nil for a number, so arithmetic touches no memory
}

type box struct {
	kind   Kind
	depth  int32
	weight int64  // values within, counting a shared one each time: what printing would cost
	large  *large // if this is set, read the fields below through flat
	text   string
	items  []Value
	extra  any // a record's field names, or an Opaque
}

// bytesPerItem is how much text weighs as much as one item.
const bytesPerItem = 16

var (
	truthBox = &box{kind: KindTruth}
	// Missing stands for a read that found nothing, on the left of `??`.
	Missing = Value{box: &box{kind: kindMissing}}
)

// An Opaque is a Go value carried by a token. It must not change once wrapped.
type Opaque interface {
	// Describe says in a few words what the value is, for traces and reports.
	Describe() string
}

// A Field is a named value: part of a record, or a characteristic of a token.
type Field struct {
	Name  string
	Value Value
}

// Number makes a number.
func Number(x float64) Value { return Value{num: x} }

// Truth makes a truth value.
func Truth(b bool) Value {
	if b {
		return Value{1, truthBox}
	}
	return Value{0, truthBox}
}

// Text makes a text value.
func Text(s string) Value {
	b := &box{kind: KindText, text: s, weight: int64(len(s) / bytesPerItem)}
	if len(s) > smallBytes {
		b.makeLarge()
	}
	return Value{box: b}
}

// List makes a list that owns items.
func List(items ...Value) Value { return compound(KindList, items, nil) }

// Numbers makes a list of numbers.
func Numbers(xs []float64) Value {
	items := make([]Value, len(xs))
	for i, x := range xs {
		items[i].num = x
	}
	return List(items...)
}

// Record makes a record whose fields keep their order.
func Record(fields ...Field) Value {
	names, items := make([]string, len(fields)), make([]Value, len(fields))
	for i, f := range fields {
		names[i], items[i] = f.Name, f.Value
	}
	return compound(KindRecord, items, names)
}

func compound(kind Kind, items []Value, names any) Value {
	b := &box{kind: kind, items: items, extra: names, weight: int64(len(items))}
	for _, v := range items {
		if v.box != nil {
			b.weight += v.box.weight
			b.depth = max(b.depth, v.box.depth)
		}
	}
	b.depth++
	if len(items) > smallItems {
		b.makeLarge()
	}
	return Value{box: b}
}

// Wrap makes an opaque value.
func Wrap(o Opaque) Value { return Value{box: &box{kind: KindOpaque, extra: o}} }

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.box == nil {
		return KindNumber
	}
	return v.box.kind
}

// Number returns the value if it is a number.
func (v Value) Number() (float64, bool) { return v.num, v.box == nil }

// Truth returns the value if it is a truth value.
func (v Value) Truth() (truth, ok bool) { return v.box == truthBox && v.num != 0, v.box == truthBox }

// Text returns the value if it is text.
func (v Value) Text() (string, bool) {
	if v.Kind() != KindText {
		return "", false
	}
	return v.box.flat().text, true
}

// List returns the items if the value is a list. They must not be changed.
func (v Value) List() ([]Value, bool) {
	if v.Kind() != KindList {
		return nil, false
	}
	return v.box.flat().items, true
}

// Numbers returns a copy of the items if the value is a list of numbers.
func (v Value) Numbers() ([]float64, bool) {
	items, ok := v.List()
	xs := make([]float64, len(items))
	for i, item := range items {
		if item.box != nil {
			return nil, false
		}
		xs[i] = item.num
	}
	return xs, ok
}

// Fields returns the fields, in order, if the value is a record.
func (v Value) Fields() ([]Field, bool) {
	if v.Kind() != KindRecord {
		return nil, false
	}
	items := v.box.flat().items
	fields := make([]Field, len(items))
	for i, name := range v.names() {
		fields[i] = Field{name, items[i]}
	}
	return fields, true
}

// Field returns one field if the value is a record that has it.
func (v Value) Field(name string) (Value, bool) {
	if v.Kind() != KindRecord {
		return Value{}, false
	}
	if i := v.box.field(name); i >= 0 {
		return v.box.at(i), true
	}
	return Value{}, false
}

func (v Value) names() []string {
	if v.Kind() != KindRecord {
		return nil
	}
	return v.box.flat().extra.([]string)
}

// Opaque returns the Go value inside an opaque value, and nil for any other kind.
func (v Value) Opaque() Opaque {
	if v.Kind() != KindOpaque {
		return nil
	}
	return v.box.extra.(Opaque)
}

// Equal compares by content. The order of a record's fields does not count,
// and an opaque value equals only itself.
func (v Value) Equal(w Value) bool {
	if v.box == w.box {
		return v.num == w.num
	}
	if v.Kind() != w.Kind() {
		return false
	}
	a, b := v.box, w.box
	if a.large != nil || b.large != nil {
		if a.size() != b.size() { // so xs == [] need not flatten xs
			return false
		}
		a, b = a.flat(), b.flat()
	}
	switch a.kind {
	case KindText:
		return a.text == b.text
	case KindList:
		return slices.EqualFunc(a.items, b.items, Value.Equal)
	case KindRecord:
		for i, name := range v.names() {
			if other, ok := w.Field(name); !ok || !other.Equal(a.items[i]) {
				return false
			}
		}
		return len(a.items) == len(b.items)
	}
	return false
}
