package expr

import (
	"strings"
	"testing"
)

// FuzzParse asks that a tree's parts lie within the text, and that evaluating it never panics.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"-x^2 + l₁₆.y ?? 1e−3 ≤ 2 < 3 ∧ ¬(a or b)", "[x² for x in 1..3 if x not in xs][1:]", "{a: 'it\\'s', `b c`: “d”}.a[0]",
		"if(x > 1, sum(y for y in xs), round(1 // 0, 2))", "∨(x == 1, len(split(s, '')) % 2 != 0)", "sort(put(xs, 0, 5), reverse(xs))",
	} {
		f.Add(text)
	}
	scope := Constants{"x": Number(2), "xs": Numbers([]float64{1, 2}), "s": Text("ab")}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := Parse(Source{Text: text})
		if err != nil {
			return
		}
		for n := range tree.All() {
			if n.Start < 0 || n.Start >= n.End || n.End > len(text) {
				t.Fatalf("a part spans %d to %d", n.Start, n.End)
			}
		}
		if !strings.Contains(text, "..") && !strings.Contains(text, "repeat") { // these may rightly take seconds
			_, _ = scope.Eval(Source{Text: text}, "a test")
		}
	})
}
