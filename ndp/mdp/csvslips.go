package mdp

import (
	"slices"
	"strings"
	"unicode"
)

// maxStems bounds the search for slips, which is quadratic. A table with more words was not typed.
const maxStems = 1000

// slips refuses a state that has no rows, or that no row leads to, when its name is one slip from
// that of a state that has what it lacks. Taken as typed, it would change the answer without a word.
func (t *tableReader) slips() {
	labels := t.states.domain.Labels
	if labels == nil || len(stems(labels, slices.Repeat([]bool{true}, len(labels)))) > maxStems {
		return
	}
	leaves, entered := make([]bool, len(labels)), make([]bool, len(labels))
	for _, r := range t.rows {
		leaves[r.state], entered[r.next] = true, true
	}
	entered[t.start] = true
	withRows, reached := stems(labels, leaves), stems(labels, entered)
	for _, r := range t.rows {
		at := t.Header.File.At(int(r.line), 1)
		if !leaves[r.next] {
			name := labels[r.next]
			if meant := withRows.meant(name); meant != "" {
				t.faults.Errorf(at, "the next state %q has no rows of its own; did you mean %q?", name, meant).
					Remedy("if it is terminal, give it a row that returns to it with probability 1 and reward 0")
				return
			}
		}
		if !entered[r.state] {
			name := labels[r.state]
			if meant := reached.meant(name); meant != "" {
				t.faults.Errorf(at, "no row leads to the state %q; did you mean %q?", name, meant).
					Remedy("if they are two states, give one a name less like the other's")
				return
			}
		}
		leaves[r.next], entered[r.state] = true, true
	}
}

// A vocabulary gives the names that have each stem.
type vocabulary map[string][]string

// stem is a name without its digits, since s9 and s10 differ on purpose.
func stem(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, name)
}

func stems(names []string, chosen []bool) vocabulary {
	v := vocabulary{}
	for i, name := range names {
		if chosen[i] {
			v[stem(name)] = append(v[stem(name)], name)
		}
		if len(v) > maxStems {
			break
		}
	}
	return v
}

// near lists the stems that are one slip from a stem.
func (v vocabulary) near(word string) (found []string) {
	for other := range v {
		if oneSlip(word, other) {
			found = append(found, other)
		}
	}
	return found
}

// meant returns the name that another is a slip for, or "". Where the names are as close to each
// other, as room_a is to room_b, one more like them is no slip.
func (v vocabulary) meant(name string) string {
	word := stem(name)
	if v[word] != nil {
		return ""
	}
	near := v.near(word)
	if len(near) != 1 || len([]rune(near[0])) < 3 || v.near(near[0]) != nil {
		return ""
	}
	names := v[near[0]]
	if i := slices.IndexFunc(names, func(other string) bool { return oneSlip(name, other) }); i >= 0 {
		return names[i]
	}
	return ""
}

// oneSlip reports whether one letter is wrong, missing or extra, or two neighbours are swapped.
func oneSlip(first, second string) bool {
	a, b := []rune(first), []rune(second)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
