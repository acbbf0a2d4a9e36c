package ndp

// Probes is the number of times within a stage at which a [Probed] reads each watched constraint.
const Probes = 3

// A Probed is a batch for a method that takes derivatives. The least slack of a stage has corners, so
// it gets the slacks at fixed times instead: in Batch.Slack at the stage's end, with their sign also
// for an equality, and in Slack at the probes.
type Probed struct {
	*Batch
	// Times and Slack have Probes columns for each of the model's watched constraints. The times are
	// shares of the stage, from 0 to 1.
	Times, Slack Columns
	// Least is each watched constraint's least slack in the stage, and When its time.
	Least, When Columns
}

// NewProbed returns a probed batch of n lanes.
func (m *Model) NewProbed(n int) *Probed {
	columns := len(m.Watched) * Probes
	return &Probed{Batch: m.NewBatch(n), Times: NewColumns(columns, n), Slack: NewColumns(columns, n)}
}

// Probe takes the lanes of p through one stage. Least and When hold until the stepper's next call.
// With lead, each lane can afterwards lead others.
func (s *Stepper) Probe(p *Probed, lead bool) {
	s.advance(p.Batch, integration{probes: p, record: lead})
	p.Least, p.When = s.least, s.when
	for w, c := range s.m.Watched {
		for lane, when := range p.When[w][:p.N] {
			if !s.counts(w, when) {
				p.Least[w][lane], p.When[w][lane] = p.Batch.Slack[c][lane], 1
			}
		}
	}
}

// Follow is Probe for lanes that are all near one lane of the latest Probe that led, and at its stage.
// They take that lane's steps, so that their differences are free of the integrator's noise.
func (s *Stepper) Follow(p *Probed, leader int) {
	s.advance(p.Batch, integration{probes: p, follow: true, leader: leader})
}
