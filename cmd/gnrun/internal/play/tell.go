package play

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gnrun/gn"
	"gnrun/gn/explain"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// maxLines keeps a step with many tokens on one screen.
const maxLines = 20

// maxDetailed is the most tokens of one firing whose clauses are given.
const maxDetailed = 4

// tell says what happened in the last step.
func (s *Stepper) tell() {
	heading := fmt.Sprintf("Step %d", s.step.Step)
	if s.step.Time != float64(s.step.Step) {
		heading += ", time " + gn.Number(s.step.Time).Short()
	}
	s.console.Say(heading)
	for _, f := range s.step.Firings {
		var lines []string
		for i, route := range f.Routes {
			said := []string{route.Name + " " + s.narrator.Route(&f.Routes[i])}
			for _, clause := range route.Clauses {
				if line := explain.Clause(clause); len(f.Routes) <= maxDetailed && !slices.Contains(said, line) {
					said = append(said, line)
				}
			}
			lines = append(lines, strings.Join(said, "\n  "))
		}
		s.console.Say("  " + f.Transition + " fires" + explain.Values(f.Action))
		s.list("    ", lines)
	}
	var lines []string
	for i, a := range s.step.Arrivals {
		if phrase := s.narrator.Arrival(&s.step.Arrivals[i]); phrase != "" {
			written := slices.DeleteFunc(slices.Clone(a.Token.Chars), func(c gn.Field) bool { return !slices.Contains(a.Written, c.Name) })
			lines = append(lines, a.Token.Name+" "+phrase+explain.Values(written))
		}
	}
	s.list("  ", lines)
}

// list says each line once, with the number of tokens of which it is true.
func (s *Stepper) list(indent string, lines []string) {
	times := map[string]int{}
	var distinct []string
	for _, line := range lines {
		times[line]++
		if times[line] == 1 {
			distinct = append(distinct, line)
		}
	}
	rest := len(lines)
	for _, line := range distinct[:min(len(distinct), maxLines)] {
		rest -= times[line]
		if times[line] > 1 {
			line = fmt.Sprintf("%d × %s", times[line], line)
		}
		for part := range strings.SplitSeq(line, "\n") {
			s.console.Say(indent + part)
		}
	}
	s.more(indent, rest)
}

func (s *Stepper) more(indent string, n int) {
	if n > 0 {
		s.console.Say(fmt.Sprintf("%sand %d more", indent, n))
	}
}

// explain answers "why". A name may be a transition's, a place's and a token's at once.
func (s *Stepper) explain(_ context.Context, name string) error {
	name = expr.Normal(name)
	net, marking := s.program.Net(), s.run.Marking()
	if name == "" {
		s.list("", s.prospects(marking, net.Transitions))
		return nil
	}
	var lines, known []string
	var tokens []gn.Token
	places := []string{name}
	for _, t := range net.Transitions {
		known = append(known, t.Name)
		if t.Name == name {
			lines = s.prospects(marking, []gn.Transition{t})
			places = append(places, t.Inputs()...)
		}
	}
	for _, place := range marking {
		known = append(known, place.Name)
		if place.Name == name && place.Count == 0 {
			lines = append(lines, name+" is empty")
		}
		for _, token := range place.Tokens {
			known = append(known, token.Name)
			if expr.Normal(token.Name) == name || id(token) == name || slices.Contains(places, place.Name) {
				tokens = append(tokens, token)
			}
		}
	}
	if len(lines)+len(tokens) == 0 {
		return fmt.Errorf("no transition, place or token is called %q%s", name, suggestion(name, known))
	}
	// Finding a reason takes a search of the marking, so only those shown are found.
	shown := tokens[:min(len(tokens), maxLines-len(lines))]
	for _, token := range shown {
		lines = append(lines, fmt.Sprintf("%s (%s) %s", token.Name, id(token), s.why(token)))
	}
	s.list("", lines)
	s.more("", len(tokens)-len(shown))
	return nil
}

func id(token gn.Token) string { return "#" + strconv.FormatInt(token.ID, 10) }

// prospects says of each transition whether it can fire. Those with a token in an input come first.
func (s *Stepper) prospects(marking gn.Marking, transitions []gn.Transition) []string {
	holding, waits := map[string]bool{}, map[string]string{}
	for _, place := range marking {
		holding[place.Name] = place.Count > 0
	}
	marked := func(place string) bool { return holding[place] }
	for _, wait := range s.run.Waits() {
		waits[wait.Transition] = wait.String()
	}
	var involved, idle []string
	for _, t := range transitions {
		line, waiting := waits[t.Name]
		if !waiting {
			typ, _ := t.ParseType() // Compile has accepted it
			line = t.Name + " " + explain.Prospect(typ, marked)
		}
		if slices.ContainsFunc(t.Inputs(), marked) {
			involved = append(involved, line)
		} else {
			idle = append(idle, line)
		}
	}
	return append(involved, idle...)
}

func suggestion(name string, known []string) string {
	if near := diag.Nearest(name, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}
