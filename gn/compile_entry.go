package gn

import (
	"cmp"
	"fmt"
	"slices"

	"gnrun/internal/expr"
)

// dueColumn is the column of a table that says when each row is due.
const dueColumn = "at"

func (c *compiler) compileEntries() {
	all := c.net.Tokens
	c.entries = make([]entryDef, len(all))
	priorities := make([]float64, len(all))
	labels := map[string]int{}
	for i, name := range c.net.TokenNames() {
		e := &c.entries[i]
		*e = entryDef{Entry: &all[i], name: c.tokenName(name), place: c.place(all[i].Place, "for the token "+name)}
		priorities[i] = c.number(e.Priority, where{"the priority of %s", name}, 0)
		// The label seeds the entry's streams, so it must not change when other entries are added.
		label := e.Name + " in " + e.Place.Name
		labels[label]++
		c.compileEntry(e, name, &owner{label: fmt.Sprint(label, " ", labels[label]), entry: true})
	}
	c.priorities = slices.Compact(slices.SortedFunc(slices.Values(priorities), descending))
	if len(c.priorities) > maxRanks {
		c.errs.Errorf(c.net.Pos, "the tokens have more than %d different priorities", maxRanks)
	}
	for i, p := range priorities {
		c.entries[i].rank, _ = c.rank(p)
	}
}

func descending(a, b float64) int { return cmp.Compare(b, a) }

// rank returns the leading bits of the key of a token with this priority.
func (p *Program) rank(priority float64) (uint64, bool) {
	rank, ok := slices.BinarySearchFunc(p.priorities, priority, descending)
	return uint64(rank) << rankShift, ok
}

// TokenNames returns the name of each entry's tokens. Unnamed entries are α, β, γ and so on,
// passing over the letters that other entries have taken.
func (n *Net) TokenNames() []string {
	taken := map[string]bool{}
	for _, e := range n.Tokens {
		taken[e.Name] = true
	}
	letters, next := []rune("αβγδεζηθικλμνξοπρστυφχψω"), 0
	names := make([]string, len(n.Tokens))
	for i, e := range n.Tokens {
		for names[i] = e.Name; e.Name == "" && taken[names[i]]; next++ {
			if names[i] = string(letters[next%len(letters)]); next >= len(letters) {
				names[i] += fmt.Sprint(next/len(letters) + 1)
			}
		}
	}
	return names
}

func (c *compiler) compileEntry(e *entryDef, name string, o *owner) {
	for _, f := range e.Chars {
		e.set = append(e.set, assignment{eval: expr.Constant(f.Value).Value(), id: c.charIndex[f.Name]})
	}
	e.set = append(e.set, c.assignments(e.Set, scope{owner: o, token: true}, name)...)
	e.every = c.duration(e.Every, scope{where: where{"the every of %s", name}, key: []string{"every"}, owner: o, token: true})
	e.when = c.condition(e.When, scope{where: where{"the when of %s", name}, key: []string{"when"}, owner: o})
	e.first = c.clock.stepAt(c.moment(e.At, where{"the at of %s", name}, c.clock.start))
	e.count = 1
	if e.every != nil || e.when != nil || e.From != nil {
		e.count = unlimited
	}
	e.count = c.whole(e.Count, where{"the count of %s", name}, 0, e.count)
	e.slots = len(e.set)
	if e.From != nil {
		c.compileTable(e)
	}
	// In a net with few characteristics, tokens are likely to gain them all.
	if e.slots = min(e.slots, len(c.chars)); len(c.chars) <= 3 {
		e.slots = len(c.chars)
	}
}

func (c *compiler) compileTable(e *entryDef) {
	at := slices.Index(e.From.Columns, dueColumn)
	for i, name := range e.From.Columns {
		column := assignment{id: none}
		if i != at {
			column.id = c.charIndex[name]
			e.slots++
		}
		e.columns = append(e.columns, column)
	}
	e.rows = make([]entryRow, 0, len(e.From.Rows))
	for _, row := range e.From.Rows {
		due := e.first
		switch {
		case len(row.Values) != len(e.columns):
			c.errs.Errorf(row.Pos, "got %d values in a row of %s, want %d", len(row.Values), e.From.File, len(e.columns))
			continue
		case at >= 0 && row.Values[at] != Absent:
			t, ok := row.Values[at].Number()
			if !ok {
				c.errs.Errorf(row.Pos, "got %s in the column %s, want a number", row.Values[at].Short(), dueColumn).
					Remedy("write times as numbers on the net's clock")
			} else if err := c.clock.checkTime(t); err != nil {
				c.errs.Errorf(row.Pos, "%v", err).Remedy(tickRemedy)
			}
			due = c.clock.stepAt(t)
		}
		e.rows = append(e.rows, entryRow{due, row.Values})
	}
	slices.SortStableFunc(e.rows, func(a, b entryRow) int { return cmp.Compare(a.due, b.due) })
	if e.count = min(e.count, int64(len(e.rows))); e.count > 0 {
		e.first = max(e.first, e.rows[0].due)
	}
}
