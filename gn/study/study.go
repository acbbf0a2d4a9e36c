// Package study runs a net many times, over a grid of parameter settings, and estimates each
// number in its report with a confidence interval.
//
// A replication depends only on the seed and its own number. So settings are compared on the same
// random streams, the result is the same on any number of cores, and machines can share a study by
// taking a range of replications each.
package study

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gnrun/gn"
	"gnrun/internal/diag"
	"gnrun/internal/parallel"
)

// The largest study that Run accepts.
const (
	MaxSettings = 10_000
	MaxRuns     = 10_000_000 // over all settings
)

// An Axis is a parameter and the values that a sweep gives it.
type Axis struct {
	Name   string
	Values []gn.Value
}

// A Plan says which runs to make.
type Plan struct {
	Compile gn.Options    // Sweep overrides its Params
	Run     gn.RunOptions // with Stats, the statistics are estimated too; callbacks must be safe for concurrent use
	Sweep   []Axis        // every combination is a setting, and the last axis varies fastest

	// The numbers of the first and last replications, from 1; zero means 1.
	// Replication 1 is the run that the seed gives outside a study.
	First, Last int64

	Progress func(done, total int) // optional; called by one goroutine at a time
}

// Run carries out the plan on all cores. When ctx is cancelled it returns the runs that have
// finished, with Interrupted set. When runs fail it returns the error of the earliest.
func Run(ctx context.Context, net *gn.Net, plan Plan) (*Result, error) {
	plan.First = max(plan.First, 1)
	plan.Last = max(plan.Last, plan.First)
	if err := plan.check(); err != nil {
		return nil, err
	}
	result := &Result{Net: net.Name, Seed: plan.Run.Seed, Sweep: plan.Sweep}
	var programs []*gn.Program
	for _, params := range combinations(plan.Sweep) {
		program, err := compile(net, plan.Compile, params)
		if err != nil {
			return nil, err
		}
		programs = append(programs, program)
		result.Settings = append(result.Settings, Setting{Params: params})
	}

	// Settings take turns, so that an interrupted study has about as many runs of each.
	runs := make([]Replication, len(programs)*int(plan.Last-plan.First+1))
	var (
		mu      sync.Mutex
		done    int
		failed  = len(runs)
		failure error
	)
	cancelled := parallel.For(ctx, len(runs), 1, func(_, job, _ int) {
		mu.Lock()
		needless := job > failed
		mu.Unlock()
		if needless {
			return
		}
		setting, number := job%len(programs), plan.First+int64(job/len(programs))
		options := plan.Run
		options.Replication, options.Listed = uint64(number-1), 1 // the marking is not read
		outcome, err := programs[setting].Run(ctx, options)

		mu.Lock()
		defer mu.Unlock()
		switch {
		case err != nil && job < failed:
			failed = job
			failure = fmt.Errorf("%w\nin replication %d%s", err, number, with(result.Settings[setting].Params))
		case err == nil && outcome.Stop != gn.Interrupted:
			runs[job] = record(number, outcome, plan.Run.Stats)
			done++
			if plan.Progress != nil {
				plan.Progress(done, len(runs))
			}
		}
	})
	result.Interrupted = cancelled != nil
	if failure != nil {
		return nil, failure
	}
	for job, run := range runs {
		if s := &result.Settings[job%len(programs)]; run.Number != 0 {
			s.Runs = append(s.Runs, run)
		}
	}
	result.conclude(net)
	return result, nil
}

// Single presents one run as a study, to be written in the same forms.
func Single(net *gn.Net, options gn.RunOptions, outcome *gn.Result) *Result {
	run := record(int64(options.Replication)+1, outcome, options.Stats)
	result := &Result{Net: net.Name, Seed: options.Seed, Settings: []Setting{{Runs: []Replication{run}}}}
	result.conclude(net)
	return result
}

func (p *Plan) check() error {
	var faults diag.List
	settings := 1.0
	for i, axis := range p.Sweep {
		settings *= float64(len(axis.Values))
		if len(axis.Values) == 0 {
			faults.Errorf(diag.Pos{}, "the sweep of %s has no values", axis.Name)
		}
		if slices.ContainsFunc(p.Sweep[:i], func(a Axis) bool { return a.Name == axis.Name }) {
			faults.Errorf(diag.Pos{}, "%s is swept twice", axis.Name).Remedy("give all its values in one sweep")
		}
	}
	if settings > MaxSettings {
		faults.Errorf(diag.Pos{}, "the sweep has %.0f settings, and the limit is %d", settings, MaxSettings).Remedy("take larger steps")
	} else if runs := settings * float64(p.Last-p.First+1); runs > MaxRuns {
		faults.Errorf(diag.Pos{}, "the study has %.0f runs, and the limit is %d", runs, MaxRuns).Remedy("split it into ranges of replications")
	}
	return faults.Err()
}

func combinations(sweep []Axis) [][]gn.Field {
	all := [][]gn.Field{nil}
	for _, axis := range sweep {
		var longer [][]gn.Field
		for _, start := range all {
			for _, v := range axis.Values {
				longer = append(longer, append(slices.Clip(start), gn.Field{Name: axis.Name, Value: v}))
			}
		}
		all = longer
	}
	return all
}

func compile(net *gn.Net, options gn.Options, setting []gn.Field) (*gn.Program, error) {
	params := map[string]gn.Value{}
	maps.Copy(params, options.Params)
	for _, f := range setting {
		params[f.Name] = f.Value
	}
	options.Params = params
	program, err := gn.Compile(net, options)
	if err != nil && len(setting) > 0 {
		err = fmt.Errorf("%w\nin the sweep%s", err, with(setting))
	}
	return program, err
}

func with(params []gn.Field) string {
	if len(params) == 0 {
		return ""
	}
	return ", with " + label(params)
}

func label(params []gn.Field) string {
	parts := make([]string, len(params))
	for i, f := range params {
		parts[i] = f.Name + " = " + f.Value.Short()
	}
	return strings.Join(parts, ", ")
}
