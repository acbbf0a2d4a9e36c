package gn

import (
	"maps"
	"math"
	"slices"
)

// Stats are a run's statistics over the times From to To.
type Stats struct {
	From        float64           `json:"from"`
	To          float64           `json:"to"`
	Places      []PlaceStats      `json:"places"`
	Transitions []TransitionStats `json:"transitions"`
}

// PlaceStats are the statistics of one place.
type PlaceStats struct {
	Name      string  `json:"name"`
	Arrivals  int64   `json:"arrivals"`
	MeanCount float64 `json:"mean_count"` // averaged over time
	PeakCount int64   `json:"peak_count"`
	// Stay is the time spent here by the tokens that left, or nil if none did.
	Stay  *Summary    `json:"stay,omitempty"`
	Chars []CharStats `json:"chars,omitempty"` // for a sink, each characteristic that was a number
}

// CharStats summarise one characteristic of the tokens that reached a sink.
type CharStats struct {
	Name string `json:"name"`
	Summary
}

// A Summary describes a sample. Its percentiles are within 0.8% of the exact ones.
type Summary struct {
	Count int64   `json:"count"`
	Mean  float64 `json:"mean"`
	SD    float64 `json:"sd"`
	Min   float64 `json:"min"`
	P50   float64 `json:"p50"`
	P90   float64 `json:"p90"`
	P95   float64 `json:"p95"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

// TransitionStats count the firings that moved a token.
type TransitionStats struct {
	Name    string `json:"name"`
	Firings int64  `json:"firings"`
}

// A collector gathers statistics as tokens move. Its exported fields go into snapshots.
type collector struct {
	From    int64 // the first step after the warm-up
	Places  []placeTally
	Firings []int64
	touched []*place
}

type placeTally struct {
	Arrivals int64
	Count    int64 // since the step Since
	Since    int64
	Area     float64 // token-steps up to Since
	Peak     int64   // up to Since
	Stay     sample
	Chars    map[string]*sample
	byID     []*sample
}

func newCollector(r *Run) *collector {
	return &collector{
		From:   r.clock.stepAt(r.clock.start + r.options.Warmup),
		Places: make([]placeTally, len(r.places)), Firings: make([]int64, len(r.transitions)),
	}
}

// moves records the moves that are about to be committed.
func (c *collector) moves(r *Run) {
	var latest *transition
	for i := range r.moves {
		m := &r.moves[i]
		from, to := m.arc.source, m.arc.target
		if from.to != latest && r.step >= c.From {
			latest = from.to
			c.Firings[latest.index]++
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
	if c.touched = append(c.touched, p); r.step >= c.From {
		c.Places[p.index].Stay.add(float64(r.step-t.came) * r.clock.tick)
	}
}

func (c *collector) arrive(r *Run, p *place, t *token) {
	if c.touched = append(c.touched, p); r.step < c.From {
		return
	}
	tally := &c.Places[p.index]
	if tally.Arrivals++; !p.sink || t == nil {
		return
	}
	for i := range t.chars {
		if x, ok := t.chars[i].Value.Number(); ok {
			tally.char(r, t.chars[i].ID()).add(x)
		}
	}
}

func (t *placeTally) char(r *Run, id int) *sample {
	if id >= len(t.byID) {
		t.byID = slices.Grow(t.byID, id+1)[:id+1]
	}
	if t.byID[id] == nil {
		name := r.prog.chars[id].name
		if t.Chars == nil {
			t.Chars = map[string]*sample{}
		}
		if t.Chars[name] == nil {
			t.Chars[name] = new(sample)
		}
		t.byID[id] = t.Chars[name]
	}
	return t.byID[id]
}

// endStep accounts for the counts that have changed. Counts within a step are never seen.
func (c *collector) endStep(r *Run) {
	for _, p := range c.touched {
		if t := &c.Places[p.index]; t.Count != p.count {
			t.Area, t.Peak = t.upTo(c.From, r.step)
			t.Count, t.Since = p.count, r.step
		}
	}
	c.touched = c.touched[:0]
}

func (t *placeTally) upTo(from, step int64) (area float64, peak int64) {
	if steps := step - max(t.Since, from); steps > 0 {
		return t.Area + float64(t.Count)*float64(steps), max(t.Peak, t.Count)
	}
	return t.Area, t.Peak
}

// counts returns a place's time-averaged and peak count.
func (c *collector) counts(p int32, step int64) (mean float64, peak int64) {
	t := &c.Places[p]
	area, peak := t.upTo(c.From, step)
	if step <= c.From {
		return float64(t.Count), t.Count
	}
	return area / float64(step-c.From), max(peak, t.Count)
}

func (c *collector) summary(r *Run) *Stats {
	s := &Stats{From: r.clock.time(min(c.From, r.step)), To: r.clock.time(r.step)}
	for i := range r.places {
		t := &c.Places[i]
		p := PlaceStats{Name: r.places[i].Name, Arrivals: t.Arrivals}
		p.MeanCount, p.PeakCount = c.counts(int32(i), r.step)
		if t.Stay.Count > 0 {
			p.Stay = new(t.Stay.summary())
		}
		for _, name := range slices.SortedFunc(maps.Keys(t.Chars), func(a, b string) int { return r.prog.charIndex[a] - r.prog.charIndex[b] }) {
			p.Chars = append(p.Chars, CharStats{name, t.Chars[name].summary()})
		}
		s.Places = append(s.Places, p)
	}
	for i, firings := range c.Firings {
		s.Transitions = append(s.Transitions, TransitionStats{r.transitions[i].Name, firings})
	}
	return s
}

// A sample keeps moments and a histogram, so its memory does not grow with the observations.
type sample struct {
	Count             int64
	Sum, Mean, Spread float64 // Spread is Welford's sum of squared deviations
	Min, Max          float64
	// Bins are numbered by the leading bits of a float: 128 to each doubling.
	Bins map[uint32]*bin
}

// A bin knows its extremes, so a percentile of a few distinct values is exact.
type bin struct {
	Count    int64
	Min, Max float64
}

func (s *sample) add(x float64) {
	if s.Count++; s.Count == 1 {
		s.Min, s.Max, s.Bins = x, x, map[uint32]*bin{}
	}
	delta := x - s.Mean
	s.Sum, s.Mean = s.Sum+x, s.Mean+delta/float64(s.Count)
	s.Spread += delta * (x - s.Mean)
	s.Min, s.Max = min(s.Min, x), max(s.Max, x)
	key := uint32(math.Float64bits(x) >> (52 - 7))
	if b := s.Bins[key]; b != nil {
		b.Count, b.Min, b.Max = b.Count+1, min(b.Min, x), max(b.Max, x)
	} else {
		s.Bins[key] = &bin{1, x, x}
	}
}

// percentiles returns, for each percent in rising order, the least value with that share at or below it.
func (s *sample) percentiles(percents ...float64) []float64 {
	bins := slices.SortedFunc(maps.Values(s.Bins), func(a, b *bin) int { return int(math.Copysign(1, a.Min-b.Min)) })
	var values []float64
	below := int64(0)
	for _, percent := range percents {
		rank := min(max(int64(math.Ceil(percent*float64(s.Count)/100)), 1), s.Count)
		for len(bins) > 1 && below+bins[0].Count < rank {
			below, bins = below+bins[0].Count, bins[1:]
		}
		b := bins[0]
		values = append(values, b.Min+(b.Max-b.Min)*float64(rank-below-1)/float64(max(b.Count-1, 1)))
	}
	return values
}

func (s *sample) summary() Summary {
	p := s.percentiles(50, 90, 95, 99)
	// The bounds always hold, and keep the figures finite where a sum has overflowed.
	mean := min(max(s.Sum/float64(s.Count), s.Min), s.Max)
	sd := min(math.Sqrt(math.Abs(s.Spread)/float64(max(s.Count-1, 1))), s.Max-s.Min)
	return Summary{s.Count, mean, sd, s.Min, p[0], p[1], p[2], p[3], s.Max}
}
