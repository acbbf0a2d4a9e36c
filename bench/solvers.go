package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func shipped(problem string) string {
	return filepath.Join("nets", "problems", problem+".problem.yaml")
}

func (b *bench) solve(problem string, flags ...string) command {
	return b.built("gnrun", append([]string{"solve", problem, "--json"}, flags...)...)
}

func ndpSpeed(b *bench) error {
	comparisons("Neuro-dynamic programming beside its peers")
	sklearn := b.peer("sklearn_fvi.py", "lbfgs", "1", "1")
	runs := map[string]run{}
	for _, c := range []struct {
		problem, substeps string // of CasADi; with none, the peer is scikit-learn
		share             float64
	}{{"park-ramirez", "", 1.0 / 8}, {"penicillin", "", 1}, {"park-ramirez", "20", 0.25}, {"lee-ramirez", "20", 0.25}, {"ethanol", "150", 0.25}, {"luus-cstr", "10", 0}} {
		r, seen := runs[c.problem]
		if !seen {
			var err error
			r, err = b.time(b.solve(c.problem))
			if err != nil {
				return err
			}
			runs[c.problem] = r
		}
		peer, beside := sklearn, "scikit-learn on park-ramirez"
		if c.substeps != "" {
			peer, beside = b.peer("casadi_solve.py", shipped(c.problem), c.substeps), "one CasADi start"
		}
		b.print(comparison{workload: fmt.Sprintf("%s, reaching %.6g", c.problem, r.figure("objective")), figure: r.seconds, unit: "s",
			beside: fmt.Sprintf("%s, reaching %.6g", beside, peer.figure("objective")), other: peer.seconds, target: atMost(c.share), of: r, memory: atMost(200)})
		if c.substeps != "" {
			b.print(comparison{figure: r.seconds, unit: "s", beside: "IPOPT alone, in that start", other: peer.figure("seconds")})
		}
	}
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
		{"park-ramirez with 150 stages", "with 15", b.solve(longer), b.solve("park-ramirez"), atMost(20)},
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
		b.print(comparison{workload: c.name, figure: first.seconds, unit: "s", beside: c.beside, other: second.seconds, target: c.target, of: first, memory: atMost(300)})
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
