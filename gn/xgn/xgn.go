// Package xgn reads XGN, the XML in which GN IDE saves generalized nets.
//
// The net behaves as in GN IDE's simulator, where a token never splits. Functions in GNTCFL or
// JavaScript that are plain expressions are translated. Any other is kept as the Source of a
// prose predicate or of a place, so that a run which needs it stops and says so.
package xgn

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gnrun/gn"
	"gnrun/internal/diag"
	"gnrun/internal/expr"
)

// Parse converts an XGN file. Name is for messages. Dir, which may be nil, holds the files of
// functions that it names. What could not be carried over is said in the net's Doc.
func Parse(name string, data []byte, dir fs.FS) (*gn.Net, error) {
	root, err := parseNet(name, data)
	if err != nil {
		return nil, err
	}
	c := &converter{
		net:  &gn.Net{Name: root.attr("name"), Pos: root.pos.File.At(0, 0)},
		read: map[string]bool{}, fed: map[string]bool{}, kinds: map[string]kind{}, depths: map[string]int{}, predicates: map[string]int{},
	}
	c.clock(root)
	c.readFunctions(root, dir)
	places := root.all("places", "place")
	c.placeNames = tidyNames(places)
	c.tokens(root) // first, so that no predicate gets the name of a characteristic
	c.transitions(root.all("transitions", "transition"))
	c.places(places)
	c.translatePredicates()
	c.net.Doc = strings.Join(c.notes, " ")
	if err := c.faults.Err(); err != nil {
		return nil, err
	}
	return c.net, nil
}

// parseNet returns the <gn> element of a file.
func parseNet(name string, data []byte) (*element, error) {
	document, err := parseXML(name, data)
	if err != nil {
		return nil, err
	}
	roots := append(document.all("gn"), document.all("gn-model", "gn")...)
	if len(roots) != 1 {
		return nil, diag.Errorf(document.pos, "got XML with %d <gn> elements, want one", len(roots)).Remedy("an XGN file holds one net, as GN IDE saves it")
	}
	return roots[0], nil
}

type converter struct {
	net    *gn.Net
	faults diag.List
	notes  []string
	start  int            // the first time
	depths map[string]int // of the histories

	placeNames map[string]string // by id, for those that do not keep it
	read, fed  map[string]bool   // places that are inputs and outputs, by name
	functions  map[string]*function
	missing    []string        // files of functions that could not be read
	kinds      map[string]kind // of the characteristics
	predicates map[string]int  // where each is in net.Predicates
	uses       []use           // for each of net.Predicates
}

func (c *converter) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// integer reads an attribute. XGN's times, priorities and capacities are all whole, and -1 means no limit.
func (c *converter) integer(e *element, attr string, otherwise int) int {
	if text := e.attr(attr); text != "" {
		return c.whole(e, attr, text)
	}
	return otherwise
}

func (c *converter) whole(e *element, what, text string) int {
	i, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		c.faults.Errorf(e.pos, "got %q for %s, want a whole number", text, what)
	}
	return int(i)
}

// unless returns i as an expression, or none if it is the default.
func unless(usual, i int, e *element) gn.Expr {
	if i == usual {
		return gn.Expr{}
	}
	return gn.Expr{Text: strconv.Itoa(i), Pos: e.pos}
}

func (c *converter) required(e *element, attr string) string {
	value := e.attr(attr)
	if value == "" {
		c.faults.Errorf(e.pos, "this <%s> has no %s", e.name, attr).Remedy(`add %s="…"`, attr)
	}
	return value
}

func (c *converter) clock(root *element) {
	start := c.integer(root, "timeStart", 0)
	c.start = start
	c.net.Clock = gn.Clock{Start: unless(0, start, root), Tick: unless(1, c.integer(root, "timeStep", 1), root)}
	if duration := c.integer(root, "time", -1); duration > 0 {
		c.net.Clock.Until = gn.Expr{Text: strconv.Itoa(start + duration), Pos: root.pos}
	}
}

var nonName = regexp.MustCompile(`[^\pL\p{Nd}_]+`)

// tidyNames gives a name to each element whose id was made by a program, if it has a better one.
func tidyNames(elements []*element) map[string]string {
	names, taken, copies := map[string]string{}, map[string]bool{}, map[string]int{}
	for _, e := range elements {
		taken[e.attr("id")] = true
	}
	for _, e := range elements {
		id, base := e.attr("id"), strings.Trim(nonName.ReplaceAllString(e.attr("name"), "_"), "_")
		if len(id) <= 24 || len(base) >= len(id) || expr.Quote(base) != base {
			continue
		}
		name := base
		for taken[name] {
			copies[base]++
			name = fmt.Sprintf("%s_%d", base, copies[base]+1)
		}
		names[id], taken[name] = name, true
	}
	return names
}

func (c *converter) placeName(id string) string { return expr.Normal(cmp.Or(c.placeNames[id], id)) }

// described returns the element's name if that says more than the one it goes by.
func described(e *element, name string) string {
	if e.attr("name") == name {
		return ""
	}
	return e.attr("name")
}

func (c *converter) places(elements []*element) {
	var functions []*element
	untouched := map[string]bool{}
	for _, e := range elements {
		name := c.placeName(c.required(e, "id"))
		if !c.read[name] && !c.fed[name] {
			c.note("The place %s is left out with any tokens in it, as no transition touches it.", name)
			untouched[name] = true
			continue
		}
		p := gn.Place{
			Name: name, Doc: described(e, name), Pos: e.pos,
			Priority: unless(0, c.integer(e, "priority", 0), e),
			Capacity: unless(-1, c.integer(e, "capacity", -1), e),
			Merge:    strings.EqualFold(e.attr("merge"), "true") || e.attr("merge") == "1",
		}
		switch {
		case p.Merge:
			p.Capacity = gn.Expr{} // it never holds more than one token
		case p.Capacity.Given() && p.Capacity.Text != "0" && !c.read[name]:
			p.Sink = true // in GN IDE tokens leave the net from such a place, which so never stays full
		}
		if rule := e.attr("mergeRule"); p.Merge && !isIdentity(rule) {
			p.Source = c.source(rule)
		}
		if p.Doc != "" || p.Priority.Given() || p.Capacity.Given() || p.Merge || !isIdentity(e.attr("char")) {
			c.net.Places = append(c.net.Places, p)
			functions = append(functions, e)
		}
	}
	c.net.Tokens = slices.DeleteFunc(c.net.Tokens, func(e gn.Entry) bool { return untouched[e.Place.Name] })
	c.translatePlaces(functions)
}

func isIdentity(function string) bool { return function == "" || function == "ID" }
