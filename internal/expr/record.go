package expr

import (
	"hash/maphash"
	"slices"
)

// keys finds the fields of a large record. It is a digital search tree on the hashes of their
// names, and never changes: adding a name copies one path. Only its shape depends on the seed.
type keys struct {
	name     string
	position int
	below    [4]*keys
}

var keySeed = maphash.MakeSeed()

func (k *keys) find(name string) int {
	for hash := maphash.String(keySeed, name); k != nil; hash >>= 2 {
		if k.name == name {
			return k.position
		}
		k = k.below[hash&3]
	}
	return -1
}

// add returns the keys with one more. It may change k in place while no one else has it.
func (k *keys) add(name string, position int, hash uint64, shared bool) *keys {
	if k == nil {
		return &keys{name: name, position: position}
	}
	if shared {
		k = new(*k)
	}
	k.below[hash&3] = k.below[hash&3].add(name, position, hash>>2, shared)
	return k
}

func (k *keys) inOrder() (names []string) {
	var visit func(k *keys)
	visit = func(k *keys) {
		if k == nil {
			return
		}
		if missing := k.position + 1 - len(names); missing > 0 {
			names = append(names, make([]string, missing)...)
		}
		names[k.position] = k.name
		for _, child := range k.below {
			visit(child)
		}
	}
	visit(k)
	return names
}

func (b *box) keys() *keys {
	k := b.large.keys.Load()
	if k == nil {
		for i, name := range b.extra.([]string) {
			k = k.add(name, i, maphash.String(keySeed, name), false)
		}
		b.large.keys.Store(k)
	}
	return k
}

// field returns the position of a record's field, or -1.
func (b *box) field(name string) int {
	if b.large != nil {
		return b.keys().find(name)
	}
	return slices.Index(b.extra.([]string), name)
}

// putField returns the record with a field replaced, or added at its end.
func (b *box) putField(name string, x Value) Value {
	if i := b.field(name); i >= 0 {
		return b.put(i, x)
	}
	if b.large == nil {
		return compound(KindRecord, append(slices.Clip(b.items), x), append(slices.Clip(b.extra.([]string)), name))
	}
	v := fromRope(KindRecord, b.rope().join(leafOf(List(x))))
	v.box.large.keys.Store(b.keys().add(name, b.size(), maphash.String(keySeed, name), true))
	return v
}
