package check

import (
	"slices"

	"gnrun/gn"
	"gnrun/internal/expr"
)

// resources reports units that nothing needs, that cannot be had, or that never come back.
func (c *checker) resources() {
	needed := map[string]bool{}
	for _, p := range c.places {
		for _, need := range p.Needs {
			name, _ := need.Parse()
			needed[name] = true
			c.checkUnits(p, need, name)
		}
		if p.Needs != nil && p.reader == nil {
			c.warn("never-released", p.Needs[0].Pool.Pos, "no transition reads %s, so its tokens hold %s for ever", p.Name, p.Needs[0]).
				Under(p.Needs[0].Pool.Text).Remedy("lead them on to a place that does not need it")
		}
	}
	for _, r := range c.net.Resources {
		if !needed[r.Name] {
			c.warn("unused", r.Pos, "the resource %s is never needed", r.Name).Under(r.Name).Remedy("add it to a place's needs, or remove it")
		}
	}
	c.circularWaits()
}

func (c *checker) checkUnits(p *place, need gn.Need, name string) {
	params := expr.Constants{}
	for _, param := range c.net.Params {
		if !param.Expr.Given() {
			params[param.Name] = param.Value
		}
	}
	constant := func(e gn.Expr) (float64, bool) {
		if !e.Given() {
			return 1, true
		}
		v, err := params.Eval(e, "a number of units")
		x, isNumber := v.Number()
		return x, err == nil && isNumber
	}
	resource := c.net.Resources[slices.IndexFunc(c.net.Resources, func(r gn.Assign) bool { return r.Name == name })]
	units, unitsKnown := constant(need.Units)
	if capacity, known := constant(resource.Expr); known && unitsKnown && units > capacity {
		c.warn("too-few-units", need.Pool.Pos, "%s needs %v of %s, which has only %v, so no token can come", p.Name, units, name, capacity).
			Under(need.Pool.Text).Remedy("raise the capacity, or need fewer")
	}
}

// circularWaits reports an arc on which a token holds one resource while it waits for another, if
// other arcs lead from that one back to the first.
func (c *checker) circularWaits() {
	type wait struct {
		held, wanted string
		arc          *arc
	}
	var waits []wait
	next := map[string][]string{}
	for _, p := range c.places {
		for _, a := range p.out {
			for _, wanted := range a.to.Needs {
				if slices.ContainsFunc(p.Needs, func(held gn.Need) bool { return held.String() == wanted.String() }) {
					continue
				}
				for _, held := range p.Needs {
					waits = append(waits, wait{held.Pool.Text, wanted.Pool.Text, a})
					next[held.Pool.Text] = append(next[held.Pool.Text], wanted.Pool.Text)
				}
			}
		}
	}
	for _, w := range waits {
		seen := map[string]bool{w.wanted: true}
		for todo := []string{w.wanted}; len(todo) > 0; todo = todo[1:] {
			for _, pool := range next[todo[0]] {
				if !seen[pool] {
					seen[pool] = true
					todo = append(todo, pool)
				}
			}
		}
		if seen[w.held] {
			c.warn("circular-wait", w.arc.Pos, "a token in %s holds %s while it waits for %s, and others may do the reverse, so the net can deadlock", w.arc.from.Name, w.held, w.wanted).
				Under(w.arc.To).Remedy("let it wait in a place with no needs, or take both at once")
			return
		}
	}
}
