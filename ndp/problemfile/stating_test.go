package problemfile

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gnrun/ndp"
)

// score replays one control's profile.
func score(t *testing.T, m *ndp.Model, profile ...float64) *ndp.Score {
	t.Helper()
	s, err := m.Score(t.Context(), ndp.Replay(ndp.Columns{profile}), ndp.Scoring{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNoPulseOrSpikeIsSteppedOver(t *testing.T) {
	for rate, want := range map[string]float64{
		"if(time % 1 < 0.1, 1, 0)":                   2.4,
		"if(time % 0.3 < 0.001, 1, 0)":               0.08,
		"if(abs(time - 7.5) < 1e-5, 1e5, 0)":         2,
		"if((time - 7.5)^2 < 1e-10, 1e5, 0)":         2,
		"if(time > 3 and time < 3.0001, 1e4, 0)":     1,
		"1e4*exp(-((time - 17.3)/1e-4)^2)":           math.Sqrt(math.Pi),
		"max(0, 1 - 1000*abs(time - 5.55))*1000":     1,
		"interp(time, [9, 9.001, 9.002], [0, 1, 0])": 0.001,
		"[0, 0, 0, 5][floor(time*50) % 4]":           30,
		"sin(pi*time/24)^2000":                       24 * 0.0178390111458543, // C(2000, 1000)/4¹⁰⁰⁰
		"if(time >= 12, 1, 0)":                       12,
		"exp(-((time - 24*u)/0.01)^2)":               0.01 * math.Sqrt(math.Pi),
		"if(abs(time - 24*u) < 0.5, 1, 0)":           1,
	} {
		m := compile(t, fmt.Sprintf("{states: {y: 0}, controls: {u: [0, 1]}, ode: {y: %q}, horizon: {time: 24, stages: 2}, maximize: {final: y}}", rate))
		if got := score(t, m, 0.3).Objective; !(math.Abs(got/want-1) < 1e-5) {
			t.Errorf("%s: got %.9g, want %.9g", rate, got, want)
		}
	}
}

// x = sin(ωt) peaks within the only stage. In the stiff case y follows it at once.
func TestTheLeastSlackWithinAStageIsFound(t *testing.T) {
	for _, c := range []struct {
		ode, limit string
		want       float64
	}{
		{"{x: 3*v, v: -3*x, y: 0}", "x <= 0.9", -0.1},
		{"{x: 20*v, v: -20*x, y: 0}", "x*v >= -1", 0.5},
		{"{x: 3*v, v: -3*x, y: 1e7*(x - y)}", "y <= 0.9", -0.1},
		{"{x: 0, v: 0, y: 1}", "y <= 0.2 + 4*(time - 0.5)^2", -0.3625},
		{"{x: 3*v, v: -3*x, y: 0}", "x <= 0.9 + 0*stage + if(stage > 5, 1, 0)", 0.9 - math.Sin(3)},
	} {
		m := compile(t, fmt.Sprintf("{states: {x: 0, v: 1, y: 0}, controls: {u: [0, 1]}, ode: %s, horizon: {time: 1, stages: 1}, maximize: {final: x}, constraints: [%q]}", c.ode, c.limit))
		b := m.NewBatch(1)
		b.X.SetLane(0, m.Start())
		m.NewStepper(ndp.Accurate).Step(b)
		if got := b.Slack[0][0]; !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%s under %s: got the slack %.9g, want %.9g", c.limit, c.ode, got, c.want)
		}
	}
}

func TestPreviousControlsAndPerStageTerms(t *testing.T) {
	for _, model := range []string{"ode: {x: u}\nhorizon: {time: 3, stages: 3}", "next: {x: x + u}\nhorizon: {stages: 3}"} {
		m := compile(t, model+`
states: {x: 0}
controls: {u: {range: [0, 9], before: 1}}
minimize: {per_stage: (u - prev(u))^2 + x, final: 100*prev(u)}
constraints: [u - prev(u) <= 2]
finally: [x == 9, time >= 3]`)
		// The moves are 1, 2 and −1, and x starts the stages at 0, 2 and 6.
		if s := score(t, m, 2, 4, 3); math.Abs(s.Objective-314) > 1e-9 || !s.Feasible {
			t.Errorf("%s: got %+v, want 314 within the constraints", model, s)
		}
		if diff := cmp.Diff([]string{"u - prev(u) <= 2", "x == 9"}, score(t, m, 4, 3, 1).Broken); diff != "" {
			t.Errorf("%s: broken (-want +got):\n%s", model, diff)
		}
	}
}

func TestOnlyParametersOfTheDynamicsThatNeedNotBeExactAreVaried(t *testing.T) {
	p, err := Parse(ndp.Source{File: "p.yaml", Text: `
params: {k: 2, n: 2, aim: 3, off: 0, pick: 1, T: 4}
states: {x: 1}
controls: {u: [0, 1]}
let: {rate: "k*x^n*[1, 2][pick] + off"}
ode: {x: u - rate}
horizon: {time: T, stages: 4}
minimize: {final: (x - aim)^2 + k}`})
	if err != nil {
		t.Fatal(err)
	}
	if noise := p.Varied().Noise; len(noise) != 1 || noise[0].Name != "k" || !noise[0].PerEpisode {
		t.Errorf("got %+v, want k alone, once per episode", noise)
	}
}

func TestMistakesInWhatIsStatedAreNamed(t *testing.T) {
	const start = "states: {x: 0}\node: {x: u}\n"
	const usual = "controls: {u: [0, 1]}\nhorizon: {time: 1, stages: 2}\n"
	for text, want := range map[string]string{
		usual + "minimize: {final: x}\nconstraints: [x == 1]":                                        "goes under finally",
		usual + "minimize: {final: x}\nfinally: [x != 1]":                                            "an inequality or an equality",
		usual + "minimize: {per_stage: prev(x)}":                                                     "the name of a control",
		usual + "minimize: {running: 'interp(time, [1, 0], [0, 1])'}":                                "running term",
		"controls: {u: [0, 1]}\nhorizon: {time: [0, 5], stages: 2}\nminimize: {final: time}":         "above 0",
		"controls: {u: [0, 1]}\nhorizon: {step: 1}\nminimize: {running: x}\nfinally: [x == 1]":       "nothing ends a run",
		"controls: {u: {values: [1, 2]}}\nhorizon: {time: 1, stages: 2}\nminimize: {final: prev(u)}": "add before",
	} {
		if _, err := Parse(ndp.Source{File: "p.yaml", Text: start + text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}
