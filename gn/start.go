package gn

import (
	"cmp"
	"context"
	"fmt"

	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// DefaultMaxTokens is how many tokens a net may hold at once, unless RunOptions says otherwise.
const DefaultMaxTokens = 10_000_000

// RunOptions control one run. The zero value runs with seed 0 until the net ends by itself.
type RunOptions struct {
	Seed        uint64
	Replication uint64 // selects other random streams for the same seed

	Steps     *int64   // end after this step
	Until     *float64 // end at this time, instead of the clock's until
	MaxTokens int
	// Listed, if not 0, is the most tokens that a Result lists for each place. Listing a token
	// takes more memory than running it. Counts stay exact, and Run.WriteJSON lists them all.
	Listed int

	// Observe sees each step in which something happened. An error ends the run, but for ErrSeenEnough.
	Observe func(*Step) error
	// Ask answers prose predicates. Without it, a run that needs one fails.
	Ask func(Question) (bool, error)
	// Progress is called now and then, on the run's goroutine.
	Progress func(Progress)

	// Stats gathers statistics from the time Warmup after the clock's start.
	// A net whose report reads one gathers them anyway.
	Stats  bool
	Warmup float64

	// EveryStep skips no step and reuses no evaluation. The result is the same, only slower.
	EveryStep bool
}

// Progress says how far a run has come.
type Progress struct {
	Step  int64
	Time  float64
	Moves int64
}

// A Run is a net in motion. It is for one goroutine at a time.
type Run struct {
	env  expr.Env
	hand *token // the token at hand
	at   *place // and its place
	seen dependence

	step int64
	// epoch counts the steps that were not skipped. It dates writes, and results that last a firing.
	epoch   int64
	attempt int64 // changes whenever a named predicate may have another value
	turn    uint64
	lastID  int64
	live    int64
	moved   int64
	active  int64 // the last step in which a token moved or entered
	expired int64 // the last step in which a delay ended
	spins   int64 // steps taken since an entry with a finite count brought a token

	// The step under way.
	firing     []int32
	awaits     dependence // what the transition at hand will wait for
	taken      []*arc
	verdicts   []verdict
	stayed     []stayer
	moves      []move
	combined   []expr.Slot
	merging    []*place
	entering   *entry
	forced     bool // only EveryStep has the transition at hand looked at
	foreseeing bool
	settling   bool
	committed  bool
	crowded    bool

	agenda     agenda
	dueEntries []int32
	timers     timers
	pool       pool
	streams    *streams
	memos      []memo
	trace      *tracer
	stats      *collector

	places      []place
	transitions []transition
	arcs        []arc
	entries     []entry
	stop        sleeper

	prog      *Program
	options   RunOptions
	clock     clock
	maxTokens int64
	undoable  bool
	last      int64 // the last step, or never
	bound     Ending
	asked     query
	ending    Ending
	failure   error
	torn      bool // it ended half way through a step's entries

	// A view's findings; see Run.view.
	gathered [][]*token
	sorted   []bool
	lines    map[int]Value
}

// Start prepares a run. No token has entered until its first Step.
func (p *Program) Start(o RunOptions) (*Run, error) {
	r, err := p.newRun(o)
	if err != nil {
		return nil, err
	}
	for i := range r.entries {
		r.wakeEntry(&r.entries[i])
	}
	return r, nil
}

// Run runs the net to its end.
func (p *Program) Run(ctx context.Context, o RunOptions) (*Result, error) {
	r, err := p.Start(o)
	if err != nil {
		return nil, err
	}
	return r.Finish(ctx)
}

func (p *Program) newRun(o RunOptions) (*Run, error) {
	r := &Run{
		prog: p, options: o, clock: p.clock, step: -1, maxTokens: int64(cmp.Or(o.MaxTokens, DefaultMaxTokens)),
		undoable: p.callsGo || o.Ask != nil, memos: make([]memo, p.memos),
		streams: newStreams(nil, p.streams, o.Seed, o.Replication),
	}
	r.env.Host, r.env.Rand = r, r.draw
	if err := r.setBounds(); err != nil {
		return nil, err
	}
	r.link()
	if o.Observe != nil {
		r.trace = new(tracer)
	}
	if o.Stats || p.needsStats {
		r.stats = newCollector(r)
	}
	return r, nil
}

func (r *Run) setBounds() error {
	o, c := r.options, r.clock
	r.last = never
	if o.Steps != nil {
		r.last, r.bound = min(*o.Steps, never), Steps
	}
	until := cmp.Or(o.Until, r.prog.until)
	fail := func(remedy, format string, args ...any) error {
		return diag.List{&diag.Diagnostic{Message: fmt.Sprintf(format, args...), Hint: remedy}}
	}
	switch {
	case r.last < 0 || o.MaxTokens < 0 || !(o.Warmup >= 0):
		return fail("", "the steps, the limit on tokens and the warm-up cannot be negative")
	case until == nil:
		return nil
	case !(*until >= c.start):
		return fail("", "the run would end at %v, before the clock starts at %v", *until, c.start)
	case c.checkTime(*until) != nil:
		return fail(tickRemedy, "%v", c.checkTime(*until))
	case o.Warmup > 0 && c.start+o.Warmup >= *until:
		return fail("shorten the warm-up, or run for longer", "a warm-up of %v leaves nothing of a run that ends at %v", o.Warmup, *until)
	}
	if last := c.lastStep(*until); last <= r.last {
		r.last, r.bound = last, Until
	}
	return nil
}

// link builds the run's own places, arcs, transitions and entries, joined by pointers.
func (r *Run) link() {
	p := r.prog
	r.places, r.transitions = make([]place, len(p.places)), make([]transition, len(p.transitions))
	r.arcs, r.entries = make([]arc, len(p.arcs)), make([]entry, len(p.entries))
	r.agenda = newAgenda(len(p.transitions))
	for i, def := range p.arcs {
		r.arcs[i] = arc{arcDef: def, source: &r.places[def.from], target: &r.places[def.to], limit: def.capacity}
	}
	for i, def := range p.places {
		l := &r.places[i]
		*l = place{placeDef: def, room: def.capacity, row: r.arcs[def.firstArc:def.endArc], slow: def.merge || def.sink || def.peeked}
		if def.reader != none {
			l.to = &r.transitions[def.reader]
		}
		if def.writer != none {
			l.from = &r.transitions[def.writer]
		}
	}
	inputs := make([]*place, 0, len(p.places))
	for i, def := range p.transitions {
		t := &r.transitions[i]
		if len(def.rows) >= wideRows && !def.Join {
			t.wide = &wide{lanes: newAgenda(len(def.rows))}
		}
		for lane, row := range def.rows {
			l := &r.places[row]
			l.lane, l.slow, inputs = lane, l.slow || t.wide != nil, append(inputs, l)
		}
		t.transitionDef, t.inputs = def, inputs[len(inputs)-len(def.rows):]
		r.newSleeper(&t.sleeper, aTransition, def.index, def.watched)
		t.quick = !def.gated && !def.draws && !def.Join
		if def.Join {
			t.join = newJoin(t)
		}
	}
	for i, def := range p.entries {
		e := &r.entries[i]
		*e = entry{entryDef: def, target: &r.places[def.place], due: def.first}
		var watched []int32
		if def.when != nil {
			watched = append(watched, def.when.watched...)
		}
		if e.target.capacity != unlimited {
			watched = append(watched, def.place)
		}
		r.newSleeper(&e.sleeper, anEntry, int32(i), watched)
	}
	if p.stop != nil {
		r.newSleeper(&r.stop, theStop, 0, p.stop.watched)
		r.stop.outdated = true
	}
}
