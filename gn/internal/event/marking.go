package event

import (
	"cmp"
	"maps"
	"slices"

	"gnrun/gn/internal/netdef"
)

// A Marking is the contents of every place, in the order of Net.AllPlaces.
type Marking []PlaceState

// A PlaceState is one place of a marking.
type PlaceState struct {
	Name    string
	Entered int64 // arrivals and entries, before merging; a joined group counts once
	Left    int64 // tokens that a transition took; one that split counts once
	Count   int
	Tokens  []Token // by priority, then order, then arrival
}

// Place returns the state of the named place, which is empty if there is no such place.
func (m Marking) Place(name string) PlaceState {
	if i := slices.IndexFunc(m, func(p PlaceState) bool { return p.Name == name }); i >= 0 {
		return m[i]
	}
	return PlaceState{Name: name}
}

// A Replay rebuilds a run's markings from its steps.
type Replay struct {
	places []replayed
	index  map[string]int
	turn   int64
	step   int64
	time   float64
}

type replayed struct {
	name    string
	entered int64
	left    int64
	tokens  map[int64]replayedToken
}

type replayedToken struct {
	Token
	turn int64
}

// NewReplay starts from the empty marking.
func NewReplay(net *netdef.Net) *Replay {
	r := &Replay{index: map[string]int{}}
	for i, p := range net.AllPlaces() {
		r.index[p.Name] = i
		r.places = append(r.places, replayed{name: p.Name, tokens: map[int64]replayedToken{}})
	}
	return r
}

// Restore starts again from a marking, such as that of a resumed run.
func (r *Replay) Restore(m Marking) {
	for _, state := range m {
		p := r.place(state.Name)
		p.entered, p.left = state.Entered, state.Left
		clear(p.tokens)
		for _, t := range state.Tokens {
			r.put(p, t)
		}
	}
}

func (r *Replay) place(name string) *replayed { return &r.places[r.index[name]] }

func (r *Replay) put(p *replayed, t Token) {
	r.turn++
	t.Chars, t.Holds = slices.Clone(t.Chars), slices.Clone(t.Holds)
	p.tokens[t.ID] = replayedToken{t, r.turn}
}

// Apply takes one step. It keeps nothing of s.
func (r *Replay) Apply(s *Step) {
	r.step, r.time = s.Step, s.Time
	for _, f := range s.Firings {
		for _, route := range f.Routes {
			if from := r.place(route.From); len(route.To) > 0 {
				delete(from.tokens, route.Token)
				from.left++
			}
			for _, to := range route.To {
				r.place(to).entered++
			}
		}
	}
	for _, a := range s.Arrivals {
		p := r.place(a.Place)
		for _, parent := range a.Parents {
			delete(p.tokens, parent)
		}
		p.entered -= int64(a.Joined)
		if a.Entered {
			p.entered++
		}
		if !a.Dropped {
			r.put(p, a.Token)
		}
	}
}

// Marking returns the marking after the last step applied.
func (r *Replay) Marking() Marking {
	m := make(Marking, len(r.places))
	for i, p := range r.places {
		m[i] = PlaceState{Name: p.name, Entered: p.entered, Left: p.left, Count: len(p.tokens)}
		for _, t := range slices.SortedFunc(maps.Values(p.tokens), func(a, b replayedToken) int {
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Order, b.Order), cmp.Compare(a.turn, b.turn))
		}) {
			if !t.Delayed || t.Until <= r.time || t.Ready > 0 && t.Ready <= r.step+1 {
				t.Ready, t.Delayed, t.Until = r.step+1, false, 0
			}
			m[i].Tokens = append(m[i].Tokens, t.Token)
		}
	}
	return m
}
