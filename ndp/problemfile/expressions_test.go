package problemfile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gnrun/internal/expr"
	"gnrun/ndp"
)

func compile(t testing.TB, text string, set ...string) *ndp.Model {
	t.Helper()
	p, err := Parse(ndp.Source{File: "p.problem.yaml", Text: text, Set: set})
	if err != nil {
		t.Fatal(err)
	}
	m, err := ndp.Compile(p)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var tables = map[string]string{
	"row":   "[3, 1, 4, 1.5]",
	"grid":  "[[1, 2, 3], [4, 5, 6], [7, 8]]",
	"moves": "{up: [0, 1], down: [0, -1], left: [-1, 0]}",
	"maze":  "['.#.', '#..', 'S.G']",
	"walls": "[[k % 5 - 2, k // 8] for k in 0..19]",
}

// agree checks that a formula has, in every lane, the value that the language's own evaluator gives it.
func agree(t *testing.T, formula string) {
	t.Helper()
	constants, params := expr.Constants{}, ""
	for name, text := range tables {
		constants[name], _ = expr.Constants{}.Eval(expr.Source{Text: text}, name)
		params += fmt.Sprintf("  %s: {expr: %q}\n", name, text)
	}
	m := compile(t, fmt.Sprintf(`
params:
%s
states: {x: 0, y: 0}
controls: {way: {values: [up, down, left]}}
next: {x: x, y: y}
horizon: {stages: 1}
maximize: {running: %q}`, params, formula))
	b := m.NewBatch(7 * 6 * 3)
	for lane := range b.N {
		b.X[0][lane], b.X[1][lane], b.U[0][lane] = float64(lane%7-3), []float64{-2, 0, 0.25, 1, 2, 2.5}[lane/7%6], m.Controls[0].Values[lane/42]
	}
	m.NewStepper(ndp.Fast).Step(b)
	valued := 0
	for lane := range b.N {
		way, _ := m.Controls[0].Label(b.U[0][lane])
		constants["x"], constants["y"], constants["way"] = expr.Number(b.X[0][lane]), expr.Number(b.X[1][lane]), expr.Text(way)
		v, err := constants.Eval(expr.Source{Text: formula}, "the formula")
		want, _ := v.Number()
		if err == nil {
			valued++
		}
		if got := b.Reward[lane]; b.Valid[lane] != (err == nil) || err == nil && math.Abs(got-want) > 1e-12*(1+math.Abs(want)) {
			t.Fatalf("%s at x=%v y=%v way=%s: got %v, want %v (%v)", formula, b.X[0][lane], b.X[1][lane], way, got, want, err)
		}
	}
	if valued == 0 {
		t.Errorf("%s has no value anywhere", formula)
	}
}

func TestFormulasMeanWhatTheyDoInNets(t *testing.T) {
	for formula := range strings.Lines(`x / y
x // 2 + x % 2 + x % -3
x // y + 10 * (x % y)
y ^ x
x ^ y
-x^2 + y^1.5 + 2^x + pi
sqrt(x) + log(y)
if(x > 0, log(x), if(y != 0 and x / y < 1, 1, 2))
if(0 <= x < y <= 2 or not x < 3, 1, 0)
sign(x) + ceil(y) + round(y) + round(y / 3, 2) + clamp(x, -1, y + 2) + hypot(x, y) + sin(x) + log(y + 3, 2) + trunc(-y)
min(x, y, 1) + max([x, y]) + mean(x, y, 4) + product(x, y)
median([x, y, 1]) + argmax([x, y, 0.5]) + sort([x, y])[0] + last([x, y])
row[x]
row[x] ?? -1
grid[x][y]
grid[x][1] + len(grid[x]) + sum(grid[x])
[x, y, 7][x]
moves[way][0] + 10 * moves[way][1]
sum([moves[way][i] * [x, y][i] for i in 0..1])
if(way == 'up', moves.down, [x, y])[1]
if(way in ['up', 'left'], 1, 0)
if(maze[x][y] == '#', 1, if(maze[x][y] in 'SG', 2, 3))
if([x, y] in walls, 1, 0) + if([x, y] in [[0, 0], [1, 2]], 2, 0) + if(x in -1..20, 4, 0) + if(y in row, 8, 0)
if([x, y] == [1, 2], 1, 0) + len([x] + row)
sum([k * y for k in 0..5 if k < x]) + len([k for k in row if k > x])
max([k for k in row if k < x])
if(any([k == x for k in row]) or all([k > y for k in row]), 1, 0)`) {
		agree(t, strings.TrimSpace(formula))
	}
}

func TestRandomFormulasMeanWhatTheyDoInNets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	forms := []string{"(@ + @)", "(@ - @)", "(@ * @)", "-(@)", "abs(@)", "min(@, @)", "max(@, @)", "floor(@)", "(@ % 3)", "(@ / 4)",
		"if(@ < @, @, @)", "if(@ == @ or @ >= @, @, 1)", "(@)^2", "sum([@ * k for k in 1..2])"}
	var build func(depth int) string
	build = func(depth int) string {
		if depth == 0 || r.IntN(5) == 0 {
			return []string{"x", "y", "x", "y", "0", "1", "2", "0.5"}[r.IntN(8)]
		}
		form := forms[r.IntN(len(forms))]
		for range strings.Count(form, "@") {
			form = strings.Replace(form, "@", build(depth-1), 1)
		}
		return form
	}
	for range 150 {
		agree(t, build(4))
	}
}
