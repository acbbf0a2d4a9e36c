package ndp

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"gnrun/ndp/approx"
)

// Settings are the choices that a user may make. The zero value adapts to the problem.
type Settings struct {
	Approximator string `json:"approximator,omitempty"` // a name from approx.Names; the network by default
	Guard        string `json:"guard,omitempty"`        // against extrapolation: density (default), hull or none
	Size         int    `json:"size,omitempty"`         // the approximator's hidden units, neighbours, centres or tilings
	Samples      int    `json:"samples,omitempty"`      // states backed up at a time
}

// Limits, far above real use, on what a task keeps in memory.
const (
	minSamples    = 20
	maxSampleSize = 40_000_000 // samples × stages × variables
	maxStages     = 10_000
)

// A Task is a model together with the settings for solving it. It never changes.
type Task struct {
	Model    *Model
	Settings Settings

	approximator  approx.Approximator
	extrapolation approx.Extrapolation // nil without a guard
	samples       int
	continuous    []int       // the controls that are not discrete
	choices       [][]float64 // settings of the discrete controls; the other entries are unused
	scenarios     scenarios
	workspaces    sync.Pool
}

// NewTask checks the settings against the model.
func NewTask(m *Model, s Settings) (*Task, error) {
	t := &Task{Model: m, Settings: s, samples: s.Samples, scenarios: newScenarios(m)}
	var err error
	if s.Approximator == "" {
		s.Approximator = approx.Names()[0]
	}
	if t.approximator, err = approx.ByName(s.Approximator); err != nil {
		return nil, err
	}
	if t.infinite() {
		// The process comes to rest at an optimum of the values, which these cannot form by themselves.
		switch a := t.approximator.(type) {
		case approx.Neighbours, approx.Kernel, approx.CMAC:
			t.approximator = approx.OverQuadratic{Rest: a}
		case approx.Linear:
			if !a.Quadratic && len(m.Features) == 0 {
				return nil, errors.New("a function linear in the states cannot value an infinite horizon: use quadratic, or give the problem features")
			}
		}
	}
	if s.Guard == "" {
		s.Guard = "density"
	}
	if s.Guard != "none" {
		if t.extrapolation, err = approx.ExtrapolationByName(s.Guard); err != nil {
			return nil, fmt.Errorf("%w, none", err)
		}
	}
	if s.Size < 0 {
		return nil, fmt.Errorf("got size %d, want 1 or more, or 0 to let the problem decide", s.Size)
	}
	if s.Samples == 0 {
		t.samples = t.defaultSamples()
	}
	most := maxSampleSize / (t.layers() * (len(m.States) + len(m.Controls) + 2))
	if most < minSamples || m.Stages > maxStages {
		return nil, fmt.Errorf("%d stages are too many for an approximator each: use fewer, or an infinite horizon", m.Stages)
	}
	if s.Samples == 0 {
		t.samples = min(t.samples, most)
	} else if s.Samples < minSamples || s.Samples > most {
		return nil, fmt.Errorf("got %d samples, want %d to %d, or 0 to let the problem decide", s.Samples, minSamples, most)
	}
	for j := range m.Controls {
		if c := &m.Controls[j]; !c.Discrete() && c.High > c.Low {
			t.continuous = append(t.continuous, j)
		}
	}
	t.choices = discreteChoices(m.Controls)
	return t, nil
}

func (t *Task) defaultSamples() int {
	n := 128 + 24*t.inputs()
	if t.varied() {
		n *= 2
	}
	if t.infinite() {
		n *= 3
	}
	const unit = 2 * cohortSize // so that two cores share the cohorts evenly
	return (n + unit - 1) / unit * unit
}

func (t *Task) infinite() bool { return t.Model.Stages == 0 }

// layers is the number of approximators in a Bellman function.
func (t *Task) layers() int { return max(t.Model.Stages, 1) }

// layer says which of them serves a stage.
func (t *Task) layer(stage int) int { return min(stage, t.layers()-1) }

// inputs is the number of quantities that the approximator sees.
func (t *Task) inputs() int {
	if n := len(t.Model.Features); n > 0 {
		return n
	}
	return len(t.Model.States)
}

// ranged reports whether a run may start in more than one state.
func (t *Task) ranged() bool {
	return slices.ContainsFunc(t.Model.States, func(s State) bool { return s.High > s.Low })
}

func (t *Task) noisy() bool { return len(t.Model.Noise) > 0 }

// varied reports whether two runs of one policy may differ.
func (t *Task) varied() bool { return t.ranged() || t.noisy() }

// single reports whether all runs of one policy are the same run, of known length. Samples then
// differ only by their controls, so they can be ranked by their gain.
func (t *Task) single() bool { return !t.varied() && !t.infinite() }

// at maps a share in [0, 1] to a value of the domain.
func (d *Domain) at(share float64) float64 {
	share = clamp(share, 0, 1)
	if n := len(d.Values); n > 0 {
		return d.Values[min(int(share*float64(n)), n-1)]
	}
	return min(d.Low+share*(d.High-d.Low), d.High)
}

// maxChoices bounds the settings of the discrete controls that one search tries.
const maxChoices = 512

// discreteChoices lists every setting of the discrete controls, or an even selection of too many.
func discreteChoices(controls []Control) [][]float64 {
	count := 1
	for j := range controls {
		count = min(count*max(len(controls[j].Values), 1), maxChoices+1)
	}
	if !slices.ContainsFunc(controls, func(c Control) bool { return c.Discrete() }) {
		return nil
	}
	choices := make([][]float64, min(count, maxChoices))
	for i := range choices {
		choices[i] = make([]float64, len(controls))
		rest := i
		for j := range controls {
			if n := len(controls[j].Values); count > maxChoices {
				choices[i][j] = controls[j].at(Halton(i, j))
			} else if n > 0 {
				choices[i][j] = controls[j].Values[rest%n]
				rest /= n
			} else {
				choices[i][j] = controls[j].Low
			}
		}
	}
	return choices
}

var haltonBases = [...]int{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53}

// Halton is one coordinate of point i of a sequence that fills the unit cube evenly.
func Halton(i, coordinate int) float64 {
	base := haltonBases[coordinate%len(haltonBases)]
	// Multiplying the digits keeps large bases from rising in step with each other.
	twist := max(1, base*5/8)
	v, unit := 0.0, 1.0
	for i += 61 * (coordinate / len(haltonBases)); i > 0; i /= base {
		unit /= float64(base)
		v += unit * float64(i%base*twist%base)
	}
	return v
}

func clamp(v, low, high float64) float64 {
	if v > high {
		return high
	}
	if v >= low {
		return v
	}
	return low
}

// quantile returns the value that the given share of the values lie below.
func quantile(values []float64, share float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}
