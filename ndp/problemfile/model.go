package problemfile

import (
	"math"
	"slices"

	"gnrun/internal/expr"
	"gnrun/internal/lanes"
	"gnrun/internal/ode"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
)

func (r *reader) horizon() {
	p, n, timed := r.problem, r.keys.Get("horizon"), r.keys.Get("ode") != nil
	usage := "write horizon: {stages: 20}, or {discount: 0.9} for an infinite one"
	if timed {
		usage = "write horizon: {time: 10, stages: 20}, or {step: 0.5, discount: 0.9} for an infinite one"
	}
	if n == nil {
		r.yaml.Errorf(nil, "the problem has no horizon").Remedy("%s", usage)
		return
	}
	if !yamlfile.IsMap(n) {
		r.yaml.Want(n, "horizon", "a mapping").Remedy("%s", usage)
		return
	}
	keys := r.yaml.Keys(n, "horizon", "time", "stages", "step", "discount", "unit")
	p.TimeUnit = r.yaml.Text(keys.Get("unit"), "unit")
	read := func(key, want string, valid func(float64) bool) float64 {
		x, ok := r.number(keys.Get(key), key)
		if ok && !valid(x) {
			r.yaml.Errorf(keys.Get(key), "got %v for %s, want %s", x, key, want)
			return 0
		}
		return x
	}
	duration := func(x float64) bool { return x > 1/ode.Huge && x < ode.Huge }
	stages := read("stages", "a whole number from 1 to "+expr.Number(maxStages).Short(), func(x float64) bool {
		return x > 0.5 && x <= maxStages && math.Abs(x-math.Round(x)) < 1e-9
	})
	step := read("step", "a number above 0", duration)
	var time, longest float64
	if free := keys.Get("time"); yamlfile.IsList(free) {
		d := r.bounds(free, "the final time")
		time, longest = d.Low, d.High
		if d.sound && !duration(time) {
			r.yaml.Errorf(free, "the final time may be as short as %v; want a number above 0", time).Remedy("give a least time such as %v", longest/100)
		}
	} else {
		time = read("time", "a number above 0", duration)
	}
	p.Discount = read("discount", "a number above 0 and at most 1", func(x float64) bool { return x > 0 && x <= 1 })
	p.Stages, p.Step = int(math.Round(stages)), step

	has := func(key string) bool { return keys.Get(key) != nil }
	switch {
	case r.keys.Get("next") != nil && !timed && (has("time") || has("step")):
		r.yaml.Errorf(n, "a model with next has stages, but no time or step").Remedy("%s", usage)
	case has("time") && (has("step") || !has("stages")), timed && !has("time") && !has("step"):
		r.yaml.Errorf(n, "the horizon needs either time and stages, or step").Remedy("%s", usage)
	case has("time") && p.Stages > 0:
		p.Step, p.MaxStep = time/float64(p.Stages), longest/float64(p.Stages)
	default:
		r.infinite = !has("stages")
	}
}

// oneOf returns the only one of some top-level keys that the file has.
func (r *reader) oneOf(missing, remedy string, keys ...string) (key string, n *yamlfile.Node) {
	for _, k := range keys {
		if other := r.keys.Get(k); other != nil && n != nil {
			r.yaml.Errorf(other, "the problem has both %s and %s", key, k).Remedy("keep one of them")
		} else if other != nil {
			key, n = k, other
		}
	}
	if n == nil {
		r.yaml.Errorf(nil, "%s", missing).Remedy("%s", remedy)
	}
	return key, n
}

func (r *reader) dynamics(states []*binding) {
	key, n := r.oneOf("the problem has no model", "add ode with each state's derivative, or next with its next value", "ode", "next")
	what := map[string]string{"ode": "the derivative of ", "next": "the next value of "}[key]
	index, names := map[string]int{}, []string{}
	for i, s := range states {
		index[s.name], names = i, append(names, s.name)
	}
	given, complete := make([]bool, len(states)), yamlfile.IsMap(n)
	for _, p := range r.yaml.Pairs(n, key) {
		i, ok := index[p.Name]
		if !ok {
			r.faults.Unknown(p.Pos, "state", p.Name, "in "+key, func() []string { return names })
			complete = false
			continue
		}
		given[i] = true
		if key == "ode" && r.problem.States[i].Discrete() {
			r.faults.Errorf(p.Pos, "%s has values, so it cannot have a derivative", p.Name).Under(p.Name).Remedy("use next, or make the state continuous")
		} else if !states[i].value.Faulty() {
			formula := r.valueOf(states[i], p.Value, what+p.Name, seesAll) // may add a state
			r.formulas.Dynamics[i] = formula
		}
	}
	if n != nil && !yamlfile.IsMap(n) && len(r.yaml.Faults) == 0 {
		r.yaml.Want(n, key, "a formula for each state")
	}
	for i, s := range states {
		if complete && !given[i] {
			steady := map[string]string{"ode": "0", "next": s.name}[key]
			r.faults.Errorf(s.pos, "%s lacks %s%s", key, what, s.name).Under(s.name).Remedy("if it never changes, write %s: %s there", s.name, steady)
		}
	}
}

// valueOf reads an expression for a state or control. One that takes words may be just a word.
func (r *reader) valueOf(b *binding, n *yamlfile.Node, where string, sees role) lanes.Node {
	if b.value.Kind == expr.KindText && r.names[n.Value] == nil && slices.Contains(b.value.Texts(), n.Value) {
		return r.translator.Node(lanes.Constant(expr.Text(n.Value)))
	}
	return r.node(n, where, b.value.Kind, sees)
}

// choices reads which controls are allowed, and the user's present policy.
func (r *reader) choices(controls []*binding, keys []yamlfile.Fields) {
	f, g := r.formulas, r.formulas.Graph
	hasPolicy := slices.ContainsFunc(keys, func(k yamlfile.Fields) bool { return k.Get("initial") != nil })
	for i, b := range controls {
		if n := keys[i].Get("allowed"); n != nil {
			f.Allowed = g.And(f.Allowed, r.node(n, "allowed", expr.KindTruth, seesStates|roleControl))
		}
		if n := keys[i].Get("initial"); n != nil && !b.value.Faulty() {
			f.Initial = append(f.Initial, r.valueOf(b, n, "the initial policy for "+b.name, seesStates))
		} else if c := r.problem.Controls[i]; hasPolicy {
			f.Initial = append(f.Initial, g.Const((c.Low+c.High)/2))
		}
	}
}

func (r *reader) objective() {
	f := r.formulas
	terminal := r.keys.Get("terminal")
	if terminal != nil {
		f.Terminal = r.node(terminal, "terminal", expr.KindTruth, seesStates)
	}
	const usage = "write maximize: {final: …} or minimize: {running: …}, or give both terms"
	key, n := r.oneOf("the problem has no objective", usage, "maximize", "minimize", "maximise", "minimise")
	if n == nil {
		return
	}
	r.problem.Minimize = key == "minimize" || key == "minimise"
	if !yamlfile.IsMap(n) {
		r.yaml.Errorf(n, "%s has neither running nor final", key).Remedy(usage)
		return
	}
	keys := r.yaml.Keys(n, key, "running", "per_stage", "final", "unit", "doc")
	r.problem.ObjectiveUnit, r.problem.ObjectiveDoc = r.yaml.Text(keys.Get("unit"), "unit"), r.yaml.Text(keys.Get("doc"), "doc")
	if !slices.ContainsFunc(r.yaml.Pairs(n, key), func(p yamlfile.Pair) bool { return p.Name != "unit" && p.Name != "doc" }) {
		r.yaml.Errorf(n, "%s has neither running nor final", key).Remedy(usage)
	}
	f.Running = r.node(keys.Get("running"), "the running term", expr.KindNumber, seesAll)
	f.PerStage = r.node(keys.Get("per_stage"), "the per_stage term", expr.KindNumber, seesAll)
	f.Final = r.node(keys.Get("final"), "the final term", expr.KindNumber, seesStates)
	if f.Final != lanes.Zero && r.infinite && terminal == nil {
		r.yaml.Errorf(keys.Get("final"), "the final term is never paid, as nothing ends a run").Remedy("give the horizon stages, or add a terminal condition")
	}
}

func (r *reader) features() {
	for _, p := range r.section("features") {
		where := "the feature " + p.Name
		f := r.parse(r.yaml.Expr(p.Value, where), where)
		v := r.translate(f, f.root, seesStates&^roleClock)
		if v.Kind == expr.KindTruth || r.check(f, f.root, v, expr.KindNumber) {
			r.problem.Features = append(r.problem.Features, ndp.Feature{Name: p.Name})
			r.formulas.Features = append(r.formulas.Features, r.translator.Node(v))
		}
	}
}
