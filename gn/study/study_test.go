package study_test

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gnrun/gn"
	"gnrun/gn/netfile"
	"gnrun/gn/study"
	"gnrun/nets"
)

func queue(t *testing.T, set ...string) (*gn.Net, gn.Options) {
	t.Helper()
	net, err := netfile.LoadFS(nets.Nets.FS(), nets.Nets.File("queue"))
	if err != nil {
		t.Fatal(err)
	}
	options, err := netfile.Set(net, gn.Options{}, set...)
	if err != nil {
		t.Fatal(err)
	}
	return net, options
}

// reporting is a net with one move, whose token has drawn x.
func reporting(t *testing.T, x, report string) *gn.Net {
	t.Helper()
	net, err := netfile.Parse("test.gn.yaml", []byte(`
params: {a: 1, b: 0}
transitions: {Z: {matrix: {start: {end: true}}}}
tokens: [{place: start, set: {x: "`+x+`"}}]
report: `+report))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func run(t *testing.T, net *gn.Net, plan study.Plan) *study.Result {
	t.Helper()
	result, err := study.Run(t.Context(), net, plan)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func axes(t *testing.T, texts ...string) (sweep []study.Axis) {
	t.Helper()
	for _, text := range texts {
		axis, err := study.ParseAxis(text)
		if err != nil {
			t.Fatal(err)
		}
		sweep = append(sweep, axis)
	}
	return sweep
}

func TestQueuesAgreeWithTheory(t *testing.T) {
	const erlangC = 4.0 / 9 // the chance of waiting, with three servers and the work of two
	for name, c := range map[string]struct {
		set        []string
		rate, wait float64
	}{
		"M/M/1": {[]string{"rate=0.7"}, 0.7, 0.7 / (1 - 0.7)},
		"M/M/3": {[]string{"rate=2", "servers=3"}, 2, erlangC / (3 - 2)},
		"M/D/1": {[]string{"rate=0.7", "fixed=true"}, 0.7, 0.7 / (2 * (1 - 0.7))}, // Pollaczek–Khinchine
	} {
		net, options := queue(t, append(c.set, "duration=20000")...)
		result := run(t, net, study.Plan{Compile: options, Run: gn.RunOptions{Seed: 1, Warmup: 500}, Last: 20})
		for measure, want := range map[string]float64{"wait": c.wait, "stay": c.wait + 1, "present": c.rate * (c.wait + 1)} {
			// One 95% interval in twenty misses, so several at once are held to 99.5%: half as wide again.
			if e, _ := result.Estimate(0, measure); !(math.Abs(e.Mean-want) < 1.5*e.Margin() && e.Margin() < 0.05*want) {
				t.Errorf("%s: %s is %+v, want a narrow interval around %v", name, measure, e, want)
			}
		}
	}
}

func TestIntervalsCover95In100(t *testing.T) {
	const studies, stay = 400, 2.0 // M/M/1 at half load
	net, options := queue(t, "rate=0.5", "duration=650")
	covered := 0
	for i := range int64(studies) {
		plan := study.Plan{Compile: options, Run: gn.RunOptions{Seed: 1, Warmup: 50}, First: 8*i + 1, Last: 8*i + 8}
		if e, _ := run(t, net, plan).Estimate(0, "stay"); e.Low < stay && stay < e.High {
			covered++
		}
	}
	// Three standard deviations of a binomial count, around 380.
	if covered < 367 || covered > 393 {
		t.Errorf("%d intervals of %d hold the true mean", covered, studies)
	}
}

func TestLittlesLaw(t *testing.T) {
	net, options := queue(t, "rate=1.6", "servers=2", "duration=50000")
	result := run(t, net, study.Plan{Compile: options, Run: gn.RunOptions{Seed: 3, Stats: true, Warmup: 1000}})
	figure := func(name string) float64 {
		e, ok := result.Estimate(0, name)
		if !ok {
			t.Fatalf("%s is not among %v", name, result.Measures)
		}
		return e.Mean
	}
	for _, place := range []string{"waiting", "serving"} {
		count, flow := figure(place+".mean_count"), figure(place+".arrivals")/49000*figure(place+".mean_stay")
		if !(math.Abs(count/flow-1) < 1e-3) {
			t.Errorf("%s holds %v on average, but its rate times its stay is %v", place, count, flow)
		}
	}
}

func TestEstimatesMatchTheTables(t *testing.T) {
	net := reporting(t, "uniform(0, 1)", "{x: end.x, fixed: 0.1, never: end.x > 2, word: \"'text'\"}")
	result := run(t, net, study.Plan{Last: 10})
	if diff := cmp.Diff([]string{"x", "fixed", "never"}, result.Measures); diff != "" || !strings.Contains(result.Notes[0], "word") {
		t.Errorf("notes %q, measures:\n%s", result.Notes, diff)
	}
	var sum, squares float64
	for _, r := range result.Settings[0].Runs {
		x, _ := r.Values[0].Value.Number()
		sum, squares = sum+x, squares+x*x
	}
	mean, sd := sum/10, math.Sqrt((squares-sum*sum/10)/9)
	half := 2.262157 * sd / math.Sqrt(10) // Student's t with 9 degrees of freedom
	want := []study.Estimate{
		{Runs: 10, Mean: mean, SD: sd, Low: mean - half, High: mean + half},
		{Runs: 10, Mean: 0.1, Low: 0.1, High: 0.1},
		{Runs: 10, High: 3.841459 / (10 + 3.841459)}, // Wilson's bound for none in n is z²/(n + z²)
	}
	if diff := cmp.Diff(want, result.Settings[0].Estimates, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func runsCSV(t *testing.T, r *study.Result) []string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteRunsCSV(&b); err != nil {
		t.Fatal(err)
	}
	return strings.Fields(b.String())
}

func TestAReplicationDependsOnlyOnSeedAndNumber(t *testing.T) {
	net, options := queue(t, "duration=200")
	part := func(seed uint64, first, last int64) []string {
		return runsCSV(t, run(t, net, study.Plan{Compile: options, Run: gn.RunOptions{Seed: seed}, First: first, Last: last}))[1:]
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	whole := part(7, 1, 12)
	runtime.GOMAXPROCS(1)
	if diff := cmp.Diff(whole, append(part(7, 1, 5), part(7, 6, 12)...)); diff != "" {
		t.Error(diff)
	}
	_, second, _ := strings.Cut(whole[1], ",")
	if _, other, _ := strings.Cut(part(8, 1, 1)[0], ","); other == second {
		t.Error("the next seed repeats the next replication")
	}
}

func TestSettingsShareTheirRandomStreams(t *testing.T) {
	net := reporting(t, "uniform(0, 1)", "{y: a * end.x + b}")
	result := run(t, net, study.Plan{Sweep: axes(t, "a=1..3", "b=0,10"), Last: 5})
	base, _ := result.Estimate(0, "y")
	charts := result.Charts()
	for i := range 6 {
		a, b := float64(i/2+1), float64(i%2*10)
		e, _ := result.Estimate(i, "y")
		if math.Abs(e.Mean-(a*base.Mean+b)) > 1e-12 {
			t.Errorf("with a = %v and b = %v the mean is %v, from a base of %v", a, b, e.Mean, base.Mean)
		}
		if curve := charts[0].Series[i%2]; curve.X[i/2] != a || curve.Y[i/2] != e.Mean || curve.Error[i/2] != e.Margin() {
			t.Errorf("the curve %+v lacks the point for a = %v", curve, a)
		}
	}
}

func TestForms(t *testing.T) {
	result := run(t, reporting(t, "2", "{y: a * end.x}"), study.Plan{Sweep: axes(t, "a=3,4", "b=['=1+1']")})
	var table bytes.Buffer
	if err := result.WriteCSV(&table); err != nil {
		t.Fatal(err)
	}
	want := []string{"a,b,measure,runs,mean,sd,low,high,cut_short", "3,'=1+1,y,1,6,,,,0", "4,'=1+1,y,1,8,,,,0"}
	if diff := cmp.Diff(want, strings.Fields(table.String())); diff != "" {
		t.Error(diff)
	}
	data, err := json.Marshal(result)
	if want := `"estimates":{"y":{"runs":1,"mean":8,"sd":null,"low":null,"high":null}}`; err != nil || !strings.Contains(string(data), want) {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestTheEarliestFailureIsReported(t *testing.T) {
	_, err := study.Run(t.Context(), reporting(t, "1 / (a - 3) / (a - 5)", "{x: end.x}"), study.Plan{Sweep: axes(t, "a=1..8"), First: 4, Last: 50})
	if err == nil || !strings.HasSuffix(err.Error(), "in replication 4, with a = 3") {
		t.Errorf("got %v", err)
	}
}

func TestInterruptionKeepsFinishedRuns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := study.Run(ctx, reporting(t, "uniform(0, 1)", "{x: end.x}"), study.Plan{Last: 10000, Progress: func(done, _ int) {
		if done == 10 {
			cancel()
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if e, _ := result.Estimate(0, "x"); !result.Interrupted || e.Runs < 10 || e.Runs > 10+runtime.GOMAXPROCS(0) {
		t.Errorf("got %d runs, and Interrupted is %v", e.Runs, result.Interrupted)
	}
}

func TestBadPlans(t *testing.T) {
	for want, plan := range map[string]study.Plan{
		"swept twice":        {Sweep: axes(t, "a=1..2", "a=3..4")},
		"the limit is 10000": {Sweep: axes(t, "a=1..200", "b=1..200")},
		"split it":           {Last: 1 << 60},
		"has no values":      {Sweep: axes(t, "a=[]")},
		`"aa"`:               {Sweep: axes(t, "aa=1..2")},
	} {
		if _, err := study.Run(t.Context(), reporting(t, "1", "{x: end.x}"), plan); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestParseAxis(t *testing.T) {
	for text, want := range map[string]string{
		"n=1..4":          "[1, 2, 3, 4]",
		"n = 3 .. 1":      "[3, 2, 1]",
		"n=-1..1":         "[-1, 0, 1]",
		"n=5..5":          "[5]",
		"n=0.1..0.5:0.1":  "[0.1, 0.2, 0.3, 0.4, 0.5]",
		"n=-0.3..0.1:0.1": "[-0.3, -0.2, -0.1, 0, 0.1]",
		"n=0..10:4":       "[0, 4, 8]",
		"n=2,4,8":         "[2, 4, 8]",
		"n=0,1,2":         "[0, 1, 2]",
		"n=-1,-2":         "[-1, -2]",
		"n=0.5,0.7":       "[0.5, 0.7]",
		"n=100,200":       "[100, 200]",
		"n=network,rbf":   "['network', 'rbf']",
		"n=true,false":    "[true, false]",
		"n=[[1, 2], [3]]": "[[1, 2], [3]]",
		"n=0.5..0.9":      "needs a step",
		"n=1..2:0":        "other than 0",
		"n=1..1e9":        "more than",
		"n=1..1e999":      "more than",
		"n=1-8":           "want a range",
		"n=1:8":           "want a range",
		"n=1...8":         "want a range",
		"n=0,5..0,9:0,1":  "decimal points",
		"n=0,5,0,7":       "decimal points",
		"n":               "want NAME=VALUES",
	} {
		axis, err := study.ParseAxis(text)
		got := gn.List(axis.Values...).String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestTimelineAgreesWithTheStatistics(t *testing.T) {
	net, options := queue(t, "duration=3000")
	program, err := gn.Compile(net, options)
	if err != nil {
		t.Fatal(err)
	}
	timeline := study.NewTimeline(program)
	result, err := program.Run(t.Context(), gn.RunOptions{Observe: timeline.Observe})
	if err != nil {
		t.Fatal(err)
	}
	charts := timeline.Charts()
	if len(charts) != 2 {
		t.Fatalf("got %d charts, want one for each place that holds tokens", len(charts))
	}
	for i, c := range charts {
		curve, area, want := c.Series[0], 0.0, result.Stats.Places[i]
		for j, y := range curve.Y {
			area += y * (curve.X[j+1] - curve.X[j])
		}
		if n := len(curve.Y); c.Title != want.Name || n < 128 || n > 256 || math.Abs(area/3000/want.MeanCount-1) > 0.005 {
			t.Errorf("%s has %d points with the mean %v; the engine has %v for %s", c.Title, n, area/3000, want.MeanCount, want.Name)
		}
	}
}
