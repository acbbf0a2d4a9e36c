package engine

import (
	"bufio"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"

	"gnrun/gn/internal/compile"
)

var errDamaged = errors.New("the snapshot is damaged; start the run again, or use an earlier one")

// Resume continues a run from a snapshot of the same net with the same parameters.
func Resume(p *compile.Program, from io.Reader, o Options) (*Run, error) {
	in := bufio.NewReader(from)
	header, _ := in.ReadSlice('\n')
	var version int
	if _, err := fmt.Sscanf(string(header), snapshotHeader, &version); err != nil {
		return nil, errors.New("this is not a gnrun snapshot")
	}
	if version < 1 || version > snapshotVersion {
		return nil, fmt.Errorf("the snapshot has format version %d, and this gnrun reads up to version %d; use a newer gnrun", version, snapshotVersion)
	}
	zip, err := gzip.NewReader(in)
	if err != nil {
		return nil, errDamaged
	}
	decoder := gob.NewDecoder(zip)
	r, err := restore(p, decoder, version, o)
	// Damage may look like any other fault until the checksum, at the end, has been read.
	if _, unread := io.Copy(io.Discard, zip); unread != nil {
		return nil, errDamaged
	}
	return r, err
}

func restore(p *compile.Program, in *gob.Decoder, version int, o Options) (*Run, error) {
	var s savedRun
	if in.Decode(&s) != nil {
		return nil, errDamaged
	}
	form := p.Form(s.Net)
	switch {
	case form == nil:
		return nil, errors.New("the snapshot is of a different net, or of this one with other parameters; resume with the same file and settings")
	case len(s.Entries) != len(form.Net.Tokens) || s.Step < -1 || s.Step > compile.Never:
		return nil, errDamaged
	case (o.Stats || p.NeedsStats) && !s.HasStats:
		return nil, errors.New("the saved run gathered no statistics; resume without them, or start again with them")
	}
	if version == 1 {
		s.upgrade(form)
	}
	if !(s.Tick >= 0) {
		return nil, errDamaged
	}
	p, err := p.WithTick(s.Tick)
	if err != nil {
		return nil, err
	}
	s.migrate(form, p)
	o.Seed, o.Replication, o.Stats = s.Seed, s.Replication, s.HasStats
	r, err := Start(p, o)
	if err != nil {
		return nil, err
	}
	if err := r.restoreCounters(&s); err != nil {
		return nil, err
	}
	values := valueLoader{loaders: p.Options.Library.Loaders}
	for last := false; !last; {
		var batch savedBatch
		if in.Decode(&batch) != nil {
			return nil, errDamaged
		}
		if err := values.load(batch.Values); err != nil {
			return nil, err
		}
		if r.env.Try(func() { err = r.restoreTokens(&s, &batch, &values) }) != nil {
			return nil, errDamaged
		}
		if err != nil {
			return nil, err
		}
		last = batch.Last
	}
	r.renewAllowance()
	if s.Stopped {
		r.ending = Condition
	}
	return r, nil
}

func (r *Run) restoreCounters(s *savedRun) error {
	r.now, r.lastActive, r.epoch, r.openSteps, r.lastID, r.moved = s.Step, s.Active, s.Epoch, s.Spins, s.LastID, s.Moves
	r.lastExpiry, r.stopDrew = s.Expired, s.StopDrew
	if r.exact {
		r.steps = s.Steps
	}
	if r.stats != nil {
		r.stats.From, r.stats.from = s.StatsFrom, r.clock.Position(s.StatsFrom)
	}
	for i := range r.resources {
		res := &r.resources[i]
		res.tally = s.Resources[res.Name].Stats
		for _, saved := range s.Resources[res.Name].Pools {
			res.pool(saved.Index.value()).tally = saved.Stats
		}
	}
	for i := range r.places {
		p, saved := &r.places[i], s.Places[r.places[i].Def.Name]
		p.entered, p.left, p.rounding = saved.Entered, saved.Left, saved.Rounding
		for k := range p.row {
			if a, ok := saved.Arcs[p.row[k].target.Def.Name]; ok {
				p.row[k].crossed, p.row[k].limit = a.Crossed, a.Crossed+a.Spare
			}
		}
		if r.stats != nil {
			r.stats.Places[i] = saved.Stats
		}
	}
	for i := range r.transitions {
		saved := s.Transitions[r.transitions[i].Def.Name]
		r.transitions[i].activation = saved.Activation
		if r.stats != nil {
			r.stats.Firings[i] = saved.Firings
		}
	}
	for i, saved := range s.Entries {
		if saved.Brought < 0 || saved.Coming < 0 {
			return errDamaged
		}
		e := &r.entries[i]
		e.due, e.brought, e.coming, e.rate, e.event, e.rounding = saved.Due, saved.Brought, saved.Coming, saved.Rate, saved.Event, saved.Rounding
	}
	for i, label := range r.prog.Streams {
		if data, ok := s.Streams[label]; ok {
			r.streams.states[i].saved = -1
			if r.streams.states[i].pcg.UnmarshalBinary(data) != nil {
				return errDamaged
			}
		}
	}
	return nil
}

func (r *Run) restoreTokens(s *savedRun, batch *savedBatch, values *valueLoader) error {
	index, ok := r.prog.PlaceIndex[batch.Place]
	for _, saved := range batch.Tokens {
		rank, known := r.prog.Rank(saved.Priority)
		if uint(saved.Name) >= uint(len(s.Names)) {
			return errDamaged
		}
		name, named := r.prog.NameIndex[s.Names[saved.Name]]
		if !ok || !known || !named {
			return fmt.Errorf("the net no longer has the place, name or priority of the token %s in %s", s.Names[saved.Name], batch.Place)
		}
		t := r.tokens.get(len(saved.Chars))
		t.rank, t.id, t.name, t.due = rank, saved.ID, name, saved.Ready
		for _, c := range saved.Chars {
			v, ok := values.get(c.Value)
			if _, isPast := v.Opaque().(*history); !ok || isPast != c.Past || uint(c.Char) >= uint(len(s.Chars)) {
				return errDamaged
			}
			id, ok := r.prog.CharIndex[s.Chars[c.Char]]
			if ok && c.Past {
				id = r.prog.Chars[id].HistoryID
			}
			if ok && id != compile.None {
				t.chars.Put(id, v, c.Written)
			}
		}
		p := &r.places[index]
		if saved.Born != 0 || saved.Draws != nil || p.sorted() {
			if err := r.restoreVisit(t.visiting(), &saved, s.Draws, values); err != nil {
				return err
			}
		}
		r.tokenCount++
		r.admit(p, t)
		r.changed(p)
		t.arrived = saved.Came
	}
	return nil
}

func (r *Run) restoreVisit(v *visit, saved *savedToken, labels []string, values *valueLoader) error {
	v.order, v.born = saved.Order, saved.Born
	for _, held := range saved.Holds {
		if i, ok := r.prog.ResourceIndex[held.Resource]; ok {
			p := r.resources[i].pool(held.Index.value())
			p.used += held.Units
			p.resource.used += held.Units
			v.holds = append(v.holds, claim{p, held.Units})
		}
	}
	for _, d := range saved.Draws {
		value, ok := values.get(d.Value)
		if !ok || uint(d.Draw) >= uint(len(labels)) {
			return errDamaged
		}
		if number := slices.Index(r.prog.Draws, labels[d.Draw]); number >= 0 {
			v.draws = append(v.draws, keptDraw{value: value, number: int32(number), lasting: d.Lasting})
		}
	}
	return nil
}
