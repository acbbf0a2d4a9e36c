package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gnrun/gn"
	"gnrun/gn/netfile"
	"gnrun/internal/diag"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
	"gnrun/ndp/policyfile"
	"gnrun/ndp/problemfile"
	"gnrun/nets"
	"gnrun/transitions"
	"gnrun/viz/plot"
)

type solveCommand struct {
	methods                 []string
	set                     []string
	save, csv, values, plot string
	run                     runFlags
	outputs                 outputFlags
}

func init() {
	var c solveCommand
	cmd := &cobra.Command{
		Use:   "solve PROBLEM",
		Short: "Find a control policy for a problem",
		Long: `Run a method's net on a problem file, or on a CSV of state, action, next state, probability and
reward. Print what the policy achieves and does from the initial state.

--set looks for NAME among the problem's parameters, and then among those of the method's net.
Those of ndp include approximator, guard, size, samples and tolerance.

Exit status: 0 done, 1 no feasible policy or another error while running, 2 bad file or flags,
3 the net went quiet or reached a limit, 130 interrupted.`,
		Example: `  gnrun solve park-ramirez --plot profile.svg
  gnrun solve reactor.problem.yaml --set Sf=25 --save policy.json
  gnrun solve ethanol --set approximator=rbf
  gnrun solve cliff --method q-learning,sarsa --plot learning.svg`,
		Args:              oneArg,
		ValidArgsFunction: completeShipped(nets.Problems),
		RunE:              c.main,
	}
	var names []string
	for _, m := range transitions.Methods() {
		names = append(names, m.Name)
	}
	cmd.Long += "\n\nMethods:\n  " + strings.Join(fold(names, pageWidth-4), "\n  ")
	flags := cmd.Flags()
	flags.StringSliceVar(&c.methods, "method", nil, "solve by `NAME`, or compare several: a,b,c (default: an exact method if the problem is finite, else ndp)")
	flags.StringArrayVar(&c.set, "set", nil, "give a parameter a value, or a predicate an expression: `NAME=VALUE` (repeatable)")
	flags.StringVar(&c.save, "save", "", "write the policy to `FILE`, for gnrun control")
	flags.StringVar(&c.csv, "csv", "", "write the controls and states by stage, or the comparison, to `FILE`")
	flags.StringVar(&c.values, "values", "", "write each state's value and controls to the CSV `FILE` (finite problems)")
	flags.StringVar(&c.plot, "plot", "", "draw controls, states and convergence in `FILE`: .svg or .png")
	c.run.add(cmd)
	c.outputs.add(cmd)
	_ = cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	register(cmd)
}

func (c *solveCommand) main(cmd *cobra.Command, args []string) error {
	options, err := c.run.options()
	if err != nil {
		return err
	}
	if flag := firstGiven(cmd, slices.Concat(needOneRun, []string{"save", "values"})...); flag != "" && len(c.methods) > 1 {
		return usagef("%s needs one method, but --method names %d", flag, len(c.methods))
	}
	_, err = formatOf("--plot", c.plot, plot.Formats...)
	if err = errors.Join(err, c.outputs.check(args, c.save, c.csv, c.values, c.plot)); err != nil {
		return err
	}
	problem, jobs, err := c.prepare(args[0])
	if err != nil {
		return badInput(err)
	}
	if len(jobs) > 1 {
		return c.compare(cmd, problem, jobs, options)
	}
	return c.once(cmd, problem, jobs[0], options)
}

// prepare loads the problem and compiles each method's net, giving each the settings that it knows.
func (c *solveCommand) prepare(arg string) (*ndp.Problem, []*transitions.Job, error) {
	source, err := readProblem(arg)
	if err != nil {
		return nil, nil, err
	}
	var known, names []string
	if len(c.set) > 0 {
		known = problemfile.Params(source)
	}
	rest := map[string][]string{}
	for _, setting := range c.set {
		name, _, err := yamlfile.Setting(setting)
		switch {
		case err != nil:
			return nil, nil, err
		case slices.Contains(known, name):
			source.Set = append(source.Set, setting)
		default:
			names, rest[name] = append(names, name), append(rest[name], setting)
		}
	}
	problem, err := problemfile.Parse(source)
	if err != nil {
		return nil, nil, err
	}
	if c.values != "" && !problem.Finite() {
		return nil, nil, errors.New("--values needs a finite problem, whose states can be listed; --csv writes the profile")
	}
	if len(c.methods) == 0 {
		c.methods = []string{""}
	}
	choices := make([]transitions.Options, len(c.methods))
	for i, name := range c.methods {
		method, err := transitions.MethodFor(strings.TrimSpace(name), problem)
		if err != nil {
			return nil, nil, err
		}
		choices[i].Method = method.Name
		if len(rest) == 0 {
			continue
		}
		settable, err := settableIn(method)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range settable {
			choices[i].Set = append(choices[i].Set, rest[name]...)
		}
		known = append(known, settable...)
	}
	var unknown diag.List
	for _, name := range names {
		if !slices.Contains(known, name) {
			unknown.Errorf(diag.Pos{}, "--set %s: neither the problem nor the method has such a parameter", name).
				Remedy("%s", diag.Suggest(name, known))
		}
	}
	if err := unknown.Err(); err != nil {
		return nil, nil, err
	}
	jobs := make([]*transitions.Job, len(choices))
	for i, choice := range choices {
		if jobs[i], err = transitions.Prepare(problem, choice); err != nil {
			return nil, nil, settingFault(err)
		}
	}
	return problem, jobs, nil
}

// inParameter matches how the engine words the failure of a function in a computed parameter.
var inParameter = regexp.MustCompile(`(?s)^\w+\.\w+: (.*) in the parameter \w+$`)

// settingFault does for errors in compiling a method's net what cause does for those in running it.
func settingFault(err error) error {
	var faults diag.List
	faults.Add(err)
	for i, d := range faults {
		if parts := inParameter.FindStringSubmatch(d.Message); parts != nil {
			faults[i] = &diag.Diagnostic{Message: parts[1], Hint: d.Hint}
		}
	}
	return faults.Err()
}

func readProblem(arg string) (ndp.Source, error) {
	if !nets.IsName(arg) {
		return problemfile.Read(arg, nil)
	}
	text, err := nets.Problems.Read(arg)
	if err != nil {
		for _, path := range []string{nets.Problems.File(arg), "./" + arg} {
			if info, missing := os.Stat(path); missing == nil && !info.IsDir() {
				return ndp.Source{}, usagef("no shipped problem is called %q; for the file here, write %s", arg, path)
			}
		}
		if nets.Nets.Has(arg) {
			err = usagef("%s is a net, not a problem; try \"gnrun run %s\"", arg, arg)
		}
	}
	return ndp.Source{File: nets.Problems.File(arg), Text: string(text)}, err
}

// settableIn lists the parameters and predicates of a method's net, but for the problem
// and what is computed.
func settableIn(method transitions.Method) (names []string, err error) {
	net, err := netfile.LoadFS(nets.Nets.FS(), nets.Nets.File(method.Net))
	if err != nil {
		return nil, err
	}
	for _, p := range net.Params {
		if p.Name != "problem" && p.Expr.Text == "" {
			names = append(names, p.Name)
		}
	}
	for _, p := range net.Predicates {
		names = append(names, p.Name)
	}
	return names, nil
}

// solve runs one job. A solution comes with an error if only an output failed.
func (c *solveCommand) solve(cmd *cobra.Command, job *transitions.Job, options gn.RunOptions) (*transitions.Solution, error) {
	result, failure := c.outputs.execute(cmd, job.Program, options)
	if result == nil && is[*gn.RunError](failure) {
		return nil, cause(failure)
	} else if result == nil {
		return nil, failure
	}
	solution, err := job.Read(result)
	if err != nil && result.Stop == gn.Interrupted {
		return nil, cmd.Context().Err()
	} else if err != nil && result.Stuck() {
		printWaits(cmd.ErrOrStderr(), result.Waits)
		err = errors.Join(err, exitStuck)
	}
	return solution, errors.Join(err, failure)
}

// cause takes the position off a method's error: it lies in a net that the user did not write.
func cause(err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return err
	}
	parts := slices.Clone(joined.Unwrap())
	if _, ok := err.(*gn.RunError); ok {
		return parts[len(parts)-1]
	}
	for i, part := range parts {
		if is[*gn.RunError](part) {
			parts[i] = cause(part)
		}
	}
	return errors.Join(parts...)
}

func (c *solveCommand) once(cmd *cobra.Command, problem *ndp.Problem, job *transitions.Job, options gn.RunOptions) error {
	out := cmd.OutOrStdout()
	s, failure := c.solve(cmd, job, options)
	if s == nil {
		if c.outputs.json && errors.Is(failure, ndp.ErrInfeasible) {
			_ = json.NewEncoder(out).Encode(unsolved{problem.Name, job.Method, false, failure.Error()}) // plain text cannot fail
		}
		return failure
	}
	if c.outputs.json {
		failure = errors.Join(failure, printJSON(out, s))
	} else {
		printSolution(out, s)
	}
	failure = errors.Join(failure,
		writeOutput(c.csv, func(w io.Writer) error { return writeCSV(w, profile(s)) }),
		writeOutput(c.values, func(w io.Writer) error { return writeCSV(w, valueRows(s)) }),
		writeOutput(c.plot, func(w io.Writer) error { return plot.Write(w, extension(c.plot), s.Charts) }),
		writeOutput(c.save, func(w io.Writer) error {
			if !s.Feasible {
				return errors.New("the policy was not saved, as it breaks the constraints")
			}
			return policyfile.Save(w, s.Policy)
		}))
	if failure == nil {
		failure = ending(s.Result)
	}
	if failure == nil && !s.Feasible {
		return ndp.ErrInfeasible
	}
	return failure
}

// An unsolved stands in JSON for a solution that a method did not find.
type unsolved struct {
	Problem  string `json:"problem"`
	Method   string `json:"method"`
	Feasible bool   `json:"feasible"`
	Error    string `json:"error"`
}
