package transitions

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"gnrun/gn"
	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/mdp"
	"gnrun/ndp/neuro"
	"gnrun/ndp/tube"
)

// A Solution is a policy, with what it achieves from the initial state.
type Solution struct {
	Method  string
	Problem *ndp.Problem
	Policy  ndp.Controller

	// Objective is what the policy's own controls give under accurate integration. With noise it
	// is the expected value, and StdErr its standard error unless it is exact.
	Objective, StdErr float64
	Feasible          bool
	Iterations        int
	Unfinished        bool            // the run was stopped early, and this is the best so far
	Trajectory        *ndp.Trajectory // with noise, one sample

	// Evidence says whether the objective can be taken for the optimum. It is nil for a method that
	// does not aim at it, or that only runs its episodes.
	Evidence *neuro.Evidence
	// Compared are the policies that were run on plants which differ from the model, in choosing this one.
	Compared []tube.Outcome

	// The user's initial policy and the best constant controls, where there are such.
	Initial, Constant *ndp.Score

	Values iter.Seq[StateValue] // of a finite problem; otherwise nil
	Charts []chart.Chart
	Result *gn.Result // of the run of the method's net

	table *mdp.Policy // the policy with its exact values, if the problem is finite
}

// A StateValue is the value of one state of a finite problem, and the policy's choice there.
type StateValue = mdp.StateValue

// A Chance is one choice of a random policy.
type Chance = mdp.Chance

// MarshalJSON writes what "gnrun solve --json" prints.
func (s *Solution) MarshalJSON() ([]byte, error) {
	type baseline struct {
		Objective float64   `json:"objective"`
		StdErr    float64   `json:"stderr,omitempty"`
		Feasible  bool      `json:"feasible"`
		Controls  *gn.Value `json:"controls,omitempty"`
	}
	type chance struct {
		Controls    gn.Value `json:"controls"`
		Probability float64  `json:"probability"`
	}
	type stateValue struct {
		Stage    *int     `json:"stage,omitempty"`
		State    gn.Value `json:"state"`
		Value    float64  `json:"value"`
		Controls gn.Value `json:"controls"`
		Chances  []chance `json:"chances,omitempty"`
	}
	states, controls := stateVariables(s.Problem), controlVariables(s.Problem)
	out := struct {
		Problem    string   `json:"problem"`
		Method     string   `json:"method,omitempty"`
		Objective  float64  `json:"objective"`
		StdErr     float64  `json:"stderr,omitempty"`
		Feasible   bool     `json:"feasible"`
		Iterations int      `json:"iterations"`
		Unfinished bool     `json:"unfinished,omitempty"`
		Controls   gn.Value `json:"controls"`
		States     gn.Value `json:"states"`
		*neuro.Evidence
		Duration float64        `json:"duration,omitempty"`
		Initial  *baseline      `json:"initial,omitempty"`
		Constant *baseline      `json:"constant,omitempty"`
		Compared []tube.Outcome `json:"compared,omitempty"`
		Values   []stateValue   `json:"values,omitempty"`
	}{
		Problem: s.Problem.Name, Method: s.Method, Objective: s.Objective, StdErr: s.StdErr,
		Feasible: s.Feasible, Iterations: s.Iterations, Unfinished: s.Unfinished,
		Evidence: s.Evidence, Compared: s.Compared, Duration: s.Problem.Step * float64(s.Problem.Stages),
		Controls: s.controls(), States: s.states(),
	}
	if b := s.Initial; b != nil {
		out.Initial = &baseline{b.Objective, b.StdErr, b.Feasible, nil}
	}
	if b := s.Constant; b != nil {
		out.Constant = &baseline{b.Objective, b.StdErr, b.Feasible, nil}
		if t := b.Trajectory; t != nil && len(t.Controls[0]) > 0 {
			out.Constant.Controls = new(controls.point(t.Controls.Lane(0, make([]float64, len(controls)))))
		}
	}
	if s.Values != nil {
		for v := range s.Values {
			row := stateValue{State: states.point(v.State), Value: v.Value, Controls: controls.point(v.Controls)}
			if s.Problem.Stages > 0 {
				row.Stage = new(v.Stage)
			}
			for _, c := range v.Chances {
				row.Chances = append(row.Chances, chance{controls.point(c.Controls), c.Probability})
			}
			out.Values = append(out.Values, row)
		}
	}
	return json.Marshal(out)
}

func (s *Solution) controls() gn.Value {
	if s.Trajectory == nil {
		return gn.Record()
	}
	return controlVariables(s.Problem).profiles(s.Trajectory.Controls)
}

func (s *Solution) states() gn.Value {
	if s.Trajectory == nil {
		return gn.Record()
	}
	states, columns := shownStates(s.Problem, s.Trajectory)
	return states.profiles(columns)
}

// shownStates returns the states of a run that are worth showing, and their values.
func shownStates(p *ndp.Problem, t *ndp.Trajectory) (vs variables, columns ndp.Columns) {
	all := stateVariables(p)
	for _, i := range p.Shown() {
		vs, columns = append(vs, all[i]), append(columns, t.States[i])
	}
	return vs, columns
}

// A variable is a state or a control.
type variable struct {
	name, unit, doc string
	*ndp.Domain
}

type variables []variable

func stateVariables(p *ndp.Problem) variables {
	vs := make(variables, len(p.States))
	for i, s := range p.States {
		vs[i] = variable{s.Name, s.Unit, s.Doc, &p.States[i].Domain}
	}
	return vs
}

func controlVariables(p *ndp.Problem) variables {
	vs := make(variables, len(p.Controls))
	for i, c := range p.Controls {
		vs[i] = variable{c.Name, c.Unit, c.Doc, &p.Controls[i].Domain}
	}
	return vs
}

// point returns a record of each variable's value.
func (vs variables) point(xs []float64) gn.Value {
	fields := make([]gn.Field, len(xs))
	for i, x := range xs {
		fields[i] = gn.Field{Name: vs[i].name, Value: vs[i].Value(x)}
	}
	return gn.Record(fields...)
}

// profiles returns a record of each variable's values by stage.
func (vs variables) profiles(columns ndp.Columns) gn.Value {
	fields := make([]gn.Field, len(columns))
	for i, column := range columns {
		items := make([]gn.Value, len(column))
		for k, x := range column {
			items[k] = vs[i].Value(x)
		}
		fields[i] = gn.Field{Name: vs[i].name, Value: gn.List(items...)}
	}
	return gn.Record(fields...)
}

// columns is the inverse of profiles. A single value stands for all stages.
func (vs variables) columns(record gn.Value) (ndp.Columns, bool) {
	columns := make(ndp.Columns, len(vs))
	for i, v := range vs {
		field, _ := record.Field(v.name)
		items, isList := field.List()
		if !isList {
			items = []gn.Value{field}
		}
		for _, item := range items {
			x, ok := item.Number()
			if label := slices.Index(v.Labels, strings.Trim(item.Short(), `"'`)); label >= 0 {
				x, ok = v.Values[label], true
			}
			if !ok {
				return nil, false
			}
			columns[i] = append(columns[i], x)
		}
	}
	return columns, !slices.ContainsFunc(columns, func(c []float64) bool { return len(c) == 0 })
}
