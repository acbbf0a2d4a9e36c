package play

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"gnrun/gn"
	"gnrun/gn/explain"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// maxLines keeps a step with a crowd of tokens on one screen.
const maxLines = 20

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
			lines = append(lines, route.Name+" "+s.narrator.Route(&f.Routes[i]))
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

func (s *Stepper) list(indent string, lines []string) {
	for _, line := range lines[:min(len(lines), maxLines)] {
		s.console.Say(indent + line)
	}
	if len(lines) > maxLines {
		s.console.Say(fmt.Sprintf("%sand %d more", indent, len(lines)-maxLines))
	}
}

// explain answers "why". A name may be a transition's, a place's and a token's at once.
func (s *Stepper) explain(_ context.Context, name string) error {
	name = expr.Normal(name)
	net, marking := s.program.Net(), s.run.Marking()
	prospects := s.prospects(marking)
	if name == "" {
		s.list("", prospects)
		return nil
	}
	var lines, known []string
	places := []string{name}
	for i, t := range net.Transitions {
		if known = append(known, t.Name); t.Name == name {
			lines, places = append(lines, prospects[i]), append(places, t.Inputs()...)
		}
	}
	for _, place := range marking {
		if known = append(known, place.Name); place.Name == name && place.Count == 0 {
			lines = append(lines, name+" is empty")
		}
		for _, token := range place.Tokens {
			id := "#" + strconv.FormatInt(token.ID, 10)
			if known = append(known, token.Name); expr.Normal(token.Name) == name || id == name || slices.Contains(places, place.Name) {
				lines = append(lines, fmt.Sprintf("%s (%s) %s", token.Name, id, s.why(token)))
			}
		}
	}
	if len(lines) == 0 {
		return fmt.Errorf("no transition, place or token is called %q%s", name, suggestion(name, known))
	}
	s.list("", lines)
	return nil
}

// prospects has a sentence for each transition.
func (s *Stepper) prospects(marking gn.Marking) []string {
	holding, waits := map[string]bool{}, map[string]string{}
	for _, place := range marking {
		holding[place.Name] = place.Count > 0
	}
	for _, wait := range s.run.Waits() {
		waits[wait.Transition] = wait.String()
	}
	var lines []string
	for _, t := range s.program.Net().Transitions {
		line, waiting := waits[t.Name]
		if !waiting {
			typ, _ := t.ParseType() // Compile has accepted it
			line = t.Name + " " + explain.Prospect(typ, func(place string) bool { return holding[place] })
		}
		lines = append(lines, line)
	}
	return lines
}

func suggestion(name string, known []string) string {
	if near := diag.Nearest(name, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}
