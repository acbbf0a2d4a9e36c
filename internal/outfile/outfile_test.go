package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantFolder(t *testing.T, path, content string, files int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(got) != content || len(entries) != files {
		t.Errorf("got %q among %d files, want %q among %d", got, len(entries), content, files)
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("no more")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	})
	if err != failure {
		t.Errorf("got %v", err)
	}
	wantFolder(t, path, "old", 1)
}

func TestReplacingKeepsLinksAndModes(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link)); err != nil {
		t.Skip(err)
	}
	before, _ := os.Stat(path)
	if err := WriteBytes(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	wantFolder(t, path, "new", 2)
	if after, _ := os.Stat(path); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in", []byte("net"), 0o666); err != nil {
		t.Fatal(err)
	}
	for outputs, want := range map[string]string{
		"a,,b," + os.DevNull + "," + os.DevNull: "",
		"./in":                                  "it is an input",
		"a,./a":                                 "two outputs",
		"nowhere/a":                             "the folder nowhere does not exist",
		"nowhere/":                              "it is a folder",
		".":                                     "it is a folder",
	} {
		err := Check(strings.Split(outputs, ","), []string{"in", "shipped"})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", outputs, err, want)
		}
	}
	wantFolder(t, "in", "net", 1)
}

func TestFullDisk(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	const want = "cannot write /dev/full: no space left on device"
	if err := WriteBytes("/dev/full", []byte("x")); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
