package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
)

func shipped(problem string) string {
	return filepath.Join("nets", "problems", problem+".problem.yaml")
}

func (b *bench) solve(problem string, flags ...string) command {
	return b.built("gnrun", append([]string{"solve", problem, "--json"}, flags...)...)
}

func ndpSpeed(b *bench) error {
	if err := b.besideCasADi(); err != nil || !strings.Contains("park-ramirez", b.only) {
		return err
	}
	comparisons("Beside fitted value iteration")
	sklearn := b.peer("sklearn_fvi.py", "lbfgs", "1", "1")
	solved, err := b.time(b.solve("park-ramirez"))
	if err != nil {
		return err
	}
	b.print(comparison{workload: reaching("park-ramirez", solved), figure: solved.seconds, unit: "s",
		beside: reaching("scikit-learn", sklearn), other: sklearn.seconds, target: atMost(0.1), of: solved, memory: atMost(200)})
	policy := filepath.Join(b.dir, "policy.json")
	if _, err := b.solve("park-ramirez", "--save", policy).once(); err != nil {
		return err
	}
	r, err := b.time(b.built("library", "decide", policy))
	if err != nil {
		return err
	}
	b.print(comparison{workload: "One decision of a saved park-ramirez policy, in process", figure: 1e6 * r.figure("seconds"), unit: "µs",
		beside: "scikit-learn", other: 1e6 * sklearn.figure("decision"), target: atMost(0.01)})
	return b.scaling()
}

func reaching(name string, r run) string {
	return fmt.Sprintf("%s, reaching %.6g", name, r.figure("objective"))
}

// oneStart holds the substeps of casadi_solve.py for stiff problems, on which ocp.py is far slower.
// They stay out of the mean.
var oneStart = map[string]string{"park-ramirez": "20", "lee-ramirez": "20", "ethanol": "150"}

func (b *bench) besideCasADi() error {
	optima, err := b.problems()
	if err != nil {
		return err
	}
	comparisons("Beside six starts of CasADi with IPOPT")
	var ratios []float64
	for _, o := range optima {
		r, err := b.time(b.solve(o.file))
		if err != nil {
			return err
		}
		row := comparison{workload: reaching(o.Problem, r), figure: r.seconds, unit: "s", of: r, memory: atMost(200)}
		if substeps := oneStart[o.Problem]; substeps != "" {
			peer := b.peer("casadi_solve.py", o.file, substeps)
			row.beside, row.other, row.target = reaching("one start of CasADi", peer), peer.seconds, atMost(1)
		} else if o.Elements > 0 {
			peer := b.peer("ocp.py", o.file, strconv.Itoa(o.Elements), o.Scheme, "6")
			row.beside, row.other, row.target = reaching("CasADi", peer), peer.seconds, atMost(1)
			if !math.IsNaN(peer.seconds) {
				ratios = append(ratios, r.seconds/peer.seconds)
			}
		}
		b.print(row)
	}
	if len(ratios) > 0 {
		mean := stat.GeometricMean(ratios, nil)
		cells(fmt.Sprint("The geometric mean of ", len(ratios)), "", "", show(mean, ""), b.judge(atMost(1.0/3), mean, ""), "")
	}
	return nil
}

func (b *bench) scaling() error {
	comparisons("How the solver scales")
	text, err := os.ReadFile(shipped("park-ramirez"))
	if err != nil {
		return err
	}
	longer, err := b.write("longer.problem.yaml", strings.Replace(string(text), "stages: 15", "stages: 150", 1))
	if err != nil {
		return err
	}
	cores := func(n, problem string) command { return append(command{"GOMAXPROCS=" + n}, b.solve(problem)...) }
	samples := func(n string) command { return b.solve("park-ramirez", "--set", "net.samples="+n) }
	for _, c := range []struct {
		name, beside  string
		first, second command
		target        target
	}{
		{"park-ramirez on one core", "on two", cores("1", "park-ramirez"), cores("2", "park-ramirez"), atLeast(1.6)},
		{"penicillin on one core", "on two", cores("1", "penicillin"), cores("2", "penicillin"), atLeast(1.6)},
		{"park-ramirez with 150 stages", "with 15", b.solve(longer), b.solve("park-ramirez"), atMost(12)},
		{"park-ramirez with 3,000 samples", "with 300", samples("3000"), samples("300"), atMost(20)},
	} {
		first, err := b.time(c.first)
		if err != nil {
			return err
		}
		second, err := b.time(c.second)
		if err != nil {
			return err
		}
		b.print(comparison{workload: c.name, figure: first.seconds, unit: "s", beside: c.beside, other: second.seconds, target: c.target, of: first, memory: atMost(200)})
	}
	return nil
}

func mdpSpeed(b *bench) error {
	comparisons("Exact methods")
	states := strconv.Itoa(b.size(100_000))
	peer := b.peer("quantecon_mdp.py", states)
	for _, c := range [][2]string{{"value-iteration", "vi"}, {"modified-policy-iteration", "mpi"}} {
		r, err := b.time(b.built("library", "mdp", states, c[0]))
		if err != nil {
			return err
		}
		if got, want := r.figure("value"), peer.figure(c[1]+"_value"); math.Abs(got-want) > 1e-6 {
			return fmt.Errorf("%s gives the first state the value %.9g, and QuantEcon %.9g", c[0], got, want)
		}
		b.print(comparison{workload: c[0] + " on " + states + " states, without building the model", figure: r.figure("seconds"), unit: "s",
			beside: "QuantEcon", other: peer.figure(c[1] + "_seconds"), target: atMost(0.5), of: r})
	}
	states = strconv.Itoa(b.size(1_000_000))
	r, err := b.built("library", "mdp", states, "modified-policy-iteration").once()
	if err != nil {
		return err
	}
	b.print(comparison{workload: "Building and solving " + states + " states, once", figure: r.seconds, unit: "s", of: r, memory: atMost(2000)})
	r, err = b.time(b.solve("car-rental"))
	if err != nil {
		return err
	}
	b.print(comparison{workload: "The car rental, from its file", figure: r.seconds, unit: "s", target: atMost(2), of: r})
	return nil
}
