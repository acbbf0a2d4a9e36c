package engine

import (
	"cmp"
	"slices"
)

// A queue gives out tokens in the order of their keys. Nearly all come in that order and go on
// a list; those that overtake, by priority or by a shorter delay, go on a heap.
type queue struct {
	head, tail *token
	early      heap[*token]
}

func (q *queue) push(t *token) {
	t.next = nil
	switch {
	case q.head == nil:
		q.head, q.tail = t, t
	case t.key >= q.tail.key:
		q.tail.next, q.tail = t, t
	default:
		q.early.push(t.key, t)
	}
}

// front returns the first token, which may be a tombstone, or nil.
func (q *queue) front() *token {
	if len(q.early) > 0 && (q.head == nil || q.early[0].key < q.head.key) {
		return q.early[0].item
	}
	return q.head
}

// pop removes t, which front has returned.
func (q *queue) pop(t *token) {
	if t == q.head {
		q.head = t.next
	} else {
		q.early.pop()
	}
}

// each visits the tokens, tombstones too, in no particular order.
func (q *queue) each(visit func(*token)) {
	for t := q.head; t != nil; {
		next := t.next // visit may put t in another queue
		visit(t)
		t = next
	}
	for _, e := range q.early {
		visit(e.item)
	}
}

// drain empties the queue into visit.
func (q *queue) drain(visit func(*token)) {
	old := *q
	*q = queue{}
	old.each(visit)
}

// A heap gives out the item of least key. Keys are stored beside the items, and compared
// inline, which container/heap cannot do.
type heap[T comparable] []keyed[T]

type keyed[T comparable] struct {
	key  uint64
	item T
}

func (h *heap[T]) push(key uint64, item T) {
	*h = append(*h, keyed[T]{})
	s, i := *h, len(*h)-1
	for ; i > 0 && s[(i-1)/2].key > key; i = (i - 1) / 2 {
		s[i] = s[(i-1)/2]
	}
	s[i] = keyed[T]{key, item}
}

func (h *heap[T]) pop() {
	s := *h
	last := s[len(s)-1]
	s = s[:len(s)-1]
	*h = s
	if len(s) == 0 {
		return
	}
	i := 0
	for child := 1; child < len(s); child = 2*i + 1 {
		if child+1 < len(s) && s[child+1].key < s[child].key {
			child++
		}
		if s[child].key >= last.key {
			break
		}
		s[i], i = s[child], child
	}
	s[i] = last
}

// prune drops the items that are out of date. What is left is sorted, and so still a heap.
func (h *heap[T]) prune(stale func(keyed[T]) bool) {
	*h = slices.DeleteFunc(*h, stale)
	slices.SortFunc(*h, func(a, b keyed[T]) int { return cmp.Compare(a.key, b.key) })
	*h = slices.Compact(*h) // after a token is recycled, an old item may equal a new one
}
