package neuro

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/ndp"
	"gnrun/ndp/internal/ddp"
	"gnrun/ndp/internal/num"
	"gnrun/ndp/tube"
)

// This file reads the steps' results for charts. Nothing in it affects a run. All values are in the
// problem's own sign, and discounted to their own stage.

// A Course is a path with its cost-to-go. Its slices begin at the stage First.
type Course struct {
	ndp.Trajectory
	First    int
	Rewards  []float64   // of each stage
	Values   []float64   // the cost-to-go at each state
	Slopes   ndp.Columns // of that, by state; 0 before a backup, and at the first state
	Feasible bool
}

// worth is what a unit of a path's cost is worth at a stage.
func (t *Task) worth(stage int) float64 {
	return -t.Model.Sign() / math.Pow(t.Model.Discount, float64(stage))
}

// Courses reads some paths, and says which of them is the best.
func (t *Task) Courses(paths ...*ddp.Path) (courses []Course, best int) {
	for _, p := range paths {
		c := Course{Trajectory: *t.pathTrajectory(p), First: p.First, Feasible: p.Feasible()}
		c.Slopes = ndp.NewColumns(len(c.States), p.Stages()+1)
		c.Values = make([]float64, p.Stages()+1)
		toGo := 0.0
		for k, cost := range slices.Backward(p.Costs) {
			toGo += cost
			c.Values[k] = t.worth(p.First+k) * toGo
		}
		for k := range p.Stages() {
			c.Rewards = append(c.Rewards, t.worth(p.First+k)*p.Costs[k])
			costates := p.Costates[k*len(p.Costates)/p.Stages():]
			for i := range c.Slopes {
				if !t.Model.States[i].Discrete() && p.Gains != nil {
					c.Slopes[i][k+1], costates = t.worth(p.First+k+1)*costates[0], costates[1:]
				}
			}
		}
		courses = append(courses, c)
	}
	if len(paths) > 0 {
		best = slices.Index(paths, bestPath(paths))
	}
	return courses, best
}

// Influences says how much each state matters to the cost-to-go of some samples: its slope along
// their best path, times how far it moves. It is nil if they have no path.
func (t *Task) Influences(s *Samples) (influences []float64) {
	if s.Phase == Sampling || s.Search == nil {
		return nil
	}
	path := s.Search.Best
	if path == nil {
		path = bestPath(s.Paths).Clone()
		o := t.optimiser(searching, s.Search)
		o.Improve(path)
		t.optimisers[searching].Put(o)
	}
	courses, _ := t.Courses(path)
	for i, states := range courses[0].States {
		influences = append(influences, floats.Norm(courses[0].Slopes[i], 1)*(slices.Max(states)-slices.Min(states)))
	}
	return influences
}

// PlannedValue returns a plan's cost-to-go as a function of the stage, up to the last, and the state.
func (t *Task) PlannedValue(plan *tube.Plan) (func(stage int, state []float64) float64, error) {
	space, err := t.spaceOf(plan)
	if err != nil {
		return nil, err
	}
	stepper := space.Nominal.NewStepper(ndp.Fast)
	return func(stage int, state []float64) float64 {
		if stage < len(plan.Stages) {
			return space.Value(plan, stage, state, plan.Path.Noise) / math.Pow(t.Model.Discount, float64(stage))
		}
		final := []float64{0}
		stepper.Final(stage, num.ByVariable(state, len(state)), final)
		return final[0]
	}, nil
}

// Misses returns what a stage's quadratic misses of the cost-to-go of each path through a tube, and
// what the Bellman function's approximator makes of that. Both are nil if the stage has none.
func (t *Task) Misses(bellman *Bellman, stage int) (missed, learned []float64) {
	plan := bellman.Learned
	space, err := t.spaceOf(plan)
	if err != nil || plan.Stages[stage].Rest == nil {
		return nil, nil
	}
	samples, visited := space.Misses(plan, bellman.Paths, stage)
	missed, learned = samples.Y[:visited], make([]float64, visited)
	plan.Stages[stage].Rest.Predict(learned, samples.X)
	floats.Scale(t.worth(stage), missed)
	floats.Scale(t.worth(stage), learned)
	return missed, learned
}

// A Term is the bracket of Bellman's equation for one choice of the controls.
type Term struct {
	Controls []float64
	Reward   float64 // of the stage
	Later    float64 // the discounted cost-to-go of the state that follows
	Feasible bool
}

// Weigh values some choices at a stage of a plan's path, by one stage of the model and the plan's
// cost-to-go. It leaves out those under which the model has no value.
func (t *Task) Weigh(plan *tube.Plan, stage int, choices [][]float64) (terms []Term, err error) {
	value, err := t.PlannedValue(plan)
	if err != nil {
		return nil, err
	}
	space, err := t.spaceOf(plan)
	if err != nil {
		return nil, err
	}
	m := space.Model
	stepper, b := m.NewStepper(ndp.Accurate), m.NewBatch(1)
	b.Stage = stage
	b.X.SetLane(0, plan.Path.States[stage*len(b.X):])
	b.W.SetLane(0, plan.Path.Noise)
	for _, u := range choices {
		b.U.SetLane(0, u)
		stepper.Step(b)
		if !b.Valid[0] {
			continue
		}
		term := Term{u, b.Reward[0], m.Discount * value(stage+1, b.Next.Lane(0, make([]float64, len(b.X)))), true}
		for c, slack := range b.Slack {
			term.Feasible = term.Feasible && !m.Breaks(c, slack[0])
		}
		terms = append(terms, term)
	}
	return terms, nil
}

// Greedy solves Bellman's equation in one state with a function from sampled backups. With noise,
// the term's parts are expected values.
func (t *Task) Greedy(bellman *Bellman, stage int, state []float64) (Term, error) {
	const draws = 1024
	policy, err := t.Policy(bellman)
	if err != nil {
		return Term{}, err
	}
	decision, err := policy.Decide(stage, state)
	if err != nil {
		return Term{}, err
	}
	m := t.Model
	b := m.NewBatch(draws)
	b.Stage = stage
	for lane := range draws {
		b.X.SetLane(lane, state)
		b.U.SetLane(lane, decision.Controls)
		for i := range m.Noise {
			b.W[i][lane] = m.Noise[i].Quantile(num.Halton(1+lane, i))
		}
	}
	m.NewStepper(ndp.Fast).Step(b)
	if slices.Contains(b.Valid, false) {
		return Term{}, ndp.ErrNoRun
	}
	reward := floats.Sum(b.Reward) / draws
	return Term{decision.Controls, reward, decision.Value - reward, decision.Feasible}, nil
}
