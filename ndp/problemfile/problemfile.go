// Package problemfile reads an optimal-control problem from a *.problem.yaml file, or from a CSV
// table of transitions.
//
// The file's expressions are compiled for many lanes at once, so a problem from a file is
// evaluated several times as fast as the same problem written as Go functions.
package problemfile

import (
	"path/filepath"
	"strings"
	"sync"

	"gnrun/internal/diag"
	"gnrun/internal/infile"
	"gnrun/internal/lanes"
	"gnrun/internal/yamlfile"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
)

// Limits on a problem, beside those on any YAML file.
const (
	maxVariables = 100 // each of states, controls, noises, features and constraints
	maxStages    = 100_000
	maxValues    = 10_000_000 // of one discrete variable
)

// maxJacobian limits an ODE's states times its operations, as it is differentiated by every state.
const maxJacobian = 500_000

// Load reads the problem in the file at path. Each of set is NAME=VALUE, and overrides a parameter.
func Load(path string, set []string) (*ndp.Problem, error) {
	source, err := Read(path, set)
	if err != nil {
		return nil, err
	}
	return Parse(source)
}

// Read returns the source in the file at path, without parsing it.
func Read(path string, set []string) (ndp.Source, error) {
	data, err := infile.Read(path)
	return ndp.Source{File: path, Text: string(data), Set: set}, err
}

// Params lists the names that a source's Set may override. It leaves a file's faults to Parse.
func Params(source ndp.Source) []string {
	if isTable(source.File) {
		return []string{"discount", "stages", "start"}
	}
	y, err := yamlfile.Parse(source.File, []byte(source.Text))
	if err != nil {
		return nil
	}
	var names []string
	for _, p := range y.Pairs(y.Keys(y.Root, "a problem", "params").Get("params"), "params") {
		names = append(names, p.Name)
	}
	return names
}

func isTable(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".csv" || ext == ".tsv"
}

// Parse reads a problem from a file's contents. An error lists all of the file's faults, with
// their positions. The problem's Source gives the same problem again, also after a trip through JSON.
func Parse(source ndp.Source) (*ndp.Problem, error) {
	var err error
	source.Text, err = infile.Text(source.File, []byte(source.Text))
	if err != nil {
		return nil, err
	}
	if isTable(source.File) {
		return mdp.ReadTable(source)
	}
	r, err := read(source, nil)
	if err != nil {
		return nil, err
	}
	r.problem.Varied = sync.OnceValue(r.varied)
	return r.problem, nil
}

// A reader builds a problem from a parsed file.
type reader struct {
	yaml       *yamlfile.Reader
	keys       yamlfile.Fields
	faults     diag.List // of meaning; yaml has those of form
	problem    *ndp.Problem
	formulas   *ndp.Formulas
	translator *lanes.Translator

	names    map[string]*binding
	declared []*binding
	domains  []domain // of the controls
	warnings diag.List
	infinite bool // the horizon has no stages
	vary     []string

	linked, alone []string // see Plant
}

// read builds the problem. Each of the parameters in vary gets a factor that is a noise.
func read(source ndp.Source, vary []string) (*reader, error) {
	r := &reader{vary: vary}
	return r, r.read(source)
}

func (r *reader) read(source ndp.Source) error {
	y, err := yamlfile.Parse(source.File, []byte(source.Text))
	if err != nil {
		return err
	}
	if !yamlfile.IsMap(y.Root) {
		y.Want(y.Root, "a problem", "keys such as states, controls and ode")
		return y.Merge(nil)
	}
	if yamlfile.Has(y.Root, "transitions") {
		y.Errorf(nil, "this is a net, not a problem").Remedy("run it with gnrun run")
		return y.Merge(nil)
	}
	r.yaml, r.problem, r.names = y, &ndp.Problem{Source: &source}, map[string]*binding{}
	r.keys = y.Keys(y.Root, "a problem", "name", "doc", "params", "states", "controls", "noise", "let", "ode", "next",
		"horizon", "features", "terminal", "maximize", "minimize", "maximise", "minimise", "constraints", "finally", "$schema")
	r.build()
	return y.Merge(r.faults.Err())
}

func (r *reader) build() {
	p := r.problem
	p.Name, p.Doc = r.yaml.Text(r.keys.Get("name"), "name"), r.yaml.Text(r.keys.Get("doc"), "doc")
	if p.Name == "" {
		p.Name = nameOfFile(p.Source.File)
	}
	states, controls, noise := r.section("states"), r.section("controls"), r.section("noise")
	if len(states) == 0 && !yamlfile.IsList(r.keys.Get("states")) {
		r.yaml.Errorf(r.keys.Get("states"), "the problem has no states").Remedy("add states: {x: 1}, each with its initial value")
	}
	p.States, p.Controls, p.Noise = make([]ndp.State, len(states)), make([]ndp.Control, len(controls)), make([]ndp.Noise, len(noise))
	p.Formulas = ndp.NewFormulas(p)
	p.Formulas.Dynamics = make([]lanes.Node, len(states))
	r.formulas, r.translator = p.Formulas, lanes.NewTranslator(p.Formulas.Graph, &r.faults)

	// Every name is declared before any is used, so that a use in the wrong place can be explained.
	params, lets := r.yaml.Params(r.keys.Get("params")), r.yaml.Pairs(r.keys.Get("let"), "let")
	r.declareClock()
	for _, param := range params {
		r.declare(param.Name, param.Pos, roleParam)
	}
	stateNames, controlNames := r.declareAll(states, roleState), r.declareAll(controls, roleControl)
	noiseNames, letNames := r.declareAll(noise, roleNoise), r.declareAll(lets, roleLet)

	r.params(params)
	r.horizon()
	r.addFactors()
	for i, s := range states {
		stateNames[i].define(r.state(i, s))
	}
	controlKeys := make([]yamlfile.Fields, len(controls))
	for i, c := range controls {
		var v lanes.Value
		v, controlKeys[i] = r.control(i, c)
		controlNames[i].define(v)
		r.declarePrevious(i, controlNames[i], controlKeys[i].Get("before"))
	}
	for i, n := range noise {
		noiseNames[i].define(r.noise(i, n))
	}
	r.addAdjustments()
	for i, let := range lets {
		r.let(letNames[i], let)
	}
	r.dynamics(stateNames)
	r.choices(controlNames, controlKeys)
	r.objective()
	r.features()
	r.constraints()
	r.removeFactors()
	r.formulas.Corners = r.translator.Corners
	if cost := r.formulas.Graph.Cost(); p.Step > 0 && cost*len(states) > maxJacobian && len(r.faults) == 0 {
		r.yaml.Errorf(r.keys.Get("ode"), "%d states times %d operations is over the limit of %d", len(states), cost, maxJacobian).
			Remedy("simplify the model, or write it in Go")
	}
}

// section returns the entries under a key, within the limit.
func (r *reader) section(key string) []yamlfile.Pair {
	pairs := r.yaml.Pairs(r.keys.Get(key), key)
	if len(pairs) > maxVariables {
		r.faults.Errorf(pairs[maxVariables].Pos, "%s has %d entries; the limit is %d", key, len(pairs), maxVariables)
	}
	return pairs
}

func nameOfFile(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}
