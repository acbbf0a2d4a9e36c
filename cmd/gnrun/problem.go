package main

import (
	"regexp"
	"slices"
	"strings"

	"gnrun/gn/netfile"
	"gnrun/internal/diag"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
	"gnrun/ndp/problemfile"
	"gnrun/nets"
	"gnrun/transitions"
)

// netPrefix marks a setting of the method's net, rather than of the problem.
const netPrefix = "net."

// prepareJobs loads a problem and compiles each method's net, giving each the settings that it knows.
func prepareJobs(arg string, methods, set []string) (*ndp.Problem, []*transitions.Job, error) {
	source, err := readProblem(arg)
	if err != nil {
		return nil, nil, err
	}
	var known []string
	if len(set) > 0 {
		known = problemfile.Params(source)
	}
	names := make([]string, len(set))
	for i, setting := range set {
		names[i], _, err = yamlfile.Setting(setting)
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(known, names[i]) {
			source.Set = append(source.Set, setting)
		}
	}
	problem, err := interruptibly(func() (*ndp.Problem, error) { return problemfile.Parse(source) })
	if err != nil {
		return nil, nil, err
	}
	if len(methods) == 0 {
		methods = []string{""}
	}
	choices := make([]transitions.Options, len(methods))
	for i, name := range methods {
		method, err := transitions.MethodFor(strings.TrimSpace(name), problem)
		if err != nil {
			return nil, nil, err
		}
		choices[i].Method = method.Name
		if len(source.Set) == len(set) {
			continue
		}
		settable, err := settableIn(method)
		if err != nil {
			return nil, nil, err
		}
		for k, setting := range set {
			if slices.Contains(settable, names[k]) {
				choices[i].Set = append(choices[i].Set, strings.Replace(setting, netPrefix, "", 1))
			}
		}
		known = append(known, settable...)
	}
	if err := unknownSettings(names, known); err != nil {
		return nil, nil, err
	}
	jobs := make([]*transitions.Job, len(choices))
	for i, choice := range choices {
		jobs[i], err = transitions.Prepare(problem, choice)
		if err != nil {
			return nil, nil, settingFault(err)
		}
	}
	return problem, jobs, nil
}

func unknownSettings(names, known []string) error {
	var faults diag.List
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		owner, other := "the problem", netPrefix+name
		if bare, ok := strings.CutPrefix(name, netPrefix); ok {
			owner, other = "the method", bare
		}
		fault := faults.Errorf(diag.Pos{}, "--set %s: %s has no such parameter", name, owner)
		if slices.Contains(known, other) {
			fault.Remedy("did you mean %q?", other)
		} else {
			fault.Remedy("%s", diag.Suggest(name, known))
		}
	}
	return faults.Err()
}

// inParameter matches how the engine words the failure of a function in a computed parameter.
var inParameter = regexp.MustCompile(`(?s)^\w+\.\w+: (.*) in the parameter \w+$`)

// settingFault rewords the errors in compiling a method's net, so that they speak of the user's
// setting and not of a net that the user did not write.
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
		return interruptibly(func() (ndp.Source, error) { return problemfile.Read(arg, nil) })
	}
	text, err := nets.Problems.Read(arg)
	if err != nil {
		return ndp.Source{}, notShipped(nets.Problems, arg, err)
	}
	return ndp.Source{File: nets.Problems.File(arg), Text: string(text)}, nil
}

// settableIn lists the names that --set accepts for a method's net: its predicates, and its
// parameters other than the problem and the computed ones.
func settableIn(method transitions.Method) (names []string, err error) {
	net, err := netfile.LoadFS(nets.Nets.FS(), nets.Nets.File(method.Net))
	if err != nil {
		return nil, err
	}
	for _, p := range net.Params {
		if p.Name != "problem" && p.Expr.Text == "" {
			names = append(names, netPrefix+p.Name)
		}
	}
	for _, p := range net.Predicates {
		names = append(names, netPrefix+p.Name)
	}
	return names, nil
}
