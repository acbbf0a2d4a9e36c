package ndp

import (
	"slices"

	"gnrun/internal/lanes"
)

// Formulas are a problem's functions as nodes of one graph. Only package problemfile makes them;
// they let the model be evaluated many lanes at a time rather than point by point.
type Formulas struct {
	Graph       *lanes.Graph
	X, U, W     []lanes.Node
	Stage, Time lanes.Node

	Dynamics          []lanes.Node // derivatives, or next states
	Running, Final    lanes.Node
	PerStage          lanes.Node
	Terminal, Allowed lanes.Node
	Initial           []lanes.Node // empty if the user gave no policy
	Slacks, Features  []lanes.Node
	Corners           []lanes.Corner

	step lanes.Node // the duration of a stage, in a model's own formulas
}

func (f *Formulas) inputs() []lanes.Node {
	return slices.Concat(f.X, f.U, f.W, []lanes.Node{f.Stage, f.Time})
}

// at returns a copier that gives a formula's value at other states, another stage and another time.
func (f *Formulas) at(x []lanes.Node, stage, time lanes.Node) *lanes.Copier {
	return f.Graph.CopyFrom(f.Graph).Bind(f.inputs(), slices.Concat(x, f.U, f.W, []lanes.Node{stage, time}))
}

// clone returns the formulas in a graph of their own.
func (f *Formulas) clone(p *Problem) *Formulas {
	own := NewFormulas(p)
	own.copy(f, own.Graph.CopyFrom(f.Graph).Bind(f.inputs(), own.inputs()))
	return own
}

// copy sets all but the inputs and the corners to copies of other formulas.
func (f *Formulas) copy(from *Formulas, c *lanes.Copier) {
	f.Dynamics, f.Initial, f.Slacks, f.Features = c.Copy(from.Dynamics...), c.Copy(from.Initial...), c.Copy(from.Slacks...), c.Copy(from.Features...)
	single := c.Copy(from.Running, from.PerStage, from.Final, from.Terminal, from.Allowed)
	f.Running, f.PerStage, f.Final, f.Terminal, f.Allowed = single[0], single[1], single[2], single[3], single[4]
}

// NewFormulas returns formulas over new inputs for a problem's variables. They pay nothing,
// never end an episode and allow everything.
func NewFormulas(p *Problem) *Formulas {
	g := lanes.NewGraph()
	return &Formulas{
		Graph: g, X: g.Inputs(len(p.States)), U: g.Inputs(len(p.Controls)), W: g.Inputs(len(p.Noise)),
		Stage: g.Input(), Time: g.Input(), Allowed: lanes.One,
	}
}

// formulasOf wraps a problem's Go functions as calls in a graph, so that both kinds of problem
// share one evaluator and one integrator.
func formulasOf(p *Problem) *Formulas {
	f := NewFormulas(p)
	call := func(results int, u, w []lanes.Node, fn func(*Point, []float64)) []lanes.Node {
		xEnd, uEnd := 2+len(f.X), 2+len(f.X)+len(u)
		return f.Graph.Call(&lanes.Func{Results: results, New: func() func(args, results []float64) {
			at := new(Point)
			return func(args, results []float64) {
				at.Stage, at.Time = int(args[0]), args[1]
				at.X, at.U, at.W = args[2:xEnd:xEnd], args[xEnd:uEnd:uEnd], args[uEnd:]
				clear(results)
				fn(at, results)
			}
		}}, slices.Concat([]lanes.Node{f.Stage, f.Time}, f.X, u, w)...)
	}
	number := func(u, w []lanes.Node, fn func(*Point) float64) lanes.Node {
		if fn == nil {
			return lanes.Zero
		}
		return call(1, u, w, func(at *Point, out []float64) { out[0] = fn(at) })[0]
	}
	truth := func(u []lanes.Node, fn func(*Point) bool) lanes.Node {
		return call(1, u, nil, func(at *Point, out []float64) {
			if fn(at) {
				out[0] = 1
			}
		})[0]
	}
	if p.ODE != nil {
		f.Dynamics = call(len(f.X), f.U, f.W, p.ODE)
	} else {
		f.Dynamics = call(len(f.X), f.U, f.W, p.Next)
	}
	f.Running, f.Final = number(f.U, f.W, p.Running), number(nil, nil, p.Final)
	f.PerStage = number(f.U, f.W, p.PerStage)
	if p.Terminal != nil {
		f.Terminal = truth(nil, p.Terminal)
	}
	if p.Allowed != nil {
		f.Allowed = truth(f.U, p.Allowed)
	}
	if p.Initial != nil {
		f.Initial = call(len(f.U), nil, nil, p.Initial)
	}
	for _, c := range p.Constraints {
		f.Slacks = append(f.Slacks, number(f.U, f.W, c.Slack))
	}
	for _, feature := range p.Features {
		f.Features = append(f.Features, number(nil, nil, feature.Value))
	}
	return f
}

// A function is some of a model's formulas, compiled. Its slots are a flag for lanes with a
// result that is not finite, then the arguments X, U, W and the stage, then the results.
type function struct {
	program   *lanes.Program
	arguments int
}

// compile returns the function for some results, evaluated when the given share of a stage has passed.
func (f *Formulas) compile(share float64, results ...lanes.Node) *function {
	g := lanes.NewGraph()
	variables := slices.Concat(f.X, f.U, f.W, []lanes.Node{f.Stage})
	arguments := g.Inputs(len(variables))
	copier := g.CopyFrom(f.Graph).Bind(variables, arguments)
	time := g.Mul(copier.Copy(f.step)[0], g.Add(arguments[len(arguments)-1], g.Const(share)))
	results = copier.Bind([]lanes.Node{f.Time}, []lanes.Node{time}).Copy(results...)
	size := lanes.Zero
	slots := make([]lanes.Slot, 1, 1+len(arguments)+len(results))
	for _, a := range arguments {
		slots = append(slots, lanes.Slot{In: a, Out: a})
	}
	for _, r := range results {
		slots = append(slots, lanes.Slot{Out: r})
		size = g.Add(size, g.Mul(r, r))
	}
	slots[0].Out = g.Less(g.Const(huge*huge), size)
	return &function{g.Compile(slots), len(arguments)}
}
