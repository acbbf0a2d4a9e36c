package ode

import "gnrun/internal/lanes"

// The notes on one watched formula.
const (
	notedLeast = iota
	notedWhen
	notedProbes
)

// firstNotes returns the notes at the start of the span, given the watched formulas' values there.
func (s *Solver) firstNotes(values []node) []node {
	var notes []node
	for _, v := range values {
		notes = append(notes, v, lanes.Zero)
		for range s.Probes {
			notes = append(notes, v)
		}
	}
	return notes
}

// watch returns the notes after a step that begins at the given time.
func (t *trial) watch(o outcome, time node, probes, before []node) []node {
	s := t.solver
	var notes []node
	for w, formula := range s.Watched {
		valueAt := func(share node) node { return t.at(t.between(o, share)).Copy(formula)[0] }
		own := before[w*(notedProbes+s.Probes):]
		shares := []node{lanes.Zero, t.Const(1.0 / 3), t.Const(2.0 / 3), lanes.One}
		values := []node{valueAt(shares[0]), valueAt(shares[1]), valueAt(shares[2]), t.at(o.x).Copy(formula)[0]}
		dip := t.dip(values)
		shares, values = append(shares, dip), append(values, valueAt(dip))
		least, when := own[notedLeast], own[notedWhen]
		for i := 1; i < len(values); i++ {
			// Between the ends a state may stray just outside the formula's domain.
			lower := t.Otherwise(t.Less(values[i], least), lanes.Zero)
			least = t.Select(lower, values[i], least)
			when = t.Select(lower, t.Scale(1/s.Span, t.Add(time, t.Mul(shares[i], t.size))), when)
		}
		notes = append(notes, least, when)
		// A probe that lies past this step is overwritten by a later one.
		for p, probe := range probes[w*s.Probes:][:s.Probes] {
			share := t.Mul(t.Sub(t.Scale(s.Span, probe), time), t.Div(lanes.One, t.size))
			notes = append(notes, t.Select(t.LessEq(lanes.Zero, share), valueAt(share), own[notedProbes+p]))
		}
	}
	return notes
}

// between returns the states when a share of the step is done.
func (t *trial) between(o outcome, share node) []node {
	rest := t.Sub(lanes.One, share)
	bend := t.along(t.along(o.x, t.Const(-1), t.x), rest, t.along(o.bulge, share, o.skew))
	return t.along(t.x, share, bend)
}

// dip returns the share of a step at which the cubic through four evenly spaced values has its
// local minimum, or an end of the step if it has none within.
func (t *trial) dip(v []node) node {
	sum := func(weights ...float64) node {
		total := lanes.Zero
		for i, w := range weights {
			total = t.Add(total, t.Scale(w, v[i]))
		}
		return total
	}
	// The cubic is v₀ + bθ + cθ² + dθ³.
	b, c, d := sum(-5.5, 9, -4.5, 1), sum(9, -22.5, 18, -4.5), sum(-4.5, 13.5, -13.5, 4.5)
	root := t.Sqrt(t.Sub(t.Mul(c, c), t.Scale(3, t.Mul(b, d))))
	share := t.Otherwise(t.Div(t.Scale(-1, b), t.Add(c, root)), lanes.One)
	return t.Max(t.Min(share, lanes.One), lanes.Zero)
}
