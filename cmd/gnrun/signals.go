package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"gnrun/internal/outfile"
)

// drawing is set once all that is left is to draw pictures, which cannot be cancelled and hold no work.
var drawing atomic.Bool

// handleSignals calls stop on Ctrl-C, SIGTERM or SIGHUP, so that the command can save its work.
// A second Ctrl-C ends the process. The other two do not, as one event often sends them twice.
func handleSignals(stop func()) {
	// Left alone, a closed pipe would kill the process with its output files half written.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		interrupted := false
		for s := range signals {
			if s == os.Interrupt && interrupted || s != syscall.SIGHUP && drawing.Load() {
				outfile.DiscardAll()
				printError(os.Stderr, context.Canceled)
				os.Exit(int(exitInterrupted))
			}
			interrupted = interrupted || s == os.Interrupt
			stop()
		}
	}()
}
