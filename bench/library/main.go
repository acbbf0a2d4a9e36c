// Library takes the measurements that need the Go API, each in a process of its own, and prints
// them as JSON. The program in the folder above runs it.
//
//	library mdp STATES METHOD
//	library decide POLICY
//	library score POLICY STARTS
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/policyfile"
	"gnrun/transitions"
)

func main() {
	result, err := measure(os.Args[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func measure(args []string) (any, error) {
	switch {
	case len(args) == 3 && args[0] == "mdp":
		return solveRandom(args[1], args[2])
	case len(args) == 2 && args[0] == "decide":
		return decide(args[1])
	case len(args) == 3 && args[0] == "score":
		return score(args[1], args[2])
	}
	return nil, errors.New("usage: library mdp STATES METHOD | decide POLICY | score POLICY STARTS")
}

// splitmix returns draw number i, from 1, of the generator that the QuantEcon script uses.
func splitmix(i int) uint64 {
	z := uint64(i) * 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// solveRandom solves the same model as the QuantEcon script.
func solveRandom(size, method string) (any, error) {
	const actions, successors = 10, 5
	states, err := strconv.Atoi(size)
	if err != nil {
		return nil, err
	}
	uniform := func(i int) float64 { return float64(splitmix(i)>>11) / (1 << 53) }
	problem, err := mdp.Table{Name: "random", States: states, Actions: actions, Discount: 0.95, Row: func(_, state int, r *mdp.Row) {
		for action := range actions {
			first, total := 1+(state*actions+action)*(2*successors+1), 0.0
			for k := range successors {
				total += uniform(first + successors + k)
			}
			r.Action(action, uniform(first+2*successors))
			for k := range successors {
				r.Outcome(int(splitmix(first+k)%uint64(states)), uniform(first+successors+k)/total)
			}
		}
	}}.Problem(context.Background())
	if err != nil {
		return nil, err
	}
	// QuantEcon's ε = 1e-6 puts every value within ε/2, and no value here is above 20.
	began := time.Now()
	solution, err := transitions.Solve(context.Background(), problem, transitions.Options{Method: method, Set: []string{"tolerance=2.5e-8"}})
	if err != nil {
		return nil, err
	}
	return map[string]float64{"seconds": time.Since(began).Seconds(), "value": solution.Objective}, nil
}

// load returns a saved policy, and its problem's model.
func load(path string) (ndp.Controller, *ndp.Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	policy, err := policyfile.Load(f)
	if err != nil {
		return nil, nil, err
	}
	model, err := ndp.Compile(policy.Problem())
	return policy, model, err
}

func decide(path string) (any, error) {
	const rounds = 1000
	policy, model, err := load(path)
	if err != nil {
		return nil, err
	}
	p := policy.Problem()
	// From a start that is a little off, as on the optimal path itself there is nothing to decide.
	start := p.Start()
	floats.Scale(1.02, start)
	own, err := model.ScoreController(context.Background(), policy, ndp.Scoring{Start: start, Seed: 1})
	if err != nil {
		return nil, err
	}
	state, began := p.Start(), time.Now()
	for i := range rounds * p.Stages {
		if _, err := policy.Decide(i%p.Stages, own.Trajectory.States.Lane(i%p.Stages, state)); err != nil {
			return nil, err
		}
	}
	return map[string]float64{"seconds": time.Since(began).Seconds() / float64(rounds*p.Stages)}, nil
}

// score runs the policy from each start in a file.
func score(path, startsPath string) (any, error) {
	policy, model, err := load(path)
	if err != nil {
		return nil, err
	}
	var starts []struct{ Initial map[string]float64 }
	data, err := os.ReadFile(startsPath)
	if err == nil {
		err = json.Unmarshal(data, &starts)
	}
	scores := make([]*ndp.Score, len(starts))
	for i := 0; i < len(starts) && err == nil; i++ {
		x := policy.Problem().Start()
		for j, s := range policy.Problem().States {
			if v, ok := starts[i].Initial[s.Name]; ok {
				x[j] = v
			}
		}
		scores[i], err = model.ScoreController(context.Background(), policy, ndp.Scoring{Start: x, Seed: 1})
	}
	return scores, err
}
