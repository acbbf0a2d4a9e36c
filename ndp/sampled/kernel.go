package sampled

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/internal/lookahead"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/mdp"
)

// neighbours is the number of nodes that a kernel averages over.
const neighbours = 4

// A kernelLayer is the sampled states of one stage, and in a policy the action values at them.
type kernelLayer struct {
	Nodes ndp.Columns `json:"nodes"` // as an approximator sees them
	Scale []float64   `json:"scale"` // of each input
	Legal []bool      `json:"legal"` // by node and choice
	Q     []float64   `json:"q"`
}

// weigh finds the nodes around a point. The kernel is Shepard's: it falls to 0 at the next
// nearest node, and gives a node that coincides with the point all the weight.
func (l *kernelLayer) weigh(inputs ndp.Columns, lane int) []corner {
	near := make([]corner, 0, neighbours+2)
	for node := range l.Nodes[0] {
		distance := 0.0
		for i, column := range l.Nodes {
			gap := (column[node] - inputs[i][lane]) / l.Scale[i]
			distance += gap * gap
		}
		if distance == 0 {
			return append(near[:0], corner{node, 1})
		}
		at := len(near)
		for at > 0 && distance < near[at-1].weight {
			at--
		}
		if at <= neighbours {
			near = slices.Insert(near, at, corner{node, distance})[:min(len(near)+1, neighbours+1)]
		}
	}
	edge := 1 / math.Sqrt(near[len(near)-1].weight)
	near = near[:min(len(near), neighbours)]
	for i := range near {
		near[i].weight = max(1/math.Sqrt(near[i].weight)-edge, 1e-9*edge) + 1e-300
	}
	return near
}

// total is the weight of the nodes at which a choice was legal.
func (l *kernelLayer) total(near []corner, choices, j int) (sum float64) {
	for _, c := range near {
		if l.Legal[c.node*choices+j] {
			sum += c.weight
		}
	}
	return sum
}

// A sampling is the transitions from one layer's nodes.
type sampling struct {
	kernelLayer
	gain     []float64  // by node and choice, the mean
	outcomes [][]corner // likewise: the states reached, or -1 for the end of the run, with their shares
	reached  cloud      // the distinct states, which are those of the finite model's next stage
}

// Kernel samples transitions from so many states of each stage, under so many levels of each
// continuous control. With 0 for either, the problem decides. The finite model is that of Ormoneit
// and Sen: its states are the sampled next states, each of which acts as the nodes near it did.
func Kernel(ctx context.Context, m *ndp.Model, points, levels int, seed uint64) (*Approximation, error) {
	if endless(m) && !m.Finite() {
		return nil, errors.New("kernel-based Q-learning needs a discount below 1, a terminal state or a number of stages; use --method ndp or grid")
	}
	p := newProcess(m, frame{})
	choices, err := p.choices(levels)
	if err != nil {
		return nil, err
	}
	points, draws, err := p.kernelSize(points, len(choices[0]))
	if err != nil {
		return nil, err
	}
	p, clouds, err := survey(ctx, m, points, seed)
	if err != nil {
		return nil, err
	}
	layers, states := make([]*sampling, p.layers()), 1
	a := &Approximation{p: p}
	for k := range layers {
		nodes := p.nodes(k, clouds[k], points)
		layers[k], err = p.sample(ctx, k, nodes, choices, draws, rand.New(rand.NewPCG(seed, uint64(k))))
		if err != nil {
			return nil, err
		}
		states, a.Nodes = max(states, layers[k].reached.size()), max(a.Nodes, len(nodes[0]))
	}
	a.rule = func(values []float64) rule {
		return rule{Choices: choices, Kernel: p.actionValues(layers, values, states)}
	}
	a.Model, err = p.finite(ctx, states, len(choices[0]), func(stage, state int, r *mdp.Row) {
		from := layers[max(stage-1, 0)].reached
		if state >= from.size() || stage == 0 && p.Stages > 0 {
			r.End(0)
			return
		}
		w := p.worker()
		defer w.release()
		l := layers[stage]
		l.row(l.weigh(w.inputs(1, from.States.Slice(state, state+1)), 0), len(choices[0]), states, p.Price, r)
	})
	return a, err
}

// kernelSize chooses the nodes of each stage and the draws of the noise at each, or refuses so many.
func (p *process) kernelSize(points, choices int) (nodes, draws int, err error) {
	draws = 1
	if len(p.Noise) > 0 {
		draws = 4
	}
	each := float64(p.layers()) * math.Pow(float64(choices*draws), 2) * neighbours
	nodes = cmp.Or(points, int(max(100, min(3000, 1e7/each, math.Sqrt(2e8/float64(p.layers()*choices*draws))))))
	if all := mdp.States(&p.Problem); all <= float64(cmp.Or(points, 3000)) {
		// Every state is a node, so draws that agree merge, and many are cheap.
		if draws > 1 {
			draws = int(max(4, min(1000, 4e6/(all*float64(choices*p.layers())))))
		}
		return max(nodes, int(all)), draws, nil
	}
	if n := float64(nodes); n*each > mdp.MaxOutcomes || n*n*float64(p.layers()*choices*draws) > 1e10 {
		return 0, 0, fmt.Errorf("%d states in each of %d stages, with %d choices of controls, are too many transitions to average over; use fewer points or levels, or --method ndp",
			nodes, p.layers(), choices)
	}
	return nodes, draws, nil
}

// nodes are all the states if they are few. Otherwise they are the visited ones, with most of
// an infinite horizon's spread over its box, as a better policy may go anywhere in it.
func (p *process) nodes(layer int, visited cloud, points int) ndp.Columns {
	var distinct stateSet
	x, axes := make([]float64, len(p.States)), make([][]float64, len(p.States))
	if mdp.States(&p.Problem) <= float64(points) {
		for i, s := range p.States {
			axes[i] = s.Values
		}
		for k := range int(count(axes)) {
			distinct.index(node(axes, k, x))
		}
		return distinct.States
	}
	for k := range min(points, visited.size()) {
		visited.States.Lane(k, x)
		if p.Stages == 0 && k%4 > 0 {
			for i := range x {
				x[i] = p.Low[layer][i] + num.Halton(k-k/4, i)*(p.High[layer][i]-p.Low[layer][i])
				if p.States[i].Discrete() {
					x[i] = p.States[i].Nearest(x[i])
				}
			}
		}
		distinct.index(x)
	}
	return distinct.States
}

// A stateSet numbers distinct states.
type stateSet struct {
	cloud
	numbers map[string]int
}

func (s *stateSet) index(x []float64) int {
	key := make([]byte, 0, 64)
	for _, v := range x {
		key = binary.LittleEndian.AppendUint32(key, math.Float32bits(float32(v)+0))
	}
	number, ok := s.numbers[string(key)]
	if !ok {
		if s.numbers == nil {
			s.numbers = map[string]int{}
		}
		number = s.size()
		s.numbers[string(key)] = number
		s.add(x)
	}
	return number
}

func (p *process) sample(ctx context.Context, stage int, nodes, choices ndp.Columns, draws int, r *rand.Rand) (*sampling, error) {
	w, s := p.worker(), &sampling{}
	// The worker gets scenarios of its own, so it does not go back to the pool.
	w.Scenarios = lookahead.Scenarios{Draws: ndp.NewColumns(len(p.Noise), draws), Weights: slices.Repeat([]float64{1 / float64(draws)}, draws)}
	s.Nodes = w.inputs(len(nodes[0]), nodes)
	for _, column := range s.Nodes {
		s.Scale = append(s.Scale, cmp.Or(stat.PopStdDev(column, nil), 1))
	}
	var reached stateSet
	discrete := mdp.States(&p.Problem) < math.Inf(1)
	x, places := make([]float64, len(nodes)), map[int]int{}
	for i := range nodes[0] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.draw(stage, nodes, i, choices, r)
		for j := range choices[0] {
			var outcomes []corner
			gain, legal := 0.0, true
			clear(places)
			for lane := j * draws; lane < (j+1)*draws; lane++ {
				next := -1
				if !w.Over[lane] {
					next = reached.index(w.Next.Lane(lane, x))
				}
				if _, seen := places[next]; !seen {
					places[next], outcomes = len(outcomes), append(outcomes, corner{node: next})
				}
				outcomes[places[next]].weight += 1 / float64(draws)
				gain, legal = gain+w.Gain(lane)/float64(draws), legal && w.Valid[lane]
				if w.broken[lane] && discrete {
					legal = false
				}
			}
			s.gain, s.Legal, s.outcomes = append(s.gain, gain), append(s.Legal, legal), append(s.outcomes, outcomes)
		}
	}
	s.reached = reached.cloud
	return s, nil
}

// draw steps every choice from one node. All meet the same noise, drawn evenly from its strata.
func (w *worker) draw(stage int, nodes ndp.Columns, i int, choices ndp.Columns, r *rand.Rand) {
	for k, values := range w.Draws {
		for draw, stratum := range r.Perm(len(values)) {
			values[draw] = w.Noise[k].Quantile((float64(stratum) + max(r.Float64(), 1e-12)) / float64(len(values)))
		}
	}
	for j := range choices[0] {
		w.AddLane(i, choices, j)
	}
	w.try(stage, nodes, (*worker).outOfBounds)
}

// row writes the actions of a state that lies among some nodes.
func (s *sampling) row(near []corner, choices, over int, price float64, r *mdp.Row) {
	stuck := true
	for j := range choices {
		total, gain := s.total(near, choices, j), 0.0
		if total == 0 {
			continue
		}
		legal := slices.DeleteFunc(slices.Clone(near), func(c corner) bool { return !s.Legal[c.node*choices+j] })
		for _, c := range legal {
			gain += c.weight / total * s.gain[c.node*choices+j]
		}
		stuck = false
		r.Action(j, gain)
		for _, c := range legal {
			for _, o := range s.outcomes[c.node*choices+j] {
				if o.node < 0 {
					o.node = over
				}
				r.Outcome(o.node, c.weight/total*o.weight)
			}
		}
	}
	if stuck {
		r.End(-price)
	}
}

// actionValues backs the finite model's values up to the nodes.
func (p *process) actionValues(layers []*sampling, values []float64, states int) kernelRule {
	rule := make(kernelRule, len(layers))
	for k, s := range layers {
		ahead := values[min(k+1, p.Stages)*(states+1):]
		rule[k] = s.kernelLayer
		rule[k].Q = slices.Clone(s.gain)
		for at, outcomes := range s.outcomes {
			for _, o := range outcomes {
				if o.node >= 0 {
					rule[k].Q[at] += p.discount() * o.weight * ahead[o.node]
				}
			}
		}
	}
	return rule
}

// A kernelRule takes the choice whose action value, averaged over the nodes nearby, is best.
type kernelRule []kernelLayer

// decide asks the model only whether a choice is allowed and keeps the constraints.
func (rule kernelRule) decide(w *worker, stage, n int, x, u, choices ndp.Columns) []outcome {
	l, k, best := &rule[w.layer(stage)], len(choices[0]), make([]outcome, n)
	inputs := w.inputs(n, x)
	for lane := range n {
		near := l.weigh(inputs, lane)
		for j := range k {
			w.AddLane(lane, choices, j)
		}
		for j, v := range w.try(stage, x, nil) {
			v.gain = -w.Price
			if total := l.total(near, k, j); total > 0 {
				v.gain = 0
				for _, c := range near {
					if l.Legal[c.node*k+j] {
						v.gain += c.weight / total * l.Q[c.node*k+j]
					}
				}
			}
			if j == 0 || v.beats(best[lane]) {
				best[lane] = v
				u.CopyLane(lane, choices, j)
			}
		}
	}
	return best
}

func (rule kernelRule) fits(p *process, choices int) bool {
	return len(rule) == p.layers() && !slices.ContainsFunc(rule, func(l kernelLayer) bool {
		n := len(l.Q) / choices
		return n == 0 || !shaped(l.Nodes, p.inputCount(), n) || len(l.Scale) != len(l.Nodes) || len(l.Legal) != len(l.Q)
	})
}
