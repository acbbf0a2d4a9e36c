package compile

import (
	"fmt"
	"slices"

	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

// A Resource is a compiled resource.
type Resource struct {
	Name     string
	Term     *expr.Term
	Capacity Read // a number for every pool, or a list or record of them
}

// A Need is some units of one pool of a resource.
type Need struct {
	Resource     int
	Index, Units *NeedPart // nil for the resource's one pool, and for one unit
}

// Varies reports whether the need may differ from token to token.
func (n Need) Varies() bool {
	return n.Index != nil && n.Index.Draw != None || n.Units != nil && n.Units.Draw != None
}

// A NeedPart is the index or the units of a need. Unless it is a constant, a token keeps it under the number Draw.
type NeedPart struct {
	Term *expr.Term
	Eval Read
	Draw int32
}

func (c *compiler) declareResources() {
	for i, def := range c.Net.Resources {
		_, taken := c.ResourceIndex[def.Name]
		c.declare("resource", def.Name, def.Pos, taken)
		c.ResourceIndex[def.Name] = i
		s := scope{where: where{"the capacity of %s", def.Name}, owner: &owner{label: "resource"}}
		term := c.bind(def.Expr, &s)
		if !term.Broken() && term.Uses&(expr.UsesPlaces|expr.UsesDraw) != 0 {
			c.errs.Errorf(def.Expr.Pos, "%s may depend only on the parameters and the time", s.where).Under(def.Expr.Text).
				Remedy("to take units out of service, as in a breakdown, let a token hold them")
		}
		if v, ok := term.Constant(); ok && v.Kind() != expr.KindList && v.Kind() != expr.KindRecord {
			c.whole(def.Expr, s.where, 0, 0)
		}
		c.Resources = append(c.Resources, Resource{def.Name, term, term.Value()})
	}
}

// compileNeeds gives the places their needs, and finds which transitions compete.
func (c *compiler) compileNeeds() {
	indexed := map[int]bool{}
	for i := range c.Places {
		p := &c.Places[i]
		for k, def := range p.Def.Needs {
			need, ok := c.compileNeed(p, def, k)
			if !ok {
				continue
			}
			if was, seen := indexed[need.Resource]; seen && was != (need.Index != nil) {
				c.errs.Errorf(def.Pool.Pos, "%s is needed both with an index and without one", c.Resources[need.Resource].Name).Under(def.Pool.Text).
					Remedy("each index is a pool of its own, so give one everywhere or nowhere")
			}
			indexed[need.Resource] = need.Index != nil
			p.Needs = append(p.Needs, need)
		}
		if p.Needs != nil && (p.Merge || p.Sink) {
			c.errs.Errorf(p.Def.Needs[0].Pool.Pos, "%s has needs, so it cannot merge or be a sink", p.Def.Name).Remedy("put the needs on a place before it")
		}
	}
	c.findContests()
	for i := range c.Arcs {
		c.Arcs[i].FixedNeeds = c.fixedNeeds(&c.Arcs[i])
	}
}

func (c *compiler) compileNeed(p *Place, def netdef.Need, k int) (Need, bool) {
	name, index := def.Parse()
	if name == "" {
		c.errs.Errorf(def.Pool.Pos, "got %s in the needs of %s, want a resource, or one with an index", def.Pool.Text, p.Def.Name).Under(def.Pool.Text).
			Remedy(`write nurse, "machine[kind]", a list of those, or {core: 2} for several units`)
		return Need{}, false
	}
	resource, ok := c.ResourceIndex[name]
	if !ok {
		c.errs.Unknown(def.Pool.Pos, "resource", name, "in the needs of "+p.Def.Name, keysOf(c.ResourceIndex))
		return Need{}, false
	}
	part := func(src expr.Source, key string) *NeedPart {
		s := scope{where: where{"the needs of %s", p.Def.Name}, key: []string{"place", p.Def.Name, "needs", fmt.Sprint(k), key}, owner: &owner{label: p.Def.Name}, token: true}
		if p.Writer != None {
			s.owner = &c.owners[p.Writer]
		}
		term := c.bind(src, &s)
		if _, ok := term.Constant(); ok {
			return &NeedPart{term, term.Value(), None}
		}
		return &NeedPart{term, term.Value(), c.draw(s.label())}
	}
	need := Need{Resource: resource}
	if index != nil {
		need.Index = part(expr.Source{Text: def.Pool.Of(index), Pos: def.Pool.At(index)}, "index")
	}
	if def.Units.Given() {
		need.Units = part(def.Units, "units")
		if need.Units.Draw == None {
			c.whole(def.Units, where{"the units of %s", name}, 0, 0)
		}
	}
	return need, true
}

// findContests gives the same Contest to transitions that claim the same resource, directly or through others.
func (c *compiler) findContests() {
	leaders := make([]int32, len(c.Resources)) // a union-find over the resources
	for i := range leaders {
		leaders[i] = int32(i)
	}
	root := func(i int32) int32 {
		for leaders[i] != i {
			leaders[i] = leaders[leaders[i]]
			i = leaders[i]
		}
		return i
	}
	for i := range c.Places {
		p := &c.Places[i]
		p.HasExtras = p.HasExtras || p.Needs != nil
		if p.Writer == None {
			continue
		}
		t := &c.Transitions[p.Writer]
		for _, need := range p.Needs {
			if t.Contest != None {
				leaders[root(t.Contest)] = root(int32(need.Resource))
			}
			t.Contest = int32(need.Resource)
		}
	}
	for i := range c.Transitions {
		if t := &c.Transitions[i]; t.Contest != None {
			t.Contest = root(t.Contest)
			for _, input := range t.Rows {
				c.Places[input].Contests = true
			}
		}
	}
	for i := range c.Arcs {
		// An arriving token gives up its units and forgets its needs.
		if from, to := &c.Places[c.Arcs[i].From], &c.Places[c.Arcs[i].To]; from.Needs != nil || from.Contests || to.Contests {
			to.HasExtras = true
		}
	}
}

func (c *compiler) fixedNeeds(a *Arc) bool {
	needs, holders := c.Places[a.To].Needs, []int32{a.From}
	if needs == nil {
		return false
	}
	if t := c.Places[a.From].Reader; t != None && c.Transitions[t].Def.Join {
		holders = c.Transitions[t].Rows
	}
	for _, need := range needs {
		if need.Varies() {
			return false
		}
		for _, p := range holders {
			if slices.ContainsFunc(c.Places[p].Needs, func(held Need) bool { return held.Resource == need.Resource }) {
				return false
			}
		}
	}
	return true
}
