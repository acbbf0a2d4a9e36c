package transitions

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp/mdp"
	"gnrun/ndp/sampled"
)

// The kinds under which snapshots hold these values.
const (
	modelKind    = "mdp.model"
	stepKind     = "mdp.step"
	learnerKind  = "mdp.learner"
	solutionKind = "mdp.solution"
)

// A modelValue is a finite model on a token: a problem's own, or one that approximates it.
type modelValue struct {
	ref           modelRef
	problem       *problemValue
	model         *mdp.Model
	approximation *sampled.Approximation // nil if the model is the problem's own
}

// A modelRef is the way to make a model again, which is far smaller than the model.
type modelRef struct {
	Problem problemRef `json:"problem"`
	By      string     `json:"by,omitempty"` // grid or kernel
	Points  int        `json:"points,omitempty"`
	Levels  int        `json:"levels,omitempty"`
	Seed    uint64     `json:"seed,omitempty"`
}

// A modelCache enumerates each problem only once.
type modelCache struct {
	problems *problemCache
	mutex    sync.Mutex
	models   map[modelRef]*modelValue
}

func (s *modelCache) open(ctx context.Context, ref modelRef) (*modelValue, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.models[ref] == nil {
		problem, err := s.problems.reopen(ref.Problem)
		if err != nil {
			return nil, err
		}
		s.models[ref], err = makeModel(ctx, problem, ref)
		if err != nil {
			return nil, err
		}
	}
	return s.models[ref], nil
}

func makeModel(ctx context.Context, p *problemValue, ref modelRef) (m *modelValue, err error) {
	m = &modelValue{ref: ref, problem: p}
	switch ref.By {
	case "grid":
		m.approximation, err = sampled.Grid(ctx, p.Model, ref.Points, ref.Levels, ref.Seed)
	case "kernel":
		m.approximation, err = sampled.Kernel(ctx, p.Model, ref.Points, ref.Levels, ref.Seed)
	default:
		m.model, err = mdp.Of(ctx, p.Model)
	}
	if err != nil {
		return nil, err
	}
	if m.approximation != nil {
		m.model = m.approximation.Model
	}
	return m, nil
}

func (s *modelCache) functions() []gn.Func {
	approximate := func(by string) func(*call) (gn.Value, error) {
		return func(c *call) (gn.Value, error) {
			p := c.problem()
			return wrapped(makeModel(c.ctx, p, modelRef{p.ref, by, c.whole(), c.whole(), c.seed()}))
		}
	}
	return []gn.Func{
		define("mdp.model(problem)", "every state and action of a finite problem, with its outcomes", func(c *call) (gn.Value, error) {
			return wrapped(s.open(c.ctx, modelRef{Problem: c.problem().ref}))
		}),
		define("mdp.grid(problem, points, levels)", "a finite model over a grid", approximate("grid")),
		define("mdp.sample(problem, points, levels)", "a finite model over sampled transitions", approximate("kernel")),
	}
}

func (m *modelValue) Describe() string { return m.model.Describe() }

func (m *modelValue) Field(name string) (gn.Value, bool) {
	if name != "nodes" || m.approximation == nil {
		return gn.Value{}, false
	}
	return gn.Number(float64(m.approximation.Nodes)), true
}

// A stepValue is the state of a method of package mdp, on a token.
type stepValue struct {
	mdp.Step
	owner *modelValue
}

func (m *modelValue) wrap(step mdp.Step, err error) (gn.Value, error) {
	return wrapped(&stepValue{step, m}, err)
}

func (s *stepValue) Field(name string) (gn.Value, bool) { return figure(s.Figures(), name) }

// Charts leaves out the picture of an approximation's own states, which are only numbered.
func (s *stepValue) Charts() []chart.Chart {
	if it, ok := s.Step.(*mdp.Iterate); ok && s.owner.approximation != nil {
		return append(it.Convergence(), s.owner.approximation.Picture(it)...)
	}
	return s.Step.Charts()
}

// A learnerValue is the state of approximate policy iteration, on a token.
type learnerValue struct {
	*sampled.Learner
	problem *problemValue
}

func (p *problemValue) wrapLearner(l *sampled.Learner, err error) (gn.Value, error) {
	return wrapped(&learnerValue{l, p}, err)
}

func (l *learnerValue) Field(name string) (gn.Value, bool) { return figure(l.Figures(), name) }

func figure(figures map[string]any, name string) (gn.Value, bool) {
	switch x := figures[name].(type) {
	case int:
		return gn.Number(float64(x)), true
	case bool:
		return gn.Truth(x), true
	case float64:
		return gn.Number(x), math.Abs(x) <= math.MaxFloat64 // a value is never NaN or infinite
	}
	return gn.Value{}, false
}

// savedMethod is any of these values in a snapshot.
type savedMethod struct {
	Model   modelRef        `json:"model"`
	Step    []byte          `json:"step,omitempty"`
	Learner json.RawMessage `json:"learner,omitempty"`
	Seed    uint64          `json:"seed,omitempty"` // of a solution
}

// save writes a method's state, or a solution as the state and seed that it was made from.
func save(kind string, state methodState, seed uint64) (string, []byte, error) {
	saved, err := state.saved()
	if err != nil {
		return "", nil, err
	}
	saved.Seed = seed
	data, err := json.Marshal(saved)
	return kind, data, err
}

func (s *stepValue) saved() (savedMethod, error) {
	data, err := mdp.Save(s.Step)
	return savedMethod{Model: s.owner.ref, Step: data}, err
}

func (l *learnerValue) saved() (savedMethod, error) {
	data, err := json.Marshal(l.Learner)
	return savedMethod{Model: modelRef{Problem: l.problem.ref}, Learner: data}, err
}

func (m *modelValue) Save() (string, []byte, error) {
	data, err := json.Marshal(savedMethod{Model: m.ref})
	return modelKind, data, err
}

func (s *stepValue) Save() (string, []byte, error)     { return save(stepKind, s, 0) }
func (l *learnerValue) Save() (string, []byte, error)  { return save(learnerKind, l, 0) }
func (s *solutionValue) Save() (string, []byte, error) { return save(solutionKind, s.from, s.seed) }

func (s *modelCache) loaders() map[string]func([]byte) (gn.Value, error) {
	loaders := map[string]func([]byte) (gn.Value, error){}
	for _, kind := range []string{modelKind, stepKind, learnerKind, solutionKind} {
		loaders[kind] = func(data []byte) (gn.Value, error) {
			var saved savedMethod
			if err := json.Unmarshal(data, &saved); err != nil {
				return gn.Value{}, fmt.Errorf("a saved %s is damaged: %w", kind, err)
			}
			if kind == modelKind {
				return wrapped(s.open(context.Background(), saved.Model))
			}
			state, err := s.load(saved)
			if kind != solutionKind || err != nil {
				return wrapped(state, err)
			}
			return wrapped(solve(context.Background(), state, saved.Seed))
		}
	}
	return loaders
}

func (s *modelCache) load(saved savedMethod) (methodState, error) {
	if saved.Learner != nil {
		p, err := s.problems.reopen(saved.Model.Problem)
		if err != nil {
			return nil, err
		}
		l, err := sampled.LoadLearner(p.Model, saved.Learner)
		return &learnerValue{l, p}, err
	}
	m, err := s.open(context.Background(), saved.Model)
	if err != nil {
		return nil, err
	}
	step, err := m.model.Load(saved.Step)
	return &stepValue{step, m}, err
}
