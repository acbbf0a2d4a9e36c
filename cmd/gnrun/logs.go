package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"gnrun/gn"
	"gnrun/gn/eventlog"
	"gnrun/internal/outfile"
)

// A log is written while the run goes on: the trace, or a file of events.
type log struct {
	writer interface {
		Observe(*gn.Step) error
		Flush() error
	}
	file   *outfile.File // nil for the trace
	stdout bool          // it goes to standard output
	err    error         // why it was given up
}

// openLogs starts the logs. soFar is the result at the checkpoint, or nil for a run from its start.
func (r *recording) openLogs(program *gn.Program, soFar *gn.Result) error {
	for _, path := range r.events {
		file, err := outfile.Create(path)
		if err != nil {
			return err
		}
		l := &log{file: file, stdout: file.IsStdout()}
		r.logs = append(r.logs, l)
		switch {
		case extension(path) == "csv" && soFar != nil && file.Replaces():
			// A checkpoint does not say to which case each token belongs.
			return usagef("--events %s: the file exists, and a log of cases cannot be continued; choose another name for this part", path)
		case extension(path) == "csv":
			l.writer = eventlog.NewCases(file, program.Net())
		case soFar == nil:
			l.writer = eventlog.NewJSONLines(file, program.Net())
		default:
			l.writer, err = continueLog(path, file, program.Net(), soFar)
			if err != nil {
				return err
			}
		}
	}
	if r.trace {
		// Not the command's own writer, whose failure would stop the run.
		out := os.Stdout
		if r.json {
			out = os.Stderr
		}
		r.logs = append(r.logs, &log{writer: newTracer(out, program, r.steps), stdout: !r.json})
	}
	for _, l := range r.logs {
		r.observers = append(r.observers, func(s *gn.Step) error { return r.observeLog(l, s) })
	}
	return nil
}

func continueLog(path string, file *outfile.File, net *gn.Net, soFar *gn.Result) (*eventlog.JSONLines, error) {
	var earlier io.Reader
	if file.Replaces() {
		old, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer old.Close()
		earlier = old
	}
	l, err := eventlog.ResumeJSONLines(file, earlier, net, soFar)
	if errors.Is(err, eventlog.ErrOtherRun) {
		return nil, usagef("--events %s: %w; choose another name for this part", path, err)
	}
	return l, err
}

// observeLog gives up a log that cannot be written. The run goes on if anything else will come of it.
func (r *recording) observeLog(l *log, s *gn.Step) error {
	err := l.writer.Observe(s)
	if err == nil || errors.Is(err, gn.ErrSeenEnough) {
		return err
	}
	l.giveUp(err)
	if l.file != nil {
		r.files--
	}
	r.stdoutFailed = r.stdoutFailed || l.stdout
	if r.stdoutFailed && r.files == 0 {
		return l.err
	}
	fmt.Fprintf(r.cmd.ErrOrStderr(), "gnrun: %v; the run goes on for its other outputs, and Ctrl-C stops it\n", l.err)
	return gn.ErrSeenEnough
}

func (l *log) giveUp(err error) {
	if l.file == nil {
		l.err = fmt.Errorf("the trace is incomplete: %w", err)
		return
	}
	l.err = err
	l.file.Discard() // at once, as it may be what filled the disk
}

// close finishes the log, and returns why it is incomplete.
func (l *log) close() error {
	if l.err != nil {
		return l.err
	}
	err := l.writer.Flush()
	if err == nil && l.file != nil {
		err = l.file.Commit()
	}
	if err != nil {
		l.giveUp(err)
	}
	return l.err
}
