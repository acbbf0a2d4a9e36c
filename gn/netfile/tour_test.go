package netfile

import (
	"bytes"
	"strings"
	"testing"
	"testing/fstest"

	"gnrun/gn"
)

const untoured = "transitions: {Z: {matrix: {a: {b: true}}}}\ntokens: [{place: a}]\n"

func compileTour(tour string) (*gn.Program, error) {
	return CompileFS(fstest.MapFS{"n.gn.yaml": {Data: []byte(untoured + tour)}}, "n.gn.yaml", gn.Options{})
}

func TestFaultsInATour(t *testing.T) {
	for tour, want := range map[string]string{
		"tour: [{text: t, at: Y}]":        `n.gn.yaml:3:22: unknown place or transition "Y" in the tour`,
		"tour: [{text: t, show: [a, c]}]": `"c" in the tour`,
		"tour: [{title: t}]":              "has no text",
		"tour: [{text: t, step: -2}]":     "a whole number from 0, or last",
		"tour: [{text: t, chart: c}]":     `did you mean "charts"?`,
	} {
		if _, err := compileTour(tour); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tour, err, want)
		}
	}
}

func TestATourCanBeAddedBeforeResuming(t *testing.T) {
	plain, err := compileTour("")
	if err != nil {
		t.Fatal(err)
	}
	toured, err := compileTour("tour: [Welcome., {text: t, at: Z, step: 0, show: b}]")
	if err != nil {
		t.Fatal(err)
	}
	run, err := plain.Start(gn.RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var snapshot bytes.Buffer
	if err := run.Snapshot(&snapshot); err != nil {
		t.Fatal(err)
	}
	if _, err := toured.Resume(&snapshot, gn.RunOptions{}); err != nil {
		t.Error(err)
	}
}
