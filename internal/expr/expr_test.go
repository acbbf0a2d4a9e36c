package expr

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"gnrun/internal/diag"
)

var known = Constants{"x": Number(3), "l16": Number(16), "μ": Number(0.5), "цена": Number(4), "xs": Numbers([]float64{3, 1, 2})}

// late hides constants from folding, so that the closures are what is tested.
type late struct{ Constants }

func (l late) Bind(b *Binder, n *Node) *Term {
	if v, ok := l.Constants[n.Name]; ok && n.Op == OpName {
		return Reading(UsesPlaces, func(*Env) Value { return v }, nil)
	}
	if n.Op == OpName && n.Name == "c" {
		return Characteristic(1)
	}
	if n.Op == OpName && n.Name == "absent" {
		return Characteristic(0)
	}
	return nil
}

func (late) Stream() int { return 0 }

func compile(text string) (func(*Env) Value, error) {
	src := Source{Text: text, Pos: diag.NewFile("f", text).At(1, 1)}
	n, err := Parse(src)
	if err != nil {
		return nil, err
	}
	var errs diag.List
	term := (&Binder{Source: src, Where: Where("a test"), Scope: late{known}, Errors: &errs}).Bind(n)
	return term.Value(), errs.Err()
}

func newEnv() *Env {
	random := rand.New(rand.NewPCG(1, 2))
	return &Env{Chars: &Chars{NewSlot(1, Number(7), 0)}, Rand: func(int) *rand.Rand { return random }}
}

func eval(text string) (v Value, err error) {
	code, err := compile(text)
	if err != nil {
		return v, err
	}
	env := newEnv()
	if fault := env.Try(func() { v = code(env) }); fault != nil {
		return v, fault
	}
	return v, nil
}

func TestValues(t *testing.T) {
	for line := range strings.Lines(`7 / 2 → 3.5
-x^2 → -9
2^3^2 → 512
2 ** -1 → 0.5
x² + 2³ → 17
-7 // 2 → -4
-7 % x → 2
7 % -x → -2
5.5 % 2 → 1.5
1 + 2 * x - 4 → 3
c + 1 → 8
c - 0.5 → 6.5
1_000 + 1e−3 + .5 → 1000.501
not x > 5 → true
1 < x <= 3 → true
1 < x < 2 → false
c ≥ 7 ∧ ¬(x ≠ 3) ∨ false → true
x == 3 && c < 7 || !true → false
∧(true, ∨(false, x == 3)) → true
l₁₆ × μ − цена → 4
absent ?? 5 → 5
(absent + 1) * 2 ?? c → 7
c ?? 1 + 1 → 7
xs[9] ?? mean([]) ?? -1 → -1
{a: 1}.b ?? {a: {b: 2}}.a.b → 2
1 .. absent ?? x → [1, 2, 3]
x .. 2 → []
if(x > 2, 'big', 1 / 0) → 'big'
false and 1 / 0 > 0 → false
xs[0] + xs[2] → 5
xs[1:] + xs[:1] + xs[2:99] → [1, 2, 3, 2]
[a * b for a in xs if a > 1 for_ in xs] → error
[[a * b for b in 1..a] for a in xs if a < x] → [[1], [2, 4]]
sum(a^2 for a in xs) → 14
[x for x in xs][1] + x → 4
2 in xs and 5 not in xs and 'ell' in 'hello' and [1, 2] in [[1, 2]] → true
'héllo'[1] + “жук”[1:] → 'éук'
'a' < 'b' and [1, 2] < [1, 3] → true
{a: 1, b: 2} == {b: 2, a: 1} and 'a' != 1 → true
sort(xs) + sort(['a', 'b', 'c'], xs) + reverse(xs) → [1, 2, 3, 'b', 'c', 'a', 2, 1, 3]
[min(xs), max(x, c), mean(xs), median(1, 9, 2, 4), sd(xs), product(xs), sum([])] → [1, 7, 2, 3, 1, 6, 0]
[argmin(xs), argmax(xs), find(xs, 2), find(xs, 8), first(xs), last(xs), len('жук')] → [1, 0, 2, -1, 3, 2, 3]
[any([]), all([]), any(false, true), all(true, false)] → [false, true, true, false]
put(xs, 0, 9) + swap(xs, 0, 1) + xs → [9, 1, 2, 1, 3, 2, 3, 1, 2]
unique([1, '1', 1, [2], [2]]) + flatten([[1], 2]) + repeat(0, 2) → [1, '1', [2], 1, 2, 0, 0]
max_by([{w: 1}, {w: 5}], 'w').w → 5
[round(2.5), round(pi, 2), log(8, 2), gcd(12, 18), factorial(5), clamp(9, 0, x), sign(-2)] → [3, 3.14, 3, 6, 120, 3, -1]
text('n=', x) + upper(trim(' a ')) + join(split('a,b', ','), '-') + replace('aa', 'a', 'b') → 'n=3Aa-bbb'
number('2.5') → 2.5
'it\'s\n' → 'it\'s\n'`) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		v, err := eval(text)
		if got := v.String(); err != nil && want != "error" || err == nil && got != want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for line := range strings.Lines(`x / (c - 7) → f:1:1: division by zero
1 + x % 0 → f:1:5: division by zero
sqrt(-x) → not a number
exp(1000 * x) → infinite
absent + 1 → no characteristic "absent"
(1 / (x - 3)) ?? 0 → division by zero
x and true → want a truth value
c == true → cannot compare
'a' + 1 → want a number
xs + 'a' → cannot add
xs[3] → has no item 3
xs[-1] → has no item -1
xs[0.5] → want a whole number
x.a → want a record
mean([]) → the list is empty
sd([1]) → want at least 2
normal(0, -1) → sd ≥ 0
chance(2) → probability
1 .. 1e9 → more than 20000000 items
цена + цнеа → f:1:8: unknown name "цнеа"
sqr(x) → did you mean "sqrt"?
sqrt(1, 2) → got 2 arguments, want 1
x = 3 → write ==
0...3 → two dots
0,5 * x → decimal point
2 x → put an operator
max(1 → close the bracket
'abc → not closed
1 if x else 2 → if(condition, a, b)
1e999 → too large
` + strings.Repeat("(", 300) + "1 → nested more than") {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		if _, err := eval(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestFlooredDivisionIsConsistent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		x, y := float64(random.IntN(4001)-2000)/4, float64(random.IntN(81)-40)/2
		if y != 0 && (FloorDiv(x, y) != math.Floor(x/y) || Mod(x, y) != x-y*math.Floor(x/y)) {
			t.Fatalf("%v // %v is %v, remainder %v", x, y, FloorDiv(x, y), Mod(x, y))
		}
	}
}

// Draws, quantiles and masses must each give the textbook mean, and draws the variance too.
func TestDistributions(t *testing.T) {
	for _, c := range []struct {
		name           string
		args           []float64
		mean, variance float64
	}{
		{"uniform", []float64{2, 8}, 5, 3},
		{"normal", []float64{1, 2}, 1, 4},
		{"lognormal", []float64{0, 0.25}, math.Exp(1. / 32), (math.Exp(1./16) - 1) * math.Exp(1./16)},
		{"exponential", []float64{3}, 3, 9},
		{"gamma", []float64{2, 3}, 6, 18},
		{"erlang", []float64{4, 2}, 2, 1},
		{"weibull", []float64{2, 1}, math.Sqrt(math.Pi) / 2, 1 - math.Pi/4},
		{"beta", []float64{2, 3}, 0.4, 0.04},
		{"triangular", []float64{0, 1, 5}, 2, 21. / 18},
		{"bernoulli", []float64{0.3}, 0.3, 0.21},
		{"randint", []float64{1, 6}, 3.5, 35. / 12},
		{"poisson", []float64{4}, 4, 4},
		{"binomial", []float64{40, 0.25}, 10, 7.5},
		{"geometric", []float64{0.25}, 4, 12},
	} {
		code, err := compile(fmt.Sprintf("%s(%s)", c.name, strings.Trim(Numbers(c.args).String(), "[]")))
		if err != nil {
			t.Fatal(err)
		}
		env, draws := newEnv(), make([]float64, 40000)
		for i := range draws {
			draws[i] = code(env).num
		}
		mean, variance := stat.MeanVariance(draws, nil)
		var p LawParams
		copy(p[:], c.args)
		law, exact := Builtin(c.name).Law, 0.0
		if law.Quantile != nil {
			for i := range 1000 {
				exact += law.Quantile(p, (float64(i)+0.5)/1000) / 1000
			}
		} else {
			for k, hi := law.Support(p); k <= min(hi, 200); k++ {
				exact += k * law.Mass(p, k)
			}
		}
		if math.Abs(mean-c.mean) > 4*math.Sqrt(c.variance/40000) || math.Abs(variance/c.variance-1) > 0.06 || math.Abs(exact/c.mean-1) > 0.002 {
			t.Errorf("%s: got mean %v (exactly %v) and variance %v, want %v and %v", c.name, mean, exact, variance, c.mean, c.variance)
		}
	}
}

func TestShortIsShort(t *testing.T) {
	v, _ := eval("[1/3, 1234567.891] + (1..1000)")
	if got := v.Short(); !strings.HasPrefix(got, "[0.333333, 1234567.9, 1, 2") || !strings.HasSuffix(got, " more]") || len(got) > 100 {
		t.Errorf("got %s", got)
	}
}
