package approx

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func eachApproximator(t *testing.T, test func(t *testing.T, name string, a Approximator)) {
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) { test(t, name, must(ByName(name))) })
	}
	const name = "over a quadratic"
	t.Run(name, func(t *testing.T) { test(t, name, OverQuadratic{Kernel{}}) })
}

func predict(m Model, x [][]float64) []float64 {
	y := zeros(rows(x))
	m.Predict(y, x)
	return y
}

func TestLearnsASmoothFunction(t *testing.T) {
	allowed := map[string]float64{"network": 0.01, "neighbours": 0.25, "kernel": 0.25, "rbf": 0.12, "cmac": 0.25, "linear": 0.55, "quadratic": 0.15, "over a quadratic": 0.06}
	eachApproximator(t, func(t *testing.T, name string, a Approximator) {
		for seed := range uint64(3) {
			m := must(a.Fit(reactor(400, 5, seed), Options{Seed: seed}))
			if miss := missOf(m, reactor(1000, 5, 99)); !(miss < allowed[name]) {
				t.Errorf("seed %d: error on new points is %.4f of the deviation, want under %g", seed, miss, allowed[name])
			}
		}
	})
}

func TestDegenerateSamples(t *testing.T) {
	line := floats.Span(zeros(50), 0, 1)
	twice := floats.ScaleTo(zeros(50), -2e6, line)
	constant := slices.Repeat([]float64{0.1}, 50)
	cases := map[string]Samples{
		"one sample":       {X: [][]float64{{3}, {4}}, Y: []float64{7}},
		"one point":        {X: [][]float64{constant}, Y: constant},
		"constant target":  {X: [][]float64{line}, Y: constant},
		"collinear inputs": {X: [][]float64{line, constant, twice, zeros(50)}, Y: twice},
	}
	eachApproximator(t, func(t *testing.T, _ string, a Approximator) {
		for name, s := range cases {
			got := predict(must(a.Fit(s, Options{})), s.X)
			if worst := floats.Distance(got, s.Y, math.Inf(1)); !(worst <= 0.3*scaleOf(s.Y).SD+1e-12) {
				t.Errorf("%s: worst error %g", name, worst)
			}
		}
	})
}

func TestWeightsChooseTheMean(t *testing.T) {
	var s Samples
	s.X = make([][]float64, 1)
	for i := range 200 {
		s.X[0] = append(s.X[0], float64(i%5), float64(i%5), float64(i%5))
		s.Y, s.Weights = append(s.Y, 0, 4, 9), append(s.Weights, 3, 1, 0)
	}
	eachApproximator(t, func(t *testing.T, _ string, a Approximator) {
		same(t, "prediction", []float64{1, 1}, predict(must(a.Fit(s, Options{})), [][]float64{{0, 3}}), 0.02)
	})
}

func TestRefusesBadSamples(t *testing.T) {
	x := [][]float64{{1, 2}}
	eachApproximator(t, func(t *testing.T, _ string, a Approximator) {
		for want, s := range map[string]Samples{
			"no samples":            {},
			"has 2 samples, want 1": {X: x, Y: []float64{1}},
			"input 1":               {X: [][]float64{{1, math.NaN()}}, Y: x[0]},
			"target":                {X: x, Y: []float64{1, math.Inf(1)}},
			"too large":             {X: x, Y: []float64{1e300, -1e300}},
			"1 weights":             {X: x, Y: x[0], Weights: []float64{1}},
			"not all zero":          {X: x, Y: x[0], Weights: zeros(2)},
		} {
			if _, err := a.Fit(s, Options{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got error %v, want one with %q", err, want)
			}
		}
	})
}

// checkBatches tests what models and guards both promise.
func checkBatches(t *testing.T, f func([]float64, [][]float64), x [][]float64) {
	t.Helper()
	all, one := zeros(rows(x)), zeros(1)
	if n := testing.AllocsPerRun(20, func() { f(all, x) }); n > 0 {
		t.Errorf("a batch makes %g allocations", n)
	}
	for i, want := range all {
		var alone [][]float64
		for _, column := range x {
			alone = append(alone, column[i:])
		}
		f(one, alone)
		if one[0] != want {
			t.Fatalf("point %d gives %v alone and %v in a batch", i, one[0], want)
		}
	}
	f(nil, x)
	for _, wild := range []float64{math.NaN(), math.Inf(-1), 1e300} {
		x[0][0] = wild
		f(one, x)
		if math.IsNaN(wild) && !math.IsNaN(one[0]) {
			t.Errorf("NaN gives %g", one[0])
		}
	}
}

// checkDamage changes each field of a saved value in turn. What still loads must work.
func checkDamage(t *testing.T, data []byte, use func([]byte) error) {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		t.Fatal(err)
	}
	for name, good := range fields {
		for _, bad := range []string{"null", "[]", "[1]", "[[1]]", "-1", "1000000", `"x"`} {
			fields[name] = json.RawMessage(bad)
			if use(must(json.Marshal(fields))) == nil && bytes.HasPrefix(good, []byte("[")) {
				t.Errorf("%s: %s was accepted", name, bad)
			}
		}
		fields[name] = good
	}
}

func TestModelsSaveAndPredict(t *testing.T) {
	eachApproximator(t, func(t *testing.T, _ string, a Approximator) {
		m, x := must(a.Fit(reactor(150, 4, 1), Options{})), reactor(37, 4, 2).X
		data := must(json.Marshal(m))
		same(t, "loaded model", predict(m, x), predict(must(LoadModel(data)), x), 0)
		same(t, "second fit", predict(m, x), predict(must(a.Fit(reactor(150, 4, 1), Options{})), x), 0)
		checkBatches(t, m.Predict, x)
		checkDamage(t, data, func(data []byte) error {
			m, err := LoadModel(data)
			if err == nil {
				predict(m, x)
			}
			return err
		})
	})
}

func TestQuadraticIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	s := Samples{X: [][]float64{normals(r, 30), normals(r, 30)}}
	f := func(a, b float64) float64 { return 1 - a + 2*a*a + 3*a*b - b*b }
	for i, a := range s.X[0] {
		s.Y = append(s.Y, f(a, s.X[1][i]))
	}
	m := must(Linear{Quadratic: true}.Fit(s, Options{}))
	same(t, "far away", []float64{f(10, -7)}, predict(m, [][]float64{{10}, {-7}}), 1e-8)
}

func TestWarmStartSurvivesNewScales(t *testing.T) {
	first := reactor(300, 3, 1)
	warm := must(Network{}.Fit(first, Options{Effort: 3}))

	corner, moved := Samples{X: make([][]float64, 3)}, reactor(300, 3, 2)
	for i, y := range moved.Y {
		if moved.X[1][i] > 0.25 {
			corner.Y = append(corner.Y, y)
			for j, column := range moved.X {
				corner.X[j] = append(corner.X[j], column[i])
			}
		}
	}
	for _, column := range moved.X {
		floats.Scale(5, column)
	}
	for name, s := range map[string]Samples{"part of the region": corner, "a moved region": moved} {
		for _, units := range []int{0, 12} {
			m := must(Network{}.Fit(s, Options{Warm: warm, Effort: 0.01, Size: units}))
			if got, before := missOf(m, s), missOf(warm, first); got > 3*before {
				t.Errorf("%s, size %d: error %g after one iteration; the warm start had %g", name, units, got, before)
			}
		}
	}
}

func TestNetworkSmoothsNoise(t *testing.T) {
	s := reactor(400, 3, 1)
	floats.AddScaled(s.Y, 0.3*scaleOf(s.Y).SD, normals(rand.New(rand.NewPCG(5, 5)), 400))
	if miss := missOf(must(Network{}.Fit(s, Options{})), reactor(1000, 3, 2)); miss > 0.15 {
		t.Errorf("error %g against the clean function, from noise of 0.3", miss)
	}
}

// Gordon's condition for the convergence of fitted value iteration.
func TestAveragersDoNotExpand(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 9))
	for _, a := range []Approximator{Neighbours{}, Kernel{}} {
		for range 20 {
			n := 1 + r.IntN(200)
			x, at := [][]float64{normals(r, n), normals(r, n)}, [][]float64{normals(r, 50), normals(r, 50)}
			floats.Scale(4, at[0])
			u, v := normals(r, n), normals(r, n)
			gap := floats.Distance(
				predict(must(a.Fit(Samples{X: x, Y: u}, Options{})), at),
				predict(must(a.Fit(Samples{X: x, Y: v}, Options{})), at), math.Inf(1))
			if limit := floats.Distance(u, v, math.Inf(1)); !(gap <= limit+1e-12) {
				t.Fatalf("%T: targets differ by %g, predictions by %g", a, limit, gap)
			}
		}
	}
}

func TestFitIsTheSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s, o := reactor(1001, 6, 1), Options{Effort: 0.2}
	want := predict(must(Network{}.Fit(s, o)), s.X)
	runtime.GOMAXPROCS(3)
	same(t, "fit on three cores", want, predict(must(Network{}.Fit(s, o)), s.X), 0)
}
