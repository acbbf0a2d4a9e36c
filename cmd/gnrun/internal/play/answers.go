// Package play lets a person work a net by hand: in a terminal with Stepper, or in a browser with
// Serve. Neither undoes a step. A run depends only on its file, its seed and the person's answers,
// so going back is running again with the answers given so far.
package play

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gnrun/gn"
)

// A questionKey identifies a question, so that its answer is found when the same run is repeated.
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

// A topic identifies a question by what it says. Unlike steps and the numbers of tokens, that still
// means the same after the files are edited.
type topic struct {
	predicate, means  string
	transition, place string
	tokens            string
	repeat            int // how often the run has asked the same before
}

// An interview finds the topic of each question in one run.
type interview struct {
	net     *gn.Net
	marking *gn.Replay // before the step at hand; nil if the net asks nothing
	topics  map[questionKey]topic
	repeats map[topic]int
}

func newInterview(net *gn.Net) *interview {
	i := &interview{net: net, topics: map[questionKey]topic{}, repeats: map[topic]int{}}
	if slices.ContainsFunc(net.Predicates, func(p gn.Predicate) bool { return !p.When.Given() }) {
		i.marking = gn.NewReplay(net)
	}
	return i
}

func (i *interview) observe(s *gn.Step) {
	if i.marking != nil {
		i.marking.Apply(s)
	}
}

func (i *interview) topicOf(q gn.Question) topic {
	if t, ok := i.topics[keyOf(q)]; ok {
		return t
	}
	first := topic{predicate: q.Predicate, means: q.Means, transition: q.Transition, place: q.Place, tokens: i.tokensOf(q)}
	t := first
	t.repeat = i.repeats[first]
	i.repeats[first]++
	i.topics[keyOf(q)] = t
	return t
}

// tokensOf describes what a question is about. In an action or a join, that may be any token in the
// transition's inputs, and outside a firing any token in the net.
func (i *interview) tokensOf(q gn.Question) string {
	var about strings.Builder
	if q.Token != nil {
		about.WriteString(describe(*q.Token))
	}
	z := slices.IndexFunc(i.net.Transitions, func(t gn.Transition) bool { return t.Name == q.Transition })
	if q.Token != nil && (z < 0 || !i.net.Transitions[z].Join) {
		return about.String()
	}
	for _, place := range i.marking.Marking() {
		if z < 0 || slices.Contains(i.net.Transitions[z].Inputs(), place.Name) {
			for _, token := range place.Tokens {
				about.WriteString(place.Name + describe(token))
			}
		}
	}
	return about.String()
}

func describe(token gn.Token) string {
	chars := slices.SortedFunc(slices.Values(token.Chars), func(a, b gn.Field) int { return strings.Compare(a.Name, b.Name) })
	return fmt.Sprintf("%q%s", token.Name, gn.Record(chars...).AppendJSON(nil))
}
