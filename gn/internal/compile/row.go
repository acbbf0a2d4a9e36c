package compile

import (
	"slices"

	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

func (c *compiler) compileRow(t *Transition, row *netdef.Row, column map[string]int) {
	from := &c.Places[c.PlaceIndex[row.From]]
	cells := slices.Clone(row.Cells)
	if t.Def.Outputs != nil || t.Split != netdef.SplitFirst {
		slices.SortStableFunc(cells, func(a, b netdef.Cell) int { return column[a.To] - column[b.To] })
	}
	slices.SortStableFunc(cells, func(a, b netdef.Cell) int { return c.byPriority(c.PlaceIndex[a.To], c.PlaceIndex[b.To]) })
	var timeouts []string
	if len(cells) > 1 {
		timeouts = c.waits.Timeouts(row)
	}
	from.FirstArc = int32(len(c.Arcs))
	given := map[string]bool{}
	for _, cell := range cells {
		if _, ok := column[cell.To]; !ok {
			c.errs.Unknown(cell.Pos, "output", cell.To, "of "+t.Def.Name, keysOf(column))
			continue
		}
		if given[cell.To] {
			c.errs.Errorf(cell.Pos, "the cell from %s to %s is given twice", row.From, cell.To).Remedy("remove one")
		}
		given[cell.To] = true
		to := &c.Places[c.PlaceIndex[cell.To]]
		a := Arc{
			From: from.Index, To: to.Index, Bit: 1 << (len(c.Arcs) - int(from.FirstArc)), Timeout: slices.Contains(timeouts, cell.To),
			Capacity: c.whole(cell.Capacity, where{"the capacity from %s to %s", row.From, cell.To}, 0, Unlimited),
		}
		a.Limited = a.Capacity != Unlimited || to.Def.Needs != nil || to.Capacity != Unlimited && to != from
		if cell.When.Given() && !c.compileCell(t, &a, cell.When, where{"the predicate from %s to %s", row.From, cell.To}) {
			continue
		}
		if a.Capacity != Unlimited {
			t.Counted = append(t.Counted, int32(len(c.Arcs)))
		}
		c.Arcs = append(c.Arcs, a)
	}
	from.EndArc = int32(len(c.Arcs))
	c.summariseRow(t, from, c.Arcs[from.FirstArc:from.EndArc])
}

// summariseRow notes in an input what its cells ask of the engine.
func (c *compiler) summariseRow(t *Transition, from *Place, row []Arc) {
	var watching []*Arc
	for i := range row {
		a := &row[i]
		from.Eager = from.Eager || t.Split == netdef.SplitAll || c.Places[a.To].Def.Needs != nil ||
			t.Split == netdef.SplitUnstated && len(row) > 1 && (a.Limited || a.Timeout)
		from.HasTimeouts = from.HasTimeouts || a.Timeout && (t.Def.Join || from.Def.Delay.Given())
		if from.Chooses {
			// Whether the token draws again depends on all its cells at once, so none is judged apart from it.
			a.Shared = nil
			a.Own |= expr.UsesPlaces | expr.UsesClock
		}
		if a.Shared != nil || a.Own&expr.UsesPlaces != 0 {
			watching = append(watching, a)
		}
	}
	t.ordered = t.ordered || from.Def.Order.Given()
	t.HasTimeouts = t.HasTimeouts || from.HasTimeouts
	if len(watching) == 1 && !t.Def.Join && !from.Chooses {
		from.Guard = watching[0].guard
	}
}

// compileCell gives an arc its predicate, and reports whether a token could ever cross it.
func (c *compiler) compileCell(t *Transition, a *Arc, when expr.Source, at where) bool {
	from := &c.Places[a.From]
	s := scope{where: at, key: []string{"cell", from.Def.Name, c.Places[a.To].Def.Name}, owner: &c.owners[t.Index], token: true, keeps: true}
	term := c.typed(when, &s, expr.KindTruth)
	if v, ok := term.Constant(); ok && term.Node().Op == expr.OpLiteral {
		truth, _ := v.Truth()
		return truth
	}
	a.When, a.Witnessed = term.Truth(), term.Witnessed("")
	t.Watched = append(t.Watched, s.watched...)
	t.ReadsClock = t.ReadsClock || term.Uses&expr.UsesClock != 0
	chooses := term.Uses&expr.UsesDraw != 0
	if chooses || s.drawsPatience {
		t.Draws, from.Eager = true, true
		from.Chooses = from.Chooses || chooses
	}
	a.Own = term.Uses
	if shared, own := c.sharedParts(term); !chooses && len(shared) <= maxShared {
		for _, part := range shared {
			a.Shared = append(a.Shared, part.Truth())
		}
		a.Own = own
	}
	if !s.drawsPatience {
		a.guard = c.findGuard(term)
	}
	return true
}

// sharedParts finds the largest parts of a condition that read no token, and what the rest of it uses.
func (c *compiler) sharedParts(term *expr.Term) (shared []*expr.Term, own expr.Uses) {
	if term.Uses&expr.UsesToken == 0 && term.Uses != 0 {
		return []*expr.Term{term}, 0
	}
	if term.Uses&^expr.UsesToken == 0 || term.Broken() {
		return nil, term.Uses
	}
	switch n := term.Node(); n.Op {
	case expr.OpName:
		code := c.referred[term]
		return code.shared, code.own
	case expr.OpAnd, expr.OpOr, expr.OpNot:
		for _, part := range term.Args() {
			more, uses := c.sharedParts(part)
			shared = append(shared, more...)
			own = own | uses
		}
		return shared[:min(len(shared), maxShared+1)], own
	}
	return nil, term.Uses
}

// compileSharedPlaces notes what the tokens of each shared place bring to a join.
func (c *compiler) compileSharedPlaces() {
	for name, own := range c.Net.SharedPlaces() {
		p := &c.Places[c.PlaceIndex[name]]
		p.Own = []int{}
		for _, char := range own {
			if id, ok := c.CharIndex[char]; ok {
				p.Own = append(p.Own, id)
			}
		}
	}
}
