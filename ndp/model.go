package ndp

// Formulas are a problem's functions as expressions.
type Formulas struct{}

// A Model is a checked and compiled problem. It never changes, so goroutines may share it.
type Model struct {
	Problem // a copy, with its defaults filled in

	HasTerminal, HasAllowed, HasInitial bool
}

// Compile checks a problem and prepares it for evaluation.
func Compile(p *Problem) (*Model, error) { return &Model{Problem: *p}, nil }

// Tolerances for NewStepper: the relative error allowed in one step of the integrator.
const (
	Fast     = 1e-4 // for searching
	Accurate = 1e-9 // for scoring
)

// A Stepper evaluates a model over many lanes at once, for one goroutine. A lane's results depend
// on that lane's inputs alone. Lanes are worked 32 at a time, so batches should be long.
type Stepper struct{}

// NewStepper returns a stepper that integrates to the given tolerance.
func (m *Model) NewStepper(tolerance float64) *Stepper { return &Stepper{} }

// Step takes the lanes of b through one stage.
func (s *Stepper) Step(b *Batch) {}

// Final sets out to the final term of len(out) states reached at the start of the given stage.
func (s *Stepper) Final(stage int, x Columns, out []float64) {}

// Terminal reports whether each of len(out) states ends an episode.
func (s *Stepper) Terminal(stage int, x Columns, out []bool) {}

// Allowed reports whether the controls may be chosen in each of len(out) states.
func (s *Stepper) Allowed(stage int, x, u Columns, out []bool) {}

// Features sets the first n lanes of out to the problem's features, or to the states if it has none.
func (s *Stepper) Features(n int, x, out Columns) {}

// Initial sets the first n lanes of u to the user's present policy, kept within the controls' domains.
func (s *Stepper) Initial(n, stage int, x, u Columns) {}

// Outcomes is the exact result of one stage from one state under one choice of controls.
type Outcomes struct {
	Next        Columns   // the distinct next states
	Probability []float64 // of each; its length is their number
	Reward      float64   // the expected running term
	Slack       []float64 // each constraint's least slack over the outcomes
	Valid       bool      // false if the model has no value for some outcome
}

// Enumerate calls visit for each lane of b in order, with the outcomes over all values of the
// noise. It reads N, Stage, X and U. The outcomes hold only during the call.
func (s *Stepper) Enumerate(b *Batch, visit func(lane int, o *Outcomes)) error { return nil }

// Branching is the number of evaluations that Enumerate makes per lane; +Inf if some noise is continuous.
func (m *Model) Branching() float64 { return 1 }
