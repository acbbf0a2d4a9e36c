package lookahead

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// Scenarios stand for the noise in a backup: weighted values that have its mean and variance, and
// reach into its tails. Being the same in every backup, they leave the targets free of sampling error.
type Scenarios struct {
	Draws   ndp.Columns // by noise and scenario
	Weights []float64
	reach   float64 // the standard deviations that a constraint keeps in hand; 0 if the scenarios are all that can happen
}

// A budget is the most scenarios for one noise, and for all together.
type budget struct{ each, all int }

// A few nodes integrate a smooth function. But the best control puts a kink of the cost at a node, so
// it is no finer than their spacing: with 64, a newsvendor's order loses 0.05% on average. A stage of
// an ODE costs far more than one of a difference equation, so it gets fewer.
var (
	smoothNext, kinkedNext = budget{7, 64}, budget{64, 128}
	smoothODE, kinkedODE   = budget{3, 9}, budget{32, 32}
)

// NewScenarios returns the scenarios for a model's noise.
func NewScenarios(m *ndp.Model) Scenarios {
	b := smoothNext
	switch {
	case m.Step > 0 && m.Kinked:
		b = kinkedODE
	case m.Step > 0:
		b = smoothODE
	case m.Kinked:
		b = kinkedNext
	}
	// A noise with few values keeps them all, the fewest first. The others share what is left of the budget.
	tables, order := make([]rule, len(m.Noise)), make([]int, len(m.Noise))
	for i := range tables {
		tables[i], order[i] = tabulate(&m.Noise[i]), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(tables[a].values) - len(tables[b].values) })
	s := Scenarios{Draws: make(ndp.Columns, len(m.Noise)), Weights: []float64{1}}
	for len(order) > 0 {
		// Each noise that is still to come needs two values at the least.
		table := tables[order[0]]
		if len(s.Weights)*len(table.values) > b.all>>(len(order)-1) {
			break
		}
		s.cross(order[:1], ndp.Columns{table.values}, table.weights)
		order = order[1:]
	}
	if len(order) > 0 {
		s.approximate(m, order, tables, b)
	}
	return s
}

// approximate adds the noises that cannot keep all their values.
func (s *Scenarios) approximate(m *ndp.Model, noises []int, tables []rule, b budget) {
	room, d := b.all/len(s.Weights), float64(len(noises))
	nodes := min(b.each, int(math.Pow(float64(room), 1/d)+1e-9))
	switch {
	case m.Kinked && len(noises) > 1 && room > 4*len(noises):
		s.cross(noises, lattice(noises, tables, room), slices.Repeat([]float64{1 / float64(room)}, room))
	case nodes < 2:
		draws := hadamard(noises, tables)
		s.cross(noises, draws, slices.Repeat([]float64{1 / float64(len(draws[0]))}, len(draws[0])))
	default:
		for k, i := range noises {
			r := tables[i].quantise(nodes)
			if !m.Kinked && !m.Noise[i].Discrete() {
				r = tables[i].gauss(nodes)
			}
			s.cross(noises[k:k+1], ndp.Columns{r.values}, r.weights)
		}
	}
	for _, i := range noises {
		n := &m.Noise[i]
		if n.Discrete() {
			for k, v := range s.Draws[i] {
				s.Draws[i][k] = (&ndp.Domain{Values: tables[i].values}).Nearest(v)
			}
		}
		if mean, sd := stat.PopMeanStdDev(tables[i].values, tables[i].weights); sd > 0 {
			far := max(n.Quantile(1-risk)-mean, mean-n.Quantile(risk)) / sd
			s.reach = max(s.reach, min(maxReach, far*math.Sqrt(float64(len(m.Noise)))))
		}
	}
}

// A constraint may be broken with this chance in a stage, which for a normal disturbance is maxReach deviations.
const risk, maxReach = 1e-4, 3.7

// cross pairs each scenario with each of some draws of further noises.
func (s *Scenarios) cross(noises []int, draws ndp.Columns, weights []float64) {
	for i := range s.Draws {
		s.Draws[i] = slices.Repeat(s.Draws[i], len(weights))
	}
	var joint []float64
	for k, weight := range weights {
		for _, earlier := range s.Weights {
			joint = append(joint, weight*earlier)
			for place, i := range noises {
				s.Draws[i] = append(s.Draws[i], draws[place][k])
			}
		}
	}
	s.Weights = joint
}

// lattice returns equally likely draws in which each noise takes a different value every time, so a
// kink in any one of them is seen finely. It is a rank-1 lattice, built component by component (Sloan
// and Reztsov, 2002): each noise steps through its strata by the stride that fills the cube most evenly
// and leaves it least correlated with those before.
func lattice(noises []int, tables []rule, count int) (draws ndp.Columns) {
	kernel := slices.Repeat([]float64{1}, count) // by draw, the product in the lattice's worst-case error
	for place, i := range noises {
		strata, least, earlier := tables[i].strata(count).values, math.Inf(1), kernel
		draws = append(draws, strata)
		for stride := 1; stride < count; stride++ {
			column, product, seen := make([]float64, count), make([]float64, count), make([]bool, count)
			for k := range column {
				at := (k*stride + place*count/len(noises)) % count
				share := float64(k*stride%count) / float64(count)
				column[k], seen[at] = strata[at], true
				product[k] = earlier[k] * (1 + math.Pi*math.Pi*(share*share-share+1.0/6))
			}
			flaw := stat.Mean(product, nil) - 1
			for _, other := range draws[:place] {
				flaw += num.Clamp(math.Abs(stat.Correlation(column, other, nil)), 0, 1)
			}
			if flaw < least && !slices.Contains(seen, false) {
				draws[place], kernel, least = column, product, flaw
			}
		}
	}
	return draws
}

// hadamard returns the fewest equally likely draws in which each noise is one deviation off its mean,
// and each pair of noises is uncorrelated.
func hadamard(noises []int, tables []rule) ndp.Columns {
	draws := ndp.NewColumns(len(noises), 1<<bits.Len(uint(len(noises))))
	for place, i := range noises {
		mean, sd := stat.PopMeanStdDev(tables[i].values, tables[i].weights)
		for k := range draws[place] {
			draws[place][k] = mean + sd*float64(1-2*(bits.OnesCount(uint(k&(place+1)))&1))
		}
	}
	return draws
}

// HasTails reports whether the scenarios stand for more values of the noise than their own.
func (s *Scenarios) HasTails() bool { return s.reach > 0 }

// Worst is the least slack that is likely, given the slack in each scenario.
func (s *Scenarios) Worst(slack []float64) float64 {
	if s.reach == 0 {
		return slices.Min(slack)
	}
	least, mean, variance := math.Inf(1), 0.0, 0.0
	for k, weight := range s.Weights {
		mean += weight * slack[k]
		if weight > risk/10 {
			least = min(least, slack[k])
		}
	}
	for k, weight := range s.Weights {
		variance += weight * (slack[k] - mean) * (slack[k] - mean)
	}
	return min(least, mean-s.reach*math.Sqrt(variance))
}
