package ndp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"gnrun/ndp/internal/num"
)

// An Estimate sets gain to a guess of what is still to be gained from len(gain) states at the start
// of a stage. It is called from many goroutines at once.
type Estimate func(stage int, x Columns, gain []float64)

// Streams of an experiment's seed. Those below belong to the runs' own noise.
const (
	strataStream = 1<<31 + iota<<30
	luckStream
)

// farthestDraw is how many normal deviations out a stretched draw may lie.
const farthestDraw = 4.5

// stratify fills values with draws of a noise, one from each of as many equally likely strata, in random order.
func stratify(values []float64, n *Noise, stretch float64, r *rand.Rand) {
	for k := range values {
		p := (float64(k) + openShare(r)) / float64(len(values))
		if stretch > 0 {
			p = distuv.UnitNormal.CDF(num.Clamp((1+stretch)*distuv.UnitNormal.Quantile(p), -farthestDraw, farthestDraw))
		}
		values[k] = n.Quantile(p)
	}
	r.Shuffle(len(values), func(a, b int) { values[a], values[b] = values[b], values[a] })
}

// openShare is uniform between 0 and 1, and so far from both that no quantile is infinite.
func openShare(r *rand.Rand) float64 { return (float64(r.Uint64()>>24) + 0.5) / (1 << 40) }

// A luckGauge measures by how much a stage turned out better than was to be expected. It takes the
// same stage again under other draws of the noise, and values where each leads by an estimate.
//
// Luck has the mean 0 whatever the estimate. If that is near the true cost-to-go, a run's luck is
// nearly all of its deviation from the mean, so taking it off leaves a precise and unbiased score.
// This is Henderson and Glynn's approximating martingale (2002), as a control variate.
type luckGauge struct {
	batch        *Batch
	ahead, final []float64
	over         []bool
}

func (m *Model) newLuckGauge(draws int) *luckGauge {
	n := draws + 1 // lane 0 is what did happen
	return &luckGauge{m.NewBatch(n), make([]float64, n), make([]float64, n), make([]bool, n)}
}

// luck measures the stage that one lane of a cohort has just taken.
func (g *luckGauge) luck(c *Cohort, lane int, estimate Estimate) float64 {
	m, b := c.model, g.batch
	b.Stage = c.Stage
	for _, pair := range [][2]Columns{{b.X, c.X}, {b.U, c.U}, {b.W, c.W}} {
		for i, column := range pair[0] {
			repeatEach(column, pair[1][i][lane:lane+1], b.N)
		}
	}
	for i := range m.Noise {
		if !m.Noise[i].PerEpisode {
			stratify(b.W[i][1:], &m.Noise[i], 0, c.members[lane].others)
		}
	}
	c.stepper.Step(b)
	last := c.Stage+1 == m.Stages
	if !last {
		estimate(c.Stage+1, b.Next, g.ahead)
	}
	if m.HasTerminal {
		c.stepper.Terminal(c.Stage+1, b.Next, g.over)
	}
	if m.HasTerminal || last {
		c.stepper.Final(c.Stage+1, b.Next, g.final)
	}
	luck := 0.0
	for k, ahead := range g.ahead {
		if last || g.over[k] {
			ahead = m.Sign() * g.final[k]
		}
		gain := m.Sign()*b.Reward[k] + m.Discount*ahead
		switch {
		case !b.Valid[k] || !(math.Abs(gain) < num.MaxGain):
			return 0
		case k == 0:
			luck = gain
		default:
			luck -= gain / float64(b.N-1)
		}
	}
	return luck
}
