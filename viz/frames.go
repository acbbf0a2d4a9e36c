package viz

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"gnrun/internal/outfile"
)

// WriteFrames writes a figure for each step into dir, which it makes if need be, as step-0007.svg
// and so on. Each shows the marking after its step, the bars that fired, and the tokens that passed.
// They replace all the frames in that format that dir held for the steps asked for.
func (f *Film) WriteFrames(dir, format string) error {
	page, err := f.page()
	if err != nil {
		return err
	}
	encode, err := f.figure.encoder(format, page)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	digits := max(4, len(strconv.FormatInt(f.scenes[len(f.scenes)-1].step, 10)))
	written := map[string]bool{}
	for _, s := range f.scenes {
		over := page.with(f.firing(&s), f.figure.counts(s.flow), f.figure.marking(s.after, f.names), page.caption(s.caption))
		name := fmt.Sprintf("step-%0*d.%s", digits, s.step, format)
		if err := outfile.Write(filepath.Join(dir, name), func(w io.Writer) error { return encode(w, over) }); err != nil {
			return err
		}
		written[name] = true
	}
	return f.removeStale(dir, format, written)
}

var frameName = regexp.MustCompile(`^step-(\d{4,})\.(\w+)$`)

// removeStale removes the frames of an earlier run that could be mistaken for steps of this one.
func (f *Film) removeStale(dir, format string, written map[string]bool) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		parts := frameName.FindStringSubmatch(file.Name())
		if parts == nil || parts[2] != format || written[file.Name()] || !file.Type().IsRegular() {
			continue
		}
		if step, _ := strconv.ParseInt(parts[1], 10, 64); f.from <= step && step <= f.to && (step >= f.first || !f.resumed) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
