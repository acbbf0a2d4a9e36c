package problemfile

import (
	"fmt"
	"math"
	"slices"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/ndp"
)

// Plant reads a problem in which some parameters or noises can be changed while it runs. Each of
// linked and then of alone gets two more noises, a factor and an offset, which the caller must set.
// Parameters that are worked out from a linked one follow it. Formulas that see no noise, such as final,
// keep the file's values.
//
// It also returns the value of each name, or NaN for a noise.
func Plant(source ndp.Source, linked, alone []string) (p *ndp.Problem, values []float64, err error) {
	p, err = Parse(source)
	names := slices.Concat(linked, alone)
	if err != nil || len(names) == 0 {
		return p, nil, err
	}
	if p.Table != nil {
		return nil, nil, fmt.Errorf("%s cannot be changed, as a table of transitions has no parameters", names[0])
	}
	nominal, _ := read(*p.Source, nil) // Parse has read it
	for _, name := range names {
		x, err := nominal.adjustable(name)
		if err != nil {
			return nil, nil, err
		}
		values = append(values, x)
	}
	r := &reader{linked: linked, alone: alone}
	if err := r.read(*p.Source); err != nil {
		return nil, nil, fmt.Errorf("a formula needs a constant where it reads a parameter that is to vary:\n%w", err)
	}
	f := r.formulas
	for i, name := range linked {
		reached := f.Graph.Dependents(f.W[len(p.Noise)+2*i+1])
		if !slices.ContainsFunc(slices.Concat(f.Dynamics, f.Slacks, []lanes.Node{f.Running, f.PerStage}), func(n lanes.Node) bool { return reached[n] }) {
			return nil, nil, fmt.Errorf("%s cannot vary, as no equation, constraint or running term reads it; --set %[1]s=VALUE changes it in every plant", name)
		}
	}
	return r.problem, values, nil
}

// adjustable returns the value of a name that Plant can change.
func (r *reader) adjustable(name string) (float64, error) {
	var known []string
	for _, b := range r.declared {
		if b.role&(roleParam|roleNoise) != 0 && b.value.Kind == expr.KindNumber {
			known = append(known, b.name)
		}
	}
	switch b := r.names[name]; {
	case len(known) == 0:
		return 0, fmt.Errorf("%s cannot be changed, as the problem has no numbers under params", name)
	case b == nil:
		return 0, fmt.Errorf("the problem has no parameter %q; %s", name, diag.Suggest(name, known))
	case b.role&(roleParam|roleNoise) == 0:
		return 0, fmt.Errorf("%s is %s, not a parameter", name, roleNames[b.role])
	case !slices.Contains(known, name):
		return 0, fmt.Errorf("%s is not a number, so it cannot vary; --set %[1]s=VALUE changes it in every plant", name)
	case b.role == roleNoise:
		return math.NaN(), nil
	}
	constant, _ := r.names[name].value.Constant()
	x, _ := constant.Number()
	return x, nil
}

// addAdjustments gives the names of a plant their factors and offsets.
func (r *reader) addAdjustments() {
	g, first := r.formulas.Graph, len(r.formulas.W)
	names := slices.Concat(r.linked, r.alone)
	for _, name := range names {
		r.formulas.W = append(r.formulas.W, g.Inputs(2)...)
		r.problem.Noise = append(r.problem.Noise,
			ndp.Noise{Name: name + " factor", Values: []float64{1}, Probabilities: []float64{1}},
			ndp.Noise{Name: name + " offset", Values: []float64{0}, Probabilities: []float64{1}})
	}
	adjust := func(b *binding) {
		w, value := r.formulas.W[first+2*slices.Index(names, b.name):], b.value
		if b.varied != nil {
			value = *b.varied
		}
		b.varied = new(lanes.Number(g.Add(g.Mul(w[0], r.translator.Node(value)), w[1])))
	}
	for _, b := range r.declared {
		if b.derived != nil && len(r.linked) > 0 {
			b.varied = new(r.translate(b.derived, b.derived.root, seesAll))
		}
		if slices.Contains(r.linked, b.name) {
			adjust(b)
		}
	}
	for _, name := range r.alone {
		adjust(r.names[name])
	}
}
