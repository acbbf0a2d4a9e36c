// Package infile reads the files that users give, within a limit on size, and turns them into text.
package infile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gnrun/internal/diag"
)

// MaxBytes is the largest file that is read whole.
const MaxBytes = 64 << 20

// Read returns the bytes of the file at path, which may be a pipe.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, Fault(path, err)
	}
	defer f.Close()
	return readAll(path, f)
}

// ReadFS returns the bytes of a regular file in fsys. Name is for messages.
func ReadFS(fsys fs.FS, path, name string) ([]byte, error) {
	// Opening a named pipe would wait for ever.
	if info, err := fs.Stat(fsys, path); err == nil && !info.Mode().IsRegular() {
		return nil, Fault(name, errors.New("it is not a regular file"))
	}
	f, err := fsys.Open(path)
	if err != nil {
		return nil, Fault(name, err)
	}
	defer f.Close()
	return readAll(name, f)
}

// Slashed spells a relative path, as written on any system, for ReadFS.
func Slashed(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func readAll(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, Fault(name, err)
	}
	return data, checkSize(name, data)
}

func checkSize(name string, data []byte) error {
	if len(data) > MaxBytes {
		return diag.Errorf(diag.NewFile(name, "").At(0, 0), "the file is larger than the limit of %d MB", MaxBytes>>20)
	}
	return nil
}

// Fault words an error from the system, without the name of the system call.
func Fault(name string, err error) *diag.Diagnostic {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.NewFile(name, "").At(0, 0), "cannot read the file: %v", err)
}

// Decode drops a byte-order mark, and converts the UTF-16 that one announces to UTF-8.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Text decodes a whole file, and refuses what is not Unicode text.
func Text(name string, data []byte) (string, error) {
	if err := checkSize(name, data); err != nil {
		return "", err
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", Fault(name, err)
	}
	text := string(data)
	if !IsText(text) {
		line := 0
		for part := range strings.Lines(text) {
			line++
			if !IsText(part) {
				break
			}
		}
		return "", NotText(diag.NewFile(name, "").At(line, 0))
	}
	return text, nil
}

// IsText reports whether decoded bytes are UTF-8 without a zero byte.
func IsText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// NotText is the diagnostic for a line that fails IsText.
func NotText(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "this is not UTF-8 text").Remedy("save the file as plain text with the encoding UTF-8")
}
