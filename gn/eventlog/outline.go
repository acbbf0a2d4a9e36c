package eventlog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gnrun/gn"
	"gnrun/internal/expr"
)

// An outline is what the log of cases needs to know of a net.
type outline struct {
	serving    map[string]bool // the places whose tokens are shared, or on their way back to being so
	shared     map[string]bool // those that they are taken from
	works      map[string]bool // the places in which a stay is work, and not waiting
	keys       []string        // the characteristics that cases are joined on
	attributes []string
	origin     time.Time // the date and time at start
	start      float64
	unit       float64 // in seconds
}

func newOutline(net *gn.Net) outline {
	o := outline{
		shared: map[string]bool{}, works: map[string]bool{}, attributes: characteristics(net),
		origin: time.Unix(0, 0).UTC(), unit: cmp.Or(gn.TimeUnit(net.Clock.Unit).Seconds(), 1),
	}
	for place := range net.SharedPlaces() {
		o.shared[place] = true
	}
	o.serving = servingPlaces(net, o.shared)
	for _, p := range net.Places {
		o.works[p.Name] = p.Delay.Given() || p.Needs != nil
	}
	for _, t := range net.Transitions {
		// A key that matches a case to a shared token, such as a skill, does not name the case.
		if t.JoinOn.Name != "" && !slices.ContainsFunc(t.Inputs(), func(p string) bool { return o.serving[p] }) {
			o.keys = append(o.keys, t.JoinOn.Name)
		}
	}
	if origin, ok := net.Origin(); ok {
		params := expr.Constants{}
		for _, p := range net.Params {
			params[p.Name] = p.Value
		}
		start, _ := params.Eval(net.Clock.Start, "the clock's start") // 0 if there is none
		o.origin = origin
		o.start, _ = start.Number()
	}
	return o
}

func servingPlaces(net *gn.Net, shared map[string]bool) map[string]bool {
	serving := maps.Clone(shared)
	for grown := len(serving) > 0; grown; {
		grown = false
		for _, t := range net.Transitions {
			for _, row := range t.Matrix {
				leadsOn := func(c gn.Cell) bool { return c.When.Text != "false" && !serving[c.To] }
				if !serving[row.From] && len(row.Cells) > 0 && !slices.ContainsFunc(row.Cells, leadsOn) {
					serving[row.From], grown = true, true
				}
			}
		}
	}
	return serving
}

// characteristics lists those that the net assigns, the entries' first.
func characteristics(net *gn.Net) (names []string) {
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	for i := range net.Tokens {
		for _, name := range net.Tokens[i].Characteristics() {
			add(name)
		}
	}
	for _, p := range net.Places {
		for _, a := range p.Set {
			add(a.Name)
		}
	}
	return names
}
