// Package infile reads the files that users give, within a limit on size, and turns them into text.
package infile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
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
	return ReadAll(path, f)
}

// ReadAll returns the bytes of an open file.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, Fault(name, err)
	}
	return data, CheckSize(name, data)
}

// CheckSize refuses more than MaxBytes.
func CheckSize(name string, data []byte) error {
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
	if err := CheckSize(name, data); err != nil {
		return "", err
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", Fault(name, err)
	}
	if !IsText(data) {
		line := 0
		for text := range bytes.Lines(data) {
			if line++; !IsText(text) {
				break
			}
		}
		return "", NotText(diag.NewFile(name, "").At(line, 0))
	}
	return string(data), nil
}

// IsText reports whether decoded bytes are UTF-8 without a zero byte.
func IsText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// NotText is the diagnostic for a line that fails IsText.
func NotText(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "this is not UTF-8 text").Remedy("save the file as plain text with the encoding UTF-8")
}
