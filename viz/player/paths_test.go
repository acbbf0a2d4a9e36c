package player

import (
	"path/filepath"
	"strings"
	"testing"

	"gnrun/gn"
	"gnrun/gn/netfile"
)

func TestAPageNamesNoFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "private")
	net, err := netfile.Parse(filepath.Join(dir, "net.gn.yaml"), []byte(`
params: {file: x, ratio: a/b}
transitions: {Z: {matrix: {a: {b: 1 / n > 0}}}}
tokens: [{place: a, chars: {n: 0}}]`))
	if err != nil {
		t.Fatal(err)
	}
	program, err := gn.Compile(net, gn.Options{Params: map[string]gn.Value{"file": gn.Text(filepath.Join(dir, "p.yaml"))}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := NewRecorder(program, 0, -1)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Trace(program.Run(t.Context(), gn.RunOptions{Observe: r.Observe})); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(r.trace.Net.Params, "; "); got != "file = 'p.yaml'; ratio = 'a/b'" {
		t.Errorf("got the parameters %s", got)
	}
	if got := r.trace.Outcome.Error; !strings.HasPrefix(got, "net.gn.yaml:3:") {
		t.Errorf("got the error %s", got)
	}
}
