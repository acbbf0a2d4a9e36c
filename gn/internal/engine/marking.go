package engine

import (
	"iter"
	"math"
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/event"
	"gnrun/internal/expr"
)

// Marking is gn.Run.Marking.
func (r *Run) Marking() event.Marking { return r.view(r.prog.Layout).marking(math.MaxInt) }

func (r *Run) marking(listed int) event.Marking {
	m := make(event.Marking, len(r.places))
	for i := range r.places {
		p := &r.places[i]
		m[i] = event.PlaceState{Name: p.Def.Name, Entered: p.entered, Left: p.left, Count: int(p.count)}
		if p.count == 0 {
			continue
		}
		m[i].Tokens = make([]event.Token, 0, min(int(p.count), listed))
		for t := range r.ordered(p) {
			if len(m[i].Tokens) == listed {
				break
			}
			m[i].Tokens = append(m[i].Tokens, r.export(p, t, make([]expr.Field, 0, len(t.chars))))
		}
	}
	return m
}

// ordered yields the same as contents, but builds no list if the tokens are all in one queue.
func (r *Run) ordered(p *place) iter.Seq[*token] {
	var lines []*queue
	if p.reader == nil || p.reader.JoinOn == compile.None {
		p.queues(func(q *queue) {
			if q.front() != nil {
				lines = append(lines, q)
			}
		})
	}
	if len(lines) != 1 || len(lines[0].early) > 0 || p.tombstones > 0 || p.ready != p.count {
		return slices.Values(r.contents(p))
	}
	return func(yield func(*token) bool) {
		for t := lines[0].head; t != nil && yield(t); t = t.next {
		}
	}
}
