// Package policyfile saves and loads policies. A policy file is JSON with a format version and a
// checksum. It holds the text of its problem file, so it needs nothing else to answer states with
// controls. Version 1 differs only in having no checksum.
package policyfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"gnrun/internal/infile"
	"gnrun/ndp"
	"gnrun/ndp/neuro"
	"gnrun/ndp/problemfile"
)

const (
	format  = "gnrun policy"
	version = 2

	maxBytes = 1 << 30
)

type file struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Kind     string          `json:"kind"`
	States   []string        `json:"states"`
	Controls []string        `json:"controls"`
	Problem  *ndp.Source     `json:"problem,omitempty"` // absent if the problem was given as Go functions
	Policy   json.RawMessage `json:"policy"`
	Checksum string          `json:"checksum,omitempty"` // added by seal
}

// A kind is one type of controller, and how it is stored.
type kind struct {
	name string
	// contents returns what to store as JSON, or nil for a controller of another kind.
	contents func(ndp.Controller) any
	load     func(*ndp.Model, json.RawMessage) (ndp.Controller, error)
}

var kinds = []kind{{"ndp", greedyContents, loadGreedy}}

func greedyContents(c ndp.Controller) any {
	if p, ok := c.(*neuro.Policy); ok {
		return p.Bellman()
	}
	return nil
}

func loadGreedy(m *ndp.Model, data json.RawMessage) (ndp.Controller, error) {
	var bellman neuro.Bellman
	if err := json.Unmarshal(data, &bellman); err != nil {
		return nil, err
	}
	task, err := neuro.NewTask(m, neuro.Settings{})
	if err != nil {
		return nil, err
	}
	return task.Policy(&bellman)
}

// Save writes a policy.
func Save(w io.Writer, c ndp.Controller) error {
	for _, k := range kinds {
		contents := k.contents(c)
		if contents == nil {
			continue
		}
		data, err := json.Marshal(contents)
		if err != nil {
			return err
		}
		f := file{Format: format, Version: version, Kind: k.name, Policy: data}
		if source := c.Problem().Source; source != nil {
			f.Problem = new(*source)
			f.Problem.File = filepath.Base(source.File) // a policy is passed on, and its maker's folders are private
		}
		f.States, f.Controls = variables(c.Problem())
		data, err = json.Marshal(f)
		if err != nil {
			return err
		}
		_, err = w.Write(append(seal(data), '\n'))
		return err
	}
	return fmt.Errorf("a policy of type %T cannot be saved", c)
}

func variables(p *ndp.Problem) (states, controls []string) {
	for _, s := range p.States {
		states = append(states, s.Name)
	}
	for _, c := range p.Controls {
		controls = append(controls, c.Name)
	}
	return states, controls
}

// Load reads a policy, with the problem that is stored in it.
func Load(r io.Reader) (ndp.Controller, error) { return LoadFor(r, nil) }

// LoadFor reads a policy for a problem given as Go functions, which a file cannot hold.
// A nil problem stands for the stored one.
func LoadFor(r io.Reader, problem *ndp.Problem) (ndp.Controller, error) {
	data, err := io.ReadAll(io.LimitReader(infile.Decode(r), maxBytes))
	if err != nil {
		return nil, err
	}
	var f file
	err = json.NewDecoder(bytes.NewReader(data)).Decode(&f)
	switch {
	case f.Format == format && f.Version > version:
		return nil, fmt.Errorf("the policy has format version %d, and this release reads up to %d: use a newer gnrun", f.Version, version)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the policy file is cut short: save it again")
	case err != nil:
		return nil, fmt.Errorf(`this is not a policy file, as "gnrun solve --save" writes: %w`, err)
	case f.Format != format || f.Version < 1:
		return nil, errors.New(`this is not a policy file, as "gnrun solve --save" writes`)
	case (f.Version > 1 || f.Checksum != "") && !isSealed(data):
		return nil, errors.New("the policy file was damaged or edited after it was saved, as its checksum does not match: copy or save it again")
	}
	k := slices.IndexFunc(kinds, func(k kind) bool { return k.name == f.Kind })
	if k < 0 {
		return nil, fmt.Errorf("unknown kind of policy %q", f.Kind)
	}
	if problem == nil {
		if f.Problem == nil {
			return nil, errors.New("the policy's problem was given as Go functions: load it with policyfile.LoadFor")
		}
		problem, err = problemfile.Parse(*f.Problem)
		if err != nil {
			return nil, fmt.Errorf("the problem stored in the policy is damaged: %w", err)
		}
	}
	if states, controls := variables(problem); !slices.Equal(states, f.States) || !slices.Equal(controls, f.Controls) {
		return nil, fmt.Errorf("the policy is for the states %v and controls %v, not %v and %v", f.States, f.Controls, states, controls)
	}
	model, err := ndp.Compile(problem)
	if err != nil {
		return nil, err
	}
	controller, err := kinds[k].load(model, f.Policy)
	if err != nil {
		return nil, fmt.Errorf("the policy is damaged: %w", err)
	}
	return controller, nil
}
