package mdp

import (
	"math"
	"slices"
	"strings"

	"gnrun/internal/chart"
)

// The most points and cells a side that a picture shows; of more, it shows evenly spaced ones.
const (
	maxPoints = 200
	maxCells  = 40
)

var arrows = map[string]string{
	"up": "↑", "down": "↓", "left": "←", "right": "→", "north": "↑", "south": "↓", "west": "←", "east": "→",
}

// picture draws the values and, unless choice is nil, the policy, at the first stage: as a grid
// over two state variables, and as curves over one.
func (m *Model) picture(values []float64, choice []int32) (charts []chart.Chart) {
	switch len(m.states) {
	case 1:
		charts = m.curves(values, choice)
	case 2:
		charts = []chart.Chart{m.grid(values, choice)}
	}
	if m.stages > 1 {
		for i := range charts {
			charts[i].Title += " at stage 0"
		}
	}
	return charts
}

// spread picks at most so many of a variable's values, and gives their places and coordinates.
func (v *variable) spread(most int) (places []int, coordinates []float64) {
	for i := 0; i < len(v.Values); i += (len(v.Values) + most - 1) / most {
		places, coordinates = append(places, i), append(coordinates, v.Values[i])
	}
	return places, coordinates
}

func (m *Model) curves(values []float64, choice []int32) []chart.Chart {
	var value chart.Series
	controls := make([]chart.Series, len(m.actions))
	places, xs := m.states[0].spread(maxPoints)
	for i, s := range places {
		if !finite(values[s]) {
			continue
		}
		value.X, value.Y = append(value.X, xs[i]), append(value.Y, m.outward(values[s]))
		if c := m.menu(s); c.count > 0 && choice != nil {
			for j, u := range m.actions.vector(c.action(choice[s]), nil) {
				controls[j].X, controls[j].Y = append(controls[j].X, xs[i]), append(controls[j].Y, u)
			}
		}
	}
	name := m.states[0].legend()
	charts := []chart.Chart{{Kind: chart.Line, Title: "Values", XLabel: name, YLabel: "value", Series: []chart.Series{value}}}
	for j, s := range controls {
		if len(s.X) > 0 {
			charts = append(charts, chart.Chart{
				Kind: chart.Scatter, Title: "Policy: " + m.actions[j].name, XLabel: name, YLabel: m.actions[j].legend(), Series: []chart.Series{s},
			})
		}
	}
	return charts
}

// legend names an axis, and says what its numbers stand for if they are a few texts.
func (v *variable) legend() string {
	if len(v.Labels) == 0 || len(v.Labels) > 5 {
		return v.name
	}
	parts := make([]string, len(v.Labels))
	for i, label := range v.Labels {
		parts[i] = number(v.Values[i]) + " " + label
	}
	return v.name + " (" + strings.Join(parts, ", ") + ")"
}

func (m *Model) grid(values []float64, choice []int32) chart.Chart {
	g := chart.Chart{Kind: chart.Grid, Title: "Values and policy", YLabel: m.states[0].legend(), XLabel: m.states[1].legend()}
	var rows, columns []int
	rows, g.Y = m.states[0].spread(maxCells)
	columns, g.X = m.states[1].spread(maxCells)
	words := map[int]string{}
	for _, row := range rows {
		cells, labels := make([]float64, len(columns)), make([]string, len(columns))
		for i, column := range columns {
			s := row*len(m.states[1].Values) + column
			cells[i] = m.outward(values[s])
			if c := m.menu(s); c.terminal() {
				labels[i] = "■"
			} else if choice != nil && finite(values[s]) {
				action := c.action(choice[s])
				if words[action] == "" {
					words[action] = m.actionLabel(action)
				}
				labels[i] = words[action]
			}
		}
		g.Cells, g.Labels = append(g.Cells, cells), append(g.Labels, labels)
	}
	return g
}

func (m *Model) actionLabel(action int) string {
	var parts []string
	for i, u := range m.actions.vector(action, nil) {
		word := m.actions[i].word(u)
		if arrow, ok := arrows[strings.ToLower(word)]; ok {
			word = arrow
		}
		parts = append(parts, word)
	}
	return strings.Join(parts, " ")
}

// hide blanks the marked values.
func hide(values []float64, hidden []bool) []float64 {
	values = slices.Clone(values)
	for s, blank := range hidden {
		if blank {
			values[s] = math.NaN()
		}
	}
	return values
}
