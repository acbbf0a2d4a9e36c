// Package transitions joins nets to numerics. It has the Go functions that the actions of the
// shipped nets call, and [Solve], which solves a problem by running such a net.
package transitions

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"gnrun/gn"
	"gnrun/gn/netfile"
	"gnrun/ndp"
	"gnrun/nets"
)

// Options say how to solve a problem. The zero value suits any.
type Options struct {
	// Method is one of [Methods]. By default a finite problem gets an exact method, and any other "ndp".
	Method string
	// Params override the parameters of the method's net, and Predicates replace its named predicates.
	Params     map[string]gn.Value
	Predicates map[string]string
	// Set does either, with each item written NAME=VALUE as on the command line.
	Set []string
	// Run has the seed, and what is to observe or limit the run.
	Run gn.RunOptions
}

// Solve runs the method's net on a problem. If ctx is cancelled once there is a policy, the
// solution is the best so far and says that it is unfinished.
func Solve(ctx context.Context, p *ndp.Problem, o Options) (*Solution, error) {
	job, err := Prepare(p, o)
	if err != nil {
		return nil, err
	}
	result, err := job.Program.Run(ctx, o.Run)
	if err != nil {
		return nil, err
	}
	solution, err := job.Read(result)
	if errors.Is(err, ErrNoSolution) && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return solution, err
}

// A Job is a method's net, compiled for one problem. It is for programs that run the net
// themselves, to step it or to resume it.
type Job struct {
	Method  string
	Program *gn.Program
}

// Prepare chooses the method and compiles its net. It does not read Options.Run.
func Prepare(p *ndp.Problem, o Options) (*Job, error) {
	method, err := MethodFor(o.Method, p)
	if err != nil {
		return nil, err
	}
	params := map[string]gn.Value{"problem": gn.Text(p.Name)}
	maps.Copy(params, method.Params)
	maps.Copy(params, o.Params)
	options := gn.Options{Library: Library(Sources{Problem: p}), Params: params, Predicates: o.Predicates}
	program, err := netfile.CompileFS(nets.Nets.FS(), nets.Nets.File(method.Net), options, o.Set...)
	if err != nil {
		return nil, err
	}
	return &Job{method.Name, program}, nil
}

// ErrNoSolution says that a run ended before its net had a first policy.
var ErrNoSolution = errors.New("the run ended before there was a policy")

// A solver is what a method's net reports as its `solution`.
type solver interface{ Solution() *Solution }

// Read returns the solution that a run of the job reports.
func (j *Job) Read(result *gn.Result) (*Solution, error) {
	reported, _ := result.Reported("solution")
	if s, ok := reported.Opaque().(solver); ok {
		if found := s.Solution(); found != nil {
			solution := *found
			solution.Method, solution.Result, solution.Unfinished = j.Method, result, result.Stop != gn.Condition
			if tolerance, exact := j.exactness(); exact && solution.table != nil {
				solution.Evidence = evidenceOfResidual(solution.table, tolerance)
			}
			return &solution, nil
		}
	}
	return nil, fmt.Errorf("%w (at step %d)", ErrNoSolution, result.Step)
}
