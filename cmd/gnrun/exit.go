package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"gnrun/internal/diag"
)

// An exit is an error that sets the exit status and prints nothing: the command has said it all.
type exit int

const (
	exitFailed      exit = 1 // an error while running
	exitBadInput    exit = 2 // a bad file or flag
	exitStuck       exit = 3 // the net went quiet before its stop, or reached a limit; or a solver did not converge
	exitInterrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// badInput marks err, unless it is nil, as the fault of a file or flag.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

// usagef makes an error about a flag or argument.
func usagef(format string, args ...any) error { return badInput(fmt.Errorf(format, args...)) }

// interruptibly returns at Ctrl-C without waiting for load, which may be blocked on a pipe or
// busy with a large file. Load must write nothing, as the process may exit while it runs.
func interruptibly[T any](load func() (T, error)) (T, error) {
	var loaded, none T
	done := make(chan error, 1)
	go func() {
		var err error
		loaded, err = load()
		done <- err
	}()
	select {
	case err := <-done:
		return loaded, err
	case <-root.Context().Done():
		return none, context.Canceled
	}
}

// status gives the exit status for a command's error. A diag.List is a bad file.
func status(err error) int {
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return int(exitInterrupted)
	case is[inputError](err), is[diag.List](err):
		return int(exitBadInput)
	}
	return int(exitFailed)
}

// failureIn returns err, unless it says only how the run ended. Joined to a later failure, that would hide it.
func failureIn(err error) error {
	if is[exit](err) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func printError(w io.Writer, err error) {
	switch {
	case err == nil, is[exit](err):
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(w, "gnrun: interrupted")
	case located(err):
		fmt.Fprintln(w, err) // editors look for the file's name at the start of the line
	default:
		fmt.Fprintln(w, "gnrun:", err)
	}
}

func located(err error) bool {
	var all diag.List
	all.Add(err)
	return len(all) > 0 && all[len(all)-1].Pos.File != nil
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
