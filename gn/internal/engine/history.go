package engine

import (
	"slices"

	"gnrun/internal/expr"
)

// A history is the values that a characteristic has had, latest first. It never changes,
// so tokens that split share it.
type history struct {
	value  expr.Value
	before *history
	first  expr.Value
	length int  // of the chain
	cut    bool // the chain no longer reaches back to first
}

func (*history) Describe() string { return "a history" }

func historyOf(chars expr.Chars, id int) *history {
	if slot := chars.Find(id); slot != nil {
		return slot.Value.Opaque().(*history)
	}
	return nil
}

// extend returns the history with one more value. The chain is trimmed when it is twice as long
// as need be, so a write costs constant time on average.
func (h *history) extend(v expr.Value, remember int) *history {
	if h == nil {
		return &history{value: v, first: v, length: 1}
	}
	if need := max(remember, 2); h.length >= 2*need {
		h = newHistory(h.first, h.latest(need), true)
	}
	return &history{v, h, h.first, h.length + 1, h.cut}
}

func newHistory(first expr.Value, latest []expr.Value, cut bool) *history {
	var h *history
	for i, v := range latest {
		h = &history{v, h, first, i + 1, cut}
	}
	return h
}

// latest returns up to n values, oldest first.
func (h *history) latest(n int) []expr.Value {
	values := make([]expr.Value, min(n, h.length))
	for i := range slices.Backward(values) {
		values[i], h = h.value, h.before
	}
	return values
}

// values returns the first value and the last n.
func (h *history) values(n int) []expr.Value {
	if h.length <= n && !h.cut {
		return h.latest(n)
	}
	return append([]expr.Value{h.first}, h.latest(n)...)
}
