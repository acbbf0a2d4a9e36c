package gn

import (
	"math"
	"slices"

	"gnrun/internal/expr"
)

// How many of its latest values a characteristic remembers, where the net gives no number.
const (
	everything = math.MaxInt32 / 2
	undeclared = -1 // only prev() asks
)

// A past is the values that a characteristic has had, latest first. It never changes,
// so tokens that split share it.
type past struct {
	value  Value
	before *past
	first  Value
	length int  // of the chain
	cut    bool // the chain no longer reaches back to first
}

func (*past) Describe() string { return "a history" }

func pastOf(chars expr.Chars, id int) *past {
	if slot := chars.Find(id); slot != nil {
		return slot.Value.Opaque().(*past)
	}
	return nil
}

// extend returns the past with one more value. The chain is trimmed when it is twice as long
// as need be, so a write costs constant time on average.
func (h *past) extend(v Value, remember int) *past {
	if h == nil {
		return &past{value: v, first: v, length: 1}
	}
	if need := max(remember, 2); h.length >= 2*need {
		h = newPast(h.first, h.latest(need), true)
	}
	return &past{v, h, h.first, h.length + 1, h.cut}
}

func newPast(first Value, latest []Value, cut bool) *past {
	var h *past
	for i, v := range latest {
		h = &past{v, h, first, i + 1, cut}
	}
	return h
}

// latest returns up to n values, oldest first.
func (h *past) latest(n int) []Value {
	values := make([]Value, min(n, h.length))
	for i := range slices.Backward(values) {
		values[i], h = h.value, h.before
	}
	return values
}

// values returns the first value and the last n.
func (h *past) values(n int) []Value {
	if h.length <= n && !h.cut {
		return h.latest(n)
	}
	return append([]Value{h.first}, h.latest(n)...)
}
