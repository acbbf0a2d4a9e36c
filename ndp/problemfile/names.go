package problemfile

import (
	"maps"
	"math"
	"slices"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/internal/yamlfile"
)

// A role says what a name stands for. A set of roles says what an expression may read.
type role uint8

const (
	roleState role = 1 << iota
	roleControl
	roleNoise
	roleClock
	roleParam
	roleLet

	seesParams = roleParam
	seesStates = roleParam | roleLet | roleState | roleClock
	seesAll    = seesStates | roleControl | roleNoise
)

var roleNames = map[role]string{
	roleState: "a state", roleControl: "a control", roleNoise: "a noise", roleClock: "the clock", roleParam: "a parameter", roleLet: "defined in let",
}

// A binding is what a name stands for.
type binding struct {
	name    string
	pos     diag.Pos
	role    role
	value   lanes.Value
	defined bool
	used    bool
	reads   []*binding // for a let: one variable of each role that it reads, at any depth

	first func() // for prev(u): makes its state, which a problem has only if something reads it
	// For a parameter: whether a formula needs it to be exactly what it is, and its value times a noise.
	exact   bool
	varied  *lanes.Value
	derived *formula // for a parameter that is worked out from others
}

func (b *binding) define(v lanes.Value) { b.value, b.defined = v, true }

func (r *reader) declare(name string, pos diag.Pos, as role) *binding {
	b := &binding{name: name, pos: pos, role: as}
	if first := r.names[name]; first != nil && first.role == roleClock {
		r.faults.Errorf(pos, "the name %s is reserved for the clock", name).Under(name).Remedy("choose another name")
	} else if first != nil {
		r.faults.Errorf(pos, "%s is already %s", name, roleNames[first.role]).Under(name).Remedy("see line %d; rename one of them", first.pos.Line)
	} else {
		r.names[name], r.declared = b, append(r.declared, b)
	}
	return b
}

func (r *reader) declareAll(pairs []yamlfile.Pair, as role) []*binding {
	bindings := make([]*binding, len(pairs))
	for i, p := range pairs {
		bindings[i] = r.declare(p.Name, p.Pos, as)
	}
	return bindings
}

func (r *reader) declareClock() {
	r.declare("stage", diag.Pos{}, roleClock).define(lanes.Number(r.formulas.Stage))
	r.declare("time", diag.Pos{}, roleClock).define(lanes.Number(r.formulas.Time))
}

// A formula is a parsed expression and what it is for.
type formula struct {
	src   expr.Source
	root  *expr.Node // nil after a fault
	where string
	reads []*binding // one variable of each role
}

func (r *reader) parse(src expr.Source, where string) *formula {
	f := &formula{src: src, where: where}
	if src.Given() {
		var err error
		f.root, err = expr.Parse(src)
		r.faults.Add(err)
		r.nameCallsOfPrev(f)
		r.markExact(f.root)
	}
	return f
}

// translate returns the value of a part of f, which may read names of the given roles.
func (r *reader) translate(f *formula, n *expr.Node, sees role) lanes.Value {
	if n == nil {
		return lanes.Value{}
	}
	return r.translator.Translate(f.src, n, f.where, func(name *expr.Node) lanes.Value { return r.resolve(f, name, sees) })
}

func (r *reader) resolve(f *formula, n *expr.Node, sees role) lanes.Value {
	b := r.names[n.Name]
	if b == nil && n.Name == expr.Pi {
		return lanes.Constant(expr.Number(math.Pi))
	}
	if b == nil {
		r.unknown(f, n)
		return lanes.Value{}
	}
	if !b.used && b.first != nil {
		b.first()
	}
	b.used = true
	refuse := func(remedy, format string, args ...any) lanes.Value {
		r.faults.Add(f.src.Errorf(n, format, args...).Remedy("%s", remedy))
		return lanes.Value{}
	}
	for _, v := range append([]*binding{b}, b.reads...) {
		switch {
		case v.role&sees == 0 && v == b:
			return refuse(sight(sees), "%s cannot read %s, which is %s", f.where, b.name, roleNames[b.role])
		case v.role&sees == 0:
			return refuse(sight(sees), "%s cannot read %s, which depends on %s, %s", f.where, b.name, v.name, roleNames[v.role])
		case v.role == roleClock && r.infinite:
			return refuse("give the horizon stages, or add a state that keeps the time", "%s reads %s, but the horizon is infinite", f.where, v.name)
		case v.role < roleParam && !slices.ContainsFunc(f.reads, func(seen *binding) bool { return seen.role == v.role }):
			f.reads = append(f.reads, v)
		}
	}
	if !b.defined {
		return refuse("they are worked out from top to bottom; move it up", "%s reads %s before it is defined", f.where, b.name)
	}
	if b.varied != nil && sees != seesParams {
		return *b.varied
	}
	return b.value
}

func sight(sees role) string {
	switch {
	case sees == seesParams:
		return "only parameters can be used here"
	case sees&roleControl != 0:
		return "only states, controls and parameters can be used here"
	}
	return "only states and parameters can be used here"
}

func (r *reader) unknown(f *formula, n *expr.Node) {
	d := r.faults.Unknown(f.src.At(n), "name", n.Name, "in "+f.where, func() []string { return slices.Collect(maps.Keys(r.names)) })
	if len(r.faults) > diag.MaxShown {
		return
	}
	switch n.Name {
	case "t":
		d.Remedy(`did you mean "time"?`)
	case "e":
		d.Remedy("for a power of e, write exp(x)")
	}
	for _, b := range r.declared {
		if b.role != roleLet && slices.Contains(b.value.Texts(), n.Name) {
			d.Remedy("text goes in quotes: '%s'", n.Name)
		}
	}
}

// check reports whether v, the value of n, is sound and of the given kind.
func (r *reader) check(f *formula, n *expr.Node, v lanes.Value, kind expr.Kind) bool {
	if !v.Faulty() && v.Kind != kind {
		d := f.src.Errorf(n, "got %v for %s, want %v", v.Kind, f.where, kind)
		if v.Kind == expr.KindTruth && kind == expr.KindNumber {
			d.Remedy("write if(%s, 1, 0)", f.src.Of(n))
		}
		r.faults.Add(d)
	}
	return !v.Faulty() && v.Kind == kind
}

// node reads an expression whose value is a number, truth value or text.
func (r *reader) node(n *yamlfile.Node, where string, kind expr.Kind, sees role) lanes.Node {
	read := r.yaml.Expr
	if kind == expr.KindText {
		read = r.yaml.Formula
	}
	f := r.parse(read(n, where), where)
	if v := r.translate(f, f.root, sees); r.check(f, f.root, v, kind) {
		return r.translator.Node(v)
	}
	return lanes.Zero
}

// constant reads an expression over the parameters.
func (r *reader) constant(n *yamlfile.Node, where string, kind expr.Kind) (expr.Value, bool) {
	f := r.parse(r.yaml.Expr(n, where), where)
	v := r.translate(f, f.root, seesParams)
	c, _ := v.Constant()
	return c, r.check(f, f.root, v, kind)
}

func (r *reader) number(n *yamlfile.Node, where string) (float64, bool) {
	v, ok := r.constant(n, where, expr.KindNumber)
	x, _ := v.Number()
	return x, ok
}

func (r *reader) params(params []yamlfile.Param) {
	known := make([]string, len(params))
	for i, p := range params {
		known[i] = p.Name
	}
	overrides := map[string]lanes.Value{}
	for _, setting := range r.problem.Source.Set {
		name, text, err := yamlfile.Setting(setting)
		r.faults.Add(err)
		if err != nil {
			continue
		}
		if !slices.Contains(known, name) {
			d := r.faults.Unknown(diag.Pos{}, "parameter", name, "in --set", func() []string { return known })
			if b := r.names[name]; b != nil || len(known) == 0 {
				d.Remedy("only what the problem lists under params can be set; the solver's parameters are net.NAME")
			}
			continue
		}
		v, err := yamlfile.Value(name, text)
		r.faults.Add(err)
		if err == nil {
			overrides[name] = lanes.Constant(v)
		}
	}
	for _, p := range params {
		v, set := overrides[p.Name]
		switch {
		case set && !p.Expr.Given() && p.Value.Kind() == expr.KindNumber && v.Kind != expr.KindNumber:
			r.faults.Errorf(diag.Pos{}, "--set %s: got %v, want a number", p.Name, v.Kind)
			v = lanes.Value{}
		case set:
		case p.Expr.Given():
			f := r.parse(p.Expr, "the parameter "+p.Name)
			v = r.translate(f, f.root, seesParams)
			r.names[p.Name].derived = f
		default:
			v = lanes.Constant(p.Value)
		}
		if b := r.names[p.Name]; b.role == roleParam {
			b.define(v)
		}
	}
}

func (r *reader) let(b *binding, p yamlfile.Pair) {
	f := r.parse(r.yaml.Formula(p.Value, p.Name), "the definition of "+p.Name)
	b.define(r.translate(f, f.root, seesAll))
	b.reads = f.reads
}
