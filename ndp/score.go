package ndp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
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
	scoringRuns   = 1024 // with noise
	scoringStages = 5000 // where an infinite horizon is cut off
	feasibleShare = 0.99
)

func (t *Task) score(ctx context.Context, law law, start []float64, scale float64, seed uint64) (*Score, error) {
	if start == nil {
		start = t.Model.Start()
	}
	if err := t.Model.CheckState(0, start); err != nil {
		return nil, err
	}
	e := experiment{
		runs: 1, stages: scoringStages, scale: scale, precision: scoring, law: law, seed: seed,
		start: func(_ int, x []float64) { copy(x, start) },
	}
	if t.noisy() {
		e.runs = scoringRuns
		if t.infinite() {
			e.runs /= 4
		}
	}
	runs, err := t.perform(ctx, e)
	if err != nil {
		return nil, err
	}
	return t.tally(runs), nil
}

// tally scores runs from one start.
func (t *Task) tally(runs []Run) *Score {
	s, limits := &Score{Runs: len(runs)}, t.plainLimits()
	var objectives []float64
	kept := 0
	for i := range runs {
		r := &runs[i]
		if r.Failed {
			continue
		}
		objectives = append(objectives, t.Model.Sign()*r.Gain)
		if s.Trajectory == nil {
			s.Trajectory = t.trajectory(r)
		}
		s.Unsettled = s.Unsettled || r.unsettled && t.Model.Discount == 1
		if violation(r.Shortfall, limits) == 0 {
			kept++
		}
		for c, limit := range limits {
			if name := t.Model.Constraints[c].Name; limit.brokenBy(r.Shortfall[c]) && !slices.Contains(s.Broken, name) {
				s.Broken = append(s.Broken, name)
			}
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

func (t *Task) trajectory(r *Run) *Trajectory {
	return &Trajectory{byVariable(r.States, len(t.Model.States)), byVariable(r.Controls, len(t.Model.Controls))}
}

func byVariable(rows []float64, variables int) Columns {
	c := NewColumns(variables, len(rows)/variables)
	for i, v := range rows {
		c[i%variables][i/variables] = v
	}
	return c
}

// A Law sets the first n lanes of u to the controls for the states in x. It is called from many
// goroutines at once.
type Law func(stage, n int, x, u Columns)

func (l Law) apply(_ *workspace, c *cohort) { l(c.Stage, c.N, c.X, c.U) }

// Replay returns the law that applies fixed controls, given by control and stage, whatever the
// state. Past their end it holds the last ones.
func Replay(controls Columns) Law {
	return func(stage, n int, _, u Columns) {
		for j, profile := range controls {
			for lane := range n {
				u[j][lane] = profile[min(stage, len(profile)-1)]
			}
		}
	}
}

// Score follows any law as [Policy.Run] follows a policy. With the same seed both meet the same noise.
func (t *Task) Score(ctx context.Context, law Law, start []float64, seed uint64) (*Score, error) {
	return t.score(ctx, law.apply, start, 0, seed)
}

// plainLimits serve where only the fact of a violation counts.
func (t *Task) plainLimits() []Limit {
	limits := make([]Limit, len(t.Model.Constraints))
	for c, constraint := range t.Model.Constraints {
		limits[c] = Limit{Size: cmp.Or(math.Abs(constraint.Scale), 1), Price: 1}
	}
	return limits
}
