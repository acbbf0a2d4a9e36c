package nets_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gnrun/gn"
)

// The first release wrote these checkpoints, each half way through a run of a shipped net, and
// want.json has the results that it reached from them. They are never refreshed.
const released = "../testdata/snapshots/shipped/"

type releasedRun struct {
	Net     string
	Set     []string
	Until   *float64
	SavedAt int64
	Stop    gn.Ending
	// A solver's net is held only to its objective, as its path depends on the processor and the release.
	Objective *float64
	Moves     int64
	Report    any
}

func TestReleasedCheckpointsResume(t *testing.T) {
	var runs []releasedRun
	if err := json.Unmarshal(readReleased(t, "want.json"), &runs); err != nil || len(runs) == 0 {
		t.Fatalf("got %d runs and the error %v", len(runs), err)
	}
	for _, want := range runs {
		t.Run(want.Net, func(t *testing.T) {
			saved := bytes.NewReader(readReleased(t, want.Net+".checkpoint"))
			run, err := compile(t, want.Net, want.Set...).Resume(saved, gn.RunOptions{Until: want.Until})
			if err != nil {
				t.Fatal(err)
			}
			if at, err := run.Result(); err != nil || at.Step != want.SavedAt {
				t.Fatalf("got %v and the error %v, want a run at step %d", at, err, want.SavedAt)
			}
			got, err := run.Finish(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			want.check(t, got)
		})
	}
}

func (want releasedRun) check(t *testing.T, got *gn.Result) {
	if got.Stop != want.Stop {
		t.Errorf("got the ending %s, want %s", got.Stop, want.Stop)
	}
	if want.Objective != nil {
		value, reported := got.Reported("objective")
		objective, _ := value.Number()
		if !reported || !(math.Abs(objective-*want.Objective) <= 1e-3*math.Abs(*want.Objective)+1e-9) {
			t.Errorf("got the objective %v, want %v", value, *want.Objective)
		}
		return
	}
	var report any
	if err := json.Unmarshal(gn.Record(got.Report...).AppendJSON(nil), &report); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.Report, report, cmpopts.EquateApprox(1e-6, 0)); diff != "" || got.Moves != want.Moves {
		t.Errorf("got %d moves, want %d; the report (-want +got):\n%s", got.Moves, want.Moves, diff)
	}
}

func readReleased(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(released + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
