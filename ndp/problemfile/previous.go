package problemfile

import (
	"slices"

	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
)

func previousName(control string) string { return "prev(" + control + ")" }

// declarePrevious binds prev(u) for control i. It is a state like any other, so every method can solve
// a problem that reads it.
func (r *reader) declarePrevious(i int, control *binding, before *yamlfile.Node) {
	d, where := r.domains[i], "the value of "+control.name+" before the first stage"
	state := ndp.State{Name: previousName(control.name), Unit: r.problem.Controls[i].Unit, Previous: control.name}
	if d.Discrete() {
		state.Domain = d.Domain
	}
	switch {
	case before == nil || d.kind == expr.KindOpaque:
	case d.Discrete():
		v, ok := r.member(before, where)
		state.Initial = r.translator.Encode(v)
		if ok && (v.Kind() != d.kind || !slices.Contains(d.Values, state.Initial)) {
			r.yaml.Errorf(before, "%s is %s, which is not among its values", where, v.Short())
		}
	default:
		state.Initial, _ = r.number(before, where)
	}
	b := &binding{name: state.Name, pos: control.pos, role: roleState}
	b.first = func() {
		if before == nil && d.Discrete() && (d.kind == expr.KindText || !slices.Contains(d.Values, 0)) {
			r.faults.Errorf(control.pos, "%s has no value in the first stage", b.name).Under(control.name).Remedy("add before: with one of the values of %s", control.name)
		}
		x := r.formulas.Graph.Input()
		r.problem.States = append(r.problem.States, state)
		r.formulas.X = append(r.formulas.X, x)
		r.formulas.Dynamics = append(r.formulas.Dynamics, lanes.Zero)
		b.define(d.variable(x))
	}
	r.names[b.name] = b
}

// nameCallsOfPrev turns each call prev(u) in a formula into the name of its state.
func (r *reader) nameCallsOfPrev(f *formula) {
	for n := range f.root.All() {
		if n.Op != expr.OpCall || n.Name != "prev" {
			continue
		}
		if len(n.Args) != 1 || n.Args[0].Op != expr.OpName || r.names[n.Args[0].Name] == nil || r.names[n.Args[0].Name].role != roleControl {
			r.faults.Add(f.src.Errorf(n, "prev takes the name of a control").Remedy("for a state's previous value, add a state whose next value is that state"))
			f.root = nil
			return
		}
		*n = expr.Node{Op: expr.OpName, Name: previousName(n.Args[0].Name), Start: n.Start, End: n.End}
	}
}
