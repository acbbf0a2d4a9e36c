package gn_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"gnrun/gn"
)

// ring is a cycle of transitions with the same cell and place, and a token in every second place.
func ring(size, tokens int, cell, place, chars string) string {
	var b strings.Builder
	b.WriteString("places:\n")
	for i := range size {
		fmt.Fprintf(&b, "  p%d: %s\n", i, place)
	}
	b.WriteString("transitions:\n")
	for i := range size {
		next := fmt.Sprint("p", (i+1)%size)
		fmt.Fprintf(&b, "  Z%d: {matrix: {p%d: {%s: %q}}}\n", i, i, next, strings.ReplaceAll(cell, "NEXT", next))
	}
	b.WriteString("tokens:\n")
	for i := range tokens {
		fmt.Fprintf(&b, "  - {place: p%d, chars: {n: 0%s}}\n", 2*i, chars)
	}
	return b.String()
}

// forks is a token that splits and unites again for ever.
func forks(join, place string, tokens int) string {
	return fmt.Sprintf(`
places: {a: {set: {x: x + 1}}, b: {set: {y: y + 1}}, back: %s}
transitions:
  Fork: {batch: all, matrix: {start: {a: true, b: true}, back: {a: true, b: true}}}
  Join: {%s, batch: all, matrix: {a: {back: true}, b: {back: true}}}
tokens: [{place: start, count: %d, chars: {x: 0, y: 0}, set: {id: index}}]`, place, join, tokens)
}

const queue = `
places: {busy: {capacity: 1, delay: exponential(1)}, gone: {sink: true}}
transitions:
  Start: {matrix: {waiting: {busy: true}}}
  End: {matrix: {busy: {gone: true}}}
tokens: [{place: waiting, every: exponential(1 / 0.9)}]`

const resourceQueue = `
resources: {server: 1}
places: {busy: {needs: server, delay: exponential(1)}, gone: {sink: true}}
transitions:
  Start: {matrix: {waiting: {busy: true}}}
  End: {matrix: {busy: {gone: true}}}
tokens: [{place: waiting, every: exponential(1 / 0.9)}]
report: {wait: mean_stay(waiting)}`

func BenchmarkMove(b *testing.B) {
	const count = "{set: {n: n + 1}}"
	wide := ""
	for i := range 19 {
		wide += fmt.Sprintf(", c%d: %d", i, i)
	}
	for _, c := range [][2]string{
		{"ring", ring(100, 50, "n < 1e12", count, "")},
		{"sparse", ring(10000, 1, "n < 1e12", count, "")},
		{"wide", ring(100, 50, "n < 1e12", count, wide)},
		{"text", ring(100, 50, "s != 'done'", `{set: {s: "if(s == 'a', 'b', 'a')"}}`, ", s: a")},
		{"count", ring(100, 50, "n < 1e12 and count(NEXT) < 5", count, "")},
		{"peek", ring(100, 50, "(NEXT.n ?? 0) <= n", count, "")},
		{"merge", forks("type: a and b", "{merge: true}", 1)},
		{"keyed", forks("join: id", "{}", 50)},
		{"queue", queue},
		{"resource", resourceQueue},
	} {
		b.Run(c[0], func(b *testing.B) {
			p := compile(b, c[1], gn.Options{})
			b.ReportAllocs()
			b.ResetTimer()
			ctx, enough := context.WithCancel(b.Context())
			defer enough()
			moves := must(p.Run(ctx, gn.RunOptions{Steps: new(int64(1 << 60)), Progress: func(at gn.Progress) {
				if at.Moves >= int64(b.N) {
					enough()
				}
			}})).Moves
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(moves), "ns/move")
		})
	}
}
