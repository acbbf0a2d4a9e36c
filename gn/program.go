package gn

import (
	"gnrun/internal/expr"
)

// A Program is a checked net with its names resolved and its expressions compiled.
// It never changes, so any number of runs may share it.
type Program struct {
	net     *Net
	options Options
	symbols
	clock       clock
	until       *float64
	places      []placeDef
	transitions []transitionDef // by priority, then file order
	arcs        []arcDef        // row by row, each in the order in which its cells are tried
	entries     []entryDef
	stop        *condition
	report      []reportLine
	names       []string  // of tokens
	priorities  []float64 // of tokens, highest first
	layout
	needsStats bool
	callsGo    bool // a step may be cancelled half way, so it must be undoable
}

// symbols are the names that expressions may use.
type symbols struct {
	params          []Field
	paramIndex      map[string]int
	predicates      map[string]*Predicate
	chars           []charDef
	charIndex       map[string]int
	placeIndex      map[string]int32
	transitionIndex map[string]int32
	nameIndex       map[string]int32
	funcs           map[string]*expr.Func
}

// layout is the working memory that compiled expressions expect of a run.
type layout struct {
	streams []string // a label for each random stream, which seeds it
	memos   int
}

// unlimited is the capacity, or batch, that is never reached.
const unlimited = 1 << 62

// none is the index of an absent place, transition, name or characteristic.
const none = -1

// A charDef is a characteristic. One with a history has a hidden companion that holds it.
type charDef struct {
	name     string // "" for a companion
	past     int    // the companion, or none
	remember int    // the last so many values are its history
}

type placeDef struct {
	set      []assignment
	capacity int64
	index    int32
	merge    bool
	sink     bool
	peeked   bool // an expression reads its tokens while the net runs
	finishes bool // it has a delay, keep, name or source
	delay    *duration
	keep     []int // sorted; nil keeps all
	rename   int32
	combine  []combination
	priority float64
	// The transitions that it is an input and an output of, and its row's range in Program.arcs.
	reader, writer   int32
	firstArc, endArc int32
	*Place
}

// An assignment writes one characteristic.
type assignment struct {
	eval     func(*expr.Env) Value
	id       int
	past     int
	remember int
}

type combination struct {
	id int
	by func(x, y float64) float64
	*Combine
}

type transitionDef struct {
	batch   int64
	split   Split
	index   int32
	gated   bool // it has a window, a written type or counted arcs
	draws   bool // a cell may draw
	clocked bool // a cell reads the clock
	weighs  bool // a true cell does not always move its token, so what it read matters too
	window  *window
	typ     *typeDef // nil for the default
	joinOn  int      // the key of a join, or none
	rows    []int32  // its inputs, in the order in which they are taken
	// counted are its arcs that have a capacity or are named by moved().
	counted []int32
	watched []int32 // the places that its cells read
	action  []actionLine
	*Transition
}

type typeDef struct {
	place int32 // or none
	all   bool
	parts []typeDef
}

type actionLine struct {
	name string
	eval func(*expr.Env) Value
	memo int
	uses expr.Uses
	// watched are the places that it and the lines above it read.
	watched []int32
}

type arcDef struct {
	when func(*expr.Env) bool // nil is true
	// shared are the parts of when that are the same for every token, such as count(l) < 3. For one
	// token, when has the same value whenever they have the same values; own is what else it reads.
	shared   []func(*expr.Env) bool
	own      expr.Uses
	bit      uint64 // its place in a row's masks; 0 past the 64th cell
	capacity int64
	from, to int32
}

// A condition is a stop or an entry's when.
type condition struct {
	holds   func(*expr.Env) bool
	watched []int32
}

type entryDef struct {
	place int32
	name  int32
	rank  uint64 // of its priority, shifted as in a token's key
	set   []assignment
	slots int // how many characteristics to make room for
	first int64
	count int64
	every *duration
	when  *condition
	rows  []entryRow // from a table, by time
	// columns has an assignment, without eval, for each column of the table; none for `at`.
	columns []assignment
	*Entry
}

type entryRow struct {
	due    int64
	values []Value
}

type reportLine struct {
	name string
	eval func(*expr.Env) Value
}

// Net returns the definition that was compiled. It must not be changed.
func (p *Program) Net() *Net { return p.net }

// Params returns the parameters with their final values.
func (p *Program) Params() []Field { return p.params }

// Time returns the time of a step.
func (p *Program) Time(step int64) float64 { return p.clock.time(step) }
