package player

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gnrun/gn"
	"gnrun/gn/netfile"
)

func compile(t testing.TB, text string) *gn.Program {
	t.Helper()
	net, err := netfile.Parse("net.gn.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for i := range net.Transitions {
		if z := &net.Transitions[i]; z.Split == gn.SplitUnstated { // as the conformance cases mean it
			z.Split = gn.SplitFree
		}
	}
	program, err := gn.Compile(net, gn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// conformance returns the written cases, and every so many of the generated ones.
func conformance(t testing.TB, stride int) map[string]string {
	const folder = "../../testdata/conformance"
	nets := map[string]string{}
	paths, _ := filepath.Glob(folder + "/*.gn.yaml")
	for _, path := range paths {
		nets[filepath.Base(path)] = read(t, path)
	}
	for i, line := range strings.Split(strings.TrimSpace(read(t, folder+"/generated.jsonl")), "\n") {
		var c struct{ Net json.RawMessage }
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if i%stride == 0 {
			nets[fmt.Sprint("generated ", i)] = string(c.Net)
		}
	}
	return nets
}

func recorder(t testing.TB, program *gn.Program, from, to int64) *Recorder {
	t.Helper()
	r, err := NewRecorder(program, from, to)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// page runs for at most so many steps, and returns the page.
func page(t testing.TB, r *Recorder, steps int64) []byte {
	t.Helper()
	result, err := r.program.Run(context.Background(), gn.RunOptions{Seed: 1, Steps: &steps, Observe: r.Observe})
	var b bytes.Buffer
	if err := r.WritePage(&b, result, err); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

const counter = `
places: {a: {set: {n: n + 1}}}
transitions: {Z: {matrix: {a: {a: true}}}}
tokens: [{place: a, chars: {n: 0}}]
`

func TestRecordingChangesNoResult(t *testing.T) {
	nets := conformance(t, 10)
	for _, name := range []string{"clinic", "genetic", "queue"} {
		nets[name] = read(t, "../../nets/"+name+".gn.yaml")
	}
	for name, text := range nets {
		program, steps := compile(t, text), int64(60)
		options := gn.RunOptions{Seed: 3, Steps: &steps}
		if name == "clinic" || name == "queue" {
			until := 200.0
			options.Steps, options.Until = nil, &until
		}
		var results [2]string
		for i, observe := range []func(*gn.Step) error{nil, recorder(t, program, 0, -1).Observe} {
			options.Observe = observe
			result, err := program.Run(context.Background(), options)
			if err != nil {
				t.Fatal(name, err)
			}
			text, _ := json.Marshal(result)
			results[i] = string(text)
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" {
			t.Errorf("%s (-plain +recorded):\n%s", name, diff)
		}
	}
}

func TestHeld(t *testing.T) {
	for _, c := range []struct {
		from, to int64
		room     int
		want     string
	}{
		{0, -1, maxSize, ""},
		{0, 100, maxSize, ""},
		{20, 30, maxSize, "This page holds steps 20 to 30 of the run."},
		{90, -1, maxSize, "This page holds steps 90 to 100 of the run."},
		{500, -1, maxSize, "This page holds no step of the run."},
		{0, -1, 1000, "of the run, and has no room for more."},
	} {
		r := recorder(t, compile(t, counter), c.from, c.to)
		r.room = c.room
		page(t, r, 100)
		if got := r.Held(); !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("steps %d..%d: got %q, want %q", c.from, c.to, got, c.want)
		}
		if r.size() > c.room+100 {
			t.Errorf("the trace took %d bytes of %d", r.size(), c.room)
		}
	}
}

func TestOnlyTokensInTheNetAreRemembered(t *testing.T) {
	r := recorder(t, compile(t, `
places: {m: {merge: true}, out: {sink: true}}
transitions: {Z: {matrix: {a: {m: true, out: true}}}}
tokens: [{place: a, every: 1}]`), 0, -1)
	page(t, r, 1000)
	if len(r.live) != 2 {
		t.Errorf("got %d tokens, want those in a and m", len(r.live))
	}
}

func TestMarkingPastTheLimitIsRefused(t *testing.T) {
	r := recorder(t, compile(t, `{transitions: {Z: {matrix: {a: {b: true}}}}, tokens: [{place: a, count: 100}]}`), 0, -1)
	r.room = 1000
	result, err := r.program.Run(context.Background(), gn.RunOptions{Observe: r.Observe})
	var b bytes.Buffer
	if err := r.WritePage(&b, result, err); err == nil || b.Len() > 0 {
		t.Errorf("got error %v and %d bytes, want an error and none", err, b.Len())
	}
}

func TestModulesShareNoName(t *testing.T) {
	declaration := regexp.MustCompile(`(?m)^(?:async )?(?:function|class|const|let) (\w+)`)
	for _, entry := range []string{"main.js", "live.js"} {
		seen := map[string]bool{}
		for _, match := range declaration.FindAllStringSubmatch(bundle(entry, map[string]bool{}), -1) {
			if seen[match[1]] {
				t.Errorf("two modules of %s declare %s", entry, match[1])
			}
			seen[match[1]] = true
		}
	}
}

func TestSameRunSamePage(t *testing.T) {
	program := compile(t, conformance(t, 1000)["ndp-routing.gn.yaml"])
	if !bytes.Equal(page(t, recorder(t, program, 0, -1), 50), page(t, recorder(t, program, 0, -1), 50)) {
		t.Error("two pages of one run differ")
	}
}

func BenchmarkRecord100000Moves(b *testing.B) {
	program := compile(b, counter)
	for b.Loop() {
		b.ReportMetric(float64(len(page(b, recorder(b, program, 0, -1), 100_000))), "page-bytes")
	}
}
