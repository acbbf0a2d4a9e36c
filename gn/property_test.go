package gn_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gnrun/gn"
)

var randomNets = flag.Int("nets", 150, "how many random nets each property is tried on")

type object = map[string]any

// A maker makes a random net that uses every feature, and cannot fail in a run.
type maker struct {
	*rand.Rand
	places int
}

func (m maker) one(options ...any) any { return options[m.IntN(len(options))] }
func (m maker) place() string          { return fmt.Sprint("l", m.IntN(m.places)) }

func (m maker) maybe(o object, odds int, key string, options ...any) {
	if m.IntN(odds) == 0 {
		o[key] = m.one(options...)
	}
}

func (m maker) cell(transition string) any {
	text := m.one("true", "true", "true", "n % 2 == 0", "n % 3 != 0", "m < n", "Wide", "not Wide", "Coin", "not Coin", "Late",
		"count(P) < 2", "count(P) > 0 and n % 2 == 1", "n > 20 and count(P) == 0", "count(P) > n % 3", "(P.n ?? 0) % 2 == 0",
		"entered(P) % 3 == 1", "len(tokens(P)) == 1", "waited(4)", "waited(n % 7) and count(P) < 3", "not waited(3)",
		"time >= 25", "time % 4 == 1", "time - m > 12", "10 < time <= 30", "time == 17", "n > 50 or time > 40",
		"Mixed", "n > 60 or count(P) == 1", "count(P) > 1 and waited(2)", "not (n > 30 and time % 9 < 5)", "(time - m) / 4 % 3 >= 2",
		"time >= 9 or (Absent ?? false)", "m > 5 and count(l0) > 0 and l0.n > 9", "time * 2 % 11 % 3 == 1",
		"chance(0.3)", "n % 2 == 0 and chance(0.5)", transition+".a % 2 == 0", "(prev(n) ?? 0) < n").(string)
	return strings.ReplaceAll(text, "P", m.place())
}

func (m maker) net(transitions int) string {
	inputs, outputs := make([][]string, transitions), make([][]string, transitions)
	places, all := object{}, object{}
	for i := range m.places {
		name, p := fmt.Sprint("l", i), object{}
		reader, writer := m.IntN(transitions), m.IntN(transitions)
		if i < transitions {
			reader, writer = i, (i+transitions-1)%transitions
		}
		outputs[writer] = append(outputs[writer], name)
		if i < transitions || m.IntN(6) > 0 {
			inputs[reader] = append(inputs[reader], name)
		} else {
			m.maybe(p, 2, "sink", true)
		}
		if m.maybe(p, 4, "merge", true, object{"m": "max"}); p["merge"] == nil {
			p["capacity"] = m.one(1, 2, 3, 12, 30)
		}
		m.maybe(p, 3, "delay", 2, 5, "n % 4", "randint(0, 9)")
		m.maybe(p, 3, "priority", -1, 1)
		m.maybe(p, 2, "set", object{"n": "(n * 3 + m) % 97"}, object{"n": "(n + time) % 97", "k": "randint(0, 2)"},
			object{"m": fmt.Sprintf("(n + count(%s) + (%s.m ?? 1)) %% 50", m.place(), m.place())}, object{"k": "if(Coin, 1, len(history(n)) % 3)"})
		places[name] = p
	}
	for i := range transitions {
		name, matrix := fmt.Sprint("Z", i), object{}
		z := object{"matrix": matrix, "outputs": outputs[i], "action": object{"a": m.one("count("+m.place()+")", "randint(0, 3)", "step // 9")}}
		for _, in := range inputs[i] {
			row := object{}
			for _, out := range outputs[i] {
				if m.IntN(4) > 0 {
					row[out] = m.cell(name)
				}
			}
			if matrix[in] = row; m.IntN(8) == 0 && row[outputs[i][0]] != nil {
				z["capacities"] = object{in: object{outputs[i][0]: m.IntN(3)}}
			}
		}
		if m.maybe(z, 3, "join", true, "k"); z["join"] == nil {
			m.maybe(z, 5, "type", "and("+inputs[i][0]+", "+inputs[i][len(inputs[i])-1]+")")
		}
		m.maybe(z, 2, "split", "all", false)
		m.maybe(z, 2, "batch", 2, "all")
		m.maybe(z, 5, "active", object{"at": 3, "for": 2, "every": 5}, object{"at": 10, "for": 20})
		all[name] = z
	}
	var tokens []object
	for range 2 + m.IntN(m.places) {
		e := object{"place": m.place(), "chars": object{"m": m.IntN(20)}, "set": object{"n": fmt.Sprintf("(index * 7 + %d) %% 97", m.IntN(97)), "k": "index % 3"}}
		m.maybe(e, 2, "count", 2, 6)
		m.maybe(e, 3, "at", 4, 30)
		m.maybe(e, 4, "every", 1, 7, "randint(1, 12)")
		m.maybe(e, 5, "when", "count("+m.place()+") == 0", "time > 20", "chance(0.2)", "count("+m.place()+") > 0")
		m.maybe(e, 4, "priority", 1, 2)
		tokens = append(tokens, e)
	}
	net := object{
		"predicates": object{"Wide": "n + m > 40", "Coin": "chance(0.5)", "Mixed": "n % 2 == 0 and count(l1) < 2", "Absent": "l1.n > m",
			"Late": "time > 33 and count(l0) < 4"},
		"history": object{"n": 3}, "places": places, "transitions": all, "tokens": tokens,
		"report": object{"first": "l0.n ?? -1", "all": "tokens(l1)"},
	}
	if m.places < 100 {
		m.maybe(net, 4, "stop", "entered("+m.place()+") > 15", "time >= 55 or count("+m.place()+") > 5")
	}
	return string(must(json.Marshal(net)))
}

// forRandomNets tries a property on many small nets and a few large ones.
func forRandomNets(t *testing.T, property func(t *testing.T, p *gn.Program, o gn.RunOptions)) {
	for seed := range uint64(*randomNets) {
		random := rand.New(rand.NewPCG(seed, 1))
		transitions := 1 + random.IntN(5)
		if seed%50 == 49 {
			transitions = 70
		}
		text := maker{random, transitions + 1 + random.IntN(3*transitions)}.net(transitions)
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) {
			property(t, compile(t, text, gn.Options{}), gn.RunOptions{Seed: seed, Steps: new(int64(70)), Stats: true})
		}) {
			t.Errorf("the net:\n%s", text)
		}
	}
}

func same(t *testing.T, want, got any, ignored ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(gn.Result{}), cmpopts.IgnoreFields(gn.Result{}, ignored...)); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func skippingChangesNothing(t *testing.T, p *gn.Program, o gn.RunOptions) {
	got := must(p.Run(t.Context(), o))
	o.EveryStep = true
	same(t, must(p.Run(t.Context(), o)), got, "Waits")
}

func TestSkippingChangesNothing(t *testing.T) {
	forRandomNets(t, skippingChangesNothing)
	t.Run("9000 places", func(t *testing.T) {
		p := compile(t, maker{rand.New(rand.NewPCG(1, 2)), 9000}.net(4200), gn.Options{})
		got := must(p.Run(t.Context(), gn.RunOptions{Steps: new(int64(40))}))
		want := must(p.Run(t.Context(), gn.RunOptions{Steps: new(int64(40)), EveryStep: true}))
		if got.Moves < 1000 || !bytes.Equal(must(want.MarshalJSON()), must(got.MarshalJSON())) {
			t.Errorf("got %d moves, want %d and the same marking", got.Moves, want.Moves)
		}
	})
}

func TestEventsRebuildTheMarking(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		untraced, replay, latest := must(p.Run(t.Context(), o)), gn.NewReplay(p.Net()), int64(-1)
		o.Observe = func(s *gn.Step) error {
			replay.Apply(s.Clone())
			latest = s.Step
			return nil
		}
		run := must(p.Start(o))
		for must(run.Step(t.Context())) {
			if latest%10 == 3 && must(run.Result()).Step == latest {
				same(t, run.Marking(), replay.Marking())
			}
		}
		same(t, untraced, must(run.Result()), "Waits")
	})
}

func TestResumedRunEqualsUnbroken(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		want, early := must(p.Run(t.Context(), o)), o
		early.Steps = new(int64(o.Seed % 50))
		run := must(p.Start(early))
		must(run.Finish(t.Context()))
		var saved bytes.Buffer
		if err := run.Snapshot(&saved); err != nil {
			t.Fatal(err)
		}
		same(t, want, must(must(p.Resume(&saved, gn.RunOptions{Steps: o.Steps})).Finish(t.Context())), "Waits")
	})
}

func TestOrderOfTransitionsChangesNothing(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		net := *p.Net()
		net.Transitions = slices.Clone(net.Transitions)
		slices.Reverse(net.Transitions)
		var want, got outcome
		for q, into := range map[*gn.Program]*outcome{p: &want, must(gn.Compile(&net, gn.Options{})): &got} {
			if err := json.Unmarshal(must(must(q.Run(t.Context(), o)).MarshalJSON()), into); err != nil {
				t.Fatal(err)
			}
		}
		same(t, want, got)
	})
}

func TestBriefResultStillWritesEveryToken(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		want := must(p.Run(t.Context(), o))
		o.Listed = 1
		run := must(p.Start(o))
		brief := must(run.Finish(t.Context()))
		var got bytes.Buffer
		if err := run.WriteJSON(&got, brief); err != nil {
			t.Fatal(err)
		}
		same(t, string(must(want.MarshalJSON())), got.String())
		for i, place := range want.Places {
			same(t, place.Tokens[:min(place.Count, 1)], brief.Places[i].Tokens)
		}
	})
}
