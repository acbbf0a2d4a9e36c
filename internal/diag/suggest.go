package diag

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that name is most likely a misspelling of, or "".
func Nearest(name string, known []string) string {
	name = strings.ToLower(name)
	length := utf8.RuneCountInString(name)
	best, limit := "", min(max(length/3, 1), 3)+1
	for _, k := range known {
		lower := strings.ToLower(k)
		if gap := utf8.RuneCountInString(lower) - length; max(gap, -gap) > limit || length > maxQuoted {
			continue
		}
		d := levenshtein.ComputeDistance(name, lower)
		if d == 2 && sameLetters(name, lower) {
			d = 1 // two letters swapped count as one mistake
		}
		if d < length && (d < limit || d == limit && best != "" && k < best) {
			best, limit = k, d
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	x, y := []rune(a), []rune(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

// Suggest words the remedy for an unknown name: the nearest known one, or all of them if they are few.
func Suggest(name string, known []string) string {
	if near := Nearest(name, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	if len(known) == 0 || len(known) > 16 {
		return ""
	}
	return "want one of: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
}
