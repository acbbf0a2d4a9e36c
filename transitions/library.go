package transitions

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"gnrun/gn"
	"gnrun/internal/infile"
	"gnrun/ndp"
	"gnrun/ndp/problemfile"
	"gnrun/nets"
)

// Sources say where the function ndp.problem may look, besides among the shipped problems.
type Sources struct {
	Dir     string       // the net file's folder; "" for a net that has none
	Named   []string     // paths that the user gave, which may lie anywhere
	Problem *ndp.Problem // if not nil, the problem whatever name the net gives

	Reading func(path string) // if not nil, it is called before each try to read a file
}

// Library returns the Go functions that the shipped nets call, with the loaders of their values.
func Library(s Sources) gn.Library {
	problems := &problemCache{Sources: s, problems: map[string]*problemValue{}, tasks: map[taskKey]*task{}}
	library := gn.Library{
		Funcs: []gn.Func{define("ndp.problem(name)", "the model of a shipped problem or a problem file", func(c *call) (gn.Value, error) {
			return wrapped(problems.open(next(c, "the name of a problem or its file", gn.Value.Text)))
		})},
		Loaders: map[string]func([]byte) (gn.Value, error){problemKind: problems.loadProblem},
	}
	for _, part := range []gn.Library{ndpLibrary(problems), mdpLibrary(problems)} {
		library.Funcs = append(library.Funcs, part.Funcs...)
		maps.Copy(library.Loaders, part.Loaders)
	}
	return library
}

// A problemCache finds problems, and compiles each only once.
type problemCache struct {
	Sources
	mutex    sync.Mutex
	problems map[string]*problemValue // by the net's name for them
	tasks    map[taskKey]*task
}

// A problemValue is a compiled problem on a token.
type problemValue struct {
	*ndp.Model
	ref problemRef
}

// A problemRef stands for a problem in a snapshot: the net's name for it, and a digest of its text.
type problemRef struct {
	Name   string `json:"name"`
	Digest string `json:"digest,omitempty"`
}

const problemKind = "ndp.problem"

func (p *problemValue) Describe() string { return p.Name }

func (p *problemValue) Save() (string, []byte, error) {
	data, err := json.Marshal(p.ref)
	return problemKind, data, err
}

func (s *problemCache) loadProblem(data []byte) (gn.Value, error) {
	var ref problemRef
	if err := json.Unmarshal(data, &ref); err != nil {
		return gn.Value{}, err
	}
	return wrapped(s.reopen(ref))
}

// reopen finds the problem of a snapshot, and makes sure that it is still the same.
func (s *problemCache) reopen(ref problemRef) (*problemValue, error) {
	p, err := s.open(ref.Name)
	if err == nil && p.ref != ref {
		return nil, fmt.Errorf("the problem %q has changed since the run was saved", ref.Name)
	}
	return p, err
}

func (s *problemCache) open(name string) (*problemValue, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if p := s.problems[name]; p != nil {
		return p, nil
	}
	problem := s.Problem
	if problem == nil {
		source, err := s.read(name)
		if err != nil {
			return nil, err
		}
		problem, err = problemfile.Parse(source)
		if err != nil {
			return nil, err
		}
	}
	model, err := ndp.Compile(problem)
	if err != nil {
		return nil, err
	}
	p := &problemValue{model, problemRef{Name: name}}
	if source := problem.Source; source != nil {
		digest := sha256.New()
		io.WriteString(digest, nets.FirstWording(source.Text))
		fmt.Fprintf(digest, "%q", source.Set)
		p.ref.Digest = hex.EncodeToString(digest.Sum(nil))
	}
	s.problems[name] = p
	return p, nil
}

func (s *problemCache) read(name string) (ndp.Source, error) {
	source := ndp.Source{File: name}
	var data []byte
	var err error
	switch {
	case nets.IsName(name):
		source.File = nets.Problems.File(name)
		data, err = nets.Problems.Read(name)
	case slices.Contains(s.Named, name):
		s.announce(name)
		data, err = infile.Read(name)
	case s.Dir == "" || !filepath.IsLocal(name):
		err = fmt.Errorf("%s is not in the net's own folder: name it on the command line, with --set problem=FILE", name)
	default:
		source.File = filepath.Join(s.Dir, name)
		s.announce(source.File)
		data, err = readWithin(s.Dir, name)
	}
	source.Text = string(data)
	return source, err
}

func (s *Sources) announce(path string) {
	if s.Reading != nil {
		s.Reading(path)
	}
}

// readWithin reads a file of a folder, and follows no link out of it.
func readWithin(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, infile.Fault(dir, err)
	}
	defer root.Close()
	return infile.ReadFS(root.FS(), filepath.ToSlash(filepath.Clean(name)), filepath.Join(dir, name))
}
