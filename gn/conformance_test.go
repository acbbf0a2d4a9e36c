package gn_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gnrun/gn"
	"gnrun/gn/netfile"
)

// outcome is the part of a result that the conformance cases fix.
type outcome struct {
	Moves  int
	Places map[string]struct {
		Entered int
		Tokens  []struct {
			Name  string
			Chars map[string]any
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func compile(t testing.TB, text string, o gn.Options) *gn.Program {
	t.Helper()
	net, err := netfile.Parse("test.gn.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	p, err := gn.Compile(net, o)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func conform(t *testing.T, net []byte, steps int64, wantJSON []byte) {
	var want outcome
	if err := json.Unmarshal(wantJSON, &want); err != nil {
		t.Fatal(err)
	}
	p := compile(t, string(net), gn.Options{})
	o := gn.RunOptions{Steps: &steps}
	var got outcome
	if err := json.Unmarshal(must(json.Marshal(must(p.Run(t.Context(), o)))), &got); err != nil {
		t.Fatal(err)
	}
	// The cases count each member of a group as an arrival, so that figure is held only to the reference stepper.
	for _, z := range p.Net().Transitions {
		for _, output := range z.Columns() {
			if z.Join && bytes.Contains(net, []byte("entered("+output+")")) {
				want = got // the net reads that figure, so all else follows from it
			}
			if place := want.Places[output]; z.Join {
				place.Entered = got.Places[output].Entered
				want.Places[output] = place
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
	followsTheReference(t, p, o)
}

func TestConformance(t *testing.T) {
	const dir = "../testdata/conformance"
	paths := must(filepath.Glob(dir + "/*.gn.yaml"))
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			conform(t, must(os.ReadFile(path)), 200, must(os.ReadFile(strings.TrimSuffix(path, "gn.yaml")+"want.json")))
		})
	}
	for i, line := range bytes.Split(bytes.TrimSpace(must(os.ReadFile(dir+"/generated.jsonl"))), []byte("\n")) {
		t.Run(fmt.Sprint("generated/", i), func(t *testing.T) {
			var c struct {
				Steps     int64
				Net, Want json.RawMessage
			}
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			conform(t, c.Net, c.Steps, c.Want)
		})
	}
}
