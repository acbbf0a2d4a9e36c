package problemfile

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gnrun/ndp"
)

// An optimum is a profile that CasADi found, with its objective by CVODES or LSODA.
type optimum struct {
	Problem  string
	Initial  map[string]float64
	Optimum  float64
	Unstable bool    // so a replay of the rounded controls drifts off
	Duration float64 // if it is free
	Controls map[string][]float64
	model    *ndp.Model
}

func optima(t testing.TB, list, folder string) []optimum {
	t.Helper()
	var all []optimum
	data, err := os.ReadFile("../../testdata/" + list)
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	all = slices.DeleteFunc(all, func(o optimum) bool { return o.Controls == nil }) // with noise there is no profile
	for i := 0; err == nil && i < len(all); i++ {
		var p *ndp.Problem
		p, err = Load("../../"+folder+"/"+all[i].Problem+".problem.yaml", nil)
		if err == nil && p.FreeTime() {
			p = p.WithStep(all[i].Duration / float64(p.Stages))
		}
		if err == nil {
			all[i].model, err = ndp.Compile(p)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func nominalOptima(t testing.TB) []optimum {
	return slices.Concat(optima(t, "optima.json", "nets/problems"), optima(t, "problems/optima.json", "testdata/problems"))
}

func TestOptimalProfilesScoreAsUnderCVODES(t *testing.T) {
	for _, o := range slices.Concat(nominalOptima(t), optima(t, "park-ramirez-starts.json", "nets/problems")) {
		if o.Unstable {
			continue
		}
		m := o.model
		for tolerance, room := range map[float64]float64{ndp.Fast: 2e-4, ndp.Accurate: 5e-7} {
			if o.Duration > 0 {
				room += 5e-7 // it is given to seven digits
			}
			s, b := m.NewStepper(tolerance), m.NewBatch(1)
			b.X.SetLane(0, m.Start())
			for i, state := range m.States {
				if x, ok := o.Initial[state.Name]; ok {
					b.X[i][0] = x
				}
			}
			b.Next = b.X
			total := 0.0
			for ; b.Stage < m.Stages; b.Stage++ {
				for i, c := range m.Controls {
					b.U[i][0] = o.Controls[c.Name][b.Stage]
				}
				s.Step(b)
				total += b.Reward[0]
				for i, c := range m.Constraints {
					if b.Slack[i][0] < -1e-4*c.Size() {
						t.Errorf("%s at %g: %s is broken by %v", o.Problem, tolerance, c.Name, -b.Slack[i][0])
					}
				}
			}
			s.Final(m.Stages, b.X, b.Reward)
			total += b.Reward[0]
			if !b.Valid[0] || !(math.Abs(total/o.Optimum-1) < room) {
				t.Errorf("%s at %g: got %.9g, want %.9g", o.Problem, tolerance, total, o.Optimum)
			}
		}
	}
}

// searchBatches imitates a solver's backups: at each stage, states near the optimal path, each
// under several controls from across the range.
func searchBatches(o optimum, states, controls int) []*ndp.Batch {
	m, r := o.model, rand.New(rand.NewPCG(1, 1))
	s, runs := m.NewStepper(ndp.Fast), m.NewBatch(states)
	for lane := range states {
		runs.X.SetLane(lane, m.Start())
	}
	runs.Next = runs.X
	var batches []*ndp.Batch
	for ; runs.Stage < m.Stages; runs.Stage++ {
		b := m.NewBatch(states * controls)
		b.Stage, batches = runs.Stage, append(batches, b)
		for lane := range b.N {
			b.X.SetLane(lane, runs.X.Lane(lane/controls, m.Start()))
			for i, c := range m.Controls {
				spread := c.High - c.Low
				if lane%2 == 0 {
					spread /= 20
				}
				b.U[i][lane] = min(max(o.Controls[c.Name][b.Stage]+spread*(r.Float64()-0.5), c.Low), c.High)
				if lane%controls == 0 {
					runs.U[i][lane/controls] = b.U[i][lane]
				}
			}
		}
		s.Step(runs)
	}
	return batches
}

func TestFastStepsAgreeWithAccurateOnes(t *testing.T) {
	for _, o := range nominalOptima(t) {
		m := o.model
		fast, accurate := m.NewStepper(ndp.Fast), m.NewStepper(ndp.Accurate)
		worst, sizes := make([]float64, len(m.States)), make([]float64, len(m.States))
		for _, b := range searchBatches(o, 8, 8) {
			exact := *b
			exact.Next, exact.Valid = ndp.NewColumns(len(m.States), b.N), make([]bool, b.N)
			fast.Step(b)
			accurate.Step(&exact)
			if slices.Contains(b.Valid, false) || slices.Contains(exact.Valid, false) {
				t.Fatalf("%s, stage %d: a lane failed", o.Problem, b.Stage)
			}
			for i := range b.Next {
				for lane, want := range exact.Next[i] {
					worst[i], sizes[i] = max(worst[i], math.Abs(b.Next[i][lane]-want)), max(sizes[i], math.Abs(want))
				}
			}
		}
		for i, s := range m.States {
			if worst[i] > 3e-3*sizes[i] {
				t.Errorf("%s: %s is off by %.2g of its size", o.Problem, s.Name, worst[i]/sizes[i])
			}
		}
	}
}

func BenchmarkStep(b *testing.B) {
	for _, o := range nominalOptima(b) {
		for _, shape := range []struct {
			name   string
			states int
		}{{"backup", 64}, {"decision", 1}} {
			b.Run(o.Problem+"/"+shape.name, func(b *testing.B) {
				s, batches := o.model.NewStepper(ndp.Fast), searchBatches(o, shape.states, 8)
				for b.Loop() {
					for _, batch := range batches {
						s.Step(batch)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(batches)*batches[0].N), "ns/lane")
			})
		}
	}
}

func BenchmarkLoadAndCompile(b *testing.B) {
	for _, name := range []string{"park-ramirez", "penicillin"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p, err := Load("../../nets/problems/"+name+".problem.yaml", nil)
				if err == nil {
					_, err = ndp.Compile(p)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
