package ndp

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/lanes"
	"gnrun/internal/vec"
	"gnrun/ndp/internal/num"
)

// Tolerances for NewStepper: the relative error allowed in one step of the integrator.
const (
	Fast     = 1e-4 // for searching
	Accurate = 1e-9 // for scoring
)

// A Stepper evaluates a model over many lanes at once, for one goroutine. A lane's results depend
// on that lane's inputs alone. Lanes are worked 8, 16 or 32 at a time, so long batches are cheapest.
type Stepper struct {
	m          *Model
	tolerance  float64
	frames     map[*function]*lanes.Frame
	enumerator *enumerator
	crossing

	in, out                  [][]float64
	stages, truths, perStage []float64
}

// NewStepper returns a stepper that integrates to the given tolerance.
func (m *Model) NewStepper(tolerance float64) *Stepper {
	return &Stepper{m: m, tolerance: tolerance, frames: map[*function]*lanes.Frame{}}
}

// Step takes the lanes of b through one stage.
func (s *Stepper) Step(b *Batch) {
	s.advance(b, integration{})
	for w, c := range s.m.Watched {
		for lane, least := range s.least[w][:b.N] {
			if s.counts(w, s.when[w][lane]) {
				b.Slack[c][lane] = min(b.Slack[c][lane], least)
			}
		}
	}
	for c, constraint := range s.m.Constraints {
		if constraint.Equal {
			for lane, gap := range b.Slack[c][:b.N] {
				b.Slack[c][lane] = EqualWithin*constraint.Size() - math.Abs(gap)
			}
		}
	}
}

// advance is Step, but for the slacks: these are the formulas' own values at the stage's end.
func (s *Stepper) advance(b *Batch, how integration) {
	m, stages := s.m, s.stageColumn(b.N, b.Stage, b.Stages)
	for i := range b.Valid[:b.N] {
		b.Valid[i] = true
	}
	if m.flow == nil {
		s.out = append(append(append(s.out[:0], b.Next...), b.Reward), b.Slack...)
		s.evaluate(m.next, b.N, s.arguments(b.X, b.U, b.W, stages), s.out, b.Valid)
		return
	}
	if m.perStage != nil {
		s.perStage = num.Resize(s.perStage, b.N)
		s.out = append(s.out[:0], s.perStage)
		s.evaluate(m.perStage, b.N, s.arguments(b.X, b.U, b.W, stages), s.out, b.Valid)
	}
	s.integrate(b, stages, how)
	if m.perStage != nil {
		floats.Add(b.Reward[:b.N], s.perStage)
	}
	if len(m.Constraints) > 0 {
		s.evaluate(m.slacks, b.N, s.arguments(b.Next, b.U, b.W, stages), b.Slack, b.Valid)
	}
	for _, held := range m.memory {
		copy(b.Next[held.state][:b.N], b.U[held.control])
	}
}

// Final sets out to the final term of len(out) states reached at the start of the given stage.
// It is not finite where the formula has no value.
func (s *Stepper) Final(stage int, x Columns, out []float64) {
	s.FinalWith(stage, x, nil, out)
}

// FinalWith is Final for a model that may be [Problem.Rounded], whose final term reads a noise.
func (s *Stepper) FinalWith(stage int, x, w Columns, out []float64) {
	s.out = append(s.out[:0], out)
	s.evaluate(s.m.final, len(out), s.arguments(x, nil, w, s.stageColumn(len(out), stage, nil)), s.out, nil)
}

// Terminal reports whether each of len(out) states ends an episode.
func (s *Stepper) Terminal(stage int, x Columns, out []bool) {
	s.decide(s.m.terminal, stage, x, nil, out)
}

// Allowed reports whether the controls may be chosen in each of len(out) states.
func (s *Stepper) Allowed(stage int, x, u Columns, out []bool) {
	s.decide(s.m.allowed, stage, x, u, out)
}

// Features sets the first n lanes of out to the problem's features, or to the states if it has none.
func (s *Stepper) Features(n int, x, out Columns) {
	if len(s.m.Features) > 0 {
		s.evaluateAt(s.m.features, n, 0, x, nil, out)
		return
	}
	for i := range x {
		copy(out[i][:n], x[i])
	}
}

// Initial sets the first n lanes of u to the user's present policy, kept within the controls'
// domains. The model must have one.
func (s *Stepper) Initial(n, stage int, x, u Columns) {
	s.evaluateAt(s.m.initial, n, stage, x, nil, u)
	for i := range u {
		for lane, v := range u[i][:n] {
			u[i][lane] = s.m.Controls[i].Nearest(v)
		}
	}
}

func (s *Stepper) decide(f *function, stage int, x, u Columns, out []bool) {
	s.truths = slices.Grow(s.truths[:0], len(out))[:len(out)]
	s.out = append(s.out[:0], s.truths)
	s.evaluateAt(f, len(out), stage, x, u, s.out)
	for i, truth := range s.truths {
		out[i] = truth == 1
	}
}

func (s *Stepper) stageColumn(n, stage int, stages []int) []float64 {
	s.stages = slices.Grow(s.stages[:0], n)[:n]
	for i := range s.stages {
		if stages != nil {
			stage = stages[i]
		}
		s.stages[i] = float64(stage)
	}
	return s.stages
}

// arguments lines up a function's columns. u and w may be nil if it does not read them.
func (s *Stepper) arguments(x, u, w Columns, stages []float64) [][]float64 {
	controls := len(s.m.States)
	noise := controls + len(s.m.Controls)
	last := noise + len(s.m.Noise)
	s.in = slices.Grow(s.in[:0], last+1)[:last+1]
	copy(s.in, x)
	copy(s.in[controls:], u)
	copy(s.in[noise:], w)
	s.in[last] = stages
	return s.in
}

func (s *Stepper) evaluateAt(f *function, n, stage int, x, u, out Columns) {
	var stages []float64
	if f.program.Reads(f.arguments) {
		stages = s.stageColumn(n, stage, nil)
	}
	s.evaluate(f, n, s.arguments(x, u, nil, stages), out, nil)
}

// evaluate runs f over n lanes. It clears valid, if given, where a result is not finite.
func (s *Stepper) evaluate(f *function, n int, in, out [][]float64, valid []bool) {
	frame := s.frames[f]
	if frame == nil {
		frame = f.program.NewFrame()
		s.frames[f] = frame
	}
	for lo := 0; lo < n; lo += vec.Width {
		hi := min(lo+vec.Width, n)
		for i, column := range in {
			if frame.Reads(1 + i) {
				copy(frame.Regs[1+i][:], column[lo:hi])
			}
		}
		for bad := frame.Run(hi - lo); bad != 0 && valid != nil; bad &= bad - 1 {
			valid[lo+bits.TrailingZeros32(bad)] = false
		}
		for i, column := range out {
			copy(column[lo:hi], frame.Regs[1+f.arguments+i][:])
		}
	}
}
