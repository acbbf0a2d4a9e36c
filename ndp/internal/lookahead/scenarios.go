package lookahead

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gnrun/ndp"
	"gnrun/ndp/internal/num"
)

// Scenarios stand for the noise in a backup: a few weighted values that have its mean and
// variance. Being the same in every backup, they leave the targets free of sampling error.
type Scenarios struct {
	Draws   ndp.Columns // by noise and scenario
	Weights []float64
	reach   float64 // the standard deviations that a constraint keeps in hand; 0 if the scenarios are all that can happen
}

// A noiseRule is the values that stand for one noise.
type noiseRule struct {
	values, weights []float64
	reach           float64
}

// NewScenarios returns the scenarios for a problem's noise.
func NewScenarios(m *ndp.Problem) Scenarios {
	d := len(m.Noise)
	// Difference equations are cheap to evaluate and often have kinks, so they get more.
	budget, most := 64, 9
	if m.Step > 0 {
		budget, most = 8, 3
	}
	rules := make([]noiseRule, d)
	count := 0
	for nodes := most; nodes >= 2 && (count == 0 || count > budget); nodes-- {
		count = 1
		for i := range rules {
			rules[i] = newNoiseRule(&m.Noise[i], nodes)
			count = min(count*len(rules[i].values), budget+1)
		}
	}
	pairwise := count > budget
	if pairwise {
		count = 1 << bits.Len(uint(d))
	}
	s := Scenarios{Draws: ndp.NewColumns(d, count), Weights: make([]float64, count)}
	for k := range s.Weights {
		s.Weights[k] = 1
		rest := k
		for i, rule := range rules {
			if pairwise {
				// Columns of a Hadamard matrix: each pair of noises is uncorrelated.
				mean, sd := stat.PopMeanStdDev(rule.values, rule.weights)
				s.Draws[i][k] = mean + sd*float64(1-2*(bits.OnesCount(uint(k&(i+1)))&1))
				if m.Noise[i].Discrete() {
					s.Draws[i][k] = (&ndp.Domain{Values: m.Noise[i].Values}).Nearest(s.Draws[i][k])
				}
				s.Weights[k] = 1 / float64(count)
				s.reach = maxReach
				continue
			}
			node := rest % len(rule.values)
			rest /= len(rule.values)
			s.Draws[i][k] = rule.values[node]
			s.Weights[k] *= rule.weights[node]
			s.reach = min(maxReach, max(s.reach, rule.reach*math.Sqrt(float64(d))))
		}
	}
	return s
}

// maxReach leaves a normal disturbance one chance in ten thousand of breaking a constraint.
const maxReach = 3.7

func newNoiseRule(n *ndp.Noise, nodes int) noiseRule {
	var rule noiseRule
	for i, p := range n.Probabilities {
		if p > 0 {
			rule.values, rule.weights = append(rule.values, n.Values[i]), append(rule.weights, p)
		}
	}
	if n.Discrete() && len(rule.values) <= nodes {
		return rule
	}
	const perNode = 500
	fine := make([]float64, nodes*perNode)
	for i := range fine {
		fine[i] = n.Quantile((float64(i) + 0.5) / float64(len(fine)))
	}
	rule = noiseRule{values: make([]float64, nodes), weights: make([]float64, nodes)}
	for k := range nodes {
		rule.values[k], rule.weights[k] = stat.Mean(fine[k*perNode:(k+1)*perNode], nil), 1/float64(nodes)
	}
	mean, sd := stat.PopMeanStdDev(fine, nil)
	coarse := stat.PopStdDev(rule.values, nil)
	if !(coarse > 0) {
		return rule
	}
	low, high := n.Quantile(1e-4), n.Quantile(1-1e-4)
	for k, v := range rule.values {
		rule.values[k] = num.Clamp(mean+(v-mean)*sd/coarse, low, high)
		if n.Discrete() {
			rule.values[k] = (&ndp.Domain{Values: n.Values}).Nearest(rule.values[k])
		}
	}
	rule.reach = max(high-mean, mean-low) / sd
	return rule
}

// Worst is the least slack that is likely, given the slack in each scenario.
func (s *Scenarios) Worst(slack []float64) float64 {
	least := slices.Min(slack)
	if s.reach == 0 {
		return least
	}
	var mean, variance float64
	for k, weight := range s.Weights {
		mean += weight * slack[k]
	}
	for k, weight := range s.Weights {
		variance += weight * (slack[k] - mean) * (slack[k] - mean)
	}
	return min(least, mean-s.reach*math.Sqrt(variance))
}
