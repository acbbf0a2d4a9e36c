package gn

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

// A snapshot is a line that gives its version, then a gzip stream (which has a checksum) of gob
// values: a savedRun, then savedBatches until one is Last. It holds only what the net means by its
// state, by name, and nothing that the engine caches or numbers for itself.
const (
	snapshotVersion = 1
	snapshotHeader  = "gnrun snapshot %d\n"
	batchSize       = 4096
)

type savedRun struct {
	Net               [sha256.Size]byte
	Seed, Replication uint64
	Step, Active      int64
	Expired           int64
	Epoch, Spins      int64
	LastID, Moves     int64
	Stopped           bool
	Chars, Names      []string // what the numbers in a savedToken stand for
	Places            map[string]savedPlace
	Transitions       map[string]savedTransition
	Entries           []savedEntry
	Streams           map[string][]byte
	StatsFrom         int64
	HasStats          bool
}

type savedPlace struct {
	Entered, Left int64
	Rounding      rounding
	Arcs          map[string]savedArc // by output
	Stats         placeTally
}

type savedArc struct{ Crossed, Spare int64 } // Spare is the capacity left in this activation

type savedTransition struct{ Activation, Firings int64 }

type savedEntry struct {
	Due, Brought int64
	Rounding     rounding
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
}

type savedChar struct {
	Char    int
	Past    bool // the value is the characteristic's history
	Value   savedRef
	Written int64
}

// Snapshot writes the run as it stands between steps, for Program.Resume.
func (r *Run) Snapshot(w io.Writer) error {
	if r.failure != nil || r.torn {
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
	owners := map[int]int{} // of each companion
	for id, c := range r.prog.chars {
		owners[c.past] = id
	}
	view, values := r.view(r.prog.layout), valueSaver{numbers: map[any]int{}}
	for i := range r.places {
		for tokens := view.contents(&r.places[i]); len(tokens) > 0; tokens = tokens[min(batchSize, len(tokens)):] {
			batch := savedBatch{Place: r.places[i].Name}
			for _, t := range tokens[:min(batchSize, len(tokens))] {
				batch.Tokens = append(batch.Tokens, r.savedToken(t, owners, &values))
			}
			if batch.Values, values.pending = values.pending, nil; values.err != nil {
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
		Net: r.prog.fingerprint(), Seed: r.options.Seed, Replication: r.options.Replication,
		Step: r.step, Active: r.active, Expired: r.expired, Epoch: r.epoch, Spins: r.spins, LastID: r.lastID, Moves: r.moved,
		Stopped: r.ending == Condition, Names: r.prog.names, HasStats: r.stats != nil,
		Places: map[string]savedPlace{}, Transitions: map[string]savedTransition{}, Streams: map[string][]byte{},
	}
	stats := r.stats
	if stats == nil {
		stats = newCollector(r)
	}
	s.StatsFrom = stats.From
	for _, c := range r.prog.chars {
		s.Chars = append(s.Chars, c.name)
	}
	for i := range r.places {
		p := &r.places[i]
		saved := savedPlace{p.entered, p.left, p.rounding, map[string]savedArc{}, stats.Places[i]}
		for k := range p.row {
			saved.Arcs[p.row[k].target.Name] = savedArc{p.row[k].crossed, p.row[k].limit - p.row[k].crossed}
		}
		s.Places[p.Name] = saved
	}
	for i := range r.transitions {
		s.Transitions[r.transitions[i].Name] = savedTransition{r.transitions[i].activation, stats.Firings[i]}
	}
	for i := range r.entries {
		s.Entries = append(s.Entries, savedEntry{r.entries[i].due, r.entries[i].brought, r.entries[i].rounding})
	}
	for i, label := range r.prog.streams {
		if state := &r.streams.states[i]; state.saved != 0 {
			s.Streams[label], _ = state.pcg.MarshalBinary()
		}
	}
	return s
}

func (r *Run) savedToken(t *token, owners map[int]int, values *valueSaver) savedToken {
	s := savedToken{ID: t.id, Came: t.came, Name: t.name, Priority: r.prog.priorities[t.key>>rankShift]}
	if t.delayed {
		s.Ready = t.due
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

// Resume continues a run from a snapshot of the same net with the same parameters. The seed,
// replication and warm-up are the snapshot's, and the rest is o's. Bounds count from the first start.
func (p *Program) Resume(from io.Reader, o RunOptions) (*Run, error) {
	in := bufio.NewReader(from)
	header, _ := in.ReadSlice('\n')
	var version int
	if _, err := fmt.Sscanf(string(header), snapshotHeader, &version); err != nil {
		return nil, errors.New("this is not a gnrun snapshot")
	}
	if version != snapshotVersion {
		return nil, fmt.Errorf("the snapshot has format version %d, and this gnrun reads version %d; use a newer gnrun", version, snapshotVersion)
	}
	zip, err := gzip.NewReader(in)
	if err != nil {
		return nil, errDamaged
	}
	decoder := gob.NewDecoder(zip)
	r, err := p.restore(decoder, o)
	// Damage may look like any other fault until the checksum, at the end, has been read.
	if _, unread := io.Copy(io.Discard, zip); unread != nil {
		return nil, errDamaged
	}
	return r, err
}

func (p *Program) restore(in *gob.Decoder, o RunOptions) (*Run, error) {
	var s savedRun
	switch {
	case in.Decode(&s) != nil:
		return nil, errDamaged
	case s.Net != p.fingerprint():
		return nil, errors.New("the snapshot is of a different net, or of this one with other parameters; resume with the same file and settings")
	case len(s.Entries) != len(p.entries) || s.Step < -1 || s.Step > never:
		return nil, errDamaged
	case (o.Stats || p.needsStats) && !s.HasStats:
		return nil, errors.New("the saved run gathered no statistics; resume without them, or start again with them")
	}
	o.Seed, o.Replication, o.Stats = s.Seed, s.Replication, s.HasStats
	r, err := p.Start(o)
	if err != nil {
		return nil, err
	}
	if err := r.restoreCounters(&s); err != nil {
		return nil, err
	}
	values := valueLoader{loaders: p.options.Library.Loaders}
	for batch := (savedBatch{}); !batch.Last; {
		if batch = (savedBatch{}); in.Decode(&batch) != nil {
			return nil, errDamaged
		}
		if err := values.load(batch.Values); err != nil {
			return nil, err
		}
		if r.env.Try(func() { err = r.restoreTokens(&s, &batch, &values) }) != nil {
			return nil, errDamaged
		} else if err != nil {
			return nil, err
		}
	}
	if s.Stopped {
		r.ending = Condition
	}
	return r, nil
}

func (r *Run) restoreCounters(s *savedRun) error {
	r.step, r.active, r.epoch, r.spins, r.lastID, r.moved = s.Step, s.Active, s.Epoch, s.Spins, s.LastID, s.Moves
	if r.expired = s.Expired; r.stats != nil {
		r.stats.From = s.StatsFrom
	}
	for i := range r.places {
		p, saved := &r.places[i], s.Places[r.places[i].Name]
		p.entered, p.left, p.rounding = saved.Entered, saved.Left, saved.Rounding
		for k := range p.row {
			a := saved.Arcs[p.row[k].target.Name]
			p.row[k].crossed, p.row[k].limit = a.Crossed, a.Crossed+a.Spare
		}
		if r.stats != nil {
			r.stats.Places[i] = saved.Stats
		}
	}
	for i := range r.transitions {
		saved := s.Transitions[r.transitions[i].Name]
		if r.transitions[i].activation = saved.Activation; r.stats != nil {
			r.stats.Firings[i] = saved.Firings
		}
	}
	for i, saved := range s.Entries {
		if saved.Brought < 0 {
			return errDamaged
		}
		r.entries[i].due, r.entries[i].brought, r.entries[i].rounding = saved.Due, saved.Brought, saved.Rounding
	}
	for i, label := range r.prog.streams {
		if data, ok := s.Streams[label]; ok {
			if r.streams.states[i].saved = -1; r.streams.states[i].pcg.UnmarshalBinary(data) != nil {
				return errDamaged
			}
		}
	}
	return nil
}

func (r *Run) restoreTokens(s *savedRun, batch *savedBatch, values *valueLoader) error {
	index, ok := r.prog.placeIndex[batch.Place]
	for _, saved := range batch.Tokens {
		rank, known := r.prog.rank(saved.Priority)
		if !ok || !known || uint(saved.Name) >= uint(len(s.Names)) {
			return errDamaged
		}
		t := r.pool.get(len(saved.Chars))
		t.key, t.id, t.name, t.due = rank, saved.ID, r.prog.nameIndex[s.Names[saved.Name]], saved.Ready
		for _, c := range saved.Chars {
			v, ok := values.get(c.Value)
			if _, isPast := v.Opaque().(*past); !ok || isPast != c.Past || uint(c.Char) >= uint(len(s.Chars)) {
				return errDamaged
			}
			id, ok := r.prog.charIndex[s.Chars[c.Char]]
			if ok && c.Past {
				id = r.prog.chars[id].past
			}
			if ok && id != none {
				t.chars.Put(id, v, c.Written)
			}
		}
		p := &r.places[index]
		r.live++
		r.admit(p, t)
		r.changed(p)
		t.came = saved.Came
	}
	return nil
}
