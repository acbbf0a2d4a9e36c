package expr

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// Up to these sizes, copying a value costs no more than changing a rope.
const (
	smallItems = 128
	smallBytes = 512
)

// A large list, record or text has two forms: flat, to be read whole, and a rope, to be changed.
// It is made in one, and gains the other when that is first needed. Goroutines that race to
// make a form make equal ones, so either may win.
type large struct {
	flat atomic.Pointer[box] // the value's own box, if it was made flat
	rope atomic.Pointer[rope]
	keys atomic.Pointer[keys] // of a record
}

func (b *box) makeLarge() {
	b.large = &large{}
	b.large.flat.Store(b)
}

func fromRope(kind Kind, r *rope) Value {
	if r == nil {
		r = &rope{leaf: &box{}}
	}
	if kind == KindText && r.weight <= smallBytes || kind == KindList && r.length <= smallItems {
		return r.flatten(kind, nil)
	}
	b := &box{kind: kind, depth: r.depth, weight: r.weight, large: &large{}}
	if kind == KindText {
		b.weight /= bytesPerItem
	}
	b.large.rope.Store(r)
	return Value{box: b}
}

// flatten copies a rope into a flat value. Only a record has names.
func (r *rope) flatten(kind Kind, names any) Value {
	if kind == KindText {
		var text strings.Builder
		text.Grow(int(r.weight))
		r.leaves(func(leaf *box) bool {
			text.WriteString(leaf.text)
			return true
		})
		return Text(text.String())
	}
	items := make([]Value, 0, r.length)
	r.leaves(func(leaf *box) bool {
		items = append(items, leaf.items...)
		return true
	})
	return Value{box: &box{kind: kind, depth: max(r.depth, 1), weight: r.weight, items: items, extra: names}}
}

// flat returns a box whose text, items and names are filled in.
func (b *box) flat() *box {
	if b.large == nil {
		return b
	}
	return b.large.flatten(b.kind)
}

func (l *large) flatten(kind Kind) *box {
	if b := l.flat.Load(); b != nil {
		return b
	}
	var names any
	if kind == KindRecord {
		names = l.keys.Load().inOrder()
	}
	b := l.rope.Load().flatten(kind, names).box
	l.flat.Store(b)
	return b
}

// rope returns a text, or the items of a list or record, as a rope.
func (b *box) rope() (r *rope) {
	if r = b.madeRope(); r != nil {
		return r
	}
	if b.kind == KindText {
		r = ropeOfText(b.text)
	} else {
		r = ropeOfItems(b.items)
	}
	if b.large != nil {
		b.large.rope.Store(r)
	}
	return r
}

func (b *box) madeRope() *rope {
	if b.large == nil {
		return nil
	}
	return b.large.rope.Load()
}

// size is the number of items, or of bytes in a text.
func (b *box) size() int {
	r := b.madeRope()
	switch {
	case r == nil:
		return len(b.items) + len(b.text)
	case b.kind == KindText:
		return int(r.weight)
	}
	return int(r.length)
}

// length is the number of items, fields or letters.
func (b *box) length() int {
	switch {
	case b.kind != KindText:
		return b.size()
	case b.large == nil:
		return utf8.RuneCountInString(b.text)
	}
	return int(b.rope().length)
}

// at returns an item or a letter, which must be there.
func (b *box) at(i int) Value {
	switch {
	case b.items != nil:
		return b.items[i]
	case b.kind == KindText:
		if b.large != nil {
			b, i = b.rope().find(i)
		}
		return Value{box: b}.Slice(i, i+1)
	}
	leaf, i := b.rope().find(i)
	return leaf.items[i]
}

// position returns where x first is in a list, or -1.
func (b *box) position(x Value) int {
	if b.large == nil || b.items != nil {
		return slices.IndexFunc(b.items, x.Equal)
	}
	at := 0
	absent := b.rope().leaves(func(leaf *box) bool {
		i := leaf.position(x)
		if i < 0 {
			at += len(leaf.items)
		} else {
			at += i
		}
		return i < 0
	})
	if absent {
		return -1
	}
	return at
}

// put returns a list or record with another item at i.
func (b *box) put(i int, x Value) Value {
	if b.large == nil {
		items := slices.Clone(b.items)
		items[i] = x
		return compound(b.kind, items, b.extra)
	}
	v := fromRope(b.kind, b.rope().put(i, x))
	if b.kind == KindRecord {
		v.box.large.keys.Store(b.keys())
	}
	return v
}

// Concat joins two lists, or two texts.
func Concat(x, y Value) Value {
	a, b := x.box, y.box
	switch {
	case a.large != nil || b.large != nil:
		return fromRope(a.kind, a.rope().join(b.rope()))
	case a.kind == KindText:
		return Text(a.text + b.text)
	}
	return List(slices.Concat(a.items, b.items)...)
}

// Slice returns the items of a list, or the letters of a text, from i up to j. The bounds may be past the end.
func (v Value) Slice(i, j int) Value {
	b := v.box
	switch {
	case b.large != nil && (b.items == nil || min(j, len(b.items))-i > smallItems):
		return fromRope(b.kind, b.rope().slice(i, j))
	case b.kind == KindText:
		rest := skipLetters(b.text, i)
		return Text(rest[:len(rest)-len(skipLetters(rest, j-i))])
	}
	j = min(j, len(b.items))
	return List(b.items[min(i, j):j:j]...)
}

func skipLetters(text string, n int) string {
	for at := range text {
		if n <= 0 {
			return text[at:]
		}
		n--
	}
	return ""
}
