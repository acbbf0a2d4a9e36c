package engine

import "gnrun/gn/internal/compile"

// migrate adapts a run that was saved under one form of a net to another. Places, arcs, characteristics
// and random streams are stored by name, so only the entries need matching.
func (s *savedRun) migrate(from, to *compile.Program) {
	saved := map[string]savedEntry{}
	for i, label := range from.Net.EntryLabels() {
		saved[label] = s.Entries[i]
	}
	s.Entries = s.Entries[:0]
	for i, label := range to.Net.EntryLabels() {
		e, ok := saved[label]
		if !ok {
			e.Due = to.Entries[i].First
			if def := &to.Entries[i]; e.Due <= s.Step && def.Count != compile.Unlimited {
				e.Brought = def.Count // the run is past the start that these tokens were for
			}
		}
		s.Entries = append(s.Entries, e)
	}
}

// upgrade fills in what version 1 left out. It knew no exact time, so its tick was the file's or 1.
func (s *savedRun) upgrade(form *compile.Program) {
	s.Tick = form.StatedTick()
	for name, p := range s.Places {
		p.Stats.Changed = float64(p.Stats.Since)
		s.Places[name] = p
	}
}
