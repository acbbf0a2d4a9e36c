//go:build gc && !go1.27

package lazy_test

import (
	"os"
	"strings"
	"testing"

	"github.com/goccy/go-graphviz/cgraph"

	"gnrun/internal/graphviz"
	_ "gnrun/internal/graphviz/lazy"
)

func TestLibraryStartsOnFirstUse(t *testing.T) {
	if cgraph.Directed != nil && !rendered {
		t.Fatal("the library was initialised before main")
	}
	tmp := os.TempDir()
	svg, err := graphviz.Render([]byte(`digraph { a [pos="0,0"] }`), "svg")
	rendered = true
	if err != nil || !strings.Contains(string(svg), "<ellipse") || cgraph.Directed == nil {
		t.Fatalf("%v: %s", err, svg)
	}
	if os.TempDir() != tmp {
		t.Errorf("the temporary folder is now %s", os.TempDir())
	}
}

var rendered bool // by an earlier run of the test, with -count
