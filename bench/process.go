package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A run is what one process took and printed. Its numbers are NaN if it failed.
type run struct {
	seconds        float64
	megabytes      float64 // the peak of resident memory
	stdout, stderr []byte
}

func (r run) decode(v any) error { return json.Unmarshal(r.stdout, v) }

// figure returns a number from the JSON object that the process printed, or NaN.
func (r run) figure(name string) float64 {
	var figures map[string]any
	if r.decode(&figures) == nil {
		if x, ok := figures[name].(float64); ok {
			return x
		}
	}
	return math.NaN()
}

// A command is a program with its arguments. A leading NAME=VALUE sets its environment.
type command []string

// built returns the command for gnrun, library or loop.
func (b *bench) built(program string, args ...string) command {
	return append(command{filepath.Join(b.dir, program)}, args...)
}

func (c command) once() (run, error) {
	env, args := os.Environ(), c
	for strings.Contains(args[0], "=") && !filepath.IsAbs(args[0]) {
		env, args = append(env, args[0]), args[1:]
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		last := stderr.Bytes()[max(0, stderr.Len()-500):]
		return run{math.NaN(), math.NaN(), stdout.Bytes(), stderr.Bytes()}, fmt.Errorf("%s: %w\n%s", strings.Join(c, " "), err, last)
	}
	return run{time.Since(began).Seconds(), peakMegabytes(cmd.ProcessState), stdout.Bytes(), stderr.Bytes()}, nil
}

// time returns the run of median time.
func (b *bench) time(c command) (run, error) {
	runs := make([]run, b.repeats)
	for i := range runs {
		var err error
		runs[i], err = c.once()
		if err != nil {
			return runs[i], err
		}
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.seconds, b.seconds) })
	return runs[len(runs)/2], nil
}

// script returns the command for a Python script, on one thread.
func (b *bench) script(name string, args ...string) command {
	return append(command{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", b.python, "-B", filepath.Join("bench", "peers", name)}, args...)
}

// peer times a script. A failure is reported, and the suite goes on without it.
func (b *bench) peer(script string, args ...string) run {
	r, err := b.time(b.script(script, args...))
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: no figure from a peer:", err)
	}
	return r
}
