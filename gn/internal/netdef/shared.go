package netdef

import (
	"maps"
	"slices"
)

// SharedPlaces finds the places whose tokens serve one case after another, such as a clerk who
// joins each order in turn. For each it gives the characteristics that are its tokens' own.
//
// Such a place is an input of a join. Its tokens enter it at the start and no others come from outside,
// they come back to it from the join by way of a split, and some other input of the join is not like that.
// If all the inputs are, those that a token comes back to whatever happens are the shared ones.
func (n *Net) SharedPlaces() map[string][]string {
	if !slices.ContainsFunc(n.Transitions, func(t Transition) bool { return t.Join }) {
		return nil
	}
	g := newGraph(n)
	shared := map[string][]string{}
	for i := range n.Transitions {
		t := &n.Transitions[i]
		if !t.Join {
			continue
		}
		inputs := t.Inputs()
		found := slices.DeleteFunc(slices.Clone(inputs), func(p string) bool { return !g.returnsTo(p, t, false) })
		if len(found) == len(inputs) {
			found = slices.DeleteFunc(found, func(p string) bool { return !g.returnsTo(p, t, true) })
		}
		if len(found) < len(inputs) {
			for _, p := range found {
				shared[p] = nil
			}
		}
	}
	ofCases := map[string]bool{}
	for _, e := range n.Tokens {
		if _, isShared := shared[e.Place.Name]; !isShared {
			for _, name := range e.Characteristics() {
				ofCases[name] = true
			}
		}
	}
	for _, p := range n.AllPlaces() {
		if _, isShared := shared[p.Name]; isShared {
			shared[p.Name] = ownCharacteristics(&p, g.entries[p.Name], ofCases)
		}
	}
	return shared
}

// ownCharacteristics lists what a shared place keeps or, if it does not say, what it and its entries
// assign and the cases' entries do not.
func ownCharacteristics(p *Place, entries []*Entry, ofCases map[string]bool) []string {
	own := map[string]bool{}
	for _, ref := range p.Keep {
		own[ref.Name] = true
	}
	if p.Keep == nil {
		for _, e := range entries {
			for _, name := range e.Characteristics() {
				own[name] = true
			}
		}
		maps.DeleteFunc(own, func(name string, _ bool) bool { return ofCases[name] })
		for _, a := range p.Set {
			own[a.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(own))
}

// Characteristics lists those that an entry gives its tokens.
func (e *Entry) Characteristics() (names []string) {
	for _, f := range e.Chars {
		names = append(names, f.Name)
	}
	for _, a := range e.Set {
		names = append(names, a.Name)
	}
	if e.From != nil {
		names = append(names, slices.DeleteFunc(slices.Clone(e.From.Columns), func(c string) bool { return c == DueColumn })...)
	}
	return names
}

// repeats reports whether an entry goes on bringing tokens as the run proceeds.
func (e *Entry) repeats() bool {
	return e.Every.Given() || e.When.Given() || e.Rate.Given() || e.From != nil && slices.Contains(e.From.Columns, DueColumn)
}

// A graph is a net's arcs and entries, by the place that they lead to.
type graph struct {
	arcs    map[string][]graphArc
	entries map[string][]*Entry
}

type graphArc struct {
	transition *Transition
	from       string
	certain    bool // its predicate is plainly true
	splits     bool // a token may take it together with another
}

func newGraph(n *Net) graph {
	g := graph{map[string][]graphArc{}, map[string][]*Entry{}}
	for i := range n.Tokens {
		e := &n.Tokens[i]
		g.entries[e.Place.Name] = append(g.entries[e.Place.Name], e)
	}
	for i := range n.Transitions {
		t := &n.Transitions[i]
		for _, row := range t.Matrix {
			cells := slices.DeleteFunc(slices.Clone(row.Cells), func(c Cell) bool { return c.When.Text == "false" })
			for _, c := range cells {
				splits := len(cells) > 1 && t.Split != SplitFirst
				certain := (!c.When.Given() || c.When.Text == "true") && (splits || len(cells) == 1)
				g.arcs[c.To] = append(g.arcs[c.To], graphArc{t, row.From, certain, splits})
			}
		}
	}
	return g
}

// returnsTo reports whether a place has only tokens that entered it at the start or come back from
// the join by way of a split. With certainly, the way from that split must have no condition.
func (g graph) returnsTo(place string, join *Transition, certainly bool) bool {
	if len(g.entries[place]) == 0 || slices.ContainsFunc(g.entries[place], (*Entry).repeats) {
		return false
	}
	// Walk back to the splits, and from them on back to the join.
	type visit struct {
		place       string
		beforeSplit bool
		joined      bool // the way leads through another join, where parts may come from outside
	}
	seen, found := map[visit]bool{}, false
	for todo := []visit{{place: place}}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		if !at.joined && slices.ContainsFunc(g.entries[at.place], (*Entry).repeats) {
			return false
		}
		for _, a := range g.arcs[at.place] {
			switch {
			case a.transition == join:
				found = found || at.beforeSplit
			case at.beforeSplit || a.certain || !certainly:
				todo = append(todo, visit{a.from, at.beforeSplit || a.splits, at.joined || a.transition.Join})
			}
		}
	}
	return found
}
