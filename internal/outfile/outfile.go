// Package outfile writes the product's outputs, so that none is left half-written or replaces an input.
//
// A file is written under a temporary name in its folder and renamed when it is whole.
// Devices and pipes, which cannot be replaced, are written directly.
package outfile

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A File is a buffered output. It appears at its path on Commit, and not before.
type File struct {
	path             string // as the user gave it
	target           string // what the temporary file becomes; "" if there is none
	file             *os.File
	buffer           *bufio.Writer
	replaces, closed bool
}

// unfinished holds the temporary files, for DiscardAll.
var unfinished = struct {
	sync.Mutex
	files map[*os.File]bool
}{files: map[*os.File]bool{}}

// DiscardAll drops every output that has not been committed. It is for a process that is about to
// exit: from then on, whatever creates or discards an output waits for ever.
func DiscardAll() {
	unfinished.Lock()
	for file := range unfinished.files {
		file.Close() // Windows removes no open file
		os.Remove(file.Name())
	}
}

func createTemporary(dir string, mode fs.FileMode) (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	file, err := os.OpenFile(filepath.Join(dir, ".gnrun-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		unfinished.files[file] = true
	}
	return file, err
}

// Create starts an output. The caller defers Discard, and calls Commit when all is written.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, fault(path, err)
	}
	f.buffer = bufio.NewWriterSize(f.file, 64<<10)
	return f, nil
}

func (f *File) open() (err error) {
	if f.path == "" {
		return errors.New("the name is empty")
	}
	f.file = standardStream(f.path)
	if f.file != nil {
		return nil
	}
	old, err := os.Stat(f.path)
	switch {
	case os.IsPathSeparator(f.path[len(f.path)-1]) || err == nil && old.IsDir():
		return errors.New("it is a folder; name a file in it")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	default:
		// Renaming would replace a read-only file too, so it is opened first.
		f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0)
		if err != nil || !old.Mode().IsRegular() {
			return err
		}
		f.file.Close()
	}
	f.target = resolve(f.path)
	dir := filepath.Dir(f.target)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode, f.replaces = old.Mode().Perm(), old.Size() > 0
	}
	f.file, err = createTemporary(dir, mode)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder %s does not exist; create it first", filepath.Dir(f.path))
	}
	if err == nil && old != nil {
		_ = f.file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	return err
}

// standardStream returns the stream that path names, such as /dev/stdout. It is written through
// the process's own handle, since the shell may have sent it to a file that has other output too.
func standardStream(path string) *os.File {
	if info, err := os.Stat(path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
				return stream
			}
		}
	}
	return nil
}

// resolve follows symbolic links as far as they exist, so that a link is written through and not replaced.
func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(dir, filepath.Base(path))
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// Replaces reports whether Commit will take the place of a file that has something in it.
func (f *File) Replaces() bool { return f.replaces }

// IsStdout reports whether the path names the process's standard output.
func (f *File) IsStdout() bool { return f.file == os.Stdout }

func (f *File) Write(p []byte) (int, error) {
	n, err := f.buffer.Write(p)
	return n, fault(f.path, err)
}

// Commit finishes the output. After any failed Write it fails too, and an older file stays as it was.
func (f *File) Commit() error {
	defer f.Discard()
	err := f.buffer.Flush()
	if err == nil && f.replaces {
		err = f.file.Sync() // or a crash could leave neither the old contents nor the new
	}
	if err == nil && f.target != "" {
		err = f.file.Close()
		if err == nil {
			err = os.Rename(f.file.Name(), f.target)
		}
	}
	return fault(f.path, err)
}

// Discard drops the output, unless it has been committed.
func (f *File) Discard() {
	if f.closed || f.file == os.Stdout || f.file == os.Stderr {
		return
	}
	f.closed = true
	f.file.Close()
	if f.target != "" {
		unfinished.Lock()
		defer unfinished.Unlock()
		os.Remove(f.file.Name())
		delete(unfinished.files, f.file)
	}
}

// Write makes the file at path from what write writes. If write fails, nothing changes.
func Write(path string, write func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

// WriteBytes makes the file at path from data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// CheckUnedited fails if path is a file that holds other than data, and so may hold a person's edits.
func CheckUnedited(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || standardStream(path) != nil {
		return nil
	}
	if old, _ := os.ReadFile(path); !bytes.Equal(old, data) {
		return fmt.Errorf("%s exists and differs from what would be written; remove it, or choose another name", path)
	}
	return nil
}

// Check is for before the work starts: it fails if an output cannot be written, is one of the
// inputs, or is named twice. It skips empty names, which stand for flags that were not given.
func Check(outputs, inputs []string) error {
	named := map[string]bool{}
	for _, path := range outputs {
		if path == "" {
			continue
		}
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			continue // opening a pipe would wait for its reader, and closing it would end the reading
		}
		for _, input := range inputs {
			if other, err := os.Stat(input); err == nil && info != nil && os.SameFile(info, other) {
				return fault(path, errors.New("it is an input of this command; choose another name"))
			}
		}
		f, err := Create(path)
		if err != nil {
			return err
		}
		f.Discard()
		if f.target != "" && named[f.target] {
			return fault(path, errors.New("two outputs have this name; choose another for one"))
		}
		named[f.target] = true
	}
	return nil
}

// fault names the user's path in place of the temporary file and the system call.
func fault(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
