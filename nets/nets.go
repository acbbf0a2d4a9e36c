// Package nets holds the nets and problems that ship inside the gnrun binary.
package nets

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gnrun/internal/diag"
)

//go:embed *.gn.yaml *.csv problems
var files embed.FS

// A Shelf is one kind of shipped file.
type Shelf struct{ kind, dir, suffix string }

// The two shelves.
var (
	Nets     = Shelf{"net", ".", ".gn.yaml"}
	Problems = Shelf{"problem", "problems", ".problem.yaml"}
)

// FS returns the shelf's folder, which also holds the CSV files that its files name.
func (s Shelf) FS() fs.FS {
	dir, _ := fs.Sub(files, s.dir) // fails only for a malformed path
	return dir
}

// Names lists the shelf in alphabetical order.
func (s Shelf) Names() []string {
	names, _ := fs.Glob(s.FS(), "*"+s.suffix) // fails only for a malformed pattern
	for i, file := range names {
		names[i] = strings.TrimSuffix(file, s.suffix)
	}
	slices.Sort(names)
	return names
}

// Has reports whether name is on the shelf.
func (s Shelf) Has(name string) bool { return slices.Contains(s.Names(), name) }

// File returns the name, within FS, of the file that holds name.
func (s Shelf) File(name string) string { return name + s.suffix }

// Read returns the text of a shipped file. For an unknown name the error suggests the nearest.
func (s Shelf) Read(name string) ([]byte, error) {
	if s.Has(name) {
		return fs.ReadFile(s.FS(), s.File(name))
	}
	hint := `"gnrun examples" lists them`
	if near := diag.Nearest(name, s.Names()); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return nil, diag.List{diag.Errorf(diag.Pos{}, "no shipped %s is called %q", s.kind, name).Remedy("%s", hint)}
}

// IsName reports whether a command's argument names a shipped file rather than a path:
// it has no slash and no extension.
func IsName(arg string) bool { return !strings.ContainsAny(arg, `/\`) && path.Ext(arg) == "" }
