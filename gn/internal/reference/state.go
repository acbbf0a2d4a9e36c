package reference

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/gn/internal/netdef"
	"gnrun/internal/expr"
)

// A State is everything about a run between two steps. Nothing changes one once it is returned,
// so a search may take several next steps from the same State.
type State struct {
	Step        int64
	Stopped     bool // the net's stop holds
	Moves       int
	Places      map[string]Place
	Entries     []Entry
	Activations map[string]int64    // of each transition, the one in which it last fired
	Used        map[Arc]int         // how many tokens have crossed in that activation
	Streams     map[string]rand.PCG // by label, those that have been drawn from
	Serials     int64               // how many have been given out
}

// A Place is the contents of a place.
type Place struct {
	Tokens  []Token // by priority, then arrival
	Entered int
}

// A Token is a token in a place.
type Token struct {
	Name     string
	Priority float64
	Chars    map[string]Char
	Arrived  int64 // the step in which it came
	Ready    int64 // the first step in which it may leave
	Serial   int64 // tells it from the other tokens in the marking
}

// A Char is a characteristic of a token.
type Char struct {
	History []expr.Value // every value that it has had, oldest first
	Written int64        // the step of the latest
}

// An Entry says how far an entry has come.
type Entry struct {
	Brought int
	Due     int64 // the step of its next token
}

// An Arc leads from an input of a transition to an output.
type Arc struct{ From, To string }

// Value returns the present value.
func (c Char) Value() expr.Value { return c.History[len(c.History)-1] }

func (c Char) with(v expr.Value, step int64) Char {
	return Char{slices.Concat(c.History, []expr.Value{v}), step}
}

func (t Token) need(name string) expr.Value {
	c, ok := t.Chars[name]
	if !ok {
		fail("the token %s has no characteristic %q", t.Name, name)
	}
	return c.Value()
}

// A Stepper takes the steps of one net, which must be one that compiles.
type Stepper struct {
	Net               *netdef.Net
	Seed, Replication uint64
	Funcs             []netdef.Func
	Ask               func(predicate string, step int64) bool // answers prose predicates

	// The net, by name.
	params      expr.Constants
	places      map[string]netdef.Place
	writers     map[string]string // the transition that feeds each place
	tokenNames  []string
	entryLabels []string
}

// New returns a stepper for a net whose parameters have these final values.
func New(net *netdef.Net, params []expr.Field) *Stepper {
	n := &Stepper{
		Net: net, params: expr.Constants{}, places: map[string]netdef.Place{},
		writers: map[string]string{}, tokenNames: net.TokenNames(), entryLabels: net.EntryLabels(),
	}
	for _, p := range params {
		n.params[p.Name] = p.Value
	}
	for _, p := range net.AllPlaces() {
		n.places[p.Name] = p
	}
	for _, t := range net.Transitions {
		for _, output := range t.Columns() {
			n.writers[output] = t.Name
		}
	}
	return n
}

// Start returns the state before step 0.
func (n *Stepper) Start() State {
	s := State{
		Step: -1, Places: map[string]Place{}, Activations: map[string]int64{},
		Used: map[Arc]int{}, Streams: map[string]rand.PCG{},
	}
	for _, e := range n.Net.Tokens {
		s.Entries = append(s.Entries, Entry{Due: n.stepAt(n.constant(e.At, n.start()))})
	}
	return s
}

// newStep copies a state for a step to work on. Tokens are shared, as a step changes only copies of them.
func (n *Stepper) newStep(s State) *step {
	s.Places = maps.Clone(s.Places)
	s.Entries = slices.Clone(s.Entries)
	s.Activations = maps.Clone(s.Activations)
	s.Used = maps.Clone(s.Used)
	s.Streams = maps.Clone(s.Streams)
	return &step{
		Stepper: n, State: s, left: map[int64]bool{}, crossed: map[Arc]int{}, roomUsed: map[string]int{},
		answers: map[question]bool{}, actions: map[string][]result{},
	}
}

// The rest of this file is "Time" in the manual.

// never stands for a step that no run reaches.
const never = 1 << 61

func (n *Stepper) start() float64 { return n.constant(n.Net.Clock.Start, 0) }

func (n *Stepper) tick() float64 { return n.constant(n.Net.Clock.Tick, 1) }

// time rounds the product before adding, so that no processor fuses the two operations.
func (n *Stepper) time(step int64) float64 { return n.start() + float64(float64(step)*n.tick()) }

// stepAt returns the step of a time.
func (n *Stepper) stepAt(t float64) int64 {
	return int64(min(max(0, math.Ceil((t-n.start())/n.tick()-1e-9)), never))
}

// steps returns how many steps a duration takes.
func (n *Stepper) steps(d float64) int64 {
	if d < 0 || !n.Net.Clock.Tick.Given() && math.Abs(d-math.Round(d)) > 1e-9 {
		fail("the duration %v is negative, or not whole in a net with no tick", d)
	}
	return int64(min(max(1, math.Ceil(d/n.tick()-1e-9)), never))
}

// LastStep returns the last step that the clock's until allows.
func (n *Stepper) LastStep() int64 {
	until := n.constant(n.Net.Clock.Until, math.Inf(1))
	return int64(min(math.Floor((until-n.start())/n.tick()+1e-9), never))
}
