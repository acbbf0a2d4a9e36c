package eventlog

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"gnrun/gn"
)

// ErrOtherRun says that a file cannot be continued by a resumed run.
var ErrOtherRun = errors.New("the file is not a log of this run up to its checkpoint")

// A logLine is what ResumeJSONLines needs of a header or an event.
type logLine struct {
	Format, Net string
	Version     int
	MovesBefore int64 `json:"moves_before"`

	Step int64
	To   []string
}

// ResumeJSONLines starts the log of a resumed run, whose result at the checkpoint is soFar. It first
// copies to w the earlier log, which may be nil, as far as the checkpoint. So the parts together are
// the log of an unbroken run.
func ResumeJSONLines(w io.Writer, earlier io.Reader, net *gn.Net, soFar *gn.Result) (*JSONLines, error) {
	l := newJSONLines(w, net, soFar.Moves)
	if earlier == nil {
		return l, nil
	}
	in := bufio.NewReader(earlier)
	text, header, err := readLine(in)
	switch {
	case err == io.EOF:
		return l, nil
	case err != nil:
		return nil, err
	case header.Format != format || header.Version != gn.EventVersion || header.Net != net.Name:
		return nil, ErrOtherRun
	}
	fresh := l.buf
	l.buf = text
	moves, events := header.MovesBefore, 0
	for {
		text, event, err := readLine(in)
		if err == io.EOF || err == nil && event.Step > soFar.Step {
			break
		} else if err != nil {
			return nil, err
		}
		moves += int64(len(event.To))
		events++
		if err := l.keep(append(l.buf, text...)); err != nil {
			return nil, err
		}
	}
	if events == 0 { // it is an earlier try at this same part
		l.buf = fresh
	} else if moves != soFar.Moves {
		return nil, ErrOtherRun
	}
	return l, nil
}

func readLine(in *bufio.Reader) (text []byte, line logLine, err error) {
	text, err = in.ReadBytes('\n')
	switch {
	case err != nil && (err != io.EOF || len(text) == 0):
		return nil, line, err
	case err != nil || json.Unmarshal(text, &line) != nil:
		return nil, line, ErrOtherRun
	}
	return text, line, nil
}
