package yamlfile

import (
	"regexp"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// Void is a position for a stand-in. Merge drops the diagnostics that lie there.
func (r *Reader) Void() diag.Pos { return r.void.At(1, 1) }

// lose notes that n is left unread, so that a name which it may define is not reported as unknown.
func (r *Reader) lose(n *Node) {
	if n == nil {
		return
	}
	r.lost[expr.Normal(n.Value)] = true
	for _, child := range n.Content {
		r.lose(child)
	}
}

var unknownName = regexp.MustCompile(`^unknown [a-z ]+ "([^"]+)"`)

// Merge returns the file's faults together with err, the faults of meaning found in what was
// read, leaving out those that only follow from a fault of form. It is nil if there is no fault.
func (r *Reader) Merge(err error) error {
	var later diag.List
	later.Add(err)
	all := append(diag.List{}, r.Faults...)
	reported := map[diag.Pos]bool{}
	for _, d := range all {
		reported[d.Pos] = true
	}
	for i, d := range later {
		if d.Pos.File == r.void || d.Pos.Line > 0 && reported[d.Pos] {
			continue
		}
		if m := unknownName.FindStringSubmatch(d.Message); m != nil && r.lost[m[1]] {
			continue
		}
		if i < diag.MaxShown {
			r.explainQuotes(d)
		}
		all = append(all, d)
	}
	return all.Err()
}
