package transitions

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gnrun/internal/chart"
	"gnrun/ndp"
	"gnrun/ndp/neuro"
	"gnrun/ndp/tube"
)

// A band is the cost-to-go over a stretch of one state, at each stage from the first.
type band struct {
	first     int
	low, high []float64
	values    [][]float64 // by stage, evenly spaced from low to high
}

// add tabulates the next stage.
func (b *band) add(low, high float64, points int, value func(x float64) float64) {
	values := floats.Span(make([]float64, points), low, high)
	for i, x := range values {
		values[i] = value(x)
	}
	b.low, b.high, b.values = append(b.low, low), append(b.high, high), append(b.values, values)
}

// between interpolates at a position from 0 to n − 1.
func between(position float64, n int, at func(int) float64) float64 {
	i := min(int(position), n-1)
	if share := position - float64(i); share > 0 && i+1 < n {
		return (1-share)*at(i) + share*at(i+1)
	}
	return at(i)
}

// at is the value at a time in stages, or NaN beyond the band.
func (b *band) at(stage, x float64) float64 {
	n, position := len(b.values), stage-float64(b.first)
	if position < 0 || position > float64(n-1) {
		return math.NaN()
	}
	low, high := between(position, n, func(k int) float64 { return b.low[k] }), between(position, n, func(k int) float64 { return b.high[k] })
	share := (x - low) / (high - low)
	if !(share >= 0 && share <= 1) {
		return math.NaN()
	}
	return between(position, n, func(k int) float64 {
		row := b.values[k]
		return between(share*float64(len(row)-1), len(row), func(i int) float64 { return row[i] })
	})
}

// bandChart draws bands over time and the first of the axes, the later ones on top.
func (l *lesson) bandChart(bands []band, path *neuro.Course, note string) chart.Chart {
	const columns, rows = 61, 60
	p, v := l.problem, l.states[l.axes[0]]
	low, high := math.Inf(1), math.Inf(-1)
	for _, b := range bands {
		low, high = min(low, slices.Min(b.low)), max(high, slices.Max(b.high))
	}
	c := chart.Chart{Kind: chart.Heat, Title: valueTitle, XLabel: timeLabel(p), YLabel: v.label(), Note: l.colours() + " " + note}
	stages := floats.Span(make([]float64, columns), 0, float64(p.Stages))
	for _, stage := range stages {
		c.X = append(c.X, timeOf(p, stage))
	}
	c.Y = floats.Span(make([]float64, rows), low, high)
	for _, x := range c.Y {
		row := slices.Repeat([]float64{math.NaN()}, columns)
		for column, stage := range stages {
			for _, b := range bands {
				if value := b.at(stage, x); !math.IsNaN(value) {
					row[column] = value
				}
			}
		}
		c.Cells = append(c.Cells, row)
	}
	c.Range = l.steadyColours(bands)
	if path != nil {
		states := path.States[l.axes[0]]
		c.Series = []chart.Series{chart.Series{Name: "the best path", X: times(p, 0, len(states)), Y: states}.Thinned(mostRunPoints)}
	}
	return coarse(c)
}

// steadyColours returns the range of the colours. The first picture sets it, with room for the values
// to improve, and it changes only if it could not show the top band. It goes by the bands' middles,
// as beside a limit their edges may be far off.
func (l *lesson) steadyColours(bands []band) []float64 {
	ends := func(bands []band) (low, high float64) {
		low, high = math.Inf(1), math.Inf(-1)
		for _, b := range bands {
			for k := range b.values {
				if value := b.at(float64(b.first+k), (b.low[k]+b.high[k])/2); !math.IsNaN(value) {
					low, high = min(low, value), max(high, value)
				}
			}
		}
		return low, high
	}
	low, high := ends(bands[len(bands)-1:])
	if r := l.colourRange; low > high || r != nil && low >= r[0] && high <= r[1] && max(-low, high) > (r[1]-r[0])/8 {
		return r
	}
	low, high = ends(bands)
	room := max(high-low, max(-low, high)/2) / 2
	if low > -1e-6*room {
		low = max(0, low-room/2)
	} else {
		low -= room / 2
	}
	if !l.problem.Minimize {
		room *= 2
	}
	l.colourRange = chart.Rounded([]float64{low, high + room}, 2)
	return l.colourRange
}

// coarse rounds a heat map to what its colours can show.
func coarse(c chart.Chart) chart.Chart {
	digits := chart.Digits(slices.Concat(c.Cells...), 4)
	for i, row := range c.Cells {
		c.Cells[i] = chart.Rounded(row, digits)
	}
	return c
}

func (l *lesson) colours() string {
	return "Colour: B, the " + objectiveLabel(l.problem) + " still to come."
}

// pathValues draws what the backups of a search know: the cost-to-go along each path, and its slope.
func (l *lesson) pathValues(courses []neuro.Course, best neuro.Course) chart.Chart {
	const width = 0.06 // on each side, as a share of how far the paths reach
	i := l.axes[0]
	var reached []float64
	for _, c := range courses {
		reached = append(reached, c.States[i]...)
	}
	half := width * max(slices.Max(reached)-slices.Min(reached), 1e-3*math.Abs(reached[0]), 1e-9)
	courses = slices.Clone(courses)
	slices.SortStableFunc(courses, func(a, b neuro.Course) int {
		return cmp.Compare(l.problem.Sign()*a.Values[0], l.problem.Sign()*b.Values[0])
	})
	var bands []band
	for _, c := range append(courses, best) {
		var b band
		for k, centre := range c.States[i] {
			b.add(centre-half, centre+half, 2, func(x float64) float64 { return c.Values[k] + c.Slopes[i][k]*(x-centre) })
		}
		bands = append(bands, b)
	}
	return l.bandChart(bands, &best, "So far it is known only along "+counted(len(courses), "path")+".")
}

// plannedValues draws a plan's cost-to-go as far from its path as its policy trusts it.
func (l *lesson) plannedValues(plan *tube.Plan) []chart.Chart {
	value, err := l.PlannedValue(plan)
	if err != nil || l.axes == nil {
		return nil
	}
	courses, _ := l.Courses(plan.Path)
	path, i := &courses[0], l.axes[0]
	var b band
	for k, centre := range path.States[i] {
		state, half := path.States.Lane(k, make([]float64, len(path.States))), plan.Leeway(min(k, len(plan.Stages)-1), i)
		b.add(centre-half, centre+half, 9, func(x float64) float64 {
			state[i] = x
			return value(k, state)
		})
	}
	note := "Now it is known in a tube around the best path, as a quadratic"
	if plan.Fitted() > 0 {
		note += " plus the " + l.approximator()
	}
	return []chart.Chart{l.bandChart([]band{b}, path, note+l.limitsPriced()+"."+l.others(1, "as on the path"))}
}

// others says where the states are that a picture of so many leaves out.
func (l *lesson) others(drawn int, where string) string {
	if len(l.axes) <= drawn {
		return ""
	}
	return " The other states are " + where + "."
}

// sampledValues draws the greedy value under a function from sampled backups, from a stage on.
func (l *lesson) sampledValues(bellman *neuro.Bellman, first int, whose string) []chart.Chart {
	policy, err := l.Policy(bellman)
	if err != nil || l.samples.Example == nil {
		return nil
	}
	value := func(stage int, state []float64) float64 {
		decision, err := policy.Decide(stage, state)
		if err != nil {
			return math.NaN()
		}
		return decision.Value
	}
	if l.problem.Stages == 0 {
		return []chart.Chart{l.stationaryValues(value, whose)}
	}
	b, i, example := band{first: first}, l.axes[0], l.samples.Example.States
	for k := first; k < min(l.problem.Stages, len(example[0])); k++ {
		low, high := l.visited(k, i)
		state := example.Lane(k, make([]float64, len(example)))
		b.add(low, high, 9, func(x float64) float64 {
			state[i] = l.states[i].snapped(x)
			return value(k, state)
		})
	}
	if len(b.values) < 2 {
		return nil
	}
	note := fmt.Sprintf("%s: it has been backed up from the end to %s, over the states visited.", whose, moment(l.problem, first))
	return []chart.Chart{l.bandChart([]band{b}, nil, note+l.others(1, "as on one run"))}
}

func (v variable) snapped(x float64) float64 {
	if v.Discrete() {
		return v.Nearest(x)
	}
	return x
}

// visited returns the least and the most of state i at a stage, among the latest samples.
func (l *lesson) visited(stage, i int) (low, high float64) {
	low = l.samples.Example.States[i][stage]
	high = low
	for _, run := range l.samples.Runs {
		if at := stage*len(l.states) + i; at < len(run.States) {
			low, high = min(low, run.States[at]), max(high, run.States[at])
		}
	}
	return low, high
}

// stationaryValues draws the cost-to-go of an infinite horizon over one or two states.
func (l *lesson) stationaryValues(value func(stage int, state []float64) float64, whose string) chart.Chart {
	const points = 21
	axis := func(i int) []float64 {
		v := l.states[i]
		low, high := v.Low, v.High
		switch {
		case len(v.Labels) > 0:
			return v.Values
		case v.Discrete():
			return chart.Pick(slices.Sorted(slices.Values(v.Values)), chart.Spread(len(v.Values), points))
		case low == high:
			low, high = l.visited(0, i)
		}
		return floats.Span(make([]float64, points), low, high)
	}
	state, across := l.problem.Start(), l.states[l.axes[0]]
	xs := axis(l.axes[0])
	row := func() (values []float64) {
		for _, x := range xs {
			state[l.axes[0]] = x
			values = append(values, value(0, state))
		}
		return values
	}
	c := chart.Chart{Kind: chart.Line, Title: valueTitle, XLabel: across.label(), XNames: across.Labels}
	when := whose + "."
	if len(l.axes) == 1 {
		c.YLabel, c.Note, c.Series = objectiveLabel(l.problem), when, []chart.Series{{X: across.plotted(xs), Y: row()}}
		return c
	}
	up, ys := l.states[l.axes[1]], axis(l.axes[1])
	c.Kind, c.X, c.Y, c.YLabel, c.YNames = chart.Heat, across.plotted(xs), up.plotted(ys), up.label(), up.Labels
	c.Note = when + " " + l.colours() + l.others(2, "as at the start")
	for _, y := range ys {
		state[l.axes[1]] = y
		c.Cells = append(c.Cells, row())
	}
	return coarse(c)
}

// stateAt writes a state for a sentence.
func (l *lesson) stateAt(states ndp.Columns, k int) string {
	const most = 6
	var text string
	for n, i := range slices.Sorted(slices.Values(l.axes)) {
		if n == most {
			return text[2:] + ", …"
		}
		value := "=\u00a0" + l.states[i].text(states[i][k], 3)
		if x := math.Abs(states[i][k]); x > 0 && x < 1e-6*floats.Norm(states[i], math.Inf(1)) {
			value = "≈\u00a00"
		}
		text += ", " + l.states[i].name + "\u00a0" + value
	}
	return text[2:]
}
