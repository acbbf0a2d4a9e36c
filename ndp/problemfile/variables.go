package problemfile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/internal/ode"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
)

// A domain is a variable's range or values, and their type.
type domain struct {
	ndp.Domain
	kind  expr.Kind
	sound bool
}

func (d *domain) variable(n lanes.Node) lanes.Value {
	if !d.sound && d.kind != expr.KindNumber {
		return lanes.Value{}
	}
	return lanes.Variable(d.kind, n, d.Labels)
}

// domain reads the keys range and values.
func (r *reader) domain(keys yamlfile.Fields, name string) domain {
	bounds, values := keys.Get("range"), keys.Get("values")
	switch {
	case bounds != nil && values != nil:
		r.yaml.Errorf(values, "%s has both range and values", name).Remedy("keep range if it is continuous, and values if it is discrete")
	case bounds != nil:
		return r.bounds(bounds, name)
	case values != nil:
		d := r.values(values, name)
		if sorted := slices.Sorted(slices.Values(d.Values)); len(slices.Compact(sorted)) < len(d.Values) {
			r.yaml.Errorf(values, "%s lists a value twice", name)
		}
		return d
	}
	return domain{}
}

func (r *reader) bounds(n *yamlfile.Node, name string) domain {
	where := "the range of " + name
	f := r.parse(r.yaml.Expr(n, where), where)
	v, sound := r.translate(f, f.root, seesParams).Constant()
	switch ends, ok := v.Numbers(); {
	case !sound:
	case !ok || len(ends) != 2 || f.root.Op == expr.OpRange:
		r.yaml.Errorf(n, "got %s for %s, want [low, high]", v.Short(), where).Remedy("a discrete variable is written {values: [0, 1, 2]} or {values: 0..2}")
	case ends[0] > ends[1]:
		r.yaml.Errorf(n, "%s runs from %v down to %v", where, ends[0], ends[1]).Remedy("put the lower bound first")
	case max(-ends[0], ends[1]) >= ode.Huge:
		r.yaml.Errorf(n, "%s reaches past %v", where, ode.Huge)
	default:
		return domain{Domain: ndp.Domain{Low: ends[0], High: ends[1]}, sound: true}
	}
	return domain{}
}

// values reads a YAML list, or an expression that gives a list.
func (r *reader) values(n *yamlfile.Node, name string) domain {
	where, sound := "the values of "+name, true
	var values []expr.Value
	if yamlfile.IsList(n) {
		for _, item := range r.yaml.Items(n) {
			v, ok := r.member(item, where)
			if run, isList := v.List(); isList && !yamlfile.IsList(item) && len(values) <= maxValues {
				values = append(values, run...) // [0..3, 10]
			} else {
				values = append(values, v)
			}
			sound = sound && ok
		}
	} else {
		var list expr.Value
		list, sound = r.constant(n, where, expr.KindList)
		values, _ = list.List()
	}
	switch {
	case !sound:
	case len(values) == 0 || len(values) > maxValues:
		r.yaml.Errorf(n, "%s has %d values; want from 1 to %d", name, len(values), maxValues)
	default:
		return r.encode(n, where, values)
	}
	return domain{kind: expr.KindOpaque}
}

// member reads one value of a discrete variable: an expression over the parameters, or else a word.
func (r *reader) member(n *yamlfile.Node, where string) (expr.Value, bool) {
	src := r.yaml.Expr(n, where)
	if yamlfile.Word(n) != "" && src.Pos != r.yaml.Void() && r.isWord(src) {
		return r.yaml.Data(n, where), true
	}
	f := r.parse(src, where)
	return r.translate(f, f.root, seesParams).Constant()
}

// isWord tells north-east from goal-1 and 2*gaol: a word has no operator but the hyphen, and a
// name that is no parameter.
func (r *reader) isWord(src expr.Source) bool {
	root, err := expr.Parse(src)
	if err != nil {
		return !strings.ContainsAny(src.Text, "([")
	}
	word := false
	for part := range root.All() {
		b := r.names[part.Name]
		if part.Op != expr.OpName && part.Op != expr.OpLiteral && part.Op != expr.OpSub {
			return false
		}
		word = word || part.Op == expr.OpName && part.Name != expr.Pi && (b == nil || b.role != roleParam)
	}
	return word
}

// encode turns constants of one type into a discrete domain.
func (r *reader) encode(n *yamlfile.Node, where string, values []expr.Value) domain {
	d := domain{kind: values[0].Kind(), sound: true}
	d.Values = make([]float64, len(values))
	for i, v := range values {
		d.Values[i] = r.translator.Encode(v)
		if v.Kind() != d.kind || !(math.Abs(d.Values[i]) < ode.Huge) {
			fault := r.yaml.Errorf(n, "got %s among %s, want all numbers, all words or all truth values", v.Short(), where)
			if word, ok := v.Text(); ok {
				fault.Hint = diag.Suggest(word, r.paramNames())
			}
			return domain{kind: expr.KindOpaque}
		}
		if text, ok := v.Text(); ok {
			d.Labels = append(d.Labels, text)
		} else if truth, ok := v.Truth(); ok {
			d.Labels = append(d.Labels, strconv.FormatBool(truth))
		}
	}
	d.Low, d.High = slices.Min(d.Values), slices.Max(d.Values)
	return d
}

func (r *reader) paramNames() (names []string) {
	for _, b := range r.declared {
		if b.role == roleParam {
			names = append(names, b.name)
		}
	}
	return names
}

func (r *reader) state(i int, p yamlfile.Pair) lanes.Value {
	keys := yamlfile.Fields{{Name: "initial", Value: p.Value}}
	if yamlfile.IsMap(p.Value) {
		keys = r.yaml.Keys(p.Value, "the state "+p.Name, "initial", "range", "values", "unit", "doc")
	}
	d, where, initial := r.domain(keys, p.Name), "the initial value of "+p.Name, keys.Get("initial")
	s := &r.problem.States[i]
	*s = ndp.State{Name: p.Name, Unit: r.yaml.Text(keys.Get("unit"), "unit"), Domain: d.Domain, Initial: (d.Low + d.High) / 2}
	s.Doc = r.yaml.Text(keys.Get("doc"), "doc")
	switch {
	case yamlfile.IsList(initial):
		r.yaml.Want(initial, where, "one value").Remedy("for a range of starts write {initial: 1, range: [0, 2]}")
	case initial == nil && d.Discrete():
		s.Initial = d.Values[0]
	case initial == nil && keys.Get("range") == nil && keys.Get("values") == nil:
		r.faults.Errorf(p.Pos, "%s has no initial value", p.Name).Under(p.Name).Remedy("write %s: 1 or %[1]s: {initial: 1}", p.Name)
	case initial == nil || d.kind == expr.KindOpaque:
	case d.Discrete():
		v, ok := r.member(initial, where)
		s.Initial = r.translator.Encode(v)
		if ok && (v.Kind() != d.kind || !slices.Contains(d.Values, s.Initial)) {
			word, _ := v.Text()
			r.yaml.Errorf(initial, "%s is %s, which is not among its values", where, v.Short()).Hint = diag.Suggest(word, d.Labels)
		}
	default:
		x, ok := r.number(initial, where)
		s.Initial = x
		if ok && d.sound && (x < d.Low || x > d.High) {
			r.yaml.Errorf(initial, "%s is %v, outside its range", where, x).Remedy("range is where a run may start; widen it, or change initial")
		} else if math.Abs(x) >= ode.Huge {
			r.yaml.Errorf(initial, "%s is past %v", where, ode.Huge)
		}
	}
	return d.variable(r.formulas.X[i])
}

// control reads a control's domain, and returns its other keys for when all names are defined.
func (r *reader) control(i int, p yamlfile.Pair) (lanes.Value, yamlfile.Fields) {
	keys := yamlfile.Fields{{Name: "range", Value: p.Value}}
	if yamlfile.IsMap(p.Value) {
		keys = r.yaml.Keys(p.Value, "the control "+p.Name, "range", "values", "allowed", "initial", "before", "unit", "doc")
	}
	if keys.Get("range") == nil && keys.Get("values") == nil {
		r.faults.Errorf(p.Pos, "%s has neither a range nor values", p.Name).Under(p.Name).Remedy("write %s: [0, 1] or %[1]s: {values: [0, 1]}", p.Name)
	}
	d := r.domain(keys, p.Name)
	r.problem.Controls[i] = ndp.Control{Name: p.Name, Unit: r.yaml.Text(keys.Get("unit"), "unit"), Doc: r.yaml.Text(keys.Get("doc"), "doc"), Domain: d.Domain}
	r.domains = append(r.domains, d)
	return d.variable(r.formulas.U[i]), keys
}
