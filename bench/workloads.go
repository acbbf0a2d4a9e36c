package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A cycle is a net of identical cells in a circle. In its templates, @ is the cell's number and
// @+ the next cell's.
type cycle struct {
	cells               int
	places, transitions string
	tokens              int
	chars               string // in which # is the token's number
}

// A net is the text of a net file's sections.
type net struct{ places, transitions, tokens string }

func (n net) with(other net) net {
	return net{n.places + other.places, n.transitions + other.transitions, n.tokens + other.tokens}
}

func (n net) String() string {
	return "params: {limit: 1e15}\nplaces:\n" + n.places + "transitions:\n" + n.transitions + "tokens:\n" + n.tokens
}

func (c cycle) net() net {
	var places, transitions, tokens strings.Builder
	for i := range c.cells {
		cell := strings.NewReplacer("@+", strconv.Itoa((i+1)%c.cells), "@", strconv.Itoa(i))
		places.WriteString(cell.Replace(c.places))
		transitions.WriteString(cell.Replace(c.transitions))
	}
	for k := range c.tokens {
		fmt.Fprintf(&tokens, "  - {place: p%d, chars: {%s}}\n", k*c.cells/c.tokens, strings.ReplaceAll(c.chars, "#", strconv.Itoa(k)))
	}
	return net{places.String(), transitions.String(), tokens.String()}
}

// ring is the peers' workload, with further assignments, a further guard and further characteristics.
func ring(cells, tokens int, set, guard, chars string) net {
	return cycle{
		cells: cells, tokens: tokens, chars: "n: 0" + chars,
		places:      "  p@: {set: {n: n + 1" + set + "}}\n",
		transitions: "  Z@: {matrix: {p@: {p@+: n < limit" + guard + "}}}\n",
	}.net()
}

func plainRing() net { return ring(100, 50, "", "", "") }

// A workload is a net that keeps moving, with roughly the moves it makes in a step.
type workload struct {
	name    string
	net     net
	perStep int
}

// variations use the engine's other mechanisms.
func variations() []workload {
	var many strings.Builder
	for i := range 19 {
		fmt.Fprintf(&many, ", c%d: %d", i, i)
	}
	const fork = "  Fork@: {matrix: {p@: {a@: n < limit, b@: true}}}\n"
	return []workload{
		{"Splitting and merging", cycle{
			cells: 50, tokens: 25, chars: "n: 0",
			places:      "  p@: {merge: true, set: {n: n + 1}}\n",
			transitions: fork + "  Meet@: {type: a@ and b@, matrix: {a@: {p@+: true}, b@: {p@+: true}}}\n",
		}.net(), 50},
		{"Keyed joins, with branches out of order", cycle{
			cells: 20, tokens: 200, chars: "n: 0, id: #",
			places:      "  p@: {set: {n: n + 1}}\n  b@: {delay: 1 + id % 7}\n",
			transitions: fork + "  Join@: {join: id, matrix: {a@: {p@+: true}, b@: {p@+: true}}}\n",
		}.net(), 75},
		{"20 characteristics", ring(100, 50, ", c18: c9 + 1", "", many.String()), 50},
		{"Text values", ring(100, 50, `, colour: "if(colour == 'red', 'green', 'red')"`, " and colour != 'blue'", ", colour: red"), 50},
		{"Guards that read other places", ring(100, 50, "", " and count(p@+) < 5", ""), 50},
	}
}

// crowds hold many tokens with three numbers each, which wait for ever beside a ring.
func crowds(n int) []workload {
	crowd := func(name, places, transition, others string) workload {
		tokens := fmt.Sprintf("%s  - {place: crowd, count: %d, set: {id: index, x: index / 2, y: 1}}\n", others, n)
		return workload{name, plainRing().with(net{places, "  Serve: " + transition + "\n", tokens}), 50}
	}
	return []workload{
		crowd("a delay", "  crowd: {delay: 1e12 + id}\n", "{matrix: {crowd: {out: true}}}", ""),
		crowd("a timeout", "", "{matrix: {crowd: {out: waited(1e12)}}}", ""),
		crowd("a full output", "  out: {capacity: 1}\n", "{matrix: {crowd: {out: true}}}", ""),
		crowd("a guard", "", "{matrix: {crowd: {out: x < 0}}}", ""),
		crowd("a join partner", "", "{join: id, matrix: {crowd: {out: true}, partner: {out: true}}}", "  - {place: partner, chars: {id: -1}}\n"),
	}
}

// queue is M/M/1 with arrival rate 0.9 and service rate 1.
func queue(customers int) string {
	return fmt.Sprintf(`places:
  serving: {capacity: 1, delay: exponential(1)}
  gone: {set: {stay: time - arrived}, sink: true}
transitions:
  Begin: {matrix: {waiting: {serving: true}}}
  End: {matrix: {serving: {gone: true}}}
tokens:
  - {place: waiting, count: %d, every: exponential(1 / 0.9), set: {arrived: time}}
`, customers)
}

// resourceQueue is the same queue as a first draft has it, with a resource and a statistic.
func resourceQueue(customers int) string {
	return fmt.Sprintf(`resources: {server: 1}
places:
  serving: {needs: server, delay: exponential(1)}
  gone: {sink: true}
transitions:
  Begin: {matrix: {waiting: {serving: true}}}
  End: {matrix: {serving: {gone: true}}}
tokens:
  - {place: waiting, count: %d, every: exponential(1 / 0.9)}
report: {wait: mean_stay(waiting)}
`, customers)
}
