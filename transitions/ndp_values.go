package transitions

import (
	"context"
	"encoding/json"
	"fmt"

	"gnrun/gn"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/neuro"
)

// A datum is a value of package neuro on a token, with the task that it belongs to.
type datum struct {
	owner    *owner
	contents any // a pointer to one of the types in kindOf
}

// An owner is a task, and the way to make it again.
type owner struct {
	*neuro.Task
	key taskKey
}

type taskKey struct {
	Problem  problemRef     `json:"problem"`
	Settings neuro.Settings `json:"settings"`
}

// taskItself is the contents of the datum that is just its owner.
type taskItself struct{}

func (o *owner) wrap(contents any) gn.Value { return gn.Wrap(&datum{o, contents}) }

func (s *shelf) owner(key taskKey) (*owner, error) {
	problem, err := s.reopen(key.Problem)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.owners[key] == nil {
		task, err := neuro.NewTask(problem.Model, key.Settings)
		if err != nil {
			return nil, err
		}
		s.owners[key] = &owner{task, key}
	}
	return s.owners[key], nil
}

func kindOf(contents any) string {
	switch contents.(type) {
	case *neuro.Samples:
		return "ndp.visited"
	case *neuro.Bellman:
		return "ndp.bellman"
	case *neuro.Targets:
		return "ndp.backup"
	case *neuro.Performance:
		return "ndp.performance"
	case *neuro.Result:
		return "ndp.solution"
	}
	return "ndp.task"
}

type savedDatum[T any] struct {
	Task     taskKey `json:"task"`
	Contents T       `json:"contents"`
}

func (d *datum) Save() (string, []byte, error) {
	data, err := json.Marshal(savedDatum[any]{d.owner.key, d.contents})
	return kindOf(d.contents), data, err
}

func (s *shelf) ndpLoaders() map[string]func([]byte) (gn.Value, error) {
	loaders := map[string]func([]byte) (gn.Value, error){}
	addLoader[taskItself](loaders, s)
	addLoader[neuro.Samples](loaders, s)
	addLoader[neuro.Bellman](loaders, s)
	addLoader[neuro.Targets](loaders, s)
	addLoader[neuro.Performance](loaders, s)
	addLoader[neuro.Result](loaders, s)
	return loaders
}

func addLoader[T any](loaders map[string]func([]byte) (gn.Value, error), s *shelf) {
	loaders[kindOf(new(T))] = func(data []byte) (gn.Value, error) {
		var saved savedDatum[T]
		if err := json.Unmarshal(data, &saved); err != nil {
			return gn.Value{}, err
		}
		o, err := s.owner(saved.Task)
		if err != nil {
			return gn.Value{}, err
		}
		return o.wrap(&saved.Contents), nil
	}
}

func (d *datum) Describe() string {
	switch c := d.contents.(type) {
	case *neuro.Samples:
		if c.Update == 0 {
			return fmt.Sprintf("%d states visited by suboptimal policies", c.States())
		}
		return fmt.Sprintf("%d states visited by policy %d", c.States(), c.Update)
	case *neuro.Bellman:
		if c.Fitted() == 0 {
			return "not yet approximated"
		}
		return fmt.Sprintf("cost-to-go of %s", counted(c.Fitted(), "stage"))
	case *neuro.Targets:
		return fmt.Sprintf("%s at %s", counted(len(c.Values), "value"), d.owner.stageName(c.Stage))
	case *neuro.Performance:
		if c.Updates() == 0 {
			return "no policy yet"
		}
		return fmt.Sprintf("%s after %s", describeScore(c.Best.Score), counted(c.Updates(), "update"))
	case *neuro.Result:
		text := fmt.Sprintf("a policy for %s with objective %s after %s", d.owner.Model.Name, describeScore(c.Score), counted(len(c.History), "update"))
		if c.Constant != nil && c.Constant.Feasible {
			text += fmt.Sprintf("; the best constant controls give %.6g", c.Constant.Objective)
		}
		return text
	}
	return d.owner.Model.Name
}

func describeScore(s *ndp.Score) string {
	text := fmt.Sprintf("%.6g", s.Objective)
	if s.StdErr > 0 {
		text += fmt.Sprintf(" ± %.2g", s.StdErr)
	}
	if !s.Feasible {
		text += " (infeasible)"
	}
	return text
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (o *owner) stageName(stage int) string {
	if o.Model.Stages == 0 {
		return "any stage"
	}
	return fmt.Sprintf("stage %d", stage)
}

// Field lets a net read a datum as it reads a record.
func (d *datum) Field(name string) (gn.Value, bool) {
	var fields map[string]func() gn.Value
	number := func(x float64) func() gn.Value { return func() gn.Value { return gn.Number(x) } }
	truth := func(b bool) func() gn.Value { return func() gn.Value { return gn.Truth(b) } }
	o, controls := d.owner, controlVariables(&d.owner.Model.Problem)
	switch c := d.contents.(type) {
	case *taskItself:
		fields = map[string]func() gn.Value{
			"criterion":   func() gn.Value { return gn.Text(o.criterion()) },
			"controls":    func() gn.Value { return controls.domains() },
			"bellman":     func() gn.Value { return o.wrap(&neuro.Bellman{}) },
			"performance": func() gn.Value { return o.wrap(&neuro.Performance{}) },
		}
	case *neuro.Samples:
		fields = map[string]func() gn.Value{
			"states": number(float64(c.States())), "best": number(c.Best), "update": number(float64(c.Update)),
			"controls": func() gn.Value { return controls.profiles(c.Example.Controls) },
		}
	case *neuro.Targets:
		fields = map[string]func() gn.Value{
			"states": number(float64(len(c.Values))), "stage": number(float64(c.Stage)), "last": truth(c.Last),
			"controls": func() gn.Value { return controls.point(rounded(c.Controls, 5)) },
			"bellman":  func() gn.Value { return o.wrap(c.Bellman) },
		}
	case *neuro.Performance:
		fields = map[string]func() gn.Value{
			"updates": number(float64(c.Updates())), "feasible": truth(c.Updates() > 0 && c.Best.Score.Feasible),
			"doubt": number(c.Doubt), "change": number(c.Change),
		}
		if c.Updates() == 0 {
			fields["doubt"], fields["change"] = number(1), number(1)
		}
	}
	if field := fields[name]; field != nil {
		return field(), true
	}
	r := d.result()
	if r == nil {
		return gn.Value{}, false
	}
	solution := Solution{Problem: &o.Model.Problem, Trajectory: r.Score.Trajectory}
	switch name {
	case "objective":
		return gn.Number(r.Score.Objective), true
	case "controls":
		return solution.controls(), true
	case "states":
		return solution.states(), true
	case "solution":
		return o.wrap(r), true
	}
	return gn.Value{}, false
}

func (o *owner) criterion() string {
	if o.Model.Minimize {
		return "minimum"
	}
	return "maximum"
}

// domains returns a record of each variable's bounds.
func (vs variables) domains() gn.Value {
	bounds := make(ndp.Columns, len(vs))
	for i, v := range vs {
		bounds[i] = []float64{v.Low, v.High}
	}
	return vs.profiles(bounds)
}

// result returns the datum's result, or the best so far of a performance, or else nil.
func (d *datum) result() *neuro.Result {
	switch c := d.contents.(type) {
	case *neuro.Result:
		return c
	case *neuro.Performance:
		if c.Updates() > 0 && c.Best.Score.Trajectory != nil {
			return c.SoFar()
		}
	}
	return nil
}

// Solution implements solver. It is nil for a datum that has no policy.
func (d *datum) Solution() *Solution {
	r := d.result()
	if r == nil {
		return nil
	}
	policy, err := d.owner.Policy(r.Bellman)
	if err != nil {
		return nil
	}
	if m := d.owner.Model; r.Score.Feasible && mdp.Enumerable(m) == nil {
		// It fails only for a model too large to enumerate, or a policy without a finite value.
		if s, err := tabulatedSolution(context.Background(), m, lawOf(policy), len(r.History), 1); err == nil {
			return s
		}
	}
	return &Solution{
		Problem: policy.Problem(), Policy: policy,
		Objective: r.Score.Objective, StdErr: r.Score.StdErr, Feasible: r.Score.Feasible,
		Iterations: len(r.History), Trajectory: r.Score.Trajectory,
		Initial: r.Initial, Constant: r.Constant, Charts: d.owner.charts(r.First, r.History, r.Score.Trajectory),
	}
}
