// Package play lets a person work a net by hand: in a terminal with Stepper, or in a browser with
// Serve. Neither undoes a step. A run depends only on its file, its seed and the person's answers,
// so going back is running again with the answers given so far.
package play

import (
	"maps"
	"slices"

	"gnrun/gn"
)

// A questionKey identifies a question, so that its answer is found when the run is repeated.
type questionKey struct {
	step, token                  int64
	transition, place, predicate string
}

func keyOf(q gn.Question) questionKey {
	o := questionKey{step: q.Step, transition: q.Transition, place: q.Place, predicate: q.Predicate}
	if q.Token != nil {
		o.token = q.Token.ID
	}
	return o
}

// answers are the truth values that a person has given to prose predicates.
type answers map[questionKey]bool

// forget drops the answers given in a step and after it.
func (a answers) forget(step int64) {
	maps.DeleteFunc(a, func(o questionKey, _ bool) bool { return o.step >= step })
}

// steps lists the steps that have answers, in order.
func (a answers) steps() []int64 {
	steps := []int64{}
	for o := range a {
		steps = append(steps, o.step)
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}
