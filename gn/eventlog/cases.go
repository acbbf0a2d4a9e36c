package eventlog

import (
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"gnrun/gn"
	"gnrun/internal/sheet"
)

// Cases writes a CSV log for process mining: a row for each case that a firing moves, with the
// transition as the activity, and one for each entry.
//
// A case is a token that entered the net, and is known by that token's ID. The parts of a split stay
// in the case, and a united token goes on with the case of its first part. Resources belong to no
// case: a nurse who joins one patient after another does not tie their visits together.
type Cases struct {
	out       *sheet.Writer
	resources map[string]bool // by place
	derived   map[int64]int64 // the case of each token that has moved

	// These last for one step.
	lent   map[int64]bool // tokens that left a resource place
	logged map[int64]bool // cases that the firing at hand has logged
}

// NewCases starts the log of a run of net.
func NewCases(w io.Writer, net *gn.Net) *Cases {
	c := &Cases{
		out: sheet.NewWriter(w), resources: resourcePlaces(net),
		derived: map[int64]int64{}, lent: map[int64]bool{}, logged: map[int64]bool{},
	}
	c.out.Text("case", "activity", "time", "timestamp", "token", "from", "to")
	c.out.EndRow()
	return c
}

// resourcePlaces finds the pools that lend tokens to a join: places where tokens both enter and
// come back, and whose join has an input of another kind.
func resourcePlaces(net *gn.Net) map[string]bool {
	entered, pool, resources := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, e := range net.Tokens {
		entered[e.Place.Name] = true
	}
	for i := range net.Transitions {
		for _, place := range net.Transitions[i].Columns() {
			pool[place] = entered[place]
		}
	}
	for i := range net.Transitions {
		inputs := net.Transitions[i].Inputs()
		if net.Transitions[i].Join && slices.ContainsFunc(inputs, func(place string) bool { return !pool[place] }) {
			for _, place := range inputs {
				resources[place] = pool[place]
			}
		}
	}
	return resources
}

// Observe adds a step.
func (c *Cases) Observe(s *gn.Step) error {
	stamp := timestamp(s.Time)
	var err error
	row := func(id int64, activity, token, from, to string) {
		c.out.Number(float64(id))
		c.out.Text(activity)
		c.out.Number(s.Time)
		c.out.Text(stamp, token, from, to)
		err = c.out.EndRow()
	}
	for _, f := range s.Firings {
		for i := range f.Routes {
			r := &f.Routes[i]
			switch id := c.caseOf(r.Token); {
			case len(r.To) == 0:
			case c.resources[r.From]:
				c.lent[r.Token] = true
			case !c.logged[id]:
				c.logged[id] = true
				row(id, f.Transition, r.Name, r.From, strings.Join(r.To, " "))
			}
		}
		clear(c.logged)
	}
	for i := range s.Arrivals {
		if a := &s.Arrivals[i]; a.Entered && !c.resources[a.Place] {
			row(c.inherited(a), "enter "+a.Place, a.Token.Name, "", a.Place)
		}
	}
	c.follow(s.Arrivals)
	clear(c.lent)
	return err
}

// follow hands cases on to the arrivals, and forgets the tokens that are no more.
func (c *Cases) follow(arrivals []gn.Arrival) {
	// All the parts of a split read their parent before it is forgotten.
	for i := range arrivals {
		if a := &arrivals[i]; len(a.Parents) > 0 {
			c.derived[a.Token.ID] = c.inherited(a)
		}
	}
	for i := range arrivals {
		a := &arrivals[i]
		for _, parent := range a.Parents {
			if parent != a.Token.ID {
				delete(c.derived, parent)
			}
		}
		if a.Dropped {
			delete(c.derived, a.Token.ID)
		}
	}
}

func (c *Cases) inherited(a *gn.Arrival) int64 {
	for _, parent := range a.Parents {
		if !c.lent[parent] {
			return c.caseOf(parent)
		}
	}
	return a.Token.ID
}

func (c *Cases) caseOf(token int64) int64 {
	if id, ok := c.derived[token]; ok {
		return id
	}
	return token
}

// Flush writes what is still held back.
func (c *Cases) Flush() error { return c.out.Flush() }

// timestamp writes a time as seconds since 1970, for the tools that insist on dates.
func timestamp(t float64) string {
	seconds, fraction := math.Modf(t)
	return time.Unix(int64(seconds), int64(math.Round(fraction*1e6))*1e3).UTC().Format("2006-01-02T15:04:05.000000Z")
}
