package compile

import (
	"cmp"
	"slices"

	"gnrun/internal/expr"
)

// dueColumn is the column of a table that says when each row is due.
const dueColumn = "at"

func (c *compiler) compileEntries() {
	all := c.Net.Tokens
	c.Entries = make([]Entry, len(all))
	priorities := make([]float64, len(all))
	labels := c.Net.EntryLabels()
	for i, name := range c.Net.TokenNames() {
		e := &c.Entries[i]
		*e = Entry{Def: &all[i], Name: c.tokenName(name), Place: c.place(all[i].Place, "for the token "+name)}
		priorities[i] = c.number(e.Def.Priority, where{"the priority of %s", name}, 0)
		c.compileEntry(e, name, &owner{label: labels[i], entry: true})
	}
	c.Priorities = slices.Compact(slices.SortedFunc(slices.Values(priorities), descending))
	if len(c.Priorities) > maxRanks {
		c.errs.Errorf(c.Net.Pos, "the tokens have more than %d different priorities", maxRanks)
	}
	for i, p := range priorities {
		c.Entries[i].Rank, _ = c.Rank(p)
	}
}

func descending(a, b float64) int { return cmp.Compare(b, a) }

// Rank returns the leading bits of the key of a token with this priority.
func (p *Program) Rank(priority float64) (uint64, bool) {
	rank, ok := slices.BinarySearchFunc(p.Priorities, priority, descending)
	return uint64(rank) << RankShift, ok
}

func (c *compiler) compileEntry(e *Entry, name string, o *owner) {
	for _, f := range e.Def.Chars {
		e.Set = append(e.Set, Assignment{Eval: expr.Constant(f.Value).Value(), ID: c.CharIndex[f.Name]})
	}
	e.Set = append(e.Set, c.assignments(e.Def.Set, scope{owner: o, token: true}, name)...)
	e.Every = c.duration(e.Def.Every, scope{where: where{"the every of %s", name}, key: []string{"every"}, owner: o, token: true})
	e.When = c.condition(e.Def.When, scope{where: where{"the when of %s", name}, key: []string{"when"}, owner: o})
	e.First = c.Clock.StepAt(c.moment(e.Def.At, where{"the at of %s", name}, c.Clock.Start))
	e.Count = 1
	if e.Every != nil || e.When != nil || e.Def.From != nil {
		e.Count = Unlimited
	}
	e.Count = c.whole(e.Def.Count, where{"the count of %s", name}, 0, e.Count)
	e.Slots = len(e.Set)
	if e.Def.From != nil {
		c.compileTable(e)
	}
	// In a net with few characteristics, tokens are likely to gain them all.
	e.Slots = min(e.Slots, len(c.Chars))
	if len(c.Chars) <= 3 {
		e.Slots = len(c.Chars)
	}
}

func (c *compiler) compileTable(e *Entry) {
	at := slices.Index(e.Def.From.Columns, dueColumn)
	for i, name := range e.Def.From.Columns {
		column := Assignment{ID: None}
		if i != at {
			column.ID = c.CharIndex[name]
			e.Slots++
		}
		e.Columns = append(e.Columns, column)
	}
	e.Rows = make([]EntryRow, 0, len(e.Def.From.Rows))
	for _, row := range e.Def.From.Rows {
		due := e.First
		switch {
		case len(row.Values) != len(e.Columns):
			c.errs.Errorf(row.Pos, "got %d values in a row of %s, want %d", len(row.Values), e.Def.From.File, len(e.Columns))
			continue
		case at >= 0 && row.Values[at] != expr.Missing:
			t, ok := row.Values[at].Number()
			if !e.Def.From.Origin.IsZero() {
				t += c.Clock.Start
			}
			if !ok {
				c.errs.Errorf(row.Pos, "got %s in the column %s, want a number", row.Values[at].Short(), dueColumn).
					Remedy("write times as numbers on the net's clock")
			} else if err := c.Clock.CheckTime(t); err != nil {
				c.errs.Errorf(row.Pos, "%v", err).Remedy(TickRemedy)
			}
			due = c.Clock.StepAt(t)
		}
		e.Rows = append(e.Rows, EntryRow{due, row.Values})
	}
	slices.SortStableFunc(e.Rows, func(a, b EntryRow) int { return cmp.Compare(a.Due, b.Due) })
	e.Count = min(e.Count, int64(len(e.Rows)))
	if e.Count > 0 {
		e.First = max(e.First, e.Rows[0].Due)
	}
}
