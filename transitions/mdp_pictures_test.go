package transitions

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gnrun/internal/chart"
)

func titled(t *testing.T, s *Solution, title string) chart.Chart {
	t.Helper()
	i := slices.IndexFunc(s.Charts, func(c chart.Chart) bool { return c.Title == title })
	if i < 0 {
		t.Fatalf("no chart is called %q among %v", title, s.Charts)
	}
	return s.Charts[i]
}

func TestArrowsLeadToTheGoal(t *testing.T) {
	steps := map[string][2]int{"↑": {-1, 0}, "↓": {1, 0}, "←": {0, -1}, "→": {0, 1}}
	for _, names := range [][2]string{{"x", "y"}, {"y", "x"}, {"a", "b"}, {"b", "a"}} {
		for _, signs := range [][2]int{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			across, along := min(names[0], names[1]), max(names[0], names[1])
			problem := fmt.Sprintf(`
states: {%s: {initial: 0, values: 0..4}, %s: {initial: 0, values: 0..4}}
controls: {move: {values: [up, down, left, right]}}
next:
  %[3]s: max(0, min(4, %[3]s + %[5]d * if(move == 'right', 1, if(move == 'left', -1, 0))))
  %[4]s: max(0, min(4, %[4]s + %[6]d * if(move == 'up', 1, if(move == 'down', -1, 0))))
terminal: %[3]s == 4 and %[4]s == 1
horizon: {discount: 1}
minimize: {running: 1}`, names[0], names[1], across, along, signs[0], signs[1])
			g := titled(t, solveBy(t, "value-iteration", problemOf(t, problem)), "Values and policy")
			for cell := range 25 {
				row, column := cell/5, cell%5
				for range int(g.Cells[row][column]) {
					step := steps[g.Labels[row][column]]
					row, column = max(0, min(4, row+step[0])), max(0, min(4, column+step[1]))
				}
				if g.Labels[row][column] != "■" || g.XLabel != across || g.X[column] != 4 || g.Y[row] != 1 {
					t.Fatalf("%s\nthe arrows from cell %d miss the goal: %v", problem, cell, g.Labels)
				}
			}
		}
	}
}

func TestARandomPolicyIsDrawnAsChances(t *testing.T) {
	policy := titled(t, solveBy(t, "policy-gradient", textbookProblem(t, "short-corridor")), "Random policy")
	right := policy.Series[1]
	if right.Name != "right" || math.Abs(right.Y[0]-(2-math.Sqrt2)) > 0.1 {
		t.Errorf("got %v, want about 2 − √2 for right", policy.Series)
	}
}

func TestNamedStatesAreChartedByName(t *testing.T) {
	s := solveBy(t, "value-iteration", problemOf(t, `
states: {wear: {initial: new, values: [new, good, fair, worn, poor, broken]}}
controls: {act: {values: [keep, replace]}}
next: {wear: "if(act == 'replace', 'new', wear)"}
horizon: {discount: 0.9}
minimize: {running: "if(act == 'replace', 1, 0) + if(wear == 'broken', 5, 0)"}`))
	policy := titled(t, s, "Policy: act")
	if curve := policy.Series[0]; policy.XNames[int(curve.X[5])] != "broken" || policy.YNames[int(curve.Y[5])] != "replace" {
		t.Errorf("got %+v", policy)
	}
}

func TestANamedControlIsChartedByName(t *testing.T) {
	s := solveBy(t, "grid", problemOf(t, `
states: {level: {initial: 0.5, range: [0, 9]}, pump: {initial: cold, values: [warm, cold]}}
controls: {valve: {values: [shut, open]}}
next: {level: "level + if(valve == 'open', 1.1, 0)", pump: "if(valve == 'open', 'warm', 'cold')"}
horizon: {stages: 3}
maximize: {final: level}`))
	valve, pump := titled(t, s, "Control valve"), titled(t, s, "State pump")
	if valve.YNames[int(valve.Series[0].Y[0])] != "open" || pump.YNames[int(pump.Series[0].Y[0])] != "cold" {
		t.Errorf("got %+v and %+v", valve, pump)
	}
}

func TestTheLearningCurveShowsItsRise(t *testing.T) {
	// A first walk along the cliff is close to random, and falls many times; the best earns −13.
	curve := titled(t, solveBy(t, "q-learning", textbookProblem(t, "cliff")), "Learning curve").Series[0]
	if first, last := curve.Y[0], curve.Y[len(curve.Y)-1]; first > 2*last {
		t.Errorf("the curve goes from %v to %v", first, last)
	}
}
