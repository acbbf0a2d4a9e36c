package netfile

import (
	"io/fs"
	"os"
	"path/filepath"

	"gnrun/internal/infile"
)

// Sought calls visit for the net file at path and for each file that Load would look for, just
// before that file is read. Unlike Inputs, it works on a net with faults, such as a missing table.
func Sought(path string, visit func(path string)) {
	visit(path)
	dir := filepath.Dir(path)
	data, err := infile.ReadFS(os.DirFS(dir), filepath.Base(path), path)
	if err != nil {
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	read(path, data, folder{dir, visited{root.FS(), func(name string) { visit(filepath.Join(dir, name)) }}})
}

// visited reports each name that is looked up, which infile.ReadFS does before it opens a file.
type visited struct {
	fs.FS
	visit func(name string)
}

func (v visited) Stat(name string) (fs.FileInfo, error) {
	v.visit(name)
	return fs.Stat(v.FS, name)
}
