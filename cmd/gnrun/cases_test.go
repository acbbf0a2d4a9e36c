package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// TestCases runs every net and problem in testdata/cases, as the README there describes.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/cases/*/*.yaml")
	if len(paths) == 0 {
		t.Fatal("found no cases")
	}
	for _, path := range paths {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		t.Run(filepath.Base(filepath.Dir(path))+"/"+name, func(t *testing.T) {
			t.Parallel()
			runCase(t, path)
		})
	}
}

func runCase(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	comment := func(key string) string {
		_, rest, _ := strings.Cut("\n"+string(text), "\n# "+key+":")
		line, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(line)
	}
	command := "run"
	if strings.HasSuffix(path, ".problem.yaml") {
		command = "solve"
	} else if filepath.Base(filepath.Dir(path)) == "verify" {
		command = "verify"
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // only against a hang
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "gnrun", append([]string{command, path, "--json"}, strings.Fields(comment("flags"))...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()

	// The path and the quoted source do not count as part of a message.
	var said string
	for line := range strings.Lines(strings.ReplaceAll(stderr.String(), filepath.Join(filepath.Dir(path), strings.Split(filepath.Base(path), ".")[0]), "")) {
		if margin, _, quoted := strings.Cut(line, " | "); !quoted || strings.Trim(margin, " 0123456789") != "" || strings.TrimSpace(margin) == "" {
			said += line
		}
	}
	word := comment("refuse")
	if err != nil && word != "" && strings.Contains(said, word) && !strings.Contains(said, "goroutine ") {
		return
	}
	var want map[string]any
	if json.Unmarshal([]byte(comment("want")), &want) != nil {
		t.Fatalf("got %v, want an error with %q, or a want comment of JSON\n%s", err, word, &stderr)
	}
	var result any
	// verify fails when it finds a fault, which a case may ask for.
	if json.Unmarshal(stdout.Bytes(), &result) != nil || err != nil && command != "verify" {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	for key, value := range want {
		if command == "run" {
			key = "report." + key
		}
		got := result
		for part := range strings.SplitSeq(key, ".") {
			fields, _ := got.(map[string]any)
			got = fields[part]
		}
		if !meets(got, value) {
			t.Errorf("%s: got %v, want %v", key, got, value)
		}
	}
}

// meets reports whether got is want, or a number in the range that want gives.
func meets(got, want any) bool {
	x, isNumber := got.(float64)
	if bounds, ok := want.([]any); ok && isNumber && len(bounds) == 2 {
		return bounds[0].(float64) <= x && x <= bounds[1].(float64)
	}
	return reflect.DeepEqual(got, want)
}
