package sampled

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/optimize"

	"gnrun/ndp"
	"gnrun/ndp/internal/lookahead"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/neuro"
)

// A process is a model with its frame and scenarios. It never changes.
type process struct {
	*ndp.Model
	frame
	scenarios lookahead.Scenarios
	workers   sync.Pool
}

// A frame is the bounds and prices that the first simulations give.
type frame struct {
	Low         [][]float64 `json:"low"` // by layer, the box in which the states lie
	High        [][]float64 `json:"high"`
	Price       float64     `json:"price"` // of failing, and of breaking a constraint by its own size
	BoundPrices []float64   `json:"tolls"` // by layer, the price of lying outside the box by its own width

	// Without a discount or an end, the total is finite only if the policy comes to rest exactly
	// where the running term is 0. This is that state, followed by its controls.
	Rest []float64 `json:"rest,omitempty"`
}

func newProcess(m *ndp.Model, f frame) *process {
	return &process{Model: m, frame: f, scenarios: lookahead.NewScenarios(m)}
}

// layers is the number of stages that have values of their own.
func (p *process) layers() int         { return max(p.Stages, 1) }
func (p *process) layer(stage int) int { return min(stage, p.layers()-1) }

// endless reports whether nothing but coming to rest keeps the total finite.
func endless(m *ndp.Model) bool { return m.Stages == 0 && m.Discount == 1 && !m.HasTerminal }

// A cloud is some states of one layer, and perhaps the gain that followed each.
type cloud struct {
	States ndp.Columns `json:"states"`
	Gains  []float64   `json:"gains,omitempty"`
}

func (c *cloud) size() int {
	if c.States == nil {
		return 0
	}
	return len(c.States[0])
}

func (c *cloud) add(x []float64) {
	if c.States == nil {
		c.States = make(ndp.Columns, len(x))
	}
	for i := range x {
		c.States[i] = append(c.States[i], x[i])
	}
}

// survey simulates a problem under simple policies, and returns the states that they visit.
func survey(ctx context.Context, m *ndp.Model, samples int, seed uint64) (*process, []cloud, error) {
	p := newProcess(m, frame{})
	task, err := neuro.NewTask(m, neuro.Settings{Samples: samples})
	if err != nil {
		return nil, nil, err
	}
	visited, err := task.Survey(ctx, seed)
	if err != nil {
		return nil, nil, err
	}
	clouds, d := make([]cloud, p.layers()), len(m.States)
	for _, run := range visited.Runs {
		for k, gain := range run.Values {
			c := &clouds[p.layer(k)]
			c.add(run.States[k*d : (k+1)*d])
			c.Gains, p.Price = append(c.Gains, gain), max(p.Price, 4*math.Abs(gain))
		}
	}
	p.Price = cmp.Or(p.Price, 1)
	for k := range clouds {
		if clouds[k].size() == 0 { // every run had ended by then
			clouds[k] = cloud{Gains: []float64{0}}
			clouds[k].add(m.Start())
			if k > 0 {
				clouds[k] = clouds[k-1]
			}
		}
		low, high := make([]float64, d), make([]float64, d)
		for i, column := range clouds[k].States {
			low[i], high[i] = slices.Min(column), slices.Max(column)
			if s := m.States[i]; k == 0 || s.Discrete() {
				low[i], high[i] = min(low[i], s.Low), max(high[i], s.High)
			}
		}
		p.BoundPrices = append(p.BoundPrices, 2*(slices.Max(clouds[k].Gains)-slices.Min(clouds[k].Gains)))
		p.Low, p.High = append(p.Low, low), append(p.High, high)
	}
	if endless(m) {
		p.Rest = p.findRest()
	}
	return p, clouds, nil
}

func (p *process) width(layer, i int) float64 {
	return cmp.Or(p.High[layer][i]-p.Low[layer][i], 1e-3*math.Abs(p.High[layer][i]), 1e-9)
}

// padding widens the box of the first simulations on each side, as a share.
const padding = 0.15

func (p *process) bounds(layer, i int) (low, high float64) {
	low, high = p.Low[layer][i]-padding*p.width(layer, i), p.High[layer][i]+padding*p.width(layer, i)
	if p.Low[layer][i] >= 0 { // an amount that has never been negative may have no meaning if it is
		low = max(low, 0)
	}
	return low, high
}

// outOfBounds is a penalty on states outside the box. An averager values them as if they lay on
// its edge. Without the penalty, a policy could use up a raw material and be valued as if some were left.
func (w *worker) outOfBounds(stage int, x ndp.Columns, out []float64) {
	layer := w.layer(stage)
	clear(out)
	for i := range x {
		low, high := w.bounds(layer, i)
		// If all runs were alike, their gains understate the slope. So also assume that the
		// objective may change in proportion to the state.
		price := w.BoundPrices[layer] + w.Price/4*(high-low)/max(-low, high, high-low)
		for lane, v := range x[i][:len(out)] {
			out[lane] -= price * min(max(low-v, v-high, 0)/(high-low), 100)
		}
	}
}

// within reports whether a state lies in a layer's box, widened on each side by a share.
func (p *process) within(layer int, state []float64, share float64) bool {
	for i, x := range state {
		if leeway := share * p.width(layer, i); !(x >= p.Low[layer][i]-leeway && x <= p.High[layer][i]+leeway) {
			return false
		}
	}
	return true
}

// findRest looks for a steady state without a running term, and returns nil if there is none.
func (p *process) findRest() []float64 {
	stepper, b, d := p.NewStepper(ndp.Accurate), p.NewBatch(1), len(p.States)
	point := func(shares []float64) []float64 {
		v := make([]float64, len(shares))
		for i, share := range shares {
			if i < d {
				v[i] = p.Low[0][i] + share*p.width(0, i)
			} else {
				c := &p.Controls[i-d].Domain
				v[i] = c.Nearest(c.Low + share*(c.High-c.Low))
			}
		}
		return v
	}
	for i := range p.Noise {
		b.W[i][0] = p.Noise[i].Quantile(0.5)
	}
	residual := optimize.Problem{Func: func(shares []float64) float64 {
		v := point(shares)
		b.X.SetLane(0, v[:d])
		b.U.SetLane(0, v[d:])
		stepper.Step(b)
		if !b.Valid[0] {
			return math.MaxFloat64
		}
		sum := math.Abs(b.Reward[0]) / p.Price
		for i := range d {
			drift := (b.Next[i][0] - v[i]) / p.width(0, i)
			sum += drift * drift
		}
		return sum
	}}
	for try := range 8 {
		shares := make([]float64, d+len(p.Controls))
		for i := range shares {
			shares[i] = num.Halton(try+1, i)
		}
		settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Relative: 1e-3, Iterations: 200}, FuncEvaluations: 20_000}
		if found, err := optimize.Minimize(residual, shares, settings, &optimize.NelderMead{}); err == nil && found.F < 1e-13 {
			return point(found.X)
		}
	}
	return nil
}

// spaced gives at most n values across a domain, ascending.
func spaced(d *ndp.Domain, low, high float64, n int) []float64 {
	sorted := slices.Sorted(slices.Values(d.Values))
	if d.Discrete() && len(sorted) <= n {
		return sorted
	}
	values := make([]float64, n)
	for i := range values {
		share := float64(i) / float64(n-1)
		values[i] = min(high, low+share*(high-low))
		if d.Discrete() {
			values[i] = sorted[int(math.Round(share*float64(len(sorted)-1)))]
		}
	}
	return values
}

// around gives n values that crowd ever closer to a state or control of rest, which is one of them.
func around(rest, low, high float64, n int) []float64 {
	below, above := math.Cbrt(max(rest-low, 0)), math.Cbrt(max(high-rest, 0))
	step := cmp.Or(below+above, 1) / float64(n-1)
	values, under := make([]float64, n), int(math.Round(below/step))
	for i := range values {
		values[i] = rest
		if i < under {
			values[i] -= math.Pow(below*float64(under-i)/float64(under), 3)
		} else if i > under {
			values[i] += math.Pow(above*float64(i-under)/float64(n-1-under), 3)
		}
	}
	return values
}

// maxChoices bounds the combinations of controls that are tried in one state.
const maxChoices = 2000

// choices lists the combinations of so many levels of each continuous control, and every value of a
// discrete one. With 0 levels, their number falls as the controls grow in number.
func (p *process) choices(levels int) (ndp.Columns, error) {
	if levels == 0 {
		levels = []int{11, 5, 3}[min(len(p.Controls), 3)-1]
	}
	if levels < 2 {
		return nil, fmt.Errorf("got %d levels of each control, want 2 or more", levels)
	}
	axes := make([][]float64, len(p.Controls))
	for j := range p.Controls {
		c, n := &p.Controls[j].Domain, min(levels, maxChoices+1)
		if c.Discrete() {
			n = max(n, 101)
		}
		axes[j] = spaced(c, c.Low, c.High, n)
		if p.Rest != nil && !c.Discrete() {
			axes[j] = around(p.Rest[len(p.States)+j], c.Low, c.High, n)
		}
	}
	if count(axes) > maxChoices {
		return nil, fmt.Errorf("the controls have more than %d combinations to try in each state; use --method ndp", maxChoices)
	}
	choices, u := ndp.NewColumns(len(axes), int(count(axes))), make([]float64, len(axes))
	for k := range choices[0] {
		choices.SetLane(k, node(axes, k, u))
	}
	return choices, nil
}

func count(axes [][]float64) float64 {
	n := 1.0
	for _, axis := range axes {
		n *= float64(len(axis))
	}
	return n
}

// node sets x to a combination of the axes' values, the last varying fastest.
func node(axes [][]float64, index int, x []float64) []float64 {
	for i, axis := range slices.Backward(axes) {
		x[i], index = axis[index%len(axis)], index/len(axis)
	}
	return x
}
