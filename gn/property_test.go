package gn_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gnrun/gn"
)

func same(t *testing.T, want, got any, ignored ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(gn.Result{}), cmpopts.IgnoreFields(gn.Result{}, ignored...)); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func TestEventsRebuildTheMarking(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		untraced, replay, latest := must(p.Run(t.Context(), o)), gn.NewReplay(p.Net()), int64(-1)
		var when float64
		o.Observe = func(s *gn.Step) error {
			replay.Apply(s.Clone())
			latest, when = s.Step, s.Time
			return nil
		}
		run := must(p.Start(o))
		for must(run.Step(t.Context())) {
			if latest%10 == 3 && must(run.Result()).Step == latest && must(run.Result()).Time == when {
				same(t, run.Marking(), replay.Marking())
			}
		}
		same(t, untraced, must(run.Result()), "Waits")
	})
}

func TestResumedRunEqualsUnbroken(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		want, early := must(p.Run(t.Context(), o)), o
		early.Steps = new(min(int64(o.Seed%50), *o.Steps))
		run := must(p.Start(early))
		must(run.Finish(t.Context()))
		var saved bytes.Buffer
		if err := run.Snapshot(&saved); err != nil {
			t.Fatal(err)
		}
		same(t, want, must(must(p.Resume(&saved, gn.RunOptions{Steps: o.Steps, Ask: o.Ask})).Finish(t.Context())), "Waits", "Stranded")
	})
}

func TestOrderOfTransitionsChangesNothing(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		net := *p.Net()
		net.Transitions = slices.Clone(net.Transitions)
		slices.Reverse(net.Transitions)
		var want, got outcome
		for q, into := range map[*gn.Program]*outcome{p: &want, must(gn.Compile(&net, gn.Options{})): &got} {
			if err := json.Unmarshal(must(must(q.Run(t.Context(), o)).MarshalJSON()), into); err != nil {
				t.Fatal(err)
			}
		}
		same(t, want, got)
	})
}

func TestBriefResultStillWritesEveryToken(t *testing.T) {
	forRandomNets(t, func(t *testing.T, p *gn.Program, o gn.RunOptions) {
		want := must(p.Run(t.Context(), o))
		o.Listed = 1
		run := must(p.Start(o))
		brief := must(run.Finish(t.Context()))
		var got bytes.Buffer
		if err := run.WriteJSON(&got, brief); err != nil {
			t.Fatal(err)
		}
		same(t, string(must(want.MarshalJSON())), got.String())
		for i, place := range want.Places {
			same(t, place.Tokens[:min(place.Count, 1)], brief.Places[i].Tokens)
		}
	})
}
