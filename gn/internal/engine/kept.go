package engine

import (
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/internal/expr"
)

// A keptDraw is a value that a token keeps while it waits, so that chance is drawn once.
type keptDraw struct {
	value   expr.Value
	epoch   int64 // in which it was drawn
	number  int32 // in compile.Layout.Draws
	lasting bool  // it is a patience or a need, which is never drawn again
}

// routing reports whether a cell is being evaluated for a token.
func (r *Run) routing() bool { return r.token != nil && !r.settling && !r.committed }

func (t *token) kept(number int32) *keptDraw {
	if t != nil && t.visit != nil {
		for i := range t.visit.draws {
			if d := &t.visit.draws[i]; d.number == number {
				return d
			}
		}
	}
	return nil
}

func (r *Run) store(number int32, v expr.Value, lasting bool) {
	visit := r.token.visiting()
	visit.draws = append(visit.draws, keptDraw{v, r.epoch, number, lasting})
	if r.undoable {
		r.drawers = append(r.drawers, stayer{token: r.token, place: r.place})
	}
}

// keep evaluates a part that may draw. If it does so for a cell, the token keeps the value, which
// then depends on nothing else. A lasting value does not count as choosing the token's way.
func (r *Run) keep(number int32, eval compile.Read, lasting bool) expr.Value {
	if !r.routing() {
		return eval(&r.env)
	}
	effect := dependence{on: onKept}
	if lasting {
		effect.on = 0
	}
	if d := r.token.kept(number); d != nil {
		r.seen.add(effect)
		return d.value
	}
	defer r.restore(r.seen, r.token)
	r.seen = dependence{}
	v := eval(&r.env)
	if r.seen.on&drawn != 0 {
		r.store(number, v, lasting)
		r.seen = effect
	}
	return v
}

// forgetChoices has a token draw again, if every cell was false for it in an earlier step.
func (r *Run) forgetChoices(v *visit) {
	if v.redraw != 0 && v.redraw != r.epoch {
		v.draws = slices.DeleteFunc(v.draws, func(d keptDraw) bool { return !d.lasting })
		v.redraw = 0
	}
}

// refuse is called when every cell of a row that draws was false for a token, with those verdicts.
func (r *Run) refuse(t *transition, p *place, tok *token, verdicts []verdict) {
	var all dependence
	for i := range verdicts {
		seen := &verdicts[i].seen
		all.add(*seen)
		if seen.on&onKept != 0 && !r.exact {
			seen.on |= onDraw
		}
	}
	switch {
	case !r.exact:
		tok.visiting().redraw = r.epoch
	case all == dependence{on: onKept} && (t.join == nil || !p.HasTimeouts):
		panic(rowFault(t, p, "end the row with a true cell and split: false, or use W and not W; to draw again in each step, give the net a tick",
			"chance left every cell false, and with exact time a token draws only once"))
	}
}

// undoDraws drops what tokens drew in a step that is taken back, and what was concluded from it.
func (r *Run) undoDraws() {
	places := map[*place]bool{}
	for _, d := range r.drawers {
		v := d.token.visit
		v.draws = slices.DeleteFunc(v.draws, func(k keptDraw) bool { return k.epoch == r.epoch })
		v.redraw = 0
		if d.place.HasTimeouts {
			r.checkTimeouts(d.place, d.token)
		}
		places[d.place] = true
	}
	for p := range places {
		for _, c := range p.classes {
			c.drain(p.untried.push)
		}
		for _, c := range p.parked {
			c.drain(p.untried.push)
		}
	}
}
