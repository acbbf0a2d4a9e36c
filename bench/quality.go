package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An optimum is the best known objective of a problem, from its own initial state unless another is given.
type optimum struct {
	Problem string             `json:"problem"`
	Initial map[string]float64 `json:"initial"`
	Optimum float64            `json:"optimum"`
	Noisy   bool               `json:"noisy"`
	// The settings of ocp.py, if it can solve the problem.
	Elements int    `json:"elements"`
	Scheme   string `json:"scheme"`

	file string
}

func readOptima(path ...string) (all []optimum, err error) {
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		return nil, err
	}
	return all, json.Unmarshal(data, &all)
}

// problems returns the finite-horizon problems with known optima.
func (b *bench) problems() (all []optimum, err error) {
	for _, set := range [][2]string{{"testdata", "nets/problems"}, {"testdata/problems", "testdata/problems"}} {
		optima, err := readOptima(set[0], "optima.json")
		if err != nil {
			return nil, err
		}
		for _, o := range optima {
			o.file = filepath.Join(set[1], o.Problem+".problem.yaml")
			if strings.Contains(o.Problem, b.only) {
				all = append(all, o)
			}
		}
	}
	return all, nil
}

// A tally gathers, over seeds and starts, by how many percent a policy falls short of the optimum.
type tally struct{ gaps, seconds []float64 }

// add counts an infeasible policy as 100% short. A policy cannot beat a true optimum, so the gap has no sign.
func (t *tally) add(objective, optimum float64, feasible bool) {
	gap := 100 * math.Abs(objective/optimum-1)
	if !feasible {
		gap = 100
	}
	t.gaps = append(t.gaps, gap)
}

// tally solves a problem with each seed. A solver that finds no feasible policy fails, and that is a result too.
func (b *bench) tally(problem string, optimum float64, flags ...string) (t tally) {
	for seed := range b.seeds {
		r, err := b.solve(problem, append(flags, "--seed", strconv.Itoa(seed+1))...).once()
		t.add(r.figure("objective"), optimum, err == nil)
		if err == nil {
			t.seconds = append(t.seconds, r.seconds)
		}
	}
	return t
}

func median(xs []float64) float64 {
	if len(xs) == 0 {
		return math.NaN()
	}
	xs = slices.Sorted(slices.Values(xs))
	return (xs[(len(xs)-1)/2] + xs[len(xs)/2]) / 2
}

func (b *bench) printTally(name string, t tally, middle, worst target) {
	cells(name, show(median(t.gaps), "%"), b.judge(middle, median(t.gaps), "%"),
		show(slices.Max(t.gaps), "%"), b.judge(worst, slices.Max(t.gaps), "%"), show(median(t.seconds), "s"))
}

func quality(b *bench) error {
	optima, err := b.problems()
	if err != nil {
		return err
	}
	heading("Percent short of the optimum, with default settings, over "+strconv.Itoa(b.seeds)+" seeds, rescored by SciPy",
		"Problem", "Median", "Target", "Worst", "Target", "Worst excess over a limit", "Converged", "Median time")
	for _, o := range optima {
		if err := b.rescore(o); err != nil {
			return err
		}
	}
	return b.feedback()
}

// rescore solves a problem with each seed, and prints how good its answers are under another integrator.
func (b *bench) rescore(o optimum) error {
	var gaps, seconds []float64
	var answers []string
	for seed := range b.seeds {
		policy := filepath.Join(b.dir, fmt.Sprint("policy", seed, ".json"))
		r, failure := b.solve(o.file, "--seed", strconv.Itoa(seed+1), "--save", policy).once()
		if failure == nil {
			seconds = append(seconds, r.seconds)
		}
		var result struct{ Feasible bool }
		if r.decode(&result) != nil || !result.Feasible {
			gaps = append(gaps, 100)
			continue
		}
		answer, err := b.write(fmt.Sprint("result", seed, ".json"), string(r.stdout))
		if err != nil {
			return err
		}
		if o.Noisy {
			answer = policy
		}
		answers = append(answers, answer)
	}
	var scores []struct {
		Objective, Excess float64
		Minimize          bool
	}
	if len(answers) > 0 {
		if o.Noisy {
			answers = slices.Concat([]string{"--policies"}, b.built("gnrun"), answers)
		}
		r, err := b.script("rescore.py", append([]string{o.file}, answers...)...).once()
		if err == nil {
			err = r.decode(&scores)
		}
		if err != nil {
			return err
		}
	}
	excess := 0.0
	for _, s := range scores {
		gap := 100 * (o.Optimum - s.Objective) / math.Abs(o.Optimum) // below 0 if it beats the best known
		if s.Minimize {
			gap = -gap
		}
		gaps, excess = append(gaps, gap), max(excess, 100*s.Excess)
	}
	cells(o.Problem, shortBy(median(gaps)), b.judge(atMost(0.1), median(gaps), ""), shortBy(slices.Max(gaps)), b.judge(atMost(0.5), slices.Max(gaps), ""),
		fmt.Sprintf("%.4f %%", excess), fmt.Sprint(len(seconds), " of ", b.seeds), show(median(seconds), "s"))
	return nil
}

// feedback scores one policy from many starts.
func (b *bench) feedback() error {
	heading("Distance from the optimum, of one policy from many starts", "Problem", "Median", "Target", "Worst", "Target", "Median time")
	text, err := os.ReadFile(shipped("park-ramirez"))
	if err != nil {
		return err
	}
	ranged, err := b.write("ranged.problem.yaml", strings.Replace(string(text), "X: 1, S: 5, V: 1}",
		"X: {initial: 1, range: [0.8, 1.2]}, S: {initial: 5, range: [4, 6]}, V: {initial: 1, range: [0.8, 1.2]}}", 1))
	if err != nil {
		return err
	}
	for _, c := range []struct {
		name, file, starts string
		worst              float64
	}{
		{"park-ramirez, trained over ±20%, from starts within ±10%", ranged, "park-ramirez", 0.5},
		{"van-de-vusse, from each start", shipped("van-de-vusse"), "van-de-vusse", 1},
		{"lqr, from each start", shipped("lqr"), "lqr", 1},
	} {
		if !strings.Contains(c.starts, b.only) {
			continue
		}
		starts := filepath.Join("testdata", c.starts+"-starts.json")
		optima, err := readOptima(starts)
		if err != nil {
			return err
		}
		var t tally
		for seed := range b.seeds {
			policy := filepath.Join(b.dir, "policy.json")
			solved, err := b.solve(c.file, "--seed", strconv.Itoa(seed+1), "--save", policy).once()
			if err != nil {
				return err
			}
			var scores []struct {
				Objective float64
				Feasible  bool
			}
			r, err := b.built("library", "score", policy, starts).once()
			if err == nil {
				err = r.decode(&scores)
			}
			if err != nil {
				return err
			}
			for i, s := range scores {
				t.add(s.Objective, optima[i].Optimum, s.Feasible)
			}
			t.seconds = append(t.seconds, solved.seconds)
		}
		b.printTally(c.name, t, target{}, atMost(c.worst))
	}
	return nil
}
