package engine

import (
	"slices"

	"gnrun/internal/expr"
)

// A history is the values that a characteristic has had, latest first. Its values never change,
// so tokens that split share it.
type history struct {
	value  expr.Value
	before *history
	first  expr.Value
	length int         // of the chain
	cut    bool        // the chain no longer reaches back to first
	list   *expr.Value // the chain as a list, once that has been read; only every listEvery-th link keeps one
}

// listEvery trades the links that a read walks against the memory for their lists.
const listEvery = 32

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
	return &history{v, h, h.first, h.length + 1, h.cut, nil}
}

func newHistory(first expr.Value, latest []expr.Value, cut bool) *history {
	var h *history
	for i, v := range latest {
		h = &history{v, h, first, i + 1, cut, nil}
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

// values returns the first value and the last n, as a list.
func (h *history) values(n int) expr.Value {
	switch {
	case h.length <= n && !h.cut:
		return h.chain()
	case n <= listEvery:
		return expr.List(append([]expr.Value{h.first}, h.latest(n)...)...)
	}
	return expr.Concat(expr.List(h.first), h.chain().Slice(max(h.length-n, 0), h.length))
}

// chain returns all the links' values. It builds on the latest list that a link has kept,
// so reading a history after each write is not quadratic.
func (h *history) chain() expr.Value {
	var bare []*history
	link := h
	for ; link != nil && link.list == nil; link = link.before {
		if link.length%listEvery == 0 {
			bare = append(bare, link)
		}
	}
	if link == nil && bare == nil {
		return expr.List(h.latest(h.length)...)
	}
	list := expr.List()
	if link != nil {
		list = *link.list
	}
	for _, link := range slices.Backward(bare) {
		list = expr.Concat(list, expr.List(link.latest(listEvery)...))
		link.list = new(list)
	}
	return expr.Concat(list, expr.List(h.latest(h.length%listEvery)...))
}
