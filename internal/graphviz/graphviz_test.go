package graphviz

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const sample = `digraph { a [pos="0,0"]; b [pos="90,0"]; a -> b }`

// As a child, the test binary renders once and prints its temporary folder.
func TestMain(m *testing.M) {
	if os.Getenv("GRAPHVIZ_TEST_CHILD") == "" {
		os.Exit(m.Run())
	}
	if _, err := Render([]byte(sample), "svg"); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Print(os.TempDir())
}

// child prepares a process with its own home and temporary folder.
func child(program, home, tmp string) *exec.Cmd {
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), "GRAPHVIZ_TEST_CHILD=1", "HOME="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home, "TMPDIR="+tmp, "TMP="+tmp)
	return cmd
}

// mustRender also checks that the shared temporary folder is restored and left alone.
func mustRender(t *testing.T, cmd *exec.Cmd, tmp string) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != tmp {
		t.Fatalf("got %v and %q, want the folder %q", err, out, tmp)
	}
	if left, _ := os.ReadDir(tmp); len(left) > 0 {
		t.Fatalf("the library was started before package cache, and made %s", left[0].Name())
	}
}

func compiledCode(t *testing.T, home string) (path string, info os.FileInfo) {
	t.Helper()
	filepath.Walk(home, func(p string, i os.FileInfo, _ error) error {
		if i.Size() > 1<<20 {
			path, info = p, i
		}
		return nil
	})
	if path == "" {
		t.Fatal("nothing was cached")
	}
	return path, info
}

func TestCacheIsPrivateReusedAndRepaired(t *testing.T) {
	home, tmp := t.TempDir(), t.TempDir()
	mustRender(t, child(os.Args[0], home, tmp), tmp)
	path, first := compiledCode(t, home)
	mustRender(t, child(os.Args[0], home, tmp), tmp)
	if _, second := compiledCode(t, home); !os.SameFile(first, second) || !first.ModTime().Equal(second.ModTime()) {
		t.Error("a sound cache was written again")
	}

	code, _ := os.ReadFile(path)
	// The library's own checksum does not cover the table of functions at the front.
	scrambled := bytes.Clone(code)
	copy(scrambled[64:], bytes.Repeat([]byte{0x55}, 4096))
	for _, damaged := range [][]byte{code[:len(code)/2], scrambled} {
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		mustRender(t, child(os.Args[0], home, tmp), tmp)
		if repaired, _ := os.ReadFile(path); bytes.Equal(repaired, damaged) {
			t.Error("the damaged file is still there")
		}
	}
}

func TestRenderIsSafeForGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			name := fmt.Sprint("node", i)
			svg, err := Render([]byte(strings.ReplaceAll(sample, "b", name)), "svg")
			if err != nil || !bytes.Contains(svg, []byte(">"+name+"</text>")) {
				t.Errorf("%v: %s", err, svg)
			}
		})
	}
	group.Wait()
}

func TestFaultsAreErrors(t *testing.T) {
	for dot, format := range map[string]string{"digraph {": "svg", "": "svg", sample: "pdf"} {
		if _, err := Render([]byte(dot), format); err == nil {
			t.Errorf("no error for %q as %s", dot, format)
		}
	}
}
