package engine

import (
	"errors"

	"gnrun/gn/internal/compile"
	"gnrun/gn/internal/stats"
)

// A collector gathers statistics as tokens move.
type collector struct {
	From    int64 // the first step after the warm-up
	Places  []stats.Tally
	Firings []int64
	touched []*place // in this step
}

func newCollector(r *Run) *collector {
	return &collector{
		From:   r.clock.StepAt(r.clock.Start + r.options.Warmup),
		Places: make([]stats.Tally, len(r.places)), Firings: make([]int64, len(r.transitions)),
	}
}

// moves records the moves that are about to be committed.
func (c *collector) moves(r *Run) {
	var latest *transition
	for i := range r.moves {
		m := &r.moves[i]
		from, to := m.arc.source, m.arc.target
		if from.reader != latest && r.step >= c.From {
			latest = from.reader
			c.Firings[latest.Index]++
		}
		if m.left != nil {
			c.leave(r, from, m.left)
		}
		if m.absorbed {
			c.arrive(r, to, nil)
		} else {
			c.entry(r, to, m.token)
		}
	}
}

// entry records a token that is about to be admitted, in place of any that it has united with.
func (c *collector) entry(r *Run, p *place, t *token) {
	if p.resident != nil {
		c.leave(r, p, p.resident)
	}
	c.arrive(r, p, t)
}

func (c *collector) leave(r *Run, p *place, t *token) {
	c.touched = append(c.touched, p)
	if r.step >= c.From {
		c.Places[p.Index].Stay.Add(float64(r.step-t.arrived) * r.clock.Tick)
	}
}

func (c *collector) arrive(r *Run, p *place, t *token) {
	c.touched = append(c.touched, p)
	if r.step < c.From {
		return
	}
	tally := &c.Places[p.Index]
	tally.Arrivals++
	if !p.Sink || t == nil {
		return
	}
	for i := range t.chars {
		if x, ok := t.chars[i].Value.Number(); ok {
			id := t.chars[i].ID()
			tally.Char(id, r.prog.Chars[id].Name).Add(x)
		}
	}
}

// endStep accounts for the counts that have changed. Counts within a step are never seen.
func (c *collector) endStep(r *Run) {
	for _, p := range c.touched {
		c.Places[p.Index].SetCount(c.From, r.step, p.count)
	}
	c.touched = c.touched[:0]
}

func (c *collector) summary(r *Run) *stats.Stats {
	s := &stats.Stats{From: r.clock.Time(min(c.From, r.step)), To: r.clock.Time(r.step)}
	for i := range r.places {
		s.Places = append(s.Places, c.Places[i].Summary(r.places[i].Def.Name, c.From, r.step, r.prog.CharIndex))
	}
	for i, firings := range c.Firings {
		s.Transitions = append(s.Transitions, stats.TransitionStats{Name: r.transitions[i].Def.Name, Firings: firings})
	}
	return s
}

// errNoObservation is the cause of a fault in a statistic of an empty sample.
// The net is not at fault, so the report goes on without that line.
var errNoObservation = errors.New("no observation")

// statistic evaluates a call such as mean_stay(l). r must be a view.
func (r *Run) statistic(a *compile.Call) float64 {
	if r.stats == nil {
		failCall(a, nil, "this run gathers no statistics")
	}
	if a.Node.Name == "firings" {
		return float64(r.stats.Firings[a.Transition])
	}
	tally, place := &r.stats.Places[a.Places[0]], r.places[a.Places[0]].Def.Name
	mean, peak := tally.Counts(r.stats.From, r.step)
	observed := &tally.Stay
	switch a.Node.Name {
	case "arrivals":
		return float64(tally.Arrivals)
	case "mean_count":
		return mean
	case "peak_count":
		return float64(peak)
	case "mean_stay", "stay_percentile":
		if observed.Count == 0 {
			failCall(a, errNoObservation, "no token has left %s", place)
		}
	default:
		char := r.prog.Chars[a.Char].Name
		observed = tally.Chars[char]
		if observed == nil && a.Node.Name == "sum_of" {
			return 0
		}
		if observed == nil {
			failCall(a, errNoObservation, "no token with a number for %s has reached %s", char, place)
		}
	}
	switch a.Node.Name {
	case "sum_of":
		return observed.Sum
	case "mean_of", "mean_stay":
		return observed.Summary().Mean
	case "sd_of":
		return observed.Summary().SD
	case "min_of":
		return observed.Min
	case "max_of":
		return observed.Max
	}
	percent := a.Number.Number()(&r.env)
	if percent < 0 || percent > 100 {
		failCall(a, nil, "got %v, want a percentage from 0 to 100", percent)
	}
	return observed.Percentiles(percent)[0]
}

func failCall(a *compile.Call, cause error, format string, args ...any) {
	fault := a.Binder.Fault(a.Node, format, args...)
	fault.Cause, fault.Missing = cause, cause == errNoObservation
	panic(fault)
}
