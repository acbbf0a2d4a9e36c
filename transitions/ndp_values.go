package transitions

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/neuro"
)

// A neuroValue is a value of package neuro on a token, with the task that it belongs to.
type neuroValue struct {
	task     *task
	contents any // a pointer to one of the types in kindOf
	offer    *chart.Offer
}

// A task is package neuro's, with the key from which a snapshot makes it again.
type task struct {
	*neuro.Task
	key taskKey
}

type taskKey struct {
	Problem  problemRef     `json:"problem"`
	Settings neuro.Settings `json:"settings"`
	Reversed bool           `json:"reversed,omitempty"` // the criterion is the opposite of the problem's own
}

// noContents is the contents of the neuroValue that stands for the task itself.
type noContents struct{}

func (t *task) wrap(contents any) gn.Value { return gn.Wrap(&neuroValue{task: t, contents: contents}) }

func (s *problemCache) task(key taskKey) (*task, error) {
	problem, err := s.reopen(key.Problem)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.tasks[key] == nil {
		model := problem.Model
		if key.Reversed {
			reversed := model.Problem
			reversed.States, reversed.Minimize = reversed.OwnStates(), !reversed.Minimize
			model, err = ndp.Compile(&reversed)
			if err != nil {
				return nil, err
			}
		}
		made, err := neuro.NewTask(model, key.Settings)
		if err != nil {
			return nil, err
		}
		s.tasks[key] = &task{made, key}
	}
	return s.tasks[key], nil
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

type savedNeuroValue[T any] struct {
	Task     taskKey `json:"task"`
	Contents T       `json:"contents"`
}

func (d *neuroValue) Save() (string, []byte, error) {
	data, err := json.Marshal(savedNeuroValue[any]{d.task.key, d.contents})
	return kindOf(d.contents), data, err
}

func (s *problemCache) ndpLoaders() map[string]func([]byte) (gn.Value, error) {
	loaders := map[string]func([]byte) (gn.Value, error){}
	addLoader[noContents](loaders, s)
	addLoader[neuro.Samples](loaders, s)
	addLoader[neuro.Bellman](loaders, s)
	addLoader[neuro.Targets](loaders, s)
	addLoader[neuro.Performance](loaders, s)
	addLoader[neuro.Result](loaders, s)
	return loaders
}

func addLoader[T any](loaders map[string]func([]byte) (gn.Value, error), s *problemCache) {
	loaders[kindOf(new(T))] = func(data []byte) (gn.Value, error) {
		var saved savedNeuroValue[T]
		if err := json.Unmarshal(data, &saved); err != nil {
			return gn.Value{}, err
		}
		t, err := s.task(saved.Task)
		if err != nil {
			return gn.Value{}, err
		}
		return t.wrap(&saved.Contents), nil
	}
}

func (d *neuroValue) Describe() string {
	switch c := d.contents.(type) {
	case *neuro.Samples:
		if c.Update == 0 {
			return fmt.Sprintf("%d states visited by suboptimal policies", c.States())
		}
		return fmt.Sprintf("%d states visited by policy %d", c.States(), c.Update)
	case *neuro.Bellman:
		if len(c.Paths) > 0 && c.Fitted() == 0 {
			return "quadratic along " + counted(len(c.Paths), "path")
		}
		if c.Fitted() == 0 {
			return "not yet approximated"
		}
		return fmt.Sprintf("cost-to-go of %s", counted(c.Fitted(), "stage"))
	case *neuro.Targets:
		if paths := len(c.Bellman.Paths); paths > 0 {
			return "second-order backups along " + counted(paths, "path")
		}
		return fmt.Sprintf("%s at %s", counted(len(c.Values), "value"), d.task.stageName(c.Stage))
	case *neuro.Performance:
		if c.SoFar() == nil {
			return "no policy yet"
		}
		return fmt.Sprintf("%s after %s", describeScore(c.SoFar().Score), counted(c.Updates(), "update"))
	case *neuro.Result:
		m := d.task.Model
		text := fmt.Sprintf("%s: %s, by a policy for %s after %s", cmp.Or(m.ObjectiveDoc, "objective"),
			strings.TrimSpace(describeScore(c.Score)+" "+m.ObjectiveUnit), m.Name, counted(len(c.History), "update"))
		if c.Constant != nil && c.Constant.Feasible {
			text += fmt.Sprintf("; the best constant controls give %.6g", c.Constant.Objective)
		}
		return text
	}
	return d.task.Model.Name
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

func (t *task) stageName(stage int) string {
	if t.Model.Stages == 0 {
		return "any stage"
	}
	return fmt.Sprintf("stage %d", stage)
}

// Field lets a net read a neuroValue as it reads a record.
func (d *neuroValue) Field(name string) (gn.Value, bool) {
	var fields map[string]func() gn.Value
	number := func(x float64) func() gn.Value { return func() gn.Value { return gn.Number(x) } }
	truth := func(b bool) func() gn.Value { return func() gn.Value { return gn.Truth(b) } }
	t, controls := d.task, controlVariables(&d.task.Model.Problem)
	switch c := d.contents.(type) {
	case *noContents:
		fields = map[string]func() gn.Value{
			"criterion":   func() gn.Value { return gn.Text(t.criterion()) },
			"controls":    func() gn.Value { return controls.profiles(t.Model.FirstControls()) },
			"bellman":     func() gn.Value { return t.wrap(&neuro.Bellman{}) },
			"performance": func() gn.Value { return t.wrap(&neuro.Performance{}) },
		}
	case *neuro.Samples:
		fields = map[string]func() gn.Value{
			"states": number(float64(c.States())), "best": number(c.Best), "update": number(float64(c.Update)),
			"controls": func() gn.Value { return controls.profiles(c.Example.Controls) },
		}
	case *neuro.Targets:
		fields = map[string]func() gn.Value{
			"states": number(float64(len(c.Values))), "stage": number(float64(c.Stage)), "last": truth(c.Last),
			"controls": func() gn.Value { return controls.point(chart.Rounded(c.Controls, 5)) },
			"bellman":  func() gn.Value { return t.wrap(c.Bellman) },
		}
	case *neuro.Performance:
		fields = map[string]func() gn.Value{
			"updates": number(float64(c.Updates())), "feasible": truth(c.SoFar() != nil && c.SoFar().Score.Feasible),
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
	solution := Solution{Problem: t.problemOf(r), Trajectory: r.Score.Trajectory}
	switch name {
	case "objective":
		return gn.Number(r.Score.Objective), true
	case "controls":
		return solution.controls(), true
	case "states":
		return solution.states(), true
	case "converged":
		return gn.Truth(r.Evidence.Converged), true
	case "solution":
		return t.wrap(r), true
	}
	return gn.Value{}, false
}

var criteria = [...]string{"maximum", "minimum"}

func (t *task) criterion() string {
	if t.Model.Minimize {
		return criteria[1]
	}
	return criteria[0]
}

// problemOf returns the problem with the duration that a result has chosen, if that was free.
func (t *task) problemOf(r *neuro.Result) *ndp.Problem {
	if !t.Model.FreeTime() {
		return &t.Model.Problem
	}
	return t.Model.WithStep(r.Search.Best.States[len(t.Model.States)-1])
}

// result returns the neuroValue's result, or the best so far of a performance, or else nil.
func (d *neuroValue) result() *neuro.Result {
	switch c := d.contents.(type) {
	case *neuro.Result:
		return c
	case *neuro.Performance:
		return c.SoFar()
	}
	return nil
}

// Solution implements solver. It is nil for a neuroValue that has no policy.
func (d *neuroValue) Solution() *Solution {
	r := d.result()
	if r == nil {
		return nil
	}
	policy, err := d.task.Controller(r)
	if err != nil {
		return nil
	}
	if m := d.task.Model; r.Score.Feasible && mdp.Enumerable(m) == nil {
		// It fails only for a model too large to enumerate, or a policy without a finite value.
		if s, err := tabulatedSolution(context.Background(), m, lawOf(policy), len(r.History), 1); err == nil {
			s.Evidence = evidenceOfShortfall(s.table)
			return s
		}
	}
	return &Solution{
		Problem: policy.Problem(), Policy: policy,
		Objective: r.Score.Objective, StdErr: r.Score.StdErr, Feasible: r.Score.Feasible,
		Iterations: len(r.History), Trajectory: r.Score.Trajectory,
		Evidence: &r.Evidence, Compared: r.Compared,
		Initial: r.Initial, Constant: r.Constant, Charts: resultCharts(policy.Problem(), r.First, r.History, r.Score.Trajectory),
	}
}
