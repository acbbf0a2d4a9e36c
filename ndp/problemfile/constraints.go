package problemfile

import (
	"math"

	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
)

func (r *reader) constraints() {
	r.conditions("constraints", "a constraint", ndp.Always)
	r.conditions("finally", "a final condition", ndp.Finally)
	if n := r.keys.Get("finally"); n != nil && r.infinite && r.keys.Get("terminal") == nil {
		r.yaml.Errorf(n, "finally never applies, as nothing ends a run").Remedy("give the horizon stages, or add a terminal condition")
	}
	if n := len(r.problem.Constraints); n > maxVariables {
		r.yaml.Errorf(r.keys.Get("constraints"), "there are %d constraints; the limit is %d", n, maxVariables)
	}
}

func (r *reader) conditions(key, where string, holds ndp.When) {
	n := r.keys.Get(key)
	items := r.yaml.Items(n)
	if yamlfile.IsMap(n) {
		items = nil
		for _, p := range r.yaml.Pairs(n, key) {
			items = append(items, p.Value)
		}
	}
	for _, item := range items {
		if f := r.parse(r.yaml.Expr(item, where), where); f.root != nil {
			r.constraint(f, f.root, holds)
		}
	}
}

// constraint adds a slack for each comparison in a chain or conjunction.
func (r *reader) constraint(f *formula, n *expr.Node, holds ndp.When) {
	switch {
	case n.Op == expr.OpAnd || n.Op == expr.OpChain:
		for _, part := range n.Args {
			r.constraint(f, part, holds)
		}
		return
	case n.Op == expr.OpLe || n.Op == expr.OpLt || n.Op == expr.OpGe || n.Op == expr.OpGt:
	case holds != ndp.Finally:
		r.faults.Add(f.src.Errorf(n, "a constraint must be an inequality").
			Remedy("write one such as V <= 200 or abs(x - 1) <= 0.01; an equality at the end goes under finally"))
		return
	case n.Op != expr.OpEq:
		r.faults.Add(f.src.Errorf(n, "a final condition must be an inequality or an equality").Remedy("write one such as V <= 200 or x == 0"))
		return
	}
	g, c := r.formulas.Graph, ndp.Constraint{Name: f.src.Of(n), Holds: holds, Equal: n.Op == expr.OpEq}
	var sides [2]lanes.Node
	for i, side := range n.Args {
		v := r.translate(f, side, seesAll)
		if c.Equal && v.Kind == expr.KindText || r.check(f, side, v, expr.KindNumber) {
			sides[i] = r.translator.Node(v)
		}
		bound, _ := g.Value(sides[i])
		c.Scale = max(c.Scale, math.Abs(bound))
	}
	slack := g.Sub(sides[1], sides[0])
	if n.Op == expr.OpGe || n.Op == expr.OpGt {
		slack = g.Sub(sides[0], sides[1])
	}
	if holds == ndp.Always && g.Dependents(r.formulas.Stage)[slack] {
		c.Holds = ndp.AtStageEnds
	}
	if n.Op == expr.OpLt || n.Op == expr.OpGt {
		// Equality breaks a strict inequality, by more than any rounding that a solver forgives.
		slack = g.Select(g.Equal(slack, lanes.Zero), g.Const(-1e-3*max(c.Scale, 1)), slack)
	}
	if v, constant := g.Value(slack); constant {
		r.warn(f.src.Errorf(n, "this constraint reads no variable, so it %s holds", map[bool]string{true: "always", false: "never"}[v == 0 || v > 0 && !c.Equal]))
	}
	r.problem.Constraints = append(r.problem.Constraints, c)
	r.formulas.Slacks = append(r.formulas.Slacks, slack)
}
