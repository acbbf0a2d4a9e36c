package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/gn"
	"gnrun/internal/chart"
)

// maxSlices bounds each place's curve, however long the run.
const maxSlices = 256

// A Timeline follows how many tokens each place holds during one run, in constant memory.
// It shows how long a warm-up needs to be, and whether a queue keeps growing.
type Timeline struct {
	program    *gn.Program
	places     []*level
	byName     map[string]*level
	first, now float64 // times
}

// A level is one place's count, summed over slices of time that double in length as the run grows.
type level struct {
	name   string
	merges bool
	count  float64
	summed float64   // the time that areas covers, in ticks if there are any
	length float64   // of a slice, likewise
	areas  []float64 // under the count
}

// NewTimeline starts from an empty net. Give its Observe method to the run.
func NewTimeline(program *gn.Program) *Timeline {
	t := &Timeline{program: program, byName: map[string]*level{}, first: program.Time(0), now: program.Time(0)}
	length := 1.0
	if program.Tick() == 0 {
		length = 0x1p-40
	}
	for _, p := range program.Net().AllPlaces() {
		l := &level{name: p.Name, merges: p.Merge, length: length}
		t.places = append(t.places, l)
		t.byName[p.Name] = l
	}
	return t
}

// Restore starts from where a resumed run stands.
func (t *Timeline) Restore(sofar *gn.Result) {
	t.first, t.now = sofar.Time, sofar.Time
	for _, p := range sofar.Places {
		t.byName[p.Name].count = float64(p.Count)
	}
}

// Observe adds a step.
func (t *Timeline) Observe(s *gn.Step) error {
	t.now = s.Time
	for _, f := range s.Firings {
		for i := range f.Routes {
			if r := &f.Routes[i]; len(r.To) > 0 {
				t.changing(r.From).count--
			}
		}
	}
	for i := range s.Arrivals {
		switch l := t.changing(s.Arrivals[i].Place); {
		case s.Arrivals[i].Dropped:
		case l.merges:
			l.count = 1
		default:
			l.count++
		}
	}
	return nil
}

func (t *Timeline) changing(place string) *level {
	l := t.byName[place]
	l.sumTo(t.elapsed())
	return l
}

// unit returns the time that levels count as 1.
func (t *Timeline) unit() float64 { return cmp.Or(t.program.Tick(), 1) }

func (t *Timeline) elapsed() float64 {
	if t.program.Tick() == 0 {
		return t.now - t.first
	}
	return math.Round((t.now - t.first) / t.unit())
}

func (l *level) sumTo(steps float64) {
	for steps > maxSlices*l.length {
		half := (len(l.areas) + 1) / 2
		for i := range half {
			l.areas[i] = floats.Sum(l.areas[2*i : min(2*i+2, len(l.areas))])
		}
		l.areas, l.length = l.areas[:half], 2*l.length
	}
	for l.summed < steps {
		i := int(l.summed / l.length)
		if i == len(l.areas) {
			l.areas = append(l.areas, 0)
		}
		end := min(float64(i+1)*l.length, steps)
		l.areas[i] += l.count * (end - l.summed)
		l.summed = end
	}
}

// Charts gives a chart for each of the places that held the most tokens, the fullest first.
// Call it when the run has ended.
func (t *Timeline) Charts() []chart.Chart {
	steps := t.elapsed()
	if t.program.Tick() > 0 || steps == 0 {
		steps++ // the last marking gets a step of its own
	}
	held := map[*level]float64{}
	for _, l := range t.places {
		if l.count > 0 || len(l.areas) > 0 {
			l.sumTo(steps)
			held[l] = floats.Sum(l.areas)
		}
	}
	places := slices.Clone(t.places)
	slices.SortStableFunc(places, func(a, b *level) int { return cmp.Compare(held[b], held[a]) })
	var charts []chart.Chart
	for _, l := range places[:min(len(places), maxCharts/2)] {
		// A place that tokens only pass through would be a flat line.
		if len(charts) == 0 || held[l] > 1e-5*steps {
			charts = append(charts, t.chart(l, steps))
		}
	}
	return charts
}

func (t *Timeline) chart(l *level, steps float64) chart.Chart {
	l.sumTo(steps)
	curve := chart.Series{X: []float64{t.first}}
	for i, area := range l.areas {
		from := float64(i) * l.length
		to := min(from+l.length, steps)
		curve.X = append(curve.X, t.first+to*t.unit())
		curve.Y = append(curve.Y, area/(to-from))
	}
	c := chart.Chart{Kind: chart.Steps, Title: l.name, XLabel: "time", YLabel: "tokens", Series: []chart.Series{curve}}
	if l.length > 1 || t.program.Tick() == 0 {
		c.YLabel = fmt.Sprintf("tokens, averaged over each %.3g", curve.X[1]-curve.X[0])
	}
	return c
}
