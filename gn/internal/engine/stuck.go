package engine

import (
	"fmt"
	"slices"
)

// stranded says which tokens are stuck, and why. In a quiet net that is all that a transition could take,
// but for stocks and shared tokens. At a last time, it is those that can never move. r must be a view.
func (r *Run) stranded() (sentences []string) {
	if r.ending != Quiet && r.ending != Until {
		return nil
	}
	var stalled [][]*stall
	if r.ending == Until {
		stalled = r.findDeadlock()
	}
	marked := func(name string) bool { return r.places[r.prog.PlaceIndex[name]].ready > 0 }
	waits := map[*transition]string{}
	for i := range r.places {
		p, t := &r.places[i], r.places[i].reader
		if t == nil || p.ready == 0 || p.Merge || p.Own != nil {
			continue
		}
		var tokens []*token
		var why string
		if r.ending == Until {
			tokens, why = stillStalled(stalled[i])
		} else {
			if waits[t] == "" {
				waits[t] = r.waitOf(t, marked)
			}
			tokens, why = r.contents(p), waits[t]
		}
		if len(tokens) == 0 {
			continue
		}
		var names []string
		for _, tok := range tokens[:min(len(tokens), 4)] {
			names = append(names, fmt.Sprint(r.prog.Names[tok.name], "#", tok.id))
		}
		subject := names[0] + " is"
		if len(tokens) > 1 {
			subject = fmt.Sprintf("%d tokens (%s) are", len(tokens), some(names, ", "))
		}
		sentences = append(sentences, fmt.Sprintf("%s stuck in %s: %s %s", subject, p.Def.Name, t.Def.Name, why))
	}
	return sentences
}

func stillStalled(stalls []*stall) (tokens []*token, why string) {
	var causes []demand
	for _, s := range stalls {
		if s.freed {
			continue
		}
		tokens = append(tokens, s.token)
		if len(causes) < 4 && !slices.Contains(causes, s.cause) {
			causes = append(causes, s.cause)
		}
	}
	var reasons []string
	for _, cause := range causes {
		reasons = append(reasons, cause.String())
	}
	return tokens, some(reasons, ", or ")
}
