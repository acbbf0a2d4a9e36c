package expr

import (
	"cmp"
	"slices"
	"sync/atomic"
	"unicode/utf8"
)

// The most that a leaf holds. A change copies one leaf, and a read passes fewer branches if they are large.
const (
	leafItems = 32
	leafBytes = 256
)

// A rope is a list or a text as a balanced (AVL) tree of short pieces. It never changes: joining,
// slicing and replacing make O(log n) new nodes and share the rest. The empty rope is nil.
type rope struct {
	left, right *rope
	leaf        *box  // a short list or text, in a node with no children
	weight      int64 // of a list, as in box; of a text, its bytes
	length      int32 // items or letters
	depth       int32
	height      int32
	rising      atomic.Bool // it has been found to be numbers in rising order
}

func leafOf(v Value) *rope {
	b := v.box
	if b.kind == KindText {
		return &rope{leaf: b, weight: int64(len(b.text)), length: int32(utf8.RuneCountInString(b.text))}
	}
	return &rope{leaf: b, weight: b.weight, length: int32(len(b.items)), depth: b.depth}
}

func branch(l, r *rope) *rope {
	return &rope{
		left: l, right: r, weight: l.weight + r.weight, length: l.length + r.length,
		depth: max(l.depth, r.depth), height: max(l.height, r.height) + 1,
	}
}

func ropeOfItems(items []Value) *rope {
	switch half := len(items) / 2; {
	case len(items) == 0:
		return nil
	case len(items) <= leafItems:
		return leafOf(List(items...))
	default:
		return ropeOfItems(items[:half]).join(ropeOfItems(items[half:]))
	}
}

func ropeOfText(text string) *rope {
	if text == "" {
		return nil
	}
	if len(text) <= leafBytes {
		return leafOf(Text(text))
	}
	half := len(text) / 2
	for end := half + utf8.UTFMax; half < end && !utf8.RuneStart(text[half]); {
		half++
	}
	return ropeOfText(text[:half]).join(ropeOfText(text[half:]))
}

// balanced is branch for ropes whose heights differ by up to 2.
func balanced(l, r *rope) *rope {
	switch {
	case l.height > r.height+1 && l.left.height >= l.right.height:
		return branch(l.left, branch(l.right, r))
	case l.height > r.height+1:
		return branch(branch(l.left, l.right.left), branch(l.right.right, r))
	case r.height > l.height+1 && r.right.height >= r.left.height:
		return branch(branch(l, r.left), r.right)
	case r.height > l.height+1:
		return branch(branch(l, r.left.left), branch(r.left.right, r.right))
	}
	return branch(l, r)
}

// join takes a single leaf all the way down to its neighbour, so that items added one by one fill leaves.
func (r *rope) join(s *rope) *rope {
	switch {
	case r == nil:
		return s
	case s == nil:
		return r
	case r.height > s.height+1 || r.leaf == nil && s.leaf != nil:
		return balanced(r.left, r.right.join(s))
	case s.height > r.height+1 || r.leaf != nil && s.leaf == nil:
		return balanced(r.join(s.left), s.right)
	case r.leaf != nil && len(r.leaf.items)+len(s.leaf.items) <= leafItems && len(r.leaf.text)+len(s.leaf.text) <= leafBytes:
		return leafOf(Concat(Value{box: r.leaf}, Value{box: s.leaf}))
	}
	return branch(r, s)
}

// slice returns the part from i up to j. The bounds may lie outside the rope.
func (r *rope) slice(i, j int) *rope {
	switch n := int(r.length); {
	case j <= max(i, 0) || i >= n:
		return nil
	case i <= 0 && j >= n:
		return r
	case r.leaf != nil:
		return leafOf(Value{box: r.leaf}.Slice(max(i, 0), j))
	}
	n := int(r.left.length)
	return r.left.slice(i, j).join(r.right.slice(i-n, j-n))
}

// find returns the leaf that has position i, and the position within it.
func (r *rope) find(i int) (*box, int) {
	for r.leaf == nil {
		if n := int(r.left.length); i < n {
			r = r.left
		} else {
			r, i = r.right, i-n
		}
	}
	return r.leaf, i
}

func (r *rope) put(i int, x Value) *rope {
	if r.leaf != nil {
		items := slices.Clone(r.leaf.items)
		items[i] = x
		return leafOf(List(items...))
	}
	if n := int(r.left.length); i >= n {
		return branch(r.left, r.right.put(i-n, x))
	}
	return branch(r.left.put(i, x), r.right)
}

// checkRising returns an error unless the items are numbers in rising order. Nodes remember
// that they passed, so a list that has grown is checked only where it is new.
func (r *rope) checkRising() error {
	if r.rising.Load() {
		return nil
	}
	var err error
	if r.leaf != nil {
		err = checkRising(r.leaf.items)
	} else {
		before, i := r.find(int(r.left.length) - 1)
		after, _ := r.right.find(0)
		err = cmp.Or(r.left.checkRising(), r.right.checkRising(), checkRising([]Value{before.items[i], after.items[0]}))
	}
	r.rising.Store(err == nil)
	return err
}

// leaves visits the leaves in order, and reports whether it came to the end.
func (r *rope) leaves(yield func(*box) bool) bool {
	if r.leaf != nil {
		return yield(r.leaf)
	}
	return r.left.leaves(yield) && r.right.leaves(yield)
}
