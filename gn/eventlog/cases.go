package eventlog

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"gnrun/gn"
	"gnrun/internal/sheet"
)

// Cases writes a CSV log for process mining: a row for each case that a firing moves, with the
// transition as the activity, and one for each entry. docs/studies.md lists the columns.
//
// A case is a token that entered the net. The parts of a split stay in the case, and a united token
// goes on with the case of its first part. Shared tokens belong to no case: a nurse who joins one
// patient after another is their resource, and does not tie their visits together.
type Cases struct {
	outline
	out     *sheet.Writer
	tokens  map[int64]*standing // those in the net, by ID
	named   map[string]bool     // the ids that cases have brought
	stamped struct {            // the latest timestamp, as many rows share one
		time float64
		text string
	}

	// These last for one step.
	arrivals map[int64]int   // the first arrival that each moving token is a parent of
	next     []standing      // of each arrival
	logged   map[string]bool // cases that the firing at hand has logged
}

// A standing is what the log knows of a token in a place.
type standing struct {
	id       string // of its case; "" for a shared token
	since    float64
	resource string // the units and the shared tokens that it has with it
	loans    []loan
}

// A loan is a shared token that has been taken from its place. It comes back under its case's name,
// so the log remembers its own.
type loan struct{ place, name string }

var columns = []string{"case", "activity", "time", "timestamp", "token", "from", "to", "start_time", "start_timestamp", "resource"}

// NewCases starts the log of a run of net.
func NewCases(w io.Writer, net *gn.Net) *Cases {
	c := &Cases{
		outline: newOutline(net), out: sheet.NewWriter(w),
		tokens: map[int64]*standing{}, named: map[string]bool{}, arrivals: map[int64]int{}, logged: map[string]bool{},
	}
	c.out.Text(columns...)
	for _, name := range c.attributes {
		if slices.Contains(columns, name) {
			name = "attribute " + name
		}
		c.out.Text(name)
	}
	c.out.EndRow()
	return c
}

// Observe adds a step.
func (c *Cases) Observe(s *gn.Step) (err error) {
	c.follow(s)
	for _, f := range s.Firings {
		for i := range f.Routes {
			r := &f.Routes[i]
			if len(r.To) == 0 || c.serving[r.From] {
				continue
			}
			before, k := c.standing(r.Token, s.Time), c.arrivals[r.Token]
			if c.logged[before.id] {
				continue
			}
			c.logged[before.id] = true
			event := standing{id: before.id, since: s.Time, resource: c.next[k].resource}
			if c.works[r.From] {
				event.since, event.resource = before.since, before.resource
			}
			to := slices.DeleteFunc(slices.Clone(r.To), func(place string) bool { return c.serving[place] })
			err = c.row(event, f.Transition, s.Time, r.Name, r.From, strings.Join(to, " "), s.Arrivals[k].Token)
		}
		clear(c.logged)
	}
	for i := range s.Arrivals {
		if a := &s.Arrivals[i]; a.Entered && !c.serving[a.Place] {
			err = c.row(c.next[i], "enter "+a.Place, s.Time, a.Token.Name, "", a.Place, a.Token)
		}
	}
	c.commit(s)
	return err
}

func (c *Cases) row(event standing, activity string, now float64, name, from, to string, after gn.Token) error {
	c.out.Text(event.id, activity)
	c.out.Number(now)
	c.out.Text(c.timestamp(now), name, from, to)
	c.out.Number(event.since)
	c.out.Text(c.timestamp(event.since), event.resource)
	for _, attribute := range c.attributes {
		if v, ok := after.Char(attribute); ok && isPlain(v) {
			c.out.Value(v)
		} else {
			c.out.Text("")
		}
	}
	return c.out.EndRow()
}

func isPlain(v gn.Value) bool {
	_, isNumber := v.Number()
	_, isText := v.Text()
	_, isTruth := v.Truth()
	return isNumber || isText || isTruth
}

// standing returns what is known of a token. One from before a checkpoint starts a case of its own.
func (c *Cases) standing(token int64, now float64) *standing {
	if c.tokens[token] == nil {
		c.tokens[token] = &standing{id: fmt.Sprint(token), since: now}
	}
	return c.tokens[token]
}

func (s *standing) ownName(place, otherwise string) string {
	if i := slices.IndexFunc(s.loans, func(l loan) bool { return l.place == place }); i >= 0 {
		return s.loans[i].name
	}
	return otherwise
}

// follow finds the case and the resources of each arrival.
func (c *Cases) follow(s *gn.Step) {
	for _, f := range s.Firings {
		for i := range f.Routes {
			if r := &f.Routes[i]; len(r.To) > 0 && c.serving[r.From] {
				token := c.standing(r.Token, s.Time)
				token.id = ""
				if c.shared[r.From] {
					token.loans = []loan{{r.From, token.ownName(r.From, r.Name)}}
				}
			}
		}
	}
	clear(c.arrivals)
	c.next = c.next[:0]
	for i := range s.Arrivals {
		a, next := &s.Arrivals[i], standing{since: s.Time}
		var resources []string
		for _, held := range a.Token.Holds {
			resources = append(resources, held.Pool)
		}
		for _, parent := range a.Parents {
			before := c.standing(parent, s.Time)
			next.id = cmp.Or(next.id, before.id)
			for _, l := range before.loans {
				next.loans = append(slices.DeleteFunc(next.loans, func(old loan) bool { return old.place == l.place }), l)
				if before.id == "" {
					resources = append(resources, l.name)
				}
			}
			if k, ok := c.arrivals[parent]; !ok || c.serving[s.Arrivals[k].Place] {
				c.arrivals[parent] = i
			}
		}
		if next.id == "" && !c.serving[a.Place] {
			next.id = c.newCase(a.Token)
		}
		next.resource = strings.Join(resources, " + ")
		c.next = append(c.next, next)
	}
}

// newCase returns the id that a token brings, or else its number. An id that another case has had
// gets the number too, unless the net joins on it.
func (c *Cases) newCase(token gn.Token) string {
	for _, name := range slices.Concat(c.keys, []string{"case", "case_id", "id", token.Name, token.Name + "_id"}) {
		v, ok := token.Char(name)
		if !ok || !isPlain(v) {
			continue
		}
		id, isText := v.Text()
		if !isText {
			id = v.String()
		}
		if id == "" || c.named[id] && !slices.Contains(c.keys, name) {
			return fmt.Sprint(id, "#", token.ID)
		}
		c.named[id] = true
		return id
	}
	if len(c.named) > 0 {
		return fmt.Sprint("#", token.ID)
	}
	return fmt.Sprint(token.ID)
}

// commit forgets the tokens that are no more, and notes those that have come.
func (c *Cases) commit(s *gn.Step) {
	for i := range s.Arrivals {
		for _, parent := range s.Arrivals[i].Parents {
			if parent != s.Arrivals[i].Token.ID {
				delete(c.tokens, parent)
			}
		}
	}
	for i := range s.Arrivals {
		if a := &s.Arrivals[i]; a.Dropped {
			delete(c.tokens, a.Token.ID)
		} else {
			*c.standing(a.Token.ID, s.Time) = c.next[i]
		}
	}
}

// Flush writes what is still held back.
func (c *Cases) Flush() error { return c.out.Flush() }

// timestamp writes the date and time of a time on the net's clock.
func (c *Cases) timestamp(t float64) string {
	if c.stamped.text == "" || c.stamped.time != t {
		seconds, fraction := math.Modf((t - c.start) * c.unit)
		at := time.Unix(c.origin.Unix()+int64(seconds), int64(c.origin.Nanosecond())+int64(math.Round(fraction*1e6))*1e3)
		c.stamped.time, c.stamped.text = t, at.In(c.origin.Location()).Format("2006-01-02T15:04:05.000000Z07:00")
	}
	return c.stamped.text
}
