// Package tube is the policy that holds in a tube of states and model errors around an optimal path.
//
// A decision optimises a few stages ahead with the model, within the constraints, and values the state
// where it stops by the cost-to-go: the path's quadratic, plus what a network has learned of the rest.
// Told a plant's states in order, it also estimates the model's parameters from how they came out.
// Package neuro finds the path and trains the network.
package tube

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"gnrun/ndp"
	"gnrun/ndp/internal/ddp"
	"gnrun/ndp/internal/mismatch"
)

// A Plan is all that a policy stores. It never changes once it is in use.
type Plan struct {
	Rule Rule    `json:"rule"`
	Step float64 `json:"step,omitempty"` // the duration of a stage, where the problem leaves it free
	// Path is the middle of the tube: the best run that keeps the Backoff in hand. Optimum is the best
	// run of all, if the problem has no noise.
	Path    *ddp.Path `json:"path"`
	Optimum *ddp.Path `json:"optimum,omitempty"`
	// Lookahead is the number of stages that a decision optimises.
	Lookahead int       `json:"lookahead"`
	Sizes     []float64 `json:"sizes"`             // the usual size of each state
	Backoff   []float64 `json:"backoff,omitempty"` // by stage and constraint, the share of its size kept in hand
	// Estimated names the noises and parameters that a plant's states say something about.
	Estimated []string `json:"estimated"`
	// Errors says how far off each parameter is taken to be, as a share of [ndp.ParameterError].
	Errors []float64 `json:"errors,omitempty"`
	Stages []Stage   `json:"stages"`
}

// A Rule is how a plan decides. The last two serve where uncertainty makes them better than the first.
type Rule string

const (
	LookAhead Rule = "lookahead"
	Replay    Rule = "replay"  // the path's own controls, whatever the state
	Initial   Rule = "initial" // the user's present policy
)

// A Stage is what is known of the cost-to-go at the start of one stage.
type Stage struct {
	ddp.Quadratic
	Rest *Rest `json:"rest,omitempty"`
	// Reach is how far each state was from the path in the simulations of the tube.
	Reach []float64 `json:"reach"`
}

// A Space is a model together with what may differ in a plant. It never changes.
type Space struct {
	// Nominal is the user's model, with any free time fixed. Model is the same, but if the user has declared no
	// noise per episode, it has one for each parameter of the dynamics.
	Nominal, Model *ndp.Model

	errors       []float64
	noise        []float64 // the value of each noise in the model of a decision
	states       []int     // those that are continuous
	params       []int     // the noises that are estimated
	disturbances []int     // the noises that are drawn at each stage, and are continuous
	spreads      []float64 // the standard deviation of each noise

	optimisers sync.Pool
}

// newSpace returns the space around a model whose time is not free. The parameters that it adds are
// off by the errors that the function gives, as shares of [ndp.ParameterError].
func newSpace(m *ndp.Model, errors func(varied *ndp.Model) []float64) (*Space, error) {
	s := &Space{Nominal: m, Model: m}
	if m.Varied != nil && !slices.ContainsFunc(m.Noise, func(n ndp.Noise) bool { return n.PerEpisode }) && m.Varied() != nil {
		varied := *m.Varied()
		varied.Noise = slices.Clone(varied.Noise)
		var err error
		s.Model, err = ndp.Compile(&varied)
		if err != nil {
			return nil, err
		}
		s.errors = errors(s.Model)
		if len(s.errors) != len(varied.Noise)-len(m.Noise) {
			return nil, errMisfit
		}
		for i, share := range s.errors {
			factor := s.Model.Noise[len(m.Noise)+i].Inverse
			// The draws crowd towards both ends, where a few plants learn most about the limits.
			s.Model.Noise[len(m.Noise)+i].Inverse = func(p float64) float64 { return 1 + share*(factor((1-math.Cos(math.Pi*p))/2)-1) }
		}
	}
	s.Model = s.Model.Rounded()
	s.noise = UsualNoise(&s.Model.Problem)
	s.states = ddp.New(s.Model, 0).States()
	for i, n := range s.Model.Noise {
		s.spreads = append(s.spreads, (n.Quantile(0.84)-n.Quantile(0.16))/2)
		switch {
		case n.Discrete() || s.spreads[i] == 0:
		case !n.PerEpisode:
			s.disturbances = append(s.disturbances, i)
		case len(s.params) < mostParams: // their number squares the cost of the quadratics
			s.params = append(s.params, i)
		}
	}
	return s, nil
}

// UsualNoise returns the value that stands for each noise in a nominal run: its mean, or for a discrete
// one the nearest value to that.
func UsualNoise(p *ndp.Problem) []float64 {
	const points = 256
	usual := make([]float64, len(p.Noise))
	for i, n := range p.Noise {
		for k := range points {
			usual[i] += n.Quantile((float64(k)+0.5)/points) / points
		}
		if n.Discrete() {
			usual[i] = (&ndp.Domain{Values: n.Values}).Nearest(usual[i])
		}
	}
	return usual
}

// width is the number of variables of the cost-to-go: the continuous states, and then the params.
func (s *Space) width() int { return len(s.states) + len(s.params) }

func (s *Space) estimated() []string {
	names := make([]string, len(s.params))
	for v, i := range s.params {
		names[v] = s.Model.Noise[i].Name
	}
	return names
}

// A Policy decides by a plan. It is safe for goroutines. Package policyfile saves and loads it.
type Policy struct {
	space *Space
	plan  *Plan
	loops sync.Pool
}

// SpaceOf returns the space of a plan that was made for the model's problem.
func SpaceOf(m *ndp.Model, plan *Plan) (*Space, error) {
	if m.FreeTime() {
		if !(plan.Step >= m.Step && plan.Step <= m.MaxStep) {
			return nil, errMisfit
		}
		var err error
		m, err = ndp.Compile(m.WithStep(plan.Step))
		if err != nil {
			return nil, err
		}
	}
	return newSpace(m, func(*ndp.Model) []float64 { return plan.Errors })
}

// Has reports whether a plan is of this space.
func (s *Space) Has(plan *Plan) bool {
	return slices.Equal(plan.Errors, s.errors) && (plan.Step == 0 || plan.Step == s.Model.Step)
}

var errMisfit = errors.New("the plan was not made for this problem")

// Policy returns the policy of a plan. The plan may come from a file, so its shape is checked.
func (s *Space) Policy(plan *Plan) (*Policy, error) {
	m, d := s.Model, s.width()
	ok := ddp.Suits(m) && plan.Path != nil && plan.Path.Fits(m) && (plan.Optimum == nil || plan.Optimum.Fits(m)) &&
		len(plan.Sizes) == len(m.States) && plan.Lookahead > 0 &&
		(plan.Backoff == nil || len(plan.Backoff) == m.Stages*len(m.Constraints)) &&
		slices.Equal(plan.Estimated, s.estimated()) && len(plan.Stages) == m.Stages &&
		(plan.Rule == LookAhead || plan.Rule == Replay || plan.Rule == Initial && m.HasInitial)
	for _, stage := range plan.Stages {
		ok = ok && len(stage.Gradient) == d && len(stage.Curvature) == d*d && len(stage.Gains) == d*len(m.Continuous) &&
			len(stage.Reach) == len(m.States) && (stage.Rest == nil || stage.Rest.Inputs() == d)
	}
	if !ok {
		return nil, errMisfit
	}
	return &Policy{space: s, plan: plan}, nil
}

// Problem implements [ndp.Controller].
func (p *Policy) Problem() *ndp.Problem { return &p.space.Nominal.Problem }

// Model returns the user's model, with any free time fixed.
func (p *Policy) Model() *ndp.Model { return p.space.Nominal }

// Run follows the policy from a start, or from the initial state if that is nil, and scores it by
// accurate integration. With noise, the score is the mean of many runs drawn from the seed.
func (p *Policy) Run(ctx context.Context, s ndp.Scoring) (*ndp.Score, error) {
	s.Runs = cmp.Or(s.Runs, scoringRuns)
	return p.Model().ScoreController(ctx, p, s)
}

// Plan returns what the policy decides by. It must not be changed.
func (p *Policy) Plan() *Plan { return p.plan }

// Decide implements [ndp.Controller]. It knows nothing of earlier states, so it takes the model as it is.
func (p *Policy) Decide(stage int, state []float64) (ndp.Decision, error) {
	l := p.loop()
	defer p.loops.Put(l)
	return l.Decide(stage, state)
}

// Begin implements [ndp.Adaptive].
func (p *Policy) Begin() ndp.Controller { return p.loop() }

// state returns the path's state at the start of a stage.
func (p *Plan) state(stage int) []float64 {
	n := len(p.Sizes)
	return p.Path.States[stage*n:][:n]
}

// Fitted is the number of stages that have an approximator.
func (p *Plan) Fitted() (n int) {
	for _, stage := range p.Stages {
		if stage.Rest != nil {
			n++
		}
	}
	return n
}

// spans returns how far each state moves along the path.
func (p *Plan) spans() []float64 { return mismatch.Spans(p.Path.States, len(p.Sizes)) }

// Leeway is how far state i may be from the path at a stage before it is outside.
func (p *Plan) Leeway(stage, i int) float64 {
	return outsideReach*p.Stages[stage].Reach[i] + mismatch.Start*p.Sizes[i]
}

// outside reports whether a state is well beyond those that the tube's simulations reached.
func (p *Plan) outside(stage int, state []float64) bool {
	for i, planned := range p.state(stage) {
		if math.Abs(state[i]-planned) > p.Leeway(stage, i) {
			return true
		}
	}
	return false
}
