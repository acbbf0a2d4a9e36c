// Package play lets a person work a net by hand: in a terminal with Stepper, or in a browser with
// Serve. Neither undoes a step. A run depends only on its file, its seed and the person's answers,
// so going back is running again with the answers given so far.
package play

import (
	"maps"
	"slices"

	"gnrun/gn"
)

// An occasion names a question so that the same run finds it again.
type occasion struct {
	step, token                  int64
	transition, place, predicate string
}

func occasionOf(q gn.Question) occasion {
	o := occasion{step: q.Step, transition: q.Transition, place: q.Place, predicate: q.Predicate}
	if q.Token != nil {
		o.token = q.Token.ID
	}
	return o
}

// answers are what a person has said of prose predicates.
type answers map[occasion]bool

// forget drops the answers given in a step and after it.
func (a answers) forget(step int64) {
	maps.DeleteFunc(a, func(o occasion, _ bool) bool { return o.step >= step })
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
