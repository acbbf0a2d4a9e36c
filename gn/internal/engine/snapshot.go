package engine

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/stats"
	"gnrun/internal/expr"
)

// A snapshot is a line that gives its version, then a gzip stream (which has a checksum) of gob
// values: a savedRun, then savedBatches until one is Last. It holds only what the net means by its
// state, by name, and nothing that the engine caches or numbers for itself.
const (
	snapshotVersion = 2
	snapshotHeader  = "gnrun snapshot %d\n"
	batchSize       = 4096
)

type savedRun struct {
	Net               [sha256.Size]byte
	Seed, Replication uint64
	Tick              float64 // which gives the moments below their meaning; see compile.Clock
	Steps             int64   // with exact time
	StopDrew          bool
	Step, Active      int64 // the present moment, and the last with a move
	Expired           int64
	Epoch, Spins      int64
	LastID, Moves     int64
	Stopped           bool
	Chars, Names      []string // what the numbers in a savedToken stand for
	Places            map[string]savedPlace
	Transitions       map[string]savedTransition
	Entries           []savedEntry
	Streams           map[string][]byte
	Draws             []string
	Resources         map[string]savedResource
	StatsFrom         int64
	HasStats          bool
}

type savedPlace struct {
	Entered, Left int64
	Rounding      rounding
	Arcs          map[string]savedArc // by output
	Stats         stats.Tally
}

type savedArc struct{ Crossed, Spare int64 } // Spare is the capacity left in this activation

type savedTransition struct{ Activation, Firings int64 }

type savedEntry struct {
	Due, Brought, Coming int64
	Rate, Event          float64
	Rounding             rounding
}

type savedResource struct {
	Stats stats.Tally
	Pools []savedPool
}

type savedPool struct {
	Index savedIndex
	Stats stats.Tally
}

// A savedIndex is the index of a pool.
type savedIndex struct {
	Kind   string // number, text or none
	Number float64
	Text   string
}

func saveIndex(index expr.Value) savedIndex {
	if x, ok := index.Number(); ok {
		return savedIndex{Kind: "number", Number: x}
	}
	if text, ok := index.Text(); ok {
		return savedIndex{Kind: "text", Text: text}
	}
	return savedIndex{Kind: "none"}
}

func (s savedIndex) value() expr.Value {
	switch s.Kind {
	case "number":
		return expr.Number(s.Number)
	case "text":
		return expr.Text(s.Text)
	}
	return expr.Missing
}

// A savedBatch has some of one place's tokens, in order, and the values that they are first to use.
type savedBatch struct {
	Place  string
	Values []savedValue
	Tokens []savedToken
	Last   bool
}

type savedToken struct {
	ID, Came, Ready int64
	Name            int32
	Priority        float64
	Chars           []savedChar
	Order           float64
	Born            int64
	Holds           []savedHold
	Draws           []savedDraw
}

type savedHold struct {
	Resource string
	Index    savedIndex
	Units    int64
}

type savedDraw struct {
	Draw    int32 // in savedRun.Draws
	Value   savedRef
	Lasting bool
}

type savedChar struct {
	Char    int
	Past    bool // the value is the characteristic's history
	Value   savedRef
	Written int64
}

// Snapshot is gn.Run.Snapshot.
func (r *Run) Snapshot(w io.Writer) error {
	if r.failure != nil || r.midStep {
		return errors.New("the run stopped half way through a step, so it cannot be saved")
	}
	if _, err := fmt.Fprintf(w, snapshotHeader, snapshotVersion); err != nil {
		return err
	}
	zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	out := gob.NewEncoder(zip)
	if err := out.Encode(r.saved()); err != nil {
		return err
	}
	owners := map[int]int{} // the characteristic that each history belongs to
	for id, c := range r.prog.Chars {
		owners[c.HistoryID] = id
	}
	view, values := r.view(r.prog.Layout), valueSaver{numbers: map[any]int{}}
	for i := range r.places {
		for tokens := range slices.Chunk(view.contents(&r.places[i]), batchSize) {
			batch := savedBatch{Place: r.places[i].Def.Name}
			for _, t := range tokens {
				batch.Tokens = append(batch.Tokens, r.savedToken(t, owners, &values))
			}
			batch.Values, values.pending = values.pending, nil
			if values.err != nil {
				return fmt.Errorf("a token in %s cannot be saved: %w", batch.Place, values.err)
			}
			if err := out.Encode(batch); err != nil {
				return err
			}
		}
	}
	if err := out.Encode(savedBatch{Last: true}); err != nil {
		return err
	}
	return zip.Close()
}

func (r *Run) saved() *savedRun {
	s := &savedRun{
		Net: r.prog.Fingerprint(), Seed: r.options.Seed, Replication: r.options.Replication,
		Step: r.now, Active: r.lastActive, Expired: r.lastExpiry, Epoch: r.epoch, Spins: r.openSteps, LastID: r.lastID, Moves: r.moved,
		Tick: r.clock.Tick, Steps: r.steps, StopDrew: r.stopDrew, Draws: r.prog.Draws, Resources: map[string]savedResource{},
		Stopped: r.ending == Condition, Names: r.prog.Names, HasStats: r.stats != nil,
		Places: map[string]savedPlace{}, Transitions: map[string]savedTransition{}, Streams: map[string][]byte{},
	}
	gathered := r.stats
	if gathered == nil {
		gathered = newCollector(r)
	}
	s.StatsFrom = gathered.From
	for _, c := range r.prog.Chars {
		s.Chars = append(s.Chars, c.Name)
	}
	for i := range r.places {
		p := &r.places[i]
		saved := savedPlace{p.entered, p.left, p.rounding, map[string]savedArc{}, gathered.Places[i]}
		for k := range p.row {
			saved.Arcs[p.row[k].target.Def.Name] = savedArc{p.row[k].crossed, p.row[k].limit - p.row[k].crossed}
		}
		s.Places[p.Def.Name] = saved
	}
	for i := range r.transitions {
		s.Transitions[r.transitions[i].Def.Name] = savedTransition{r.transitions[i].activation, gathered.Firings[i]}
	}
	for i := range r.entries {
		e := &r.entries[i]
		s.Entries = append(s.Entries, savedEntry{e.due, e.brought, e.coming, e.rate, e.event, e.rounding})
	}
	for i := range r.resources {
		saved := savedResource{Stats: r.resources[i].tally}
		for _, p := range r.resources[i].pools {
			saved.Pools = append(saved.Pools, savedPool{saveIndex(p.index), p.tally})
		}
		s.Resources[r.resources[i].Name] = saved
	}
	for i, label := range r.prog.Streams {
		if state := &r.streams.states[i]; state.saved != 0 {
			s.Streams[label], _ = state.pcg.MarshalBinary()
		}
	}
	return s
}

func (r *Run) savedToken(t *token, owners map[int]int, values *valueSaver) savedToken {
	s := savedToken{ID: t.id, Came: t.arrived, Ready: t.due, Name: t.name, Priority: r.priority(t)}
	if v := t.visit; v != nil {
		s.Order, s.Born = v.order, v.born
		for _, c := range v.holds {
			s.Holds = append(s.Holds, savedHold{c.pool.resource.Name, saveIndex(c.pool.index), c.units})
		}
		for _, d := range v.draws {
			if d.lasting || v.redraw == 0 {
				s.Draws = append(s.Draws, savedDraw{d.number, values.ref(d.value), d.lasting})
			}
		}
	}
	for i := range t.chars {
		c := savedChar{Char: t.chars[i].ID(), Value: values.ref(t.chars[i].Value), Written: t.chars[i].Written()}
		if owner, ok := owners[c.Char]; ok {
			c.Char, c.Past = owner, true
		}
		s.Chars = append(s.Chars, c)
	}
	return s
}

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
