package problemfile

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
)

const (
	// tail is the probability below which the end of a discrete distribution is lumped with the rest.
	tail = 1e-13
	// maxSupport limits the values of a discrete distribution.
	maxSupport = 1_000_000
)

func (r *reader) noise(i int, p yamlfile.Pair) lanes.Value {
	keys := yamlfile.Fields{{Name: "draw", Value: p.Value}}
	if yamlfile.IsMap(p.Value) {
		keys = r.yaml.Keys(p.Value, "the noise "+p.Name, "draw", "values", "probabilities", "per")
	}
	n := &r.problem.Noise[i]
	per := keys.Get("per")
	n.Name, n.PerEpisode = p.Name, yamlfile.Word(per) == "episode"
	if per != nil && !n.PerEpisode && yamlfile.Word(per) != "stage" {
		r.yaml.Want(per, "per", "stage or episode")
	}
	draw, values, probabilities := keys.Get("draw"), keys.Get("values"), keys.Get("probabilities")
	if yamlfile.IsMap(draw) && values == nil && probabilities == nil {
		inner := r.yaml.Keys(draw, "the draw of "+p.Name, "values", "probabilities")
		draw, values, probabilities = nil, inner.Get("values"), inner.Get("probabilities")
	}
	switch {
	case draw != nil && values == nil && probabilities == nil:
		return r.draw(n, r.formulas.W[i], draw)
	case draw == nil && values != nil:
		d := r.values(values, p.Name)
		n.Values, n.Probabilities = d.Values, r.probabilities(probabilities, p.Name, len(d.Values))
		return d.variable(r.formulas.W[i])
	}
	r.faults.Errorf(p.Pos, "%s needs either a distribution or values", p.Name).Under(p.Name).
		Remedy("write %s: normal(0, 1) or %[1]s: {values: [0, 1], probabilities: [0.9, 0.1]}", p.Name)
	return lanes.Value{}
}

// probabilities are equal if the file gives none.
func (r *reader) probabilities(n *yamlfile.Node, name string, values int) []float64 {
	if n == nil {
		return slices.Repeat([]float64{1 / float64(values)}, values)
	}
	where := "the probabilities of " + name
	v, sound := r.constant(n, where, expr.KindList)
	chances, ok := v.Numbers()
	switch total := floats.Sum(chances); {
	case !sound || values == 0:
	case !ok || len(chances) != values:
		r.yaml.Errorf(n, "got %s for %s, want %d numbers, one per value", v.Short(), where, values)
	case floats.Min(chances) < 0:
		r.yaml.Errorf(n, "%s include %v, which is negative", where, floats.Min(chances))
	case math.Abs(total-1) > 1e-6:
		r.yaml.Errorf(n, "%s add up to %.7g, not 1", where, total).Remedy("fractions such as 1/3 are allowed")
	default:
		floats.Scale(1/total, chances)
	}
	return chances
}

// draw reads an expression that holds one draw. The noise is the draw itself, and its name stands
// for the whole expression.
func (r *reader) draw(noise *ndp.Noise, w lanes.Node, n *yamlfile.Node) lanes.Value {
	where := "the noise " + noise.Name
	f := r.parse(r.yaml.Expr(n, where), where)
	if f.root == nil {
		return lanes.Value{}
	}
	var draws []*expr.Node
	for part := range f.root.All() {
		if fn := expr.Builtin(part.Name); part.Op == expr.OpCall && fn != nil && fn.Draws {
			draws = append(draws, part)
		}
	}
	if len(draws) > 1 {
		r.faults.Add(f.src.Errorf(draws[1], "%s has more than one draw", where).Remedy("give each its own name under noise, and combine them in let"))
		return lanes.Value{}
	}
	if len(draws) == 0 {
		if !r.translate(f, f.root, seesParams).Faulty() {
			r.yaml.Errorf(n, "%s is not a distribution", where).Remedy("write one such as normal(0, 0.1), poisson(3) or {values: [0, 1]}")
		}
		return lanes.Value{}
	}
	drawn := r.distribution(noise, f, draws[0], n)
	*draws[0] = expr.Node{Op: expr.OpName, Start: draws[0].Start, End: draws[0].End}
	return r.translator.Translate(f.src, f.root, where, func(name *expr.Node) lanes.Value {
		if name == draws[0] {
			return drawn.variable(w)
		}
		return r.resolve(f, name, seesParams)
	})
}

// distribution fills in the noise from the call of a function that draws.
func (r *reader) distribution(noise *ndp.Noise, f *formula, call *expr.Node, at *yamlfile.Node) domain {
	fn, faulty := expr.Builtin(call.Name), domain{kind: expr.KindOpaque}
	refuse := func(want string) domain {
		r.faults.Add(f.src.Errorf(call, "%s in %s wants %s", fn.Usage, f.where, want))
		return faulty
	}
	if err := fn.CheckArity(len(call.Args)); err != nil {
		r.faults.Add(f.src.Errorf(call, "%v in %s", err, f.where).Remedy("%s", fn.Usage))
		return faulty
	}
	args := make([]expr.Value, len(call.Args))
	for i, arg := range call.Args {
		var ok bool
		args[i], ok = r.translate(f, arg, seesParams).Constant()
		if !ok {
			return faulty
		}
	}
	var params expr.LawParams
	numbers, numeric := expr.List(args...).Numbers()
	copy(params[:], numbers)
	switch law := fn.Law; {
	case call.Name == "chance":
		if !numeric || params[0] < 0 || params[0] > 1 {
			return refuse("a probability from 0 to 1")
		}
		noise.Values, noise.Probabilities = []float64{0, 1}, []float64{1 - params[0], params[0]}
		return domain{kind: expr.KindTruth, sound: true}
	case call.Name == "choice":
		items, _ := args[0].List()
		weights := slices.Repeat([]float64{1}, len(items))
		if len(args) > 1 {
			weights, _ = args[1].Numbers()
		}
		total := floats.Sum(weights)
		if len(items) == 0 || len(weights) != len(items) || floats.Min(weights) < 0 || total == 0 || math.IsInf(total, 0) {
			return refuse("a list and as many weights, none negative and not all 0")
		}
		d := r.encode(at, f.where, items)
		noise.Values, noise.Probabilities = d.Values, floats.ScaleTo(weights, 1/total, weights)
		return d
	case law == nil:
		return refuse("a net: a problem's noise is one value")
	case !numeric || !law.Valid(params):
		return refuse(law.Wants)
	case law.Quantile != nil:
		noise.Inverse = func(q float64) float64 { return law.Quantile(params, q) }
	case !tabulate(noise, law, params):
		return refuse("smaller numbers, as it has over a million values; use a continuous distribution")
	}
	return domain{sound: true}
}

// tabulate lists a discrete law's values. Those kept share the probability of the far tails.
func tabulate(noise *ndp.Noise, law *expr.Law, params expr.LawParams) bool {
	lo, hi := law.Support(params)
	total, previous := 0.0, 0.0
	for k := lo; k <= hi; k++ {
		if k-lo > maxSupport {
			return false
		}
		mass := law.Mass(params, k)
		total += mass
		if total < tail {
			continue
		}
		noise.Values, noise.Probabilities = append(noise.Values, k), append(noise.Probabilities, mass)
		// Past the mode the masses fall at least as fast as a geometric series, which bounds the rest.
		if mass < previous && mass*mass/(previous-mass) < tail {
			break
		}
		previous = mass
	}
	floats.Scale(1/floats.Sum(noise.Probabilities), noise.Probabilities)
	return true
}
