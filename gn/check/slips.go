package check

import (
	"slices"
	"strings"
	"unicode"

	"gnrun/internal/diag"
	"gnrun/internal/netwalk"
)

// slips reports a place at a loose end of the net whose name is one slip from another's. A
// mistyped name in a matrix makes a new place, and so is no error when the net is compiled.
func (c *checker) slips() {
	named := map[string]bool{}
	for name := range netwalk.Names(c.net) {
		named[name] = true
	}
	unfed := func(p *place) bool { return p.feeder == nil && len(p.entries) == 0 }
	suspects := map[string][]*place{}
	for _, p := range c.places {
		if (unfed(p) || p.reader == nil && p.mentions <= 1) && !p.listed && !named[p.Name] {
			for _, key := range neighbourhood(p.Name) {
				suspects[key] = append(suspects[key], p)
			}
		}
	}
	if len(suspects) == 0 {
		return
	}
	reported := map[*place]bool{}
	for _, other := range c.places {
		for _, key := range neighbourhood(other.Name) {
			// A crowd under one key is a family of names, not a slip.
			for _, p := range suspects[key][:min(len(suspects[key]), 8)] {
				if p == other || reported[p] || reported[other] || !isSlip(p.Name, other.Name) || sideBySide(p, other) {
					continue
				}
				// Two ends that would fit together need no further sign. Otherwise real words are often one letter apart.
				if fit := unfed(p) && other.reader == nil || p.reader == nil && unfed(other); fit || unlikely(p.Name, other.Name) {
					reported[p] = true
					c.warn("slip", p.Pos, "%s and %s are different places, whose names are one slip apart", p.Name, other.Name).Under(p.Name).
						Remedy("if they are one place, spell it one way; if not, list both under places")
				}
			}
		}
	}
}

// sideBySide reports whether one row leads to both places, so that its author saw two.
func sideBySide(p, q *place) bool {
	from := map[*place]bool{}
	for _, a := range p.in {
		from[a.from] = true
	}
	return slices.ContainsFunc(q.in, func(a *arc) bool { return from[a.from] })
}

// alike maps the letters that look like digits or like Latin ones, and drops the _ of l_2.
var alike = strings.NewReplacer("_", "", "1", "l", "i", "l", "0", "o", "а", "a", "е", "e", "о", "o", "р", "p", "с", "c", "х", "x", "у", "y", "ο", "o")

func skeleton(name string) string { return alike.Replace(strings.ToLower(name)) }

// neighbourhood returns keys of which two names share one if they are one slip apart: the name
// as it looks, and that with each letter left out. Numbered names differ on purpose, so digits stay.
func neighbourhood(name string) []string {
	keys := []string{skeleton(name)}
	letters := []rune(name)
	for i, r := range letters {
		if !unicode.IsDigit(r) && len(letters) > 2 && len(letters) < 100 {
			keys = append(keys, skeleton(string(letters[:i])+string(letters[i+1:])))
		}
	}
	return slices.Compact(keys)
}

func digits(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}

func isSlip(a, b string) bool {
	return skeleton(a) == skeleton(b) || digits(a) == digits(b) && len([]rune(a))-len(digits(a)) > 2 && diag.Nearest(a, []string{b}) == b
}

// unlikely reports whether a slip is more than one letter put for another, as in picked and packed, or out_a and out_b.
func unlikely(a, b string) bool {
	if skeleton(a) == skeleton(b) {
		return true
	}
	x, y := []rune(a), []rune(b)
	if len(x) != len(y) {
		return min(len(x), len(y)) > 3
	}
	differences := 0
	for i := range x {
		if x[i] != y[i] {
			differences++
		}
	}
	return differences > 1
}
