//go:build unix

package graphviz

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The cache's folders exist, but belong to somebody else or are read-only.
func TestSecondUserWithReadOnlyHome(t *testing.T) {
	top, err := os.MkdirTemp("", "graphviz")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(top)
	program, home, tmp := filepath.Join(top, "program"), filepath.Join(top, "home"), filepath.Join(top, "tmp")
	cache := filepath.Join(home, "gnrun", "go-graphviz")
	self, err := os.ReadFile(os.Args[0])
	for _, err := range []error{err, os.WriteFile(program, self, 0o755), os.MkdirAll(cache, 0o755), os.Mkdir(tmp, 0o755),
		os.Chmod(top, 0o755), os.Chmod(tmp, 0o777), os.Chmod(cache, 0o555)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	cmd := child(program, home, tmp)
	cmd.Dir = top
	if os.Getuid() == 0 { // who can write anywhere
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	mustRender(t, cmd, tmp)
}

// The cache holds only the code of another version, and no file can grow to the size of ours.
func TestFullDisk(t *testing.T) {
	home, tmp := t.TempDir(), t.TempDir()
	mustRender(t, child(os.Args[0], home, tmp), tmp)
	path, _ := compiledCode(t, home)
	other := filepath.Join(filepath.Dir(path), strings.Repeat("0", 64))
	stamp := filepath.Join(path, "../../../last-start")
	if err := errors.Join(os.Rename(path, other), os.Rename(path+".sum", other+".sum"), os.WriteFile(stamp, []byte("another program"), 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", `ulimit -f 100 && exec "$0"`, os.Args[0])
	cmd.Env = child(os.Args[0], home, tmp).Env
	mustRender(t, cmd, tmp)
}
