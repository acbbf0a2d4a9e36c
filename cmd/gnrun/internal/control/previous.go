package control

import (
	"slices"

	"gnrun/internal/diag"
	"gnrun/ndp"
)

// A history is the latest row that got controls. It gives the states prev(u), which nobody measures.
type history struct {
	stage           int
	state, controls []float64 // nil before the first answer
}

// measured returns the states that every row must give.
func measured(p *ndp.Problem) []ndp.State {
	return slices.DeleteFunc(slices.Clone(p.States), func(s ndp.State) bool { return s.Previous != "" })
}

// stateOf reads a row's state.
func (s *Session) stateOf(r row, stage int) (state []float64, err error) {
	state = make([]float64, len(s.problem.States))
	for i := range state {
		variable := &s.problem.States[i]
		if variable.Previous != "" && (!r.has(variable.Name) || r.text(variable.Name) == "") {
			state[i], err = s.previous(r, stage, i)
		} else {
			state[i], err = measure(r, variable)
		}
		if err != nil {
			return nil, err
		}
	}
	return state, nil
}

// previous returns what a control was before a stage, for a row that does not say.
func (s *Session) previous(r row, stage, i int) (float64, error) {
	variable, last := &s.problem.States[i], &s.last
	switch {
	case stage == 0 || stage == s.problem.Stages: // at the end nothing is decided
		return variable.Initial, nil
	case last.controls == nil || last.stage > stage:
		// A guess could ask for a move that the problem forbids.
		return 0, diag.Errorf(r.pos(), "this run is joined at stage %d, so the value of %s before it is unknown", stage, variable.Previous).
			Remedy("give it as %s, in this row at least", variable.Name)
	case last.stage == stage:
		return last.state[i], nil
	}
	// Through stages without an answer, a plant keeps its last setting.
	return last.controls[slices.IndexFunc(s.problem.Controls, func(c ndp.Control) bool { return c.Name == variable.Previous })], nil
}
