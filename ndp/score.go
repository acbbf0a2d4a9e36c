package ndp

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gnrun/ndp/internal/num"
)

// Errors of the methods that solve by simulation.
var (
	// ErrNoRun says that no policy that was tried gets through the horizon.
	ErrNoRun = errors.New("every simulated run blew up, left the model's domain or had no allowed control: " +
		"check the equations, the initial state and the controls' ranges")
	// ErrInfeasible says that no policy was found that meets the constraints.
	ErrInfeasible = errors.New("no feasible policy was found")
	// ErrUnsettled says that the best policy's sum over an infinite horizon has no limit.
	ErrUnsettled = errors.New("the objective keeps growing under the best policy found: give the horizon a discount below 1, or a number of stages")
)

// A Score is what a policy achieves from one start under accurate integration.
type Score struct {
	Objective float64 `json:"objective"`        // with noise, the mean of the runs
	StdErr    float64 `json:"stderr,omitempty"` // of that mean
	Runs      int     `json:"runs"`
	// Kept is the share of the runs that got through with every constraint met. Feasible says
	// that all did or, with noise, which may have no bound, at least 99 in 100.
	Kept     float64 `json:"kept"`
	Feasible bool    `json:"feasible"`
	// Broken names the constraints that some run broke.
	Broken []string `json:"broken,omitempty"`
	// Unreached says that the problem has a terminal condition, and that no run came to it.
	Unreached bool `json:"unreached,omitempty"`
	// Unsettled says that the sum of an infinite horizon was cut off while it still grew.
	Unsettled  bool        `json:"unsettled,omitempty"`
	Trajectory *Trajectory `json:"trajectory"` // of the first run that got through; nil if none did
}

// A Trajectory is one run, by variable and stage. It has one more state than controls.
type Trajectory struct {
	States   Columns `json:"states"`
	Controls Columns `json:"controls"`
}

const (
	scoringRuns   = 1024 // with noise; a quarter as many for an infinite horizon, or if their luck is taken off
	replicates    = 16   // the independent groups of those runs, whose spread gives the standard error
	luckDraws     = 256  // a quarter as many without kinks, and a quarter again for an ODE
	scoringStages = 5000 // where an infinite horizon is cut off
	feasibleShare = 0.99
)

// Scoring says how a policy is scored.
type Scoring struct {
	Start []float64 // nil for the initial state
	Seed  uint64    // policies that are scored with one seed meet the same noise
	Scale float64   // as in [Experiment]
	Runs  int       // with noise; 0 for the usual number
	// Ahead, if not nil, makes the score of a noisy problem far more precise. However wrong, it adds no bias.
	Ahead Estimate
}

// Score follows a law under accurate integration. With noise, the score is the mean of many runs.
func (m *Model) Score(ctx context.Context, law Law, s Scoring) (*Score, error) {
	return m.score(ctx, law.Apply, s)
}

// ScoreController is Score for any controller. Each run is a plant of its own to one that is [Adaptive].
func (m *Model) ScoreController(ctx context.Context, c Controller, s Scoring) (*Score, error) {
	return m.score(ctx, Follow(c, max(s.Runs, scoringRuns), nil), s)
}

func (m *Model) score(ctx context.Context, law func(*Cohort), s Scoring) (*Score, error) {
	e := Experiment{Runs: 1, Stages: scoringStages, Scale: s.Scale, Tolerance: Accurate, Seed: s.Seed}
	if s.Start != nil {
		if err := m.CheckState(0, s.Start); err != nil {
			return nil, err
		}
		e.Start = func(_ int, x []float64) { copy(x, s.Start) }
	}
	if len(m.Noise) > 0 {
		e.Runs = scoringRuns
		if m.Stages == 0 || s.Ahead != nil && len(m.Constraints) == 0 && !slices.ContainsFunc(m.Noise, func(n Noise) bool { return n.PerEpisode }) {
			e.Runs /= 4
		}
		e.Runs = cmp.Or(s.Runs, e.Runs)
		e.Stratified, e.Cohort = true, max(e.Runs/replicates, 1)
		e.Ahead, e.LuckDraws = s.Ahead, m.LuckDraws()
	}
	runs, err := m.Simulate(ctx, law, e)
	if err != nil {
		return nil, err
	}
	score := m.Tally(runs)
	if len(runs) > 1 && !slices.ContainsFunc(runs, func(r Run) bool { return r.Failed }) {
		score.Objective, score.StdErr = m.Expected(runs, e.Cohort)
	}
	return score, nil
}

// LuckDraws is the number of draws that it is worth measuring a stage's luck against.
func (m *Model) LuckDraws() int {
	draws := luckDraws
	if !m.Kinked {
		draws /= 4
	}
	if m.Step > 0 {
		draws /= 4
	}
	return draws
}

// Expected returns the mean objective of runs that are independent only between groups of the given
// size, and its standard error. It takes their luck off, unless a poor estimate makes that add to their spread.
func (m *Model) Expected(runs []Run, group int) (mean, stdErr float64) {
	plain, corrected := make([]float64, len(runs)), make([]float64, len(runs))
	for i := range runs {
		plain[i], corrected[i] = m.Sign()*runs[i].Gain, m.Sign()*(runs[i].Gain-runs[i].Luck)
	}
	if stat.Variance(corrected, nil) > stat.Variance(plain, nil) {
		corrected = plain
	}
	var means []float64
	for objectives := range slices.Chunk(corrected, group) {
		means = append(means, stat.Mean(objectives, nil))
	}
	return stat.Mean(corrected, nil), stat.StdErr(stat.StdDev(means, nil), float64(len(means)))
}

// Tally scores runs from one start.
func (m *Model) Tally(runs []Run) *Score {
	s := &Score{Runs: len(runs), Unreached: m.HasTerminal && !slices.ContainsFunc(runs, func(r Run) bool { return r.Terminal })}
	var objectives []float64
	kept := 0
	for i := range runs {
		r := &runs[i]
		if r.Failed {
			continue
		}
		objectives = append(objectives, m.Sign()*r.Gain)
		if s.Trajectory == nil {
			s.Trajectory = m.Trajectory(r)
		}
		s.Unsettled = s.Unsettled || r.Unsettled && m.Discount == 1
		keeps := true
		for i, c := range m.Constraints {
			broken := m.Breaks(i, -r.Shortfall[i])
			keeps = keeps && !broken
			if broken && !slices.Contains(s.Broken, c.Name) {
				s.Broken = append(s.Broken, c.Name)
			}
		}
		if keeps {
			kept++
		}
	}
	s.Kept = float64(kept) / float64(len(runs))
	s.Feasible = s.Kept >= feasibleShare
	if n := len(objectives); n > 0 {
		s.Objective = stat.Mean(objectives, nil)
		if n > 1 {
			s.StdErr = stat.StdDev(objectives, nil) / math.Sqrt(float64(n))
		}
	}
	return s
}

// Trajectory returns a run by variable and stage.
func (m *Model) Trajectory(r *Run) *Trajectory {
	return &Trajectory{num.ByVariable(r.States, len(m.States)), num.ByVariable(r.Controls, len(m.Controls))}
}
