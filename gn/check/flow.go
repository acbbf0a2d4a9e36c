package check

import (
	"fmt"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/expr"
)

// withoutFor rewords what a transition waits for as what it needs.
var withoutFor = strings.NewReplacer(", or for ", ", or ", ", and for ", " and ")

func (c *checker) isMarked(name string) bool { return c.place[name].marked }

// A gate is an ∧ or ∨ in a type. It opens when it needs no more of its parts.
type gate struct {
	needs  int
	parent *gate
}

// wire makes the gates of a type, and lists under each place those that it is a part of.
func wire(t gn.Type, parent *gate, gates map[string][]*gate) {
	if t.Place != "" {
		gates[t.Place] = append(gates[t.Place], parent)
		return
	}
	g := &gate{1, parent}
	if t.All {
		g.needs = len(t.Parts)
	}
	for _, part := range t.Parts {
		wire(part, g, gates)
	}
}

// satisfy counts one part of g as true, and reports whether that makes the whole type true.
func (g *gate) satisfy() bool {
	if g == nil {
		return true
	}
	g.needs--
	return g.needs == 0 && g.parent.satisfy()
}

// mark finds the places that a token may reach, and the transitions that may fire.
func (c *checker) mark() {
	gates := map[string][]*gate{}
	for _, t := range c.transitions {
		wire(t.typ, nil, gates)
	}
	var pending []*place
	reach := func(p *place) {
		if !p.marked && p.reader != nil {
			pending = append(pending, p)
		}
		p.marked = true
	}
	send := func(p *place) {
		for _, a := range p.out {
			if a.used() {
				reach(a.to)
			}
		}
	}
	for _, p := range c.places {
		if slices.ContainsFunc(p.entries, func(e *gn.Entry) bool { return e.Count.Text != "0" }) {
			reach(p)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		p := pending[0]
		if t := p.reader; t.fires {
			send(p)
		} else if t.fires = slices.ContainsFunc(gates[p.Name], (*gate).satisfy); t.fires {
			for _, row := range t.Matrix {
				send(c.place[row.From])
			}
		}
	}
}

// firings reports each transition that can never fire. It is an error only where tokens wait for
// it. Otherwise it follows from another finding, or is a part of the net that this marking leaves idle.
func (c *checker) firings() {
	for _, t := range c.transitions {
		if t.fires {
			continue
		}
		needs := withoutFor.Replace(t.typ.Lacks(c.isMarked))
		d := c.warn("never-fires", t.Pos, "%s can never fire: it needs %s, which nothing can mark first", t.Name, needs).Under(t.Name)
		d.Warning = !slices.ContainsFunc(t.Inputs(), c.isMarked)
		d.Hint = c.whyUnmarked(t, c.firstLacking(t.typ))
	}
}

func (c *checker) firstLacking(t gn.Type) *place {
	for _, part := range t.Parts {
		if !part.Holds(c.isMarked) {
			return c.firstLacking(part)
		}
	}
	return c.place[t.Place]
}

func (c *checker) whyUnmarked(t *transition, p *place) string {
	switch {
	case p.feeder == nil:
		return fmt.Sprintf("no transition feeds %s; give it a token", p.Name)
	case p.feeder == t:
		return fmt.Sprintf("only %s itself feeds %s; start it with a token", t.Name, p.Name)
	case !p.feeder.fires:
		return fmt.Sprintf("%s is fed by %s, which never fires either; start it with a token, or mend %[2]s", p.Name, p.feeder.Name)
	}
	return fmt.Sprintf("%s sends no token to %s; open a cell in that column, or start it with a token", p.feeder.Name, p.Name)
}

// structure looks at each place with the arcs round it.
func (c *checker) structure() {
	for _, p := range c.places {
		switch unfed := len(p.in) == 0; {
		case unfed && len(p.entries) == 0 && p.feeder != nil:
			c.warn("unfed", p.Pos, "nothing feeds %s: its column in %s is all false", p.Name, p.feeder.Name).Under(p.Name).
				Remedy("open a cell in that column, or remove the place")
		case unfed && len(p.entries) == 0 && len(c.net.Tokens) > 0:
			c.warn("unfed", p.Pos, "nothing feeds %s: it is the output of no transition, and has no tokens", p.Name).Under(p.Name).
				Remedy("give it a token, or make it an output")
		case unfed && len(p.entries) > 0 && len(p.Set) > 0:
			c.warn("set-never-runs", p.Set[0].Pos, "the set of %s can never run: it is for tokens that a transition brings, and none does", p.Name).
				Under(p.Set[0].Name).Remedy("move it to the set of the entry under tokens")
		}
		if len(p.in) == 0 && len(p.entries) == 0 && len(p.Set) > 0 {
			c.warn("set-never-runs", p.Set[0].Pos, "the set of %s can never run, as no token comes there", p.Name).
				Under(p.Set[0].Name).Remedy("feed the place, or remove its set")
		}
	}
	for _, t := range c.transitions {
		for _, row := range t.Matrix {
			if from := c.place[row.From]; len(from.out) == 0 {
				c.warn("false-row", row.Pos, "the row %s of %s is all false, so a token in %[1]s never leaves", row.From, t.Name).Under(row.From).
					Remedy("open a cell; for a token that is meant to stay, send it back to %s", row.From)
			} else if t.Split == gn.SplitFree {
				c.fork(t, from)
			}
		}
	}
}

// maxBranches is how many cells of a row each is compared with.
const maxBranches = 100

// fork reports a token that may go on by one branch while another, which is full, is lost.
func (c *checker) fork(t *transition, from *place) {
	always := func(a *arc) bool { return !a.When.Given() || a.When.Text == "true" }
	for _, a := range from.out {
		if a.to == from || !a.to.Capacity.Given() && !a.Capacity.Given() {
			continue
		}
		for _, b := range from.out[:min(len(from.out), maxBranches)] {
			// A token that also returns to its place tries again, and a cell that reads the place is meant for its overflow.
			if b == a || b.to == from || !always(a) && !always(b) && a.When.Text != b.When.Text || c.names(b.When, a.To) || c.names(a.When, a.To) {
				continue
			}
			full := a.To
			if !a.to.Capacity.Given() {
				full = "the arc to " + a.To
			}
			c.warn("dropped-branch", a.Pos, "when %s is full, a token from %s goes to %s alone, and its branch to %s is dropped", full, from.Name, b.To, a.To).
				Remedy("give %s split: all to wait for room, or split: false to take one output only", t.Name)
			return
		}
	}
}

// names reports whether a cell, or the predicate that it names, has this name in it.
func (c *checker) names(cell gn.Expr, name string) bool {
	has := func(e gn.Expr, match func(string) bool) bool {
		for n := range c.parse(e).All() {
			if n.Op == expr.OpName && match(n.Name) {
				return true
			}
		}
		return false
	}
	return has(cell, func(s string) bool {
		return s == name || has(c.predicates[s], func(s string) bool { return s == name })
	})
}
