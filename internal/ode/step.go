package ode

import (
	"math"
	"slices"

	"gnrun/internal/lanes"
)

type node = lanes.Node

// What each lane carries from step to step. The states are followed by their rates, then by the
// invariants, and by what is noted of the watched formulas.
const (
	slotOver   = iota // the lane has arrived, or this method has given it up
	slotLeft          // time
	slotSize          // of the next step
	slotGrowth        // the most by which the size may grow after the next step
	slotSteps         // tried so far
	slotSigns         // of the guards, as bits
	slotStates
)

// What all lanes share, after that.
const (
	setStrictness = iota // 1/tolerance²
	setMostSteps
	setStiffSpan
	setForced // 1 if every step is accepted
	setFloors // one per state
)

const (
	safety       = 0.9
	mostGrowth   = 10
	mostShrink   = 0.1
	mostShortest = 8 // steps of the least size
	// Below these shares of the span a step is the shortest, and a guard's change of sign is believed.
	leastSize    = 1e-14
	crossingSize = 1e-11
	// The first step spans this many of the fastest time constants.
	firstReach = 1.5
	// A lane is stiff when the time left is this many times the fastest time constant.
	stiffSpan = 25
)

// A layout says where each group of slots begins.
type layout struct{ rates, invariants, probes, notes, settings, inputs int }

func (s *Solver) newLayout() layout {
	var l layout
	l.rates = slotStates + len(s.States)
	l.invariants = l.rates + len(s.States)
	l.probes = l.invariants + len(s.invariants)
	l.notes = l.probes + len(s.Watched)*s.Probes
	l.settings = l.notes + len(s.Watched)*(notedProbes+s.Probes)
	l.inputs = l.settings + setFloors + len(s.States)
	return l
}

// compileBegin returns the program that makes a lane's slots from the states, parameters and
// probes' times, which follow the settings. It marks a lane as over if it is stiff from the start.
func (s *Solver) compileBegin() *lanes.Program {
	g := lanes.NewGraph()
	x, params := g.Inputs(len(s.States)), g.Inputs(len(s.Params))
	at := g.CopyFrom(s.Graph).Bind(s.States, x).Bind(s.Params, params)
	settings, rates, span := g.Inputs(setFloors+len(x)), at.Copy(s.Rates...), g.Const(s.Span)
	// How fast a state decays by itself shows most stiffness before any step is wasted on it.
	decay := lanes.Zero
	for i := 0; i < len(x) && !s.Opaque; i++ {
		decay = g.Max(decay, g.Scale(-1, partials(g, rates[i:i+1], x[i], settings[setFloors+i])[0]))
	}
	decay = g.Min(g.Otherwise(g.Scale(s.Span, decay), lanes.Zero), g.Const(1e6))
	head := []node{
		slotOver: g.Less(settings[setStiffSpan], decay), slotLeft: span, slotGrowth: g.Const(mostGrowth),
		slotSize:  g.Div(span, g.Max(g.Ceil(g.Scale(1/firstReach, decay)), lanes.One)),
		slotSigns: signs(g, at.Copy(s.Guards...)),
	}
	probes := g.Inputs(len(s.Watched) * s.Probes)
	var slots []lanes.Slot
	for _, out := range slices.Concat(head, x, rates, at.Copy(s.invariants...), probes, s.firstNotes(at.Copy(s.Watched...))) {
		slots = append(slots, lanes.Slot{Out: out})
	}
	for _, in := range slices.Concat(settings, x, params, probes) {
		slots = append(slots, lanes.Slot{In: in, Out: in})
	}
	return g.Compile(slots)
}

// partials returns the derivatives of some rates by a state, with 0 where they have no finite one,
// as at the edge of the domain.
func partials(g *lanes.Graph, rates []node, x, floor node) []node {
	slopes := g.Partials(rates, x, g.Scale(1e-5, g.Add(g.Abs(x), g.Scale(1e-3, floor))))
	for i, slope := range slopes {
		slopes[i] = g.Otherwise(g.Select(g.Less(g.Abs(slope), g.Const(Huge)), slope, lanes.Zero), lanes.Zero)
	}
	return slopes
}

func signs(g *lanes.Graph, guards []node) node {
	sum := lanes.Zero
	for i, guard := range guards {
		sum = g.Add(sum, g.Scale(math.Ldexp(1, i%48), g.Less(guard, lanes.Zero)))
	}
	return g.Otherwise(sum, g.Const(-1))
}

// A trial is one step under construction.
type trial struct {
	*lanes.Graph
	solver     *Solver
	x, rates   []node // at the step's start
	size       node
	invariants []node
	floors     []node
}

// An outcome is what a method makes of a trial.
type outcome struct {
	x, rates []node // at the step's end
	errors   []node
	order    float64 // the power of the step size that the errors go with
	// When the share θ of the step is done, the states are off the straight line by θ(1 − θ)(bulge + θ·skew).
	bulge, skew []node
	// Two nearby points and the rates there show the fastest time constant; nil for a stiff method.
	nearX, nearRates []node
}

func (t *trial) at(x []node) *lanes.Copier {
	return t.CopyFrom(t.solver.Graph).Bind(t.solver.States, x).Bind(t.solver.invariants, t.invariants)
}

func (t *trial) ratesAt(x []node) []node { return t.at(x).Copy(t.solver.Rates...) }

// combine returns, for each state, the weighted sum of the vectors. It adds up the weights of equal
// nodes, so a state whose rate is steady costs almost nothing.
func (t *trial) combine(weights []float64, vectors [][]node) []node {
	sums := make([]node, len(t.x))
	for i := range sums {
		total := map[node]float64{}
		for j, w := range weights {
			total[vectors[j][i]] += w
		}
		for j := range weights {
			if v := vectors[j][i]; math.Abs(total[v]) > 1e-14 {
				sums[i] = t.Add(sums[i], t.Scale(total[v], v))
				total[v] = 0
			}
		}
	}
	return sums
}

// along returns x + by·direction.
func (t *trial) along(x []node, by node, direction []node) []node {
	y := make([]node, len(x))
	for i := range y {
		y[i] = t.Add(x[i], t.Mul(by, direction[i]))
	}
	return y
}

// norm returns the weighted sum of squares.
func (t *trial) norm(v, weights []node) node {
	sum := lanes.Zero
	for i := range v {
		sum = t.Add(sum, t.Mul(t.Mul(v[i], v[i]), weights[i]))
	}
	return sum
}

// relaxesWithin is true where the fastest time constant at the step's end is shorter than a time.
func (t *trial) relaxesWithin(time node, o outcome, weights []node) node {
	minus := t.Const(-1)
	speed := t.Div(t.norm(t.along(o.rates, minus, o.nearRates), weights), t.norm(t.along(o.x, minus, o.nearX), weights))
	return t.Otherwise(t.Less(lanes.One, t.Mul(speed, t.Mul(time, time))), lanes.Zero)
}

// compileStep returns the program that tries one step of a method and chooses the next one's size.
func (s *Solver) compileStep(method func(*trial) outcome) *lanes.Program {
	g, l, n := lanes.NewGraph(), s.layout, len(s.States)
	in := g.Inputs(l.inputs)
	settings := in[l.settings:]
	t := &trial{Graph: g, solver: s, x: in[slotStates:l.rates], rates: slices.Clone(in[l.rates:l.invariants]),
		size: in[slotSize], invariants: in[l.invariants:l.probes], floors: settings[setFloors:]}
	varies := s.Graph.Dependents(s.States...)
	for i, rate := range s.Rates {
		if !varies[rate] {
			t.rates[i] = t.at(t.x).Copy(rate)[0]
		}
	}
	o := method(t)

	weights, total, infinity := make([]node, n), lanes.Zero, g.Const(math.Inf(1))
	for i := range weights {
		square := g.Add(g.Add(g.Mul(t.floors[i], t.floors[i]), g.Mul(t.x[i], t.x[i])), g.Mul(o.x[i], o.x[i]))
		weights[i], total = g.Div(lanes.One, square), g.Add(total, square)
	}
	excess := g.Mul(t.norm(o.errors, weights), settings[setStrictness])
	excess = g.Otherwise(g.Select(g.Less(total, g.Const(Huge*Huge)), excess, infinity), infinity)
	// Where a rate jumps while its state is 0, no step is accurate relative to the state. The
	// shortest step is taken anyway if all was calm before it, as it is not near a pole.
	shortest := g.Less(t.size, g.Const(leastSize*s.Span))
	calm := g.Less(g.Mul(t.norm(t.rates, weights), g.Mul(t.size, t.size)), g.Const(1e-12))
	accepted := g.Less(excess, g.Select(g.Otherwise(g.And(shortest, calm), lanes.Zero), infinity, lanes.One))
	factor := g.Scale(safety, g.RoughPow(excess, g.Const(-0.5/o.order)))
	out := slices.Clone(in)
	if len(s.Guards) > 0 {
		// Past a pole, as of S/(K + S) when S runs out, rates can look smooth again. The error
		// estimate would not see that the step has jumped it. A short step may cross where all is calm.
		after := signs(g, t.at(o.x).Copy(s.Guards...))
		sound := g.Max(g.Equal(after, in[slotSigns]), g.Otherwise(g.And(g.Less(t.size, g.Const(crossingSize*s.Span)), calm), lanes.Zero))
		accepted = g.Mul(accepted, sound)
		factor = g.Select(sound, factor, g.Min(g.Max(factor, g.Const(0.2)), g.Const(0.4)))
		out[slotSigns] = g.Select(accepted, after, in[slotSigns])
	}
	accepted = g.Max(accepted, settings[setForced])
	notes := t.watch(o, g.Sub(g.Const(s.Span), in[slotLeft]), in[l.probes:l.notes], in[l.notes:l.settings])
	for i, note := range notes {
		out[l.notes+i] = g.Select(accepted, note, in[l.notes+i])
	}
	size := g.Max(g.Mul(t.size, g.Min(g.Max(factor, g.Const(mostShrink)), in[slotGrowth])), g.Const(0.5*leastSize*s.Span))
	left := g.Sub(in[slotLeft], g.Mul(accepted, t.size))
	out[slotLeft] = left
	// Equal steps to the end are safer than full ones and a remnant.
	out[slotSize] = g.Div(left, g.Ceil(g.Div(g.Scale(0.97, left), size)))
	// After a failure the size regains its freedom by degrees, as whatever caused it still lies ahead.
	out[slotGrowth] = g.Max(g.Mul(accepted, g.Min(g.Scale(2, in[slotGrowth]), g.Const(mostGrowth))), lanes.One)
	out[slotSteps] = g.Add(g.Add(in[slotSteps], lanes.One), g.Mul(shortest, g.Scale(1.0/mostShortest, settings[setMostSteps])))
	over := g.Add(g.Equal(left, lanes.Zero), g.Less(settings[setMostSteps], out[slotSteps]))
	if o.nearX != nil {
		// Stiff: a good step was near the limit of stability, and many more such steps lie ahead.
		reach := g.Min(g.Mul(accepted, g.Scale(0.5, t.size)), g.Div(left, settings[setStiffSpan]))
		over = g.Add(over, t.relaxesWithin(reach, o, weights))
	}
	out[slotOver] = over
	for i, rate := range s.Rates {
		out[slotStates+i] = g.Select(accepted, o.x[i], t.x[i])
		if varies[rate] && o.rates != nil {
			out[l.rates+i] = g.Select(accepted, o.rates[i], t.rates[i])
		}
	}
	slots := make([]lanes.Slot, len(in))
	for i := range slots {
		slots[i] = lanes.Slot{In: in[i], Out: out[i]}
	}
	return g.Compile(slots)
}
