package engine

import (
	"gnrun/gn/internal/compile"
	"gnrun/internal/expr"
)

// A guardIndex holds the tokens that fail their place's compile.Guard, by their side of it. When the
// marking changes, only those that now pass are tried again, and not the whole queue.
type guardIndex struct {
	byValue map[any]*queue // by a float64 or a string
	values  heap[float64]  // for an inequality: those numbers, the first to pass on top
}

// guardValue evaluates one side of a guard to a float64 or a string, or to nil if it is of no use.
func (r *Run) guardValue(g *compile.Guard, side compile.Read) (value any) {
	trace := r.trace
	r.trace = nil
	r.attempt++
	r.env.Try(func() {
		v := side(&r.env)
		if x, ok := v.Number(); ok {
			value = x
		} else if text, ok := v.Text(); ok && g.Op == expr.OpEq {
			value = text
		}
	})
	r.trace = trace
	return value
}

func passes(op expr.Op, own, shared any) bool {
	if op == expr.OpEq {
		return own == shared
	}
	x, y := own.(float64), shared.(float64)
	return x == y && (op == expr.OpLe || op == expr.OpGe) || x != y && x < y == (op <= expr.OpLe)
}

// setAside puts the current token in the index if only the guard can ever let it go, and reports whether it did.
func (r *Run) setAside(p *place, tok *token, known *record) bool {
	for i := range p.row {
		if a := &p.row[i]; !known.refuses(a) {
			return false
		}
	}
	g, index := p.Guard, &p.guarded
	own, shared := r.guardValue(g, g.Own), r.guardValue(g, g.Shared)
	if own == nil || shared == nil || passes(g.Op, own, shared) {
		return false
	}
	if index.byValue == nil {
		index.byValue = map[any]*queue{}
		p.reader.quick = false // which knows nothing of the index
	}
	if index.byValue[own] == nil {
		index.byValue[own] = new(queue)
		if x, _ := own.(float64); g.Op >= expr.OpGt {
			index.values.push(turn{rank: ^sortable(x)}, x)
		} else if g.Op != expr.OpEq {
			index.values.push(turn{rank: sortable(x)}, x)
		}
	}
	index.byValue[own].push(tok)
	r.awaits.on |= onPlace
	return true
}

// releaseGuarded offers again the tokens that now pass the guard.
func (r *Run) releaseGuarded(p *place) {
	g, index := p.Guard, &p.guarded
	r.awaits.on |= onPlace
	release := func(value any) {
		if q := index.byValue[value]; q != nil {
			q.drain(p.untried.push)
			delete(index.byValue, value)
		}
	}
	switch shared := r.guardValue(g, g.Shared); {
	case shared == nil && r.refusesAll(p):
	case shared == nil:
		for value := range index.byValue {
			release(value)
		}
		index.values = index.values[:0]
	case g.Op == expr.OpEq:
		release(shared)
	default:
		for len(index.values) > 0 && passes(g.Op, index.values[0].item, shared) {
			release(index.values[0].item)
			index.values.pop()
		}
	}
}

// refusesAll reports whether what comes before the guard is false whatever the token,
// as count(next) > 0 is in count(next) > 0 and id == next.k while next is empty.
func (r *Run) refusesAll(p *place) (refuses bool) {
	if p.Guard.Before == nil {
		return false
	}
	trace := r.trace
	r.trace = nil
	r.env.Try(func() { refuses = !p.Guard.Before(&r.env) })
	r.trace = trace
	return refuses
}
