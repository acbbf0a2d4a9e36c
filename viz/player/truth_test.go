package player

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gnrun/gn"
	"gnrun/gn/explain"
	"gnrun/internal/browsertest"
)

var randomPages = flag.Int("pages", 16, "how many random nets have their pages read")

// crowdedNet makes a net in which tokens wait for all kinds of reasons, and which cannot fail.
func crowdedNet(random *rand.Rand) string {
	type object = map[string]any
	one := func(options ...any) any { return options[random.IntN(len(options))] }
	maybe := func(o object, key string, options ...any) {
		if random.IntN(3) == 0 {
			o[key] = one(options...)
		}
	}
	n, clock := 1+random.IntN(3), one(object{"tick": 1}, object{"tick": 0.5, "start": 2}, object{"tick": 0})
	places, transitions, tokens := object{}, object{}, []object{}
	for i := range n {
		inputs := []string{fmt.Sprint("in", i), fmt.Sprint("up", i)}
		outputs := []string{fmt.Sprint("in", (i+1)%n), fmt.Sprint("up", (i+n-1)%n), fmt.Sprint("out", i)}
		matrix := object{}
		for _, in := range inputs {
			row, place, entry := object{}, object{"capacity": one(1, 2, 3)}, object{"place": in, "set": object{"n": "index % 5"}, "count": one(1, 4, 9)}
			for _, out := range outputs {
				row[out] = one(true, true, false, false, "Odd", "not Odd", "n > 2 or Late", "count(in0) < 2 and n < 4", "waited(3)", "chance(0.5)")
			}
			maybe(place, "delay", 2, 5)
			if clock.(object)["tick"] == 0 { // or a loop would let no time pass
				place["delay"] = one(1, 2.5, "n + 0.5")
			}
			maybe(place, "order", "-n")
			maybe(place, "set", object{"n": "(n + 1) % 5"})
			maybe(entry, "every", 1, 6)
			matrix[in], places[in], tokens = row, place, append(tokens, entry)
		}
		places[outputs[2]] = one(object{"sink": true}, object{"sink": true, "merge": true}, object{"capacity": 2}, object{"capacity": 3, "needs": "crew"})
		z := object{"matrix": matrix, "outputs": outputs, "split": one(true, false, "all"), "batch": one(1, "all")}
		maybe(z, "join", true, "n")
		maybe(z, "active", object{"at": 3, "for": 3, "every": 9}, object{"at": 6, "for": 12})
		transitions[fmt.Sprint("Go", i)] = z
	}
	text, _ := json.Marshal(object{
		"predicates": object{"Odd": "n % 2 == 1", "Late": "time > 12"}, "places": places, "transitions": transitions, "tokens": tokens,
		"clock": clock, "resources": object{"crew": 2},
	})
	return string(text)
}

// A reading is all that a page says at one step.
type reading struct {
	Step        int64
	Time        float64
	Counts      []int // drawn in each place
	Tallies     []string
	Pools       []string
	Routes      []string
	Transitions []string
	Tokens      []struct{ ID, Says, Tried string }
}

// readAll goes through a page from start to end, and opens the card of everything at every step.
const readAll = `(() => {
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	const text = (selector) => document.querySelector(selector)?.textContent ?? '';
	const click = (node) => node.dispatchEvent(new MouseEvent('click', {bubbles: true}));
	const readings = [];
	click(document.querySelector('.marking summary'));
	const scrubber = document.getElementById('scrubber');
	for (let frame = 0; frame <= scrubber.max; frame++, dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}))) {
		for (let more; (more = document.querySelector('#cards .more')); ) click(more);
		readings.push({
			Step: Number(document.getElementById('step').title.split(' ')[1]),
			Time: Number(document.getElementById('step').value),
			Counts: all('#canvas [data-place]').map(p => Number(p.querySelector('.crowd, .swallowed')?.textContent ?? all('.token', p).length)),
			Pools: all('.resources .pool').map(e => e.textContent),
			Routes: all('.firing .sentence').filter(e => / (stays|moves|splits|returns) /.test(e.textContent)).map(e => e.textContent.replace(/ #\d+/, '')),
			Tallies: all('#canvas .halo').map(e => (click(e), text('.inspector .id'))),
			Transitions: all('#canvas .bar').map(e => (click(e), text('.inspector h2 + p'))),
			Tokens: all('.marking .chip').map((_, i) => (click(all('.marking .chip')[i]),
				{ID: text('.inspector .id'), Says: text('.inspector .sentence').replace(/^\S+ /, ''), Tried: text('.inspector .tried')})),
		});
	}
	return readings;
})()`

// A witness knows a run from the engine alone.
type witness struct {
	*testing.T
	program  *gn.Program
	narrator *explain.Narrator
	steps    []*gn.Step // from the first that the page tells of
	cut      bool       // the page opens with a marking that came about earlier
	frame    int        // the one being checked
}

const pageSteps = 36

func (w witness) runTo(step int64) *gn.Run {
	run, err := w.program.Start(gn.RunOptions{Seed: 1, Steps: &step})
	if err == nil {
		_, err = run.Finish(w.Context())
	}
	if err != nil {
		w.Fatal(err)
	}
	return run
}

// page records all steps, or a range, or what follows a checkpoint.
func (w *witness) page(random *rand.Rand) []byte {
	from, to, resumed := 1+random.Int64N(pageSteps-6), int64(-1), false
	switch random.IntN(3) {
	case 0:
		from = 0
	case 1:
		to = from + random.Int64N(12)
	default:
		resumed = true
	}
	r := recorder(w, w.program, from, to)
	options := gn.RunOptions{Seed: 1, Steps: new(int64(pageSteps)), Observe: func(s *gn.Step) error {
		if s.Step >= from {
			w.steps = append(w.steps, s.Clone())
		}
		r.Observe(s) // the steps after a range bear on its last sentences
		return nil
	}}
	run, err := w.program.Start(options)
	if resumed {
		var snapshot bytes.Buffer
		earlier := w.runTo(from - 1)
		soFar, _ := earlier.Result()
		earlier.Snapshot(&snapshot)
		run, err = w.program.Resume(&snapshot, options)
		r.Resume(soFar.Step, soFar.Time, earlier.Marking())
	}
	if err != nil {
		w.Fatal(err)
	}
	w.cut = from > 0
	var html bytes.Buffer
	result, err := run.Finish(w.Context())
	if err := r.WritePage(&html, result, err); err != nil {
		w.Fatal(err)
	}
	return html.Bytes()
}

// step returns the step so many frames after the one being checked, or an empty one.
func (w witness) step(later int) *gn.Step {
	i := w.frame + later
	if w.cut {
		i--
	}
	if i < 0 || i >= len(w.steps) {
		return &gn.Step{}
	}
	return w.steps[i]
}

func routesOf(s *gn.Step) (routes []gn.Route) {
	for _, f := range s.Firings {
		routes = append(routes, f.Routes...)
	}
	return routes
}

// next is the time of the step after a reading's, which with exact time is the same.
func (w witness) next(at reading) float64 { return at.Time + w.program.Tick() }

func (w witness) delayed(t gn.Token, at reading) bool { return t.Delayed && t.Until > w.next(at) }

// prospect is what holds a transition after a step, or "" if it may try its tokens in the next.
func (w witness) prospect(run *gn.Run, at reading, z *gn.Transition) string {
	marking := run.Marking()
	typ, _ := z.ParseType()
	marked := func(place string) bool { return marking.Place(place).Count > 0 }
	ready := func(place string) bool {
		return slices.ContainsFunc(marking.Place(place).Tokens, func(t gn.Token) bool { return !w.delayed(t, at) })
	}
	switch {
	case !typ.Holds(marked):
		return "waits for " + typ.Lacks(marked)
	case !typ.Holds(ready):
		return explain.Unready
	case z.Active == nil:
		return ""
	}
	// The two windows of crowdedNet, worked out from their definition.
	next := w.next(at)
	switch since := math.Mod(next-3, 9); {
	case z.Active.Every.Given() && next < 3:
		return "is not active until time 3"
	case z.Active.Every.Given() && since >= 3:
		return fmt.Sprint("is not active until time ", next-since+9)
	case z.Active.Every.Given():
	case next < 6:
		return "is not active until time 6"
	case next >= 18:
		return "is past its active window"
	}
	return ""
}

func (w witness) check(got reading) {
	run, net := w.runTo(got.Step), w.program.Net()
	want := reading{Step: got.Step, Time: got.Time, Tokens: got.Tokens}
	if w.frame > 0 {
		want.Step, want.Time = w.step(0).Step, w.step(0).Time
	}
	var ids, listed []string
	for i, place := range run.Marking() {
		count, suffix := place.Count, ""
		if net.AllPlaces()[i].Sink {
			count, suffix = int(place.Entered), " so far"
		}
		tally := fmt.Sprint(count, " tokens", suffix)
		if count == 1 {
			tally = "1 token" + suffix
		}
		want.Counts, want.Tallies = append(want.Counts, count), append(want.Tallies, tally)
		for _, token := range place.Tokens {
			ids = append(ids, fmt.Sprint("token #", token.ID))
		}
	}
	if slices.ContainsFunc(net.Places, func(p gn.Place) bool { return p.Needs != nil }) {
		want.Pools = []string{fmt.Sprint("crew: ", crewInUse(run), " of 2 in use")}
	}
	for _, route := range routesOf(w.step(0)) {
		want.Routes = append(want.Routes, route.Name+" "+w.narrator.Route(&route))
	}
	for i := range net.Transitions {
		says := w.prospect(run, got, &net.Transitions[i])
		if says == "" {
			says = "has the tokens that its type asks for"
		}
		want.Transitions = append(want.Transitions, net.Transitions[i].Name+" "+says)
	}
	slices.Sort(want.Routes)
	slices.Sort(got.Routes)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		w.Fatalf("-engine +page:\n%s", diff)
	}
	for _, token := range got.Tokens {
		listed = append(listed, token.ID)
		var id int64
		fmt.Sscanf(token.ID, "token #%d", &id)
		if !w.believes(run, got, id, token.Says, token.Tried) {
			_, reason, _ := run.Why(id)
			w.Fatalf("step %d: %s is %s (%s), and the page says: %s. %s", got.Step, token.ID, reason, w.lastTry(id), token.Says, token.Tried)
		}
	}
	if !slices.Equal(ids, listed) {
		w.Fatalf("step %d: the page lists %v for %v", got.Step, listed, ids)
	}
}

func crewInUse(run *gn.Run) (units int) {
	for _, place := range run.Marking() {
		for _, token := range place.Tokens {
			units += len(token.Holds)
		}
	}
	return units
}

// lastTry words a token's last try in the place where it is, among the steps that the page tells of.
func (w witness) lastTry(id int64) string {
	for back := range w.frame + 1 {
		s := w.step(-back)
		for _, route := range slices.Backward(routesOf(s)) {
			if route.Token == id && len(route.To) > 0 {
				return ""
			} else if route.Token == id {
				moment := fmt.Sprint("step ", s.Step)
				if w.program.Tick() != 1 {
					moment = "time " + gn.Number(s.Time).Short()
				}
				return "When it was last tried, at " + moment + ", " + w.narrator.Tried(&route)
			}
		}
	}
	return ""
}

// justAfter matches the digits by which a page tells the moment of `time > 12` from 12 itself.
var justAfter = regexp.MustCompile(`\.0{9}\d+`)

// believes reports whether the engine bears out what a page says of a token.
func (w witness) believes(run *gn.Run, at reading, id int64, says, tried string) bool {
	place, reason, _ := run.Why(id)
	delayed := slices.ContainsFunc(run.Marking().Place(place).Tokens, func(t gn.Token) bool { return t.ID == id && w.delayed(t, at) })
	if delayed || reason == gn.Finished {
		return says == w.narrator.Stay(place, gn.Delayed)
	}
	transitions := w.program.Net().Transitions
	z := &transitions[slices.IndexFunc(transitions, func(z gn.Transition) bool { return slices.Contains(z.Inputs(), place) })]
	movesNext := w.step(1).Time == w.next(at) && slices.ContainsFunc(routesOf(w.step(1)), func(r gn.Route) bool { return r.Token == id && len(r.To) > 0 })
	if row := z.Matrix[slices.Index(z.Inputs(), place)]; z.Join && slices.ContainsFunc(row.Cells, func(c gn.Cell) bool { return c.When.Text == "waited(3)" }) {
		movesNext = false // its timeout does not wait for the join
	}
	allAre := func(full bool, names string) bool {
		return !slices.ContainsFunc(strings.Split(names, " and "), func(name string) bool {
			capacity, limited := w.program.Capacity(name)
			return full != (limited && int64(run.Marking().Place(name).Count) >= capacity)
		})
	}
	full := regexp.MustCompile(`^is ready in ` + place + `, but (.*) (is|are) full$`).FindStringSubmatch(says)
	freed := regexp.MustCompile(`^is ready in ` + place + `, and (.*) (has|have) room now$`).FindStringSubmatch(says)
	switch held := w.prospect(run, at, z); {
	case justAfter.ReplaceAllString(tried, "") != w.lastTry(id):
		return false
	case held != "":
		return says == explain.HeldUp(place)+z.Name+" "+held && !movesNext
	case full != nil:
		return allAre(true, full[1]) && !movesNext
	case says == explain.HeldUp(place)+"no crew is free":
		return crewInUse(run) == 2 && !movesNext
	case freed != nil:
		return allAre(false, freed[1])
	case tried != "":
		return says == "is ready in "+place
	}
	return says == w.narrator.Stay(place, gn.Queued) || w.cut && says == explain.Earlier(place)
}

// checkClauses holds the values that are said to have decided a route to the marking before its step.
func (w witness) checkClauses() {
	s := w.step(0)
	earlier := s.Step
	if len(s.Arrivals) > 0 || w.program.Tick() > 0 {
		earlier--
	}
	before := w.runTo(max(earlier, 0)).Marking()
	for _, route := range routesOf(s) {
		tokens := before.Place(route.From).Tokens
		char, _ := tokens[slices.IndexFunc(tokens, func(t gn.Token) bool { return t.ID == route.Token })].Char("n")
		n, _ := char.Number()
		count, odd := float64(before.Place("in0").Count), int(n)%2
		values := map[string]float64{"n": n, "n % 2": float64(odd), "time": s.Time, "count(in0)": count}
		truths := map[string]bool{"n % 2 == 1": odd == 1, "time > 12": s.Time > 12, "n > 2": n > 2, "n < 4": n < 4, "count(in0) < 2": count < 2}
		for _, c := range route.Clauses {
			truth, known := truths[c.Text]
			wrong := slices.ContainsFunc(c.Values, func(f gn.Field) bool { return f.Value != gn.Number(values[f.Name]) })
			if wrong || known && (truth != c.Holds || len(c.Values) == 0) {
				w.Fatalf("step %d, token %d: %s", s.Step, route.Token, explain.Clause(c))
			}
		}
	}
}

func TestEverySentenceAndCountIsTheEngines(t *testing.T) {
	b := browsertest.Start(t)
	b.Prefer("prefers-reduced-motion", "reduce")
	for seed := range uint64(*randomPages) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 14))
			net := crowdedNet(random)
			t.Log(net)
			program := compile(t, net)
			w := witness{T: t, program: program, narrator: explain.New(program.Net())}
			open(b, save(t, w.page(random)))
			for frame, got := range browsertest.Eval[[]reading](b, readAll) {
				w.frame = frame
				w.check(got)
				w.checkClauses()
			}
		})
	}
}
