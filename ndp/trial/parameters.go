package trial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gnrun/ndp"
	"gnrun/ndp/internal/mismatch"
	"gnrun/ndp/problemfile"
	"gnrun/ndp/tube"
)

// A parameter is one that varies or takes a step.
type parameter struct {
	Spread
	value float64 // in the problem; NaN for a noise
}

// chooseParameters returns the problem of the plants, which has a factor and an offset for each parameter.
func (p *plants) chooseParameters(m *ndp.Model, nominal *ndp.Run, o Options) (*ndp.Problem, error) {
	var named, others []string
	for _, s := range o.Vary {
		named = append(named, s.Name)
	}
	for _, s := range o.Steps {
		named = append(named, s.Name)
	}
	named = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(named))), func(name string) bool { return name == "" })
	if m.Source == nil {
		if len(named)+len(o.Set) > 0 {
			return nil, errors.New("a problem that is given as Go functions has no parameters to change")
		}
		return new(m.Problem), nil
	}
	usual, err := plausible(m, nominal, o.Vary)
	if err != nil {
		return nil, err
	}
	for _, s := range usual {
		if !slices.Contains(named, s.Name) {
			others = append(others, s.Name)
		}
	}
	source := *m.Source
	source.Set = slices.Concat(source.Set, o.Set)
	problem, values, err := problemfile.Plant(source, named, others)
	if err != nil {
		return nil, err
	}
	for i, name := range slices.Concat(named, others) {
		s, _ := byName(slices.Concat(usual, o.Vary), name)
		s.Name = name
		if _, given := byName(o.Vary, name); given && values[i] == 0 && s.Share != 0 {
			return nil, fmt.Errorf("%s is 0, so a percentage changes nothing; give a range, as in %[1]s=-0.1..0.1", name)
		}
		p.parameters = append(p.parameters, parameter{s, values[i]})
		if s.Share != 0 || s.Range != nil {
			p.Parameters = append(p.Parameters, s)
		}
	}
	if problem.FreeTime() {
		problem = problem.WithStep(m.Step)
	}
	sameValues := func(a, b ndp.State) bool { return slices.Equal(a.Labels, b.Labels) }
	if problem.Stages != m.Stages || problem.Step != m.Step || cmp.Or(problem.Discount, 1) != m.Discount || !slices.EqualFunc(problem.States, m.States, sameValues) {
		return nil, errors.New("the plants must have the horizon and the states that the policy was made for; to change those, solve again")
	}
	return problem, nil
}

// plausible returns how far off the parameters of the dynamics are taken to be. A problem that draws
// a noise per episode has said that itself.
func plausible(m *ndp.Model, nominal *ndp.Run, vary []Spread) (spreads []Spread, err error) {
	usual, given := usualShare(vary, ndp.ParameterError)
	declared := slices.ContainsFunc(m.Noise, func(n ndp.Noise) bool { return n.PerEpisode })
	if usual == 0 || !given && (declared || m.Finite()) {
		return nil, nil
	}
	if m.Varied != nil && m.Varied() != nil {
		varied, err := ndp.Compile(m.Varied())
		if err != nil {
			return nil, err
		}
		added := varied.Noise[len(m.Noise):]
		for i, share := range mismatch.Parameters(varied, len(added), nominal.States, nominal.Controls, tube.UsualNoise(&varied.Problem)) {
			if share > 0 {
				spreads = append(spreads, Spread{Name: added[i].Name, Share: usual * share})
			}
		}
	}
	if given && spreads == nil {
		return nil, errors.New("no equation of a continuous state reads a parameter; name the numbers that are to vary under params, and solve again")
	}
	return spreads, nil
}

// stageTime is the duration of a stage.
func stageTime(m *ndp.Model) float64 { return cmp.Or(m.Step, 1) }

// chooseSteps puts each step at the start of a stage. The run on the model has the given length.
func (p *plants) chooseSteps(steps []Step, length int) error {
	h, stages := stageTime(p.model), cmp.Or(p.Stages, length)
	for _, s := range steps {
		stage := float64(length / 2)
		if s.Time != nil {
			stage = math.Round(*s.Time / h)
		}
		if !(stage >= 0 && stage < float64(stages)) {
			return fmt.Errorf("the step in %s is at time %v, but stages start from 0 to %.6g", s.Name, *s.Time, h*float64(stages-1))
		}
		changed, _ := byName(p.parameters, s.Name)
		given := slices.ContainsFunc(steps, func(other Step) bool { return other.Name == s.Name && other.To != nil })
		if changed.value == 0 && changed.Range == nil && !given {
			return fmt.Errorf("%s is 0, so a percentage changes nothing; give its new value, as in %[1]s=0.1", s.Name)
		}
		s.Time = new(h * stage)
		p.Steps = append(p.Steps, s)
	}
	slices.SortStableFunc(p.Steps, func(a, b Step) int { return cmp.Compare(*a.Time, *b.Time) })
	return nil
}

// adjust sets the parameters of a cohort's plants, where they change at this stage.
func (p *plants) adjust(c *ndp.Cohort) {
	w := c.W[len(c.W)-2*len(p.parameters):]
	for i, parameter := range p.parameters {
		factor, offset := w[2*i], w[2*i+1]
		for lane, plant := range c.Runs {
			if c.Stage == 0 {
				factor[lane], offset[lane] = parameter.draw(p.stream("parameter", parameter.Name, plant).Float64())
			}
			for _, s := range p.Steps {
				switch {
				case s.Name != parameter.Name || *s.Time != stageTime(p.model)*float64(c.Stage):
				case s.To != nil:
					factor[lane], offset[lane] = 0, *s.To
				default:
					factor[lane], offset[lane] = factor[lane]*(1+s.Share), offset[lane]*(1+s.Share)
				}
			}
		}
	}
}

// draw returns the factor and offset at a quantile of the spread.
func (s Spread) draw(quantile float64) (factor, offset float64) {
	if s.Range != nil {
		return 0, s.Range[0] + quantile*(s.Range[1]-s.Range[0])
	}
	return 1 + s.Share*(2*quantile-1), 0
}
