package explain_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"gnrun/gn"
	"gnrun/gn/explain"
	"gnrun/gn/netfile"
)

func TestSentences(t *testing.T) {
	for _, c := range []struct{ net, want string }{
		{`{predicates: {W3: {means: the NDP algorithm ends, when: "false"}}, transitions: {Z: {matrix: {l9: {l18: W3}}}}, tokens: [{place: l9}]}`,
			"α stays in l9: W3, the NDP algorithm ends, is false"},
		{`{predicates: {W: {means: "it\n rains.", when: "false"}}, transitions: {Z: {matrix: {a: {b: W, c: not W}}}}, tokens: [{place: a}]}`,
			"α moves from a to c: W, it rains, is false"},
		{`{predicates: {W: "false"}, transitions: {Z: {matrix: {a: {b: true, c: W, d: W}}}}, tokens: [{place: a}]}`,
			"α moves from a to b, not to c or d: W is false"},
		{`{predicates: {W: n > 1}, transitions: {Z: {matrix: {a: {b: W and n < 5}}}}, tokens: [{place: a, chars: {n: 7}}]}`,
			"α stays in a: “W and n < 5” is false (W is true)"},
		{`{params: {mode: 2}, transitions: {Z: {matrix: {a: {b: mode == 1 or mode > 1}}}}, tokens: [{place: a}]}`, "“mode > 1” is true (mode = 2)"},
		{`{params: {p: 1}, transitions: {Z: {matrix: {a: {b: chance(p)}}}}, tokens: [{place: a}]}`, "“chance(p)” is true (p = 1)"},
		{`{transitions: {Z: {matrix: {a: {b: waited(n)}}}}, tokens: [{place: a, chars: {n: 7}}]}`, "“waited(n)” is true (n = 7)"},
		{`{transitions: {Z: {matrix: {a: {b: "waited(uniform(3, 3) + 1)"}}}}, tokens: [{place: a}]}`, "“waited(uniform(3, 3) + 1)” is false (uniform(3, 3) + 1 = 4)"},
		{`{transitions: {Z: {join: true, matrix: {a: {c: true, gone: waited(5)}, b: {c: true}}}}, tokens: [{place: a}]}`,
			"α stays in a for now, and does not time out: “waited(5)” is false"},
		// The group is routed twice, as no member returns to the full input b.
		{`{predicates: {W: chance(p)}, params: {p: 1}, places: {b: {capacity: 1}}, tokens: [{place: a}, {place: b}],
		   transitions: {Z: {join: true, split: false, outputs: [b, c], matrix: {a: {b: true, c: W}, b: {b: not W, c: true}}}}}`, "W: “chance(p)” is true (p = 1)"},
		{`{params: {most: 5}, predicates: {W: n > 9 or n % 4 + 3 > most}, transitions: {Z: {matrix: {a: {b: W}}}}, tokens: [{place: a, chars: {n: 7}}]}`,
			"W: “n % 4 + 3 > most” is true (n = 7, n % 4 = 3, n % 4 + 3 = 6, most = 5)"},
		{`{transitions: {Z: {matrix: {a: {b: "if(n > 0, time - n >= 4, false)"}}}}, tokens: [{place: a, chars: {n: 7}}]}`,
			"“time - n >= 4” is false (time = 1, n = 7, time - n = -6)"},
		{`{transitions: {Z: {matrix: {a: {b: "(b.n ?? 2) < len([n, 1]) + count(a)"}}}}, tokens: [{place: a, chars: {n: 7}}]}`,
			"“(b.n ?? 2) < len([n, 1]) + count(a)” is true (b.n ?? 2 = 2, [n, 1] = [7, 1], len([n, 1]) = 2, count(a) = 1, len([n, 1]) + count(a) = 3)"},
		{`{transitions: {Z: {matrix: {a: {b: true, c: true, d: true}}}}, tokens: [{place: a}]}`, "α splits from a into b, c and d"},
		{`{transitions: {Z: {matrix: {a: {a: true}}}}, tokens: [{place: a}]}`, "α returns to a"},
		{`{places: {b: {capacity: 1}}, transitions: {Z: {batch: all, matrix: {a: {b: true}}}}, tokens: [{place: a}, {place: a}]}`,
			"β stays in a: b was full"},
		{`{transitions: {Z: {batch: all, matrix: {a: {b: true}}, capacities: {a: {b: 1}}}}, tokens: [{place: a}, {place: a}]}`,
			"β stays in a: the arc to b had used up its capacity"},
		{`{transitions: {Z: {join: id, matrix: {a: {c: true}, b: {c: true}}}}, tokens: [{place: a, chars: {id: 1}}, {place: b, chars: {id: 2}}]}`,
			"α stays in a: Z found no partner with the same id that could move with it"},
		{`{places: {c: {merge: true, doc: the sum}}, transitions: {Z: {matrix: {a: {c: true}, b: {c: true}}}}, tokens: [{place: a}, {place: b}]}`,
			"α is united from 2 tokens in c: the sum"},
		{`{places: {a: {doc: an order}}, transitions: {Z: {matrix: {a: {b: true}}}}, tokens: [{place: a}]}`, "α enters a: an order"},
		{`{places: {b: {sink: true}}, transitions: {Z: {matrix: {a: {b: true}}}}, tokens: [{place: a}]}`, "α leaves the net at b"},
	} {
		net, err := netfile.Parse("net.gn.yaml", []byte(c.net))
		if err != nil {
			t.Fatal(err)
		}
		program, err := gn.Compile(net, gn.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var said []string
		narrator, steps := explain.New(net), int64(2)
		_, err = program.Run(context.Background(), gn.RunOptions{Steps: &steps, Observe: func(s *gn.Step) error {
			for _, f := range s.Firings {
				for _, r := range f.Routes {
					said = append(said, r.Name+" "+narrator.Route(&r))
					for _, clause := range r.Clauses {
						said = append(said, explain.Clause(clause))
					}
				}
			}
			for _, a := range s.Arrivals {
				said = append(said, a.Token.Name+" "+narrator.Arrival(&a))
			}
			return nil
		}})
		if err != nil || !slices.Contains(said, c.want) {
			t.Errorf("want %q, got error %v and:\n%s", c.want, err, strings.Join(said, "\n"))
		}
	}
}

func TestProspect(t *testing.T) {
	z2 := gn.Transition{Type: gn.E("∧(l4, ∨(l20, ∧(l13, l14)))"), Matrix: []gn.Row{{From: "l4"}, {From: "l13"}, {From: "l14"}, {From: "l20"}}}
	typ, err := z2.ParseType()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := explain.Prospect(typ, func(place string) bool { return place == "l4" }), "waits for l20, or for l13 and l14"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
