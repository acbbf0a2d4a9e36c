package check

import (
	"slices"
	"strings"
	"unicode"

	"gnrun/gn/internal/netwalk"
	"gnrun/internal/diag"
)

// slips reports a place that lacks a reader or a source of tokens, and whose name is one typing error
// from another's. A mistyped name in a matrix makes a new place, so compiling does not catch it.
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
			// Many names under one key were made alike on purpose.
			for _, p := range suspects[key][:min(len(suspects[key]), 8)] {
				if p == other || reported[p] || reported[other] || !isSlip(p.Name, other.Name) || sideBySide(p, other) {
					continue
				}
				// If one place lacks just what the other has, that is evidence enough. Otherwise be
				// careful, as real words are often one letter apart.
				if fit := unfed(p) && other.reader == nil || p.reader == nil && unfed(other); fit || unlikely(p.Name, other.Name) {
					reported[p] = true
					c.warn("slip", p.Pos, "%s and %s are different places, whose names are one slip apart", p.Name, other.Name).Under(p.Name).
						Remedy("if they are one place, spell it one way; if not, list both under places")
				}
			}
		}
	}
}

// sideBySide reports whether one row leads to both places, which shows that two were meant.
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

// neighbourhood returns keys such that two names one typing error apart share one: the name as it
// looks, and that with each letter left out. Numbered names differ on purpose, so digits stay.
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

// unlikely reports whether two names are unlikely to differ on purpose. Names with one letter
// put for another often do, as picked and packed, or out_a and out_b.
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
