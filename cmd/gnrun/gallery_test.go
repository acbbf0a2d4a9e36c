package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGalleryIsUpToDate(t *testing.T) {
	const docs = "../../docs"
	fresh := t.TempDir()
	if *update {
		fresh = docs
		if err := os.RemoveAll(filepath.Join(docs, "gallery")); err != nil {
			t.Fatal(err)
		}
	}
	root.SetContext(context.Background()) // as main would; loading a net watches it for Ctrl-C
	if err := writeGallery(filepath.Join(fresh, "gallery.md")); err != nil {
		t.Fatal(err)
	}
	read := func(dir string) map[string]string {
		files := map[string]string{}
		figures, _ := fs.Glob(os.DirFS(dir), "gallery/*")
		for _, name := range append(figures, "gallery.md") {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return files
	}
	if diff := cmp.Diff(read(fresh), read(docs)); diff != "" {
		t.Errorf("refresh the gallery with: go test ./cmd/gnrun -run Gallery -update\n%.2000s", diff)
	}
}
