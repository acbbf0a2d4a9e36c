package ndp

import (
	"math"
	"slices"

	"gnrun/internal/lanes"
)

// findSizes gives a size to each constraint that has no Scale, such as c >= 0, and whose terms are small
// in the pilot runs. A margin that suits a size of 1 would be all of a concentration in moles per litre.
func (m *Model) findSizes(slacks []lanes.Node) {
	const longest, nudge = 100, 1e-9
	f, g := m.formulas, m.formulas.Graph
	var unsized []int
	var terms []lanes.Node
	for i, c := range m.Constraints {
		if c.Scale != 0 || c.found != 0 || len(m.Continuous) == 0 || m.Stages == 0 {
			continue
		}
		// The slack alone may be small because large terms cancel.
		sum := g.Abs(slacks[i])
		for _, v := range slices.Concat(f.X, f.U) {
			sum = g.Add(sum, g.Otherwise(g.Abs(g.Mul(v, g.Partials(slacks[i:i+1], v, g.Const(nudge))[0])), lanes.Zero))
		}
		unsized, terms = append(unsized, i), append(terms, sum)
	}
	if len(unsized) == 0 {
		return
	}
	s, b, measure := m.NewStepper(Fast), m.pilotBatch(), f.compile(1, terms...)
	b.Next = b.X
	out, seen := NewColumns(len(terms), b.N), make([][]float64, len(terms))
	for ; b.Stage < min(m.Stages, longest); b.Stage++ {
		s.Step(b)
		s.evaluate(measure, b.N, s.arguments(b.X, b.U, b.W, s.stageColumn(b.N, b.Stage, nil)), out, nil)
		for lane, valid := range b.Valid {
			if !valid {
				b.X.SetLane(lane, m.Start())
				continue
			}
			for c, column := range out {
				if column[lane] > 0 {
					seen[c] = append(seen[c], column[lane])
				}
			}
		}
	}
	for c, i := range unsized {
		m.Constraints[i].found = 1
		if len(seen[c]) > 0 {
			slices.Sort(seen[c])
			// A power of ten comes out the same for the model's variants, whose slacks are compared.
			m.Constraints[i].found = min(1, math.Pow(10, math.Ceil(math.Log10(seen[c][len(seen[c])*3/4]))))
		}
	}
}
