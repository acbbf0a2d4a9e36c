package problemfile

import (
	"slices"
	"strings"
	"testing"

	"gnrun/ndp"
)

func TestAProblemHasItsOwnWords(t *testing.T) {
	const text = `
states: {V: {initial: 1, unit: L, doc: volume}}
controls: {u: {range: [0, 1], doc: feed rate}}
ode: {V: u}
horizon: {time: 2, stages: 2, unit: h}
maximize: {final: V, unit: L, doc: broth made}`
	p, err := Parse(ndp.Source{File: "tank.problem.yaml", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	got := []string{p.States[0].Doc, p.Controls[0].Doc, p.TimeUnit, p.ObjectiveUnit, p.ObjectiveDoc}
	if want := []string{"volume", "feed rate", "h", "L", "broth made"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err = Parse(ndp.Source{File: "tank.problem.yaml", Text: strings.Replace(text, "final: V, ", "", 1)})
	if err == nil || !strings.Contains(err.Error(), "neither running nor final") {
		t.Errorf("an objective of words alone: got %v", err)
	}
}
