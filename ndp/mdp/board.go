package mdp

import (
	"math"
	"strings"

	"gnrun/internal/chart"
)

// A direction is what the name of a control's value promises on a board.
type direction struct {
	arrow string
	step  [2]float64 // to the right, and down
}

var (
	up, down    = direction{"↑", [2]float64{0, -1}}, direction{"↓", [2]float64{0, 1}}
	left, right = direction{"←", [2]float64{-1, 0}}, direction{"→", [2]float64{1, 0}}
	directions  = map[string]direction{"up": up, "down": down, "left": left, "right": right, "north": up, "south": down, "west": left, "east": right}
)

// A board says how two state variables lie in a grid.
type board struct {
	across           int  // the variable that changes along a row
	leftward, upward bool // the way in which each variable's values run, if not as in a page of text
	arrows           bool // moves go where their arrows would point
}

// board turns the grid so that the moves called right, up and so on go that way. Without such moves,
// x runs to the right and y upward, and other variables are rows and columns in the order written.
func (m *Model) board() board {
	b := board{across: 1}
	for i := range m.states {
		if strings.EqualFold(m.states[i].name, "x") && strings.EqualFold(m.states[1-i].name, "y") {
			b = board{across: i, upward: true}
		}
	}
	drift := m.drift()
	fit := func(across int) float64 { return math.Abs(drift[0][across]) + math.Abs(drift[1][1-across]) }
	if fit(1-b.across) > fit(b.across) {
		b.across = 1 - b.across
	}
	rightward, downward := drift[0][b.across], drift[1][1-b.across]
	b.leftward = rightward < 0
	if downward != 0 {
		b.upward = downward < 0
	}
	b.arrows = fit(b.across) > 0 && math.Abs(rightward) >= math.Abs(drift[0][1-b.across]) && math.Abs(downward) >= math.Abs(drift[1][b.across])
	return b
}

// drift sums, over a sample of states, how the moves to the right and down change each variable.
// It counts only the way of each change, so that a fall back to the start does not outweigh the steps.
func (m *Model) drift() (drift [2][2]float64) {
	const sample = 500
	columns := len(m.states[1].Values)
	steps := map[int][2]float64{}
	for _, s := range chart.Spread(m.n, sample) {
		c := m.menu(s)
		for a := range c.count {
			step, known := steps[c.action(a)]
			if !known {
				step = m.step(c.action(a))
				steps[c.action(a)] = step
			}
			if step == [2]float64{} {
				continue
			}
			next, chances := c.outcomes(a)
			for k, to := range next {
				if int(to) >= m.n {
					continue
				}
				for i, change := range [2]int{int(to)/columns - s/columns, int(to)%columns - s%columns} {
					way := chances[k] * float64(max(-1, min(1, change)))
					drift[0][i] += step[0] * way
					drift[1][i] += step[1] * way
				}
			}
		}
	}
	return drift
}

// step is the way that an action's name promises, or zero.
func (m *Model) step(action int) (step [2]float64) {
	for i, u := range m.actions.vector(action, nil) {
		d := directions[strings.ToLower(m.actions[i].word(u))]
		step[0], step[1] = step[0]+d.step[0], step[1]+d.step[1]
	}
	return step
}
