package player

import (
	"gnrun/gn"
	"gnrun/gn/explain"
)

// A net is what the page knows of the net itself. Places and transitions are named by index.
type net struct {
	Name        string       `json:"name"`
	Doc         string       `json:"doc"`
	Start       float64      `json:"start"` // the time of step 0
	Tick        float64      `json:"tick"`
	Params      []string     `json:"params"`
	Predicates  []predicate  `json:"predicates"`
	Places      []place      `json:"places"`
	Transitions []transition `json:"transitions"`
	Unready     string       `json:"unready"`
}

type predicate struct {
	Name  string `json:"name"`
	Means string `json:"means"`
	When  string `json:"when"`
}

type place struct {
	Name    string   `json:"name"`
	Doc     string   `json:"doc"`
	Rules   []string `json:"rules"`
	Sink    bool     `json:"sink"`
	Untried string   `json:"untried"` // the sentence for a ready token that no transition has tried
	HeldUp  string   `json:"heldUp"`  // its start, to be followed by what the transition waits for
	Delayed string   `json:"delayed"`
}

type transition struct {
	Name    string     `json:"name"`
	Doc     string     `json:"doc"`
	Inputs  []int      `json:"inputs"`
	Outputs []int      `json:"outputs"`
	Matrix  [][]string `json:"matrix"`
	Type    formula    `json:"type"`

	// Prospects says whether the transition can fire, for each pattern of marked inputs that occurs
	// in the run. A pattern is spelt as "0110".
	Prospects map[string]string `json:"prospects"`
}

// A formula is a type: a place, or else ∧ or ∨ of its parts.
type formula struct {
	Place int       `json:"place"`
	All   bool      `json:"all,omitempty"`
	Parts []formula `json:"parts,omitempty"`
}

// An outline builds a net, following the run's marking to learn which prospects are needed.
type outline struct {
	net
	places, transitions map[string]int
	types               []gn.Type
	readers             []int // by place; -1 if none
	counts              []int // by place
	changed             []int // transitions with an input that filled or emptied
}

func newOutline(program *gn.Program) *outline {
	source := program.Net()
	narrator := explain.New(source)
	o := &outline{net: net{Name: source.Name, Doc: source.Doc, Unready: explain.Unready}, places: map[string]int{}, transitions: map[string]int{}}
	const far = 1 << 30 // measured over one step, the tick would lose digits beside a large start
	o.Start, o.Tick = program.Time(0), (program.Time(far)-program.Time(0))/far
	for _, p := range program.Params() {
		o.Params = append(o.Params, p.Name+" = "+withoutFolder(p.Value).Short())
	}
	for _, p := range source.Predicates {
		o.Predicates = append(o.Predicates, predicate{p.Name, p.Means, p.When.Text})
	}
	for i, p := range source.AllPlaces() {
		o.places[p.Name] = i
		o.Places = append(o.Places, place{p.Name, p.Doc, rules(p), p.Sink, narrator.Stay(p.Name, gn.Queued), explain.HeldUp(p.Name), narrator.Stay(p.Name, gn.Delayed)})
		o.readers, o.counts = append(o.readers, -1), append(o.counts, 0)
	}
	for i := range source.Transitions {
		o.addTransition(&source.Transitions[i])
	}
	o.settle()
	return o
}

func rules(p gn.Place) []string {
	var lines []string
	for _, set := range p.Set {
		lines = append(lines, set.Name+" := "+set.Expr.Text)
	}
	if p.Capacity.Given() {
		lines = append(lines, "capacity: "+p.Capacity.Text)
	}
	if p.Delay.Given() {
		lines = append(lines, "delay: "+p.Delay.Text)
	}
	if p.Merge {
		lines = append(lines, "merge: true")
	}
	if p.Sink {
		lines = append(lines, "sink: true")
	}
	return lines
}

func (o *outline) addTransition(t *gn.Transition) {
	index, columns := len(o.Transitions), t.Columns()
	typ, _ := t.ParseType() // Compile has accepted it
	out := transition{
		Name: t.Name, Doc: t.Doc, Inputs: o.indexes(t.Inputs()), Outputs: o.indexes(columns),
		Type: o.formula(typ), Prospects: map[string]string{},
	}
	for i := range t.Matrix {
		row := make([]string, len(columns))
		for j, to := range columns {
			row[j] = t.Matrix[i].Predicate(to)
		}
		out.Matrix = append(out.Matrix, row)
		o.readers[out.Inputs[i]] = index
	}
	o.transitions[t.Name] = index
	o.Transitions = append(o.Transitions, out)
	o.types = append(o.types, typ)
	o.changed = append(o.changed, index)
}

func (o *outline) formula(t gn.Type) formula {
	f := formula{Place: o.places[t.Place], All: t.All}
	for _, part := range t.Parts {
		f.Parts = append(f.Parts, o.formula(part))
	}
	return f
}

func (o *outline) indexes(places []string) []int {
	indexes := make([]int, len(places))
	for i, name := range places {
		indexes[i] = o.places[name]
	}
	return indexes
}

// count notes that a place gained or lost a token.
func (o *outline) count(place, change int) {
	was := o.counts[place]
	o.counts[place] += change
	if (was == 0 || o.counts[place] == 0) && o.readers[place] >= 0 {
		o.changed = append(o.changed, o.readers[place])
	}
}

// settle adds the prospects of the marking as it now stands.
func (o *outline) settle() {
	marked := func(place string) bool { return o.counts[o.places[place]] > 0 }
	pattern := make([]byte, 0, 16)
	for _, i := range o.changed {
		t := &o.Transitions[i]
		pattern = pattern[:0]
		for _, input := range t.Inputs {
			pattern = append(pattern, '0'+byte(min(o.counts[input], 1)))
		}
		if _, known := t.Prospects[string(pattern)]; !known {
			t.Prospects[string(pattern)] = explain.Prospect(o.types[i], marked)
		}
	}
	o.changed = o.changed[:0]
}
