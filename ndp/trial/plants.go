package trial

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gnrun/internal/diag"
	"gnrun/ndp"
	"gnrun/ndp/internal/mismatch"
	"gnrun/ndp/internal/num"
)

// Plants says what a trial's plants were like: its options, with the defaults worked out.
type Plants struct {
	Count      int      `json:"plants"`
	Seed       uint64   `json:"seed"`
	Stages     int      `json:"stages,omitempty"` // of every run, unless it ends at terminal
	Set        []string `json:"set,omitempty"`
	Parameters []Spread `json:"parameters,omitempty"`
	Declared   []string `json:"noise,omitempty"` // the problem's own
	Starts     []Spread `json:"starts,omitempty"`
	Noise      []Noise  `json:"measurements,omitempty"`
	Steps      []Step   `json:"steps,omitempty"`
}

type plants struct {
	Plants
	model      *ndp.Model
	parameters []parameter // in the order of the model's last noises
	limit      int         // the most stages in a run
	cohort     int
}

// newPlants returns the plants around a model, given the policy's run on that.
func newPlants(m *ndp.Model, nominal *ndp.Run, o Options) (*plants, error) {
	p := &plants{Plants: Plants{Count: cmp.Or(o.Plants, DefaultPlants), Seed: o.Seed, Set: o.Set}, cohort: cohort}
	for _, n := range m.Noise {
		p.Declared = append(p.Declared, n.Name)
	}
	length := len(nominal.Controls) / len(m.Controls)
	switch {
	case o.Stages < 0 || o.Stages > mostValues:
		return nil, fmt.Errorf("got %d stages, want 1 to %d", o.Stages, mostValues)
	case o.Stages > 0 && m.Stages > 0:
		return nil, fmt.Errorf("the policy is for %d stages; only an infinite horizon takes another number", m.Stages)
	case m.Stages == 0 && m.Discount == 1 && !m.HasTerminal:
		// With errors of measurement such a sum never comes to rest, so all runs get the same time.
		p.Stages = cmp.Or(o.Stages, length)
	default:
		p.Stages = cmp.Or(m.Stages, o.Stages)
	}
	p.limit = cmp.Or(p.Stages, min(max(longerRun*length, shortestCutoff), longestRun))
	problem, err := p.chooseParameters(m, nominal, o)
	if err != nil {
		return nil, err
	}
	if m.Discount == 1 && !m.HasTerminal {
		problem.Stages = p.Stages
	}
	p.model, err = ndp.Compile(problem)
	if err != nil {
		return nil, err
	}
	spans := mismatch.Spans(nominal.States, len(m.States))
	return p, errors.Join(p.checkSize(), p.chooseStarts(m, o.Starts, spans), p.chooseNoise(o.Noise, spans), p.chooseSteps(o.Steps, length))
}

// byName returns the last of some settings for a name.
func byName[T interface{ name() string }](settings []T, name string) (setting T, found bool) {
	for _, s := range settings {
		if s.name() == name {
			setting, found = s, true
		}
	}
	return setting, found
}

func (s Spread) name() string { return s.Name }
func (n Noise) name() string  { return n.Name }

// usualShare is the share for all that some spreads do not name.
func usualShare(spreads []Spread, otherwise float64) (share float64, given bool) {
	if s, ok := byName(spreads, ""); ok {
		return s.Share, true
	}
	return otherwise, false
}

func (p *plants) state(name string) int {
	return slices.IndexFunc(p.model.States, func(s ndp.State) bool { return s.Name == name })
}

// checkState makes sure that a setting names a state, if it names anything.
func (p *plants) checkState(name string) error {
	var known []string
	for _, s := range p.model.States {
		if s.Previous == "" {
			known = append(known, s.Name)
		}
	}
	if name != "" && !slices.Contains(known, name) {
		return fmt.Errorf("the problem has no state %q; %s", name, diag.Suggest(name, known))
	}
	return nil
}

func (p *plants) chooseStarts(m *ndp.Model, starts []Spread, spans []float64) error {
	for _, s := range starts {
		if err := p.checkState(s.Name); err != nil {
			return err
		}
	}
	screen, err := ndp.NewScreen(&m.Problem)
	if err != nil {
		return err
	}
	share, given := usualShare(starts, mismatch.Start)
	for i, state := range p.model.States {
		s, named := byName(starts, state.Name)
		off := share * mismatch.StartScale(state.Initial, spans[i])
		switch {
		case named && s.Range == nil && state.Initial == 0 && s.Share != 0:
			return fmt.Errorf("%s starts at 0, so a percentage changes nothing; give a range, as in %[1]s=0..0.1", s.Name)
		case named && s.Range == nil:
			off = s.Share * math.Abs(state.Initial)
		case named:
		case state.Discrete() || state.Previous != "":
			continue
		case state.High > state.Low && !given:
			s.Range = []float64{state.Low, state.High}
		}
		if s.Range == nil && off == 0 {
			continue
		}
		if s.Range == nil {
			s.Range = []float64{state.Initial - off, state.Initial + off}
			for end, x := range s.Range {
				// No policy could keep a limit that a guessed start has already broken.
				if start := slices.Replace(m.Start(), i, i+1, x); !named && !screen.Admits(start) {
					s.Range[end] = state.Initial
				}
			}
		}
		if state.Discrete() && len(within(state.Values, s.Range)) == 0 {
			return fmt.Errorf("%s has no value from %v to %v", s.Name, s.Range[0], s.Range[1])
		}
		p.Starts = append(p.Starts, Spread{Name: state.Name, Range: s.Range})
	}
	return nil
}

func within(values, ends []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v < ends[0] || v > ends[1] })
}

func (p *plants) chooseNoise(noise []Noise, spans []float64) error {
	for _, n := range noise {
		if err := p.checkState(n.Name); err != nil {
			return err
		}
	}
	usual, given := byName(noise, "")
	if !given {
		usual.Share = mismatch.Measurement
	}
	for i, state := range p.model.States {
		n, named := byName(noise, state.Name)
		most := usual.Share * mismatch.MeasurementScale(math.Inf(1), spans[i])
		switch {
		case named && n.Share == 0 && n.Deviation == 0:
		case named && state.Discrete():
			return fmt.Errorf("%s takes only listed values, so it is measured exactly", n.Name)
		case named:
			p.Noise = append(p.Noise, n)
		case most > 0 && !state.Discrete() && state.Previous == "":
			p.Noise = append(p.Noise, Noise{Name: state.Name, Share: usual.Share, Most: most})
		}
	}
	return nil
}

// stream returns the draws for one use of one name in one plant. So a change to the options of one
// name leaves the others as they were.
func (p *plants) stream(use, name string, plant int) *rand.Rand {
	h := fnv.New64a()
	fmt.Fprintln(h, use, name, plant)
	return num.Stream(p.Seed, h.Sum64())
}

// start moves an initial state to that of one plant.
func (p *plants) start(plant int, x []float64) {
	for _, s := range p.Starts {
		i := p.state(s.Name)
		d := ndp.Domain{Low: s.Range[0], High: s.Range[1], Values: within(p.model.States[i].Values, s.Range)}
		x[i] = d.At(p.stream("start", s.Name, plant).Float64())
	}
}

// instruments returns the function that measures states. Each such function makes the same errors.
func (p *plants) instruments() func(plant int, state []float64) {
	streams := make([][]*rand.Rand, p.Count)
	return func(plant int, state []float64) {
		for v, n := range p.Noise {
			if v == len(streams[plant]) {
				streams[plant] = append(streams[plant], p.stream("noise", n.Name, plant))
			}
			x := &state[p.state(n.Name)]
			deviation := n.Deviation + min(n.Share*math.Abs(*x), cmp.Or(n.Most, math.Inf(1)))
			*x += deviation * streams[plant][v].NormFloat64()
		}
	}
}
