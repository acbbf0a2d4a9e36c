package study

import (
	"cmp"
	"slices"

	"gnrun/gn"
	"gnrun/viz/chart"
)

// maxPoints bounds each place's curve, however long the run.
const maxPoints = 2000

// A Timeline follows how many tokens each place holds during one run, in constant memory.
// It shows how long a warm-up needs to be, and whether a queue keeps growing.
type Timeline struct {
	places []*level
	byName map[string]*level
	now    float64
}

// A level is one place's count. Its curve keeps one change in every stride.
type level struct {
	curve           chart.Series
	merges          bool
	count, peak     float64
	changes, stride int
}

// NewTimeline starts from an empty net. Give its Observe method to the run.
func NewTimeline(net *gn.Net) *Timeline {
	t := &Timeline{byName: map[string]*level{}}
	for _, p := range net.AllPlaces() {
		l := &level{curve: chart.Series{Name: p.Name}, merges: p.Merge, stride: 1}
		t.places, t.byName[p.Name] = append(t.places, l), l
	}
	return t
}

// Restore starts from where a resumed run stands.
func (t *Timeline) Restore(sofar *gn.Result) {
	t.now = sofar.Time
	for _, p := range sofar.Places {
		t.byName[p.Name].set(sofar.Time, float64(p.Count))
	}
}

// Observe adds a step.
func (t *Timeline) Observe(s *gn.Step) error {
	t.now = s.Time
	for _, f := range s.Firings {
		for i := range f.Routes {
			if r := &f.Routes[i]; len(r.To) > 0 {
				l := t.byName[r.From]
				l.set(s.Time, l.count-1)
			}
		}
	}
	for i := range s.Arrivals {
		switch a, l := &s.Arrivals[i], t.byName[s.Arrivals[i].Place]; {
		case a.Dropped:
		case l.merges:
			l.set(s.Time, 1)
		default:
			l.set(s.Time, l.count+1)
		}
	}
	return nil
}

func (l *level) set(time, count float64) {
	l.count, l.peak = count, max(l.peak, count)
	c := &l.curve
	if last := len(c.X) - 1; last >= 0 && c.X[last] == time {
		c.Y[last] = count
		return
	}
	if l.changes++; l.changes%l.stride != 0 {
		return
	}
	if len(c.X) == maxPoints {
		for i := range maxPoints / 2 {
			c.X[i], c.Y[i] = c.X[2*i], c.Y[2*i]
		}
		c.X, c.Y, l.stride = c.X[:maxPoints/2], c.Y[:maxPoints/2], 2*l.stride
	}
	c.X, c.Y = append(c.X, time), append(c.Y, count)
}

// Charts gives a chart for each of the places that held the most tokens, the fullest first.
func (t *Timeline) Charts() []chart.Chart {
	places := slices.Clone(t.places)
	slices.SortStableFunc(places, func(a, b *level) int { return cmp.Compare(b.peak, a.peak) })
	var charts []chart.Chart
	for _, l := range places[:min(len(places), maxCharts/2)] {
		if l.peak > 0 || len(charts) == 0 {
			curve := chart.Series{X: append(slices.Clip(l.curve.X), t.now), Y: append(slices.Clip(l.curve.Y), l.count)}
			charts = append(charts, chart.Chart{Kind: chart.Steps, Title: l.curve.Name, XLabel: "time", YLabel: "tokens", Series: []chart.Series{curve}})
		}
	}
	return charts
}
