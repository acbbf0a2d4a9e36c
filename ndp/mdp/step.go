package mdp

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"gnrun/internal/chart"
)

// The ways in which a method can end without an answer.
var (
	ErrInfeasible = errors.New("no feasible policy")
	ErrDiverged   = errors.New("the values diverged")
)

// A Step is the state of a method between two firings. It never changes. Its exported fields are
// there to be saved, and hold rewards in the package's own sign; Figures and Policy are to be read.
type Step interface {
	Model() *Model
	Describe() string
	// Figures are the numbers and truth values that a net reads, by name.
	Figures() map[string]any
	Charts() []chart.Chart
	// Policy returns the method's answer so far.
	Policy(ctx context.Context) (*Policy, error)

	attach(m *Model)
}

// on ties a step to its model, which is not saved with it.
type on struct{ m *Model }

// Model returns the model that the step belongs to.
func (o *on) Model() *Model   { return o.m }
func (o *on) attach(m *Model) { o.m = m }

func init() {
	for name, step := range map[string]Step{
		"iterate": &Iterate{}, "program": &Program{}, "predictor": &Predictor{},
		"learner": &Learner{}, "planner": &Planner{}, "actor": &Actor{},
	} {
		gob.RegisterName("mdp."+name, step)
	}
}

// Save writes a step without its model.
func Save(s Step) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(&s)
	return b.Bytes(), err
}

// Load reads a step that was saved from this model.
func (m *Model) Load(data []byte) (s Step, err error) {
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return nil, fmt.Errorf("a saved step is damaged: %w", err)
	}
	s.attach(m)
	return s, nil
}

// A Curve is a figure's history. Later points are kept more thinly, so that it stays short.
type Curve struct{ X, Y []float64 }

func (c Curve) add(x, y float64) Curve {
	n := len(c.X)
	if n >= 2 && x-c.X[n-2] < x/25 && !c.peaks(y) {
		n--
	}
	return Curve{append(slices.Clip(c.X[:n]), x), append(slices.Clip(c.Y[:n]), y)}
}

// peaks reports whether the last point is the highest or lowest so far, and y turns back from it.
func (c Curve) peaks(y float64) bool {
	earlier, last := c.Y[:len(c.Y)-1], c.Y[len(c.Y)-1]
	return last > max(y, slices.Max(earlier)) || last < min(y, slices.Min(earlier))
}

// chart draws the curve, if it has any point. A logarithmic axis leaves out the zeros.
func (c Curve) chart(title, xLabel, yLabel string, log bool) []chart.Chart {
	var s chart.Series
	for i, y := range c.Y {
		if y > 0 || !log {
			s.X, s.Y = append(s.X, c.X[i]), append(s.Y, y)
		}
	}
	if len(s.X) == 0 {
		return nil
	}
	return []chart.Chart{{Kind: chart.Line, Title: title, XLabel: xLabel, YLabel: yLabel, Log: log, Series: []chart.Series{s}}}
}
