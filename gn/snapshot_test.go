package gn_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"gnrun/gn"
	"gnrun/gn/netfile"
)

// The stored snapshot was written after step 20 in format 1. It is never refreshed:
// every later release must continue it to the result stored beside it.
const stored = "../testdata/snapshots/v1"

func storedProgram(t *testing.T, params map[string]gn.Value) *gn.Program {
	t.Helper()
	return must(gn.Compile(must(netfile.Load(stored+".gn.yaml")), gn.Options{Params: params}))
}

func TestStoredSnapshotResumes(t *testing.T) {
	p := storedProgram(t, nil)
	got := must(must(p.Resume(bytes.NewReader(must(os.ReadFile(stored+".snapshot"))), gn.RunOptions{})).Finish(t.Context()))
	same(t, must(p.Run(t.Context(), gn.RunOptions{Seed: 7})), got)
	same(t, string(must(os.ReadFile(stored+".want.json"))), string(must(got.MarshalJSON())))
}

func TestBadSnapshotsAreRefused(t *testing.T) {
	p, good := storedProgram(t, nil), must(os.ReadFile(stored+".snapshot"))
	refused := func(p *gn.Program, data []byte, want string) {
		t.Helper()
		if _, err := p.Resume(bytes.NewReader(data), gn.RunOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
	}
	refused(storedProgram(t, map[string]gn.Value{"gap": gn.Number(4)}), good, "different net")
	refused(p, []byte("name: a net"), "not a gnrun snapshot")
	refused(p, bytes.Replace(good, []byte("snapshot 1"), []byte("snapshot 99"), 1), "version 99")
	for i := 40; i < len(good); i += 13 {
		refused(p, good[:i], "damaged")
		flipped := slices.Clone(good)
		flipped[i] ^= 4
		refused(p, flipped, "damaged")
	}
}
