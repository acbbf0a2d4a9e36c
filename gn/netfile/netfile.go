// Package netfile reads and writes net files: YAML or JSON, and for reading also GN IDE's XGN.
//
// Load, LoadFS and Parse find faults of form, and gn.Compile finds faults of meaning. Compile does both,
// and reports a file's errors all at once. An error lists each with its position and a remedy.
package netfile

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"gnrun/gn"
	"gnrun/gn/xgn"
	"gnrun/internal/diag"
	"gnrun/internal/infile"
	"gnrun/internal/yamlfile"
)

// Load reads the net file at path. The tables that it names must be in its folder, or below it.
func Load(path string) (*gn.Net, error) { return readPath(path).result() }

// LoadFS is Load for a file in fsys.
func LoadFS(fsys fs.FS, name string) (*gn.Net, error) { return readFS(fsys, name).result() }

// Parse reads a net from data. Name is for messages. The net has no folder, and so cannot name tables.
func Parse(name string, data []byte) (*gn.Net, error) { return read(name, data, folder{}).result() }

// Inputs returns the paths of the files that Load read for a net: the net file, then its tables
// or, for XGN, its files of functions.
func Inputs(path string, net *gn.Net) []string {
	paths := []string{path}
	if data, err := infile.ReadFS(os.DirFS(filepath.Dir(path)), filepath.Base(path), path); err == nil && xgn.Is(data) {
		for _, file := range xgn.Imports(data) {
			paths = append(paths, filepath.Join(filepath.Dir(path), infile.Slashed(file)))
		}
	}
	for _, entry := range net.Tokens {
		if entry.From != nil {
			paths = append(paths, filepath.Join(filepath.Dir(path), infile.Slashed(entry.From.File)))
		}
	}
	return paths
}

// A draft is as much of a net as could be read.
type draft struct {
	net *gn.Net // nil if nothing could be
	// faults returns the faults of form, merged with the given faults of meaning.
	faults func(error) error
}

func failed(err error) draft { return draft{faults: func(error) error { return err }} }

func (d draft) result() (*gn.Net, error) {
	if err := d.faults(nil); err != nil {
		return nil, err
	}
	return d.net, nil
}

// A folder is where a net's tables are.
type folder struct {
	name string // for messages
	fsys fs.FS
}

func readPath(name string) draft {
	data, err := infile.Read(name)
	if err != nil {
		return failed(err)
	}
	dir := folder{name: filepath.Dir(name)}
	if dir.name == "/dev" || dir.name == "/dev/fd" { // a net from a pipe has no folder
		return read(name, data, folder{})
	}
	// Only a net with tables needs its folder, and it reports the lack.
	if root, err := os.OpenRoot(dir.name); err == nil {
		defer root.Close()
		dir.fsys = root.FS()
	}
	return read(name, data, dir)
}

func readFS(fsys fs.FS, name string) draft {
	data, err := infile.ReadFS(fsys, name, name)
	if err != nil {
		return failed(err)
	}
	dir := folder{name: path.Dir(name)}
	dir.fsys, err = fs.Sub(fsys, dir.name)
	if err != nil {
		return failed(infile.Fault(name, err))
	}
	return read(name, data, dir)
}

func read(name string, data []byte, dir folder) draft {
	if xgn.Is(data) {
		net, err := xgn.Parse(name, data, dir.fsys)
		if err != nil {
			return failed(err)
		}
		return draft{net, func(err error) error {
			var faults diag.List
			faults.Add(err)
			return faults.Err()
		}}
	}
	file, err := yamlfile.Parse(name, data)
	if err != nil {
		return failed(err)
	}
	r := &reader{Reader: file, dir: dir}
	net := r.net(file.Root)
	file.Root = nil // the tree is larger than the net, and need not outlive it
	return draft{net, file.Merge}
}
