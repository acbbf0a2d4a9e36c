package yamlfile

import (
	"regexp"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// Void is the position of a StandIn. Merge drops the diagnostics at that position.
func (r *Reader) Void() diag.Pos { return r.void.At(1, 1) }

// skip notes that n is left unread, so that a name which it may define is not reported as unknown.
func (r *Reader) skip(n *Node) {
	if n == nil {
		return
	}
	r.skipped[expr.Normal(n.Value)] = true
	for _, child := range n.Content {
		r.skip(child)
	}
}

var unknownName = regexp.MustCompile(`^unknown [a-z ]+ "([^"]+)"`)

// Merge returns the reader's faults together with those in err, which come from compiling what was
// read. It leaves out any that is only a consequence of a reading fault, and is nil if none is left.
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
		if m := unknownName.FindStringSubmatch(d.Message); m != nil && r.skipped[m[1]] {
			continue
		}
		if i < diag.MaxShown {
			r.explainQuotes(d)
		}
		all = append(all, d)
	}
	return all.Err()
}
