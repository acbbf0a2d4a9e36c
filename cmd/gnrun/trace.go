package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"gnrun/gn"
	"gnrun/gn/explain"
)

// A tracer prints a run as a table: a row for each token tried, and under it where the token arrived.
type tracer struct {
	out     *bufio.Writer
	flushed time.Time
	steps   span
	words   *explain.Narrator
	timed   bool  // whether times differ from step numbers, and so get a column
	widths  []int // of step, time, transition and token; they grow, as rows are printed at once
	heads   []string
}

func newTracer(w io.Writer, program *gn.Program, steps span) *tracer {
	t := &tracer{
		out: bufio.NewWriter(w), steps: steps, words: explain.New(program.Net()),
		timed: program.Time(0) != 0 || program.Tick() != 1, widths: []int{4, 8, 5, 5, 0},
	}
	if program.Tick() > 0 && program.Tick() < 0.01 {
		t.widths[0] = 10
	}
	for _, z := range program.Net().Transitions {
		t.widths[2] = max(t.widths[2], width(z.Name))
	}
	for _, e := range program.Net().Tokens {
		t.widths[3] = max(t.widths[3], width(e.Name)+len("#100"))
	}
	t.heads = []string{"step", "time", "fires"}
	t.row("token", "what happens")
	return t
}

func (t *tracer) Observe(s *gn.Step) error {
	switch from, to := t.steps.bounds(); {
	case s.Step < from:
		return nil
	case to >= 0 && s.Step > to:
		return cmp.Or(t.out.Flush(), gn.ErrSeenEnough)
	}
	t.heads = []string{strconv.FormatInt(s.Step, 10), rounded(s.Time), ""}
	results, entries := underLastParent(s)
	for _, f := range s.Firings {
		t.heads[2] = f.Transition
		t.values("", "computes", f.Action)
		for i := range f.Routes {
			r := &f.Routes[i]
			t.row(tokenLabel(r.Name, r.Token), t.words.Route(r))
			for _, a := range results[r.Token] {
				t.arrival(r, a)
			}
		}
	}
	t.heads[2] = ""
	for _, a := range entries {
		what := "enters " + a.Place + t.until(a)
		if len(a.Token.Chars) == 0 {
			t.row(tokenLabel(a.Token.Name, a.Token.ID), what)
		}
		t.values(tokenLabel(a.Token.Name, a.Token.ID), what+" with", a.Token.Chars)
	}
	// A slow run shows each step as it ends, and a fast one is not held up by small writes.
	if time.Since(t.flushed) < 50*time.Millisecond {
		_, err := t.out.Write(nil)
		return err
	}
	t.flushed = time.Now()
	return t.out.Flush()
}

// underLastParent groups the arrivals by the last of their parents to move. Entries have no parent.
func underLastParent(s *gn.Step) (results map[int64][]*gn.Arrival, entries []*gn.Arrival) {
	order := map[int64]int{}
	for _, f := range s.Firings {
		for _, r := range f.Routes {
			if len(r.To) > 0 {
				order[r.Token] = len(order) + 1
			}
		}
	}
	results = map[int64][]*gn.Arrival{}
	for i := range s.Arrivals {
		a := &s.Arrivals[i]
		if a.Entered {
			entries = append(entries, a)
			continue
		}
		last := slices.MaxFunc(a.Parents, func(x, y int64) int { return order[x] - order[y] })
		results[last] = append(results[last], a)
	}
	return results, entries
}

// arrival prints what the route's own row has not said: a new identity, a wait, or new values.
func (t *tracer) arrival(r *gn.Route, a *gn.Arrival) {
	what := "→ " + a.Place
	plain := what
	if len(a.Parents) > 1 {
		what += fmt.Sprintf(", %d tokens united", len(a.Parents))
	}
	if a.Token.ID != r.Token || a.Token.Name != r.Name {
		what += " as " + tokenLabel(a.Token.Name, a.Token.ID)
	}
	if len(a.Token.Holds) > 0 {
		what += " with " + explain.Holds(a.Token.Holds)
	}
	what += t.until(a)
	written := slices.DeleteFunc(slices.Clone(a.Token.Chars), func(c gn.Field) bool { return !slices.Contains(a.Written, c.Name) })
	if len(written) > 0 {
		t.values("", what+":", written)
	} else if what != plain {
		t.row("", what)
	}
}

func (t *tracer) until(a *gn.Arrival) string {
	switch {
	case a.Dropped:
		return ", where it leaves the net"
	case !a.Token.Delayed:
		return ""
	case t.timed:
		return " until time " + rounded(a.Token.Until)
	}
	return fmt.Sprintf(" until step %d", a.Token.Ready)
}

func (t *tracer) values(token, lead string, fields []gn.Field) {
	for _, line := range fold(assignments(fields), pageWidth-30) {
		t.row(token, lead+" "+line)
		token, lead = "", "   "
	}
}

// row prints the step, time and transition only on the first row that has them.
func (t *tracer) row(token, what string) {
	cells := append(t.heads, token, what)
	for i, cell := range cells[:4] {
		t.widths[i] = max(t.widths[i], width(cell))
	}
	if t.timed {
		t.out.WriteString(tableRow("rrl", t.widths, cells))
	} else {
		t.out.WriteString(tableRow("rl", slices.Delete(slices.Clone(t.widths), 1, 2), slices.Delete(cells, 1, 2)))
	}
	t.heads = make([]string, 3)
}

// Flush ends the table.
func (t *tracer) Flush() error {
	t.out.WriteByte('\n')
	return t.out.Flush()
}

func tokenLabel(name string, id int64) string { return name + "#" + strconv.FormatInt(id, 10) }
