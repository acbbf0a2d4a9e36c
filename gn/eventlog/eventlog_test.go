package eventlog_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"gnrun/gn"
	"gnrun/gn/eventlog"
	"gnrun/gn/netfile"
	"gnrun/nets"
)

type log interface {
	Observe(*gn.Step) error
	Flush() error
}

func shipped(t testing.TB, name string, set ...string) *gn.Program {
	t.Helper()
	program, err := netfile.CompileFS(nets.Nets.FS(), nets.Nets.File(name), gn.Options{}, set...)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func written(t testing.TB, text string) *gn.Program {
	t.Helper()
	net, err := netfile.Parse("test.gn.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	program, err := gn.Compile(net, gn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func record(t testing.TB, program *gn.Program, l log) *gn.Result {
	t.Helper()
	result, err := program.Run(context.Background(), gn.RunOptions{Seed: 1, Observe: l.Observe})
	if err := errors.Join(err, l.Flush()); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestJSONLinesFormat(t *testing.T) {
	program := written(t, `
name: "a \"net\"\n</script>"
predicates: {Big: n > 1}
places: {b: {set: {n: Z.k}, sink: true}}
transitions: {Z: {action: {k: 7}, matrix: {a: {b: Big}}}}
tokens:
  - {name: x, place: a, chars: {n: 1}, priority: 2}
  - {name: y, place: a, chars: {n: 2}}`)
	var out bytes.Buffer
	record(t, program, eventlog.NewJSONLines(&out, program.Net()))
	want := []string{
		`{"format":"gnrun-events","version":1,"net":"a \"net\"\n\u003c/script\u003e"}`,
		`{"step":0,"time":0,"event":"enter","place":"a","token":1,"name":"x","priority":2,"ready":1,"chars":{"n":1},"written":["n"]}`,
		`{"step":0,"time":0,"event":"enter","place":"a","token":2,"name":"y","ready":1,"chars":{"n":2},"written":["n"]}`,
		`{"step":1,"time":1,"event":"fire","transition":"Z","marked":["a"],"action":{"k":7}}`,
		`{"step":1,"time":1,"event":"stay","transition":"Z","why":"refused","token":1,"name":"x","from":"a","cells":{"b":"false"},"predicates":{"Big":false}}`,
		`{"step":1,"time":1,"event":"move","transition":"Z","token":2,"name":"y","from":"a","to":["b"],"cells":{"b":"true"},"predicates":{"Big":true}}`,
		`{"step":1,"time":1,"event":"arrive","place":"b","token":2,"name":"y","parents":[2],"ready":2,"chars":{"n":7},"written":["n"],"dropped":true}`,
	}
	got := strings.Split(out.String(), "\n")
	if diff := cmp.Diff(want, got[:min(len(want), len(got))]); diff != "" {
		t.Error(diff)
	}
}

func TestJSONLinesNameTheResourceThatIsShort(t *testing.T) {
	program := written(t, `{resources: {crew: 0}, places: {b: {needs: crew}}, transitions: {Z: {matrix: {a: {b: true}}}}, tokens: [{place: a}]}`)
	var out bytes.Buffer
	record(t, program, eventlog.NewJSONLines(&out, program.Net()))
	if want := `"cells":{"b":"full"},"lacks":{"b":"crew"}`; !strings.Contains(out.String(), want) {
		t.Errorf("want %s in:\n%s", want, &out)
	}
}

// A reader that knows only what the docs say must reach the engine's final marking.
func TestJSONLinesGiveTheMarking(t *testing.T) {
	for _, name := range []string{"clinic", "refinery", "quicksort", "orders", "philosophers"} {
		program := shipped(t, name)
		var out bytes.Buffer
		result := record(t, program, eventlog.NewJSONLines(&out, program.Net()))
		where, moves := map[int64]string{}, int64(0)
		for line := range bytes.Lines(out.Bytes()) {
			var e struct {
				Event, Place string
				Token        int64
				To           []string
				Parents      []int64
				Dropped      bool
			}
			if err := json.Unmarshal(line, &e); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			moves += int64(len(e.To))
			if e.Event == "move" {
				delete(where, e.Token)
			}
			for _, parent := range e.Parents {
				delete(where, parent)
			}
			if e.Place != "" && !e.Dropped {
				where[e.Token] = e.Place
			}
		}
		want := map[int64]string{}
		for _, p := range result.Places {
			for _, token := range p.Tokens {
				want[token.ID] = p.Name
			}
		}
		if diff := cmp.Diff(want, where); diff != "" || moves != result.Moves {
			t.Errorf("%s: %d moves logged of %d\n%s", name, moves, result.Moves, diff)
		}
	}
}

// variants returns each case's activities, in order.
func variants(t *testing.T, program *gn.Program) map[string]string {
	t.Helper()
	var out bytes.Buffer
	record(t, program, eventlog.NewCases(&out, program.Net()))
	rows, err := csv.NewReader(&out).ReadAll()
	if err != nil || strings.Join(rows[0][:3], ",") != "case,activity,time" {
		t.Fatalf("%v in %v", err, rows)
	}
	cases := map[string]string{}
	for _, row := range rows[1:] {
		cases[row[0]] += row[1] + ";"
	}
	return cases
}

func TestACaseSurvivesForkAndJoin(t *testing.T) {
	cases := variants(t, shipped(t, "orders"))
	whole := regexp.MustCompile(`^enter received;Fork;((Pick|Pack|Await|Settle);){4}Join;Dispatch;$`)
	for id, activities := range cases {
		if !whole.MatchString(activities) {
			t.Errorf("case %s: %s", id, activities)
		}
	}
	if len(cases) != 12 {
		t.Errorf("got %d cases of 12 orders", len(cases))
	}
}

func TestSharedStaffDoNotMixCases(t *testing.T) {
	for _, rows := range []string{"waiting: {bed: true}, nurses: {bed: true}", "nurses: {bed: true}, waiting: {bed: true}"} {
		got := variants(t, written(t, `
places: {bed: {delay: 3}}
transitions:
  Admit: {join: true, matrix: {`+rows+`}}
  Release: {matrix: {bed: {home: true, nurses: true}}}
  Leave: {matrix: {home: {gone: true}}}
tokens:
  - {name: nurse, place: nurses}
  - {name: patient, place: waiting, count: 3}`))
		const visit = "enter waiting;Admit;Release;Leave;"
		if diff := cmp.Diff(map[string]string{"2": visit, "3": visit, "4": visit}, got); diff != "" {
			t.Errorf("with the rows %s:\n%s", rows, diff)
		}
	}
}

func TestReworkInventsNoEvents(t *testing.T) {
	got := variants(t, written(t, `
places: {busy: {delay: 2, set: {tries: tries + 1}}, wiping: {delay: 1}, done: {sink: true}}
transitions:
  Start: {join: true, matrix: {machine: {busy: true}, queue: {busy: true}}}
  Finish: {matrix: {busy: {wiping: true, made: true}}}
  Wipe: {matrix: {wiping: {machine: true}}}
  Inspect: {split: false, matrix: {made: {queue: tries <= id, done: true}}}
tokens: [{name: job, place: queue, count: 2, set: {id: index, tries: 0}}, {name: m, place: machine}]`))
	const pass = "Start;Finish;Inspect;"
	if diff := cmp.Diff(map[string]string{"0": "enter queue;" + pass, "1": "enter queue;" + pass + pass}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSharedTokensKeepTheirNames(t *testing.T) {
	program := written(t, `
places: {bed: {delay: 3}}
transitions:
  Admit: {join: true, matrix: {nurses: {bed: true}, waiting: {bed: true}}}
  Release: {matrix: {bed: {home: true, nurses: true}}}
tokens: [{name: day, place: nurses}, {name: night, place: nurses}, {name: patient, place: waiting, count: 4}]`)
	var out bytes.Buffer
	record(t, program, eventlog.NewCases(&out, program.Net()))
	rows, _ := csv.NewReader(&out).ReadAll()
	var got []string
	for _, row := range rows {
		if row[1] == "Release" {
			got = append(got, row[4]+" with "+row[9])
		}
	}
	if diff := cmp.Diff([]string{"patient with day", "patient with night", "patient with day", "patient with night"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRowsHaveIDsResourcesAndTrueTimes(t *testing.T) {
	program, err := netfile.CompileFS(fstest.MapFS{
		"jobs.csv": {Data: []byte("at,job,hours\n2026-02-20 08:00,J1,2\n2026-02-20 08:30,J2,0.25\n")},
		"net.yaml": {Data: []byte(`
clock: {unit: h}
resources: {saw: 1}
places: {cut: {needs: saw, delay: hours}}
transitions: {Start: {matrix: {queue: {cut: true}}}, End: {matrix: {cut: {done: true}}}}
tokens: [{name: job, place: queue, from: jobs.csv}]`)},
	}, "net.yaml", gn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	record(t, program, eventlog.NewCases(&out, program.Net()))
	const last = "J2,End,2.25,2026-02-20T10:15:00.000000Z,job,cut,done,2,2026-02-20T10:00:00.000000Z,saw,J2,0.25\n"
	if !strings.HasSuffix(out.String(), last) {
		t.Errorf("got\n%swant it to end with\n%s", &out, last)
	}
}

func TestCaseRows(t *testing.T) {
	program := written(t, `
clock: {tick: 0.25}
transitions: {Z: {matrix: {a: {b: true, c: true}}}}
tokens: [{name: "=cmd()", place: a, at: 61}]`)
	var out bytes.Buffer
	record(t, program, eventlog.NewCases(&out, program.Net()))
	want := `case,activity,time,timestamp,token,from,to,start_time,start_timestamp,resource
1,enter a,61,1970-01-01T00:01:01.000000Z,'=cmd(),,a,61,1970-01-01T00:01:01.000000Z,
1,Z,61.25,1970-01-01T00:01:01.250000Z,'=cmd(),a,b c,61.25,1970-01-01T00:01:01.250000Z,
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedWriteEndsTheRun(t *testing.T) {
	program := shipped(t, "queue")
	reader, closed := io.Pipe()
	reader.Close()
	for _, l := range []log{eventlog.NewJSONLines(closed, program.Net()), eventlog.NewCases(closed, program.Net())} {
		if _, err := program.Run(t.Context(), gn.RunOptions{Observe: l.Observe}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%T: got %v", l, err)
		}
	}
}

func BenchmarkLogs(b *testing.B) {
	program := shipped(b, "queue", "duration=100000")
	for name, l := range map[string]log{
		"jsonl": eventlog.NewJSONLines(io.Discard, program.Net()),
		"csv":   eventlog.NewCases(io.Discard, program.Net()),
	} {
		b.Run(name, func(b *testing.B) {
			var moves int64
			for b.Loop() {
				moves += record(b, program, l).Moves
			}
			b.ReportMetric(float64(moves)/b.Elapsed().Seconds(), "moves/s")
		})
	}
}
