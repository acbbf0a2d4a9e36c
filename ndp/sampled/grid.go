package sampled

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
)

// An Approximation is a finite model that stands for a problem. It never changes.
type Approximation struct {
	Model *mdp.Model
	Nodes int // in each stage

	p    *process
	rule func(values []float64) rule
}

// Policy returns the policy for the real problem that an iterate on the finite model gives.
func (a *Approximation) Policy(it *mdp.Iterate) *Policy { return &Policy{a.p, a.rule(it.Values)} }

// Picture draws a grid's values, if the problem has two states.
func (a *Approximation) Picture(it *mdp.Iterate) []chart.Chart {
	if r := a.rule(it.Values); r.Grid != nil {
		return a.p.valuePicture(r.Grid.value)
	}
	return nil
}

// finite builds an approximation's model. Its last state is where runs go when they are over.
func (p *process) finite(ctx context.Context, states, actions int, row func(stage, state int, r *mdp.Row)) (*mdp.Model, error) {
	t := mdp.Table{Name: p.Name, States: states + 1, Actions: actions, Stages: p.Stages, Discount: p.discount(), Varies: true}
	t.Row = func(stage, state int, r *mdp.Row) {
		if state == states {
			r.End(0)
		} else {
			row(stage, state, r)
		}
	}
	return t.Model(ctx)
}

// discount is that of an approximation, in which averaging may trap a run for ever.
func (p *process) discount() float64 {
	if p.Stages == 0 {
		return min(p.Discount, 0.999)
	}
	return p.Discount
}

// Evaluations of the model that a grid may take: when left to choose, and at most.
const (
	usualGridWork = 1e6
	maxGridWork   = 3e7
)

// Grid puts so many points along each state, and tries so many levels of each continuous control.
// With 0 for either, the problem decides. The grid covers what simple policies visit, stage by stage.
func Grid(ctx context.Context, m *ndp.Model, points, levels int, seed uint64) (*Approximation, error) {
	p := newProcess(m, frame{})
	if levels == 0 && m.Stages == 0 && len(m.Controls) <= 2 { // one layer can afford finer controls
		levels = []int{61, 13}[len(m.Controls)-1]
	}
	points, err := p.gridPoints(points, levels)
	if err != nil {
		return nil, err
	}
	p, _, err = survey(ctx, m, 0, seed)
	if err != nil {
		return nil, err
	}
	choices, err := p.choices(levels)
	if err != nil {
		return nil, err
	}
	axes := make([][][]float64, p.layers())
	for layer := range axes {
		for i := range p.States {
			axes[layer] = append(axes[layer], p.axis(layer, i, points))
		}
	}
	a := &Approximation{Nodes: int(count(axes[0])), p: p}
	a.rule = func(values []float64) rule {
		g := &gridRule{Axes: axes}
		for layer := range axes {
			g.Values = append(g.Values, values[layer*(a.Nodes+1):][:a.Nodes])
		}
		return rule{Choices: choices, Grid: g}
	}
	a.Model, err = p.finite(ctx, a.Nodes, len(choices[0]), func(stage, state int, r *mdp.Row) {
		w := p.worker()
		defer w.release()
		x := single(node(axes[stage], state, make([]float64, len(p.States))))
		w.gridRow(stage, x, choices, axes[p.layer(stage+1)], r)
	})
	return a, err
}

// gridPoints chooses the points along each state, or refuses so many.
func (p *process) gridPoints(points, levels int) (int, error) {
	choices, err := p.choices(levels)
	if err != nil {
		return 0, err
	}
	nodes := func(points int) float64 {
		n := 1.0
		for _, s := range p.States {
			n *= float64(min(points, cmp.Or(len(s.Values), points)))
		}
		return n
	}
	each := float64(p.layers() * len(choices[0]) * len(p.scenarios.Weights))
	if points == 0 {
		for points = 3; points < 401 && nodes(points+1)*each <= usualGridWork && nodes(points+1) <= 20_000; {
			points++
		}
	}
	if points < 2 {
		return 0, fmt.Errorf("got %d points along each state, want 2 or more", points)
	}
	if work := nodes(points) * each; work > maxGridWork || work*float64(len(p.States)+1) > mdp.MaxOutcomes {
		return 0, fmt.Errorf("a grid of %d points along each of %d states has %.3g nodes a stage, and takes %.3g evaluations of the model, which is too many: this is the curse of dimensionality; use fewer points, or --method ndp",
			points, len(p.States), nodes(points), work)
	}
	return points, nil
}

func (p *process) axis(layer, i, points int) []float64 {
	d := &p.States[i].Domain
	low, high := p.bounds(layer, i)
	if p.Rest != nil && !d.Discrete() {
		return around(p.Rest[i], low, high, points)
	}
	return spaced(d, low, high, points)
}

func (w *worker) gridRow(stage int, x, choices ndp.Columns, next [][]float64, r *mdp.Row) {
	var ended [1]bool
	var final [1]float64
	w.Stepper.Terminal(stage, x, ended[:])
	if ended[0] {
		w.Stepper.Final(stage, x, final[:])
		if !math.IsNaN(final[0]) {
			r.End(w.Sign() * final[0])
			return
		}
	}
	for j := range choices[0] {
		w.AddLane(0, choices, j)
	}
	outcomes, over := w.try(stage, x, (*worker).outOfBounds), int(count(next))
	least := slices.MinFunc(outcomes, func(a, b outcome) int { return a.fault - b.fault }).fault
	var corners []corner
	for j, v := range outcomes {
		if v.fault > least {
			continue
		}
		r.Action(j, v.gain)
		for scenario, weight := range w.Weights {
			lane := j*len(w.Weights) + scenario
			if w.Over[lane] {
				r.Outcome(over, weight)
				continue
			}
			corners = locate(next, w.Next, lane, corners)
			for _, c := range corners {
				r.Outcome(c.node, weight*c.weight)
			}
		}
	}
}

// A corner is a node and its weight in an interpolation.
type corner struct {
	node   int
	weight float64
}

// locate gives the corners of the simplex around a state, in Kuhn's triangulation: d + 1 of them,
// where a cell has 2ᵈ. A state outside the grid counts as on its edge.
func locate(axes [][]float64, x ndp.Columns, lane int, corners []corner) []corner {
	corners = corners[:0]
	base, stride := 0, 1
	for i, axis := range slices.Backward(axes) {
		if len(axis) > 1 {
			k := max(0, min(len(axis)-2, sort.SearchFloat64s(axis, x[i][lane])-1))
			share := max(0, min(1, (x[i][lane]-axis[k])/(axis[k+1]-axis[k])))
			base, corners = base+k*stride, append(corners, corner{stride, share})
		}
		stride *= len(axis)
	}
	slices.SortFunc(corners, func(a, b corner) int { return cmp.Compare(b.weight, a.weight) })
	left := 1.0
	for i, step := range corners {
		corners[i] = corner{base, left - step.weight}
		base, left = base+step.node, step.weight
	}
	return append(corners, corner{base, left})
}

// A gridRule values a state by interpolation.
type gridRule struct {
	Axes   [][][]float64 `json:"axes"`   // by layer and state variable
	Values [][]float64   `json:"values"` // by layer and node
}

func (g *gridRule) value(w *worker, stage int, x ndp.Columns, out []float64) {
	layer := w.layer(stage)
	var corners []corner
	w.outOfBounds(stage, x, out)
	for lane := range out {
		corners = locate(g.Axes[layer], x, lane, corners)
		for _, c := range corners {
			out[lane] += c.weight * g.Values[layer][c.node]
		}
	}
}

func (g *gridRule) fits(p *process) bool {
	fits := shaped(g.Axes, p.layers(), len(p.States)) && len(g.Values) == len(g.Axes)
	for layer, axes := range g.Axes {
		fits = fits && len(g.Values[layer]) > 0 && count(axes) == float64(len(g.Values[layer]))
	}
	return fits
}
