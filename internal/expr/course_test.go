package expr

import (
	"math"
	"math/rand/v2"
	"testing"

	"gnrun/internal/diag"
)

// clockScope knows only the time.
type clockScope struct {
	Constants
	now *float64
}

func (c clockScope) Bind(_ *Binder, n *Node) *Term {
	if n.Op == OpName && n.Name == "time" {
		return Reading(UsesClock|UsesFlow, func(*Env) Value { return Number(*c.now) }, nil)
	}
	return nil
}

func onClock(t *testing.T, text string, now *float64) *Term {
	t.Helper()
	n, err := Parse(Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	var errs diag.List
	term := (&Binder{Source: Source{Text: text}, Where: Where("a test"), Scope: clockScope{now: now}, Errors: &errs}).Bind(n)
	if term.Broken() {
		t.Fatal(errs)
	}
	return term
}

func TestArithmeticOnTimesIsDecimal(t *testing.T) {
	var now float64
	ops := map[string]func(hundredths int) float64{
		"time + 0.07": func(h int) float64 { return float64(h+7) / 100 },
		"time - 12.3": func(h int) float64 { return float64(h-1230) / 100 },
		"time * 3":    func(h int) float64 { return float64(h*3) / 100 },
		"time / 0.1":  func(h int) float64 { return float64(h) / 10 },
		"time // 0.1": func(h int) float64 { return float64(h / 10) },
		"time % 0.3":  func(h int) float64 { return float64(h%30) / 100 },
	}
	for text, want := range ops {
		eval := onClock(t, text, &now).Number()
		for h := 0; h < 1e9; h += 1 + h/500 {
			now = float64(h) / 100
			if got := eval(new(Env)); got != want(h) {
				t.Fatalf("got %v for %s at %v, want %v", got, text, now, want(h))
			}
		}
	}
}

func TestSumsOfFractionsDoNotDrift(t *testing.T) {
	for _, parts := range []int{3, 6, 7, 10, 12, 60, 1000} {
		now := 0.0
		for i := 1; i <= 2000*parts; i++ {
			now = AsWritten(now + 1/float64(parts))
			if i%parts == 0 && now != float64(i/parts) {
				t.Fatalf("got %v after %d steps of 1/%d", now, i, parts)
			}
		}
	}
}

func TestBoundsHoldEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var now float64
	for _, text := range []string{
		"time % 24", "(3 - time) % -7", "time // 2.5 * -time", "100 / (time + 60)", "abs(time - 4) ^ 1.5", "(time - 9) ^ 2", "(time - 9) ^ 3",
		"sin(time / 3) - cos(time)", "min(time, 5, -time) + max(time, 2)", "floor(time / 24) % 7", "round(exp(time / 50))", "if(true, -time, 1)",
		"interp(time % 24, [0, 8, 9, 24], [1, 5, 0, 2])",
	} {
		term := onClock(t, text, &now)
		bounds, value := term.Bounds(), term.Number()
		for range 2000 {
			from := random.Float64()*100 - 50
			length := math.Pow(10, 2-4*random.Float64())
			r := bounds(new(Env), &Period{Time: Range{from, from + length}})
			now = from + length*random.Float64()
			if x := value(new(Env)); !r.holds(x) {
				t.Fatalf("%s is %v at %v, outside %v for %v to %v", text, x, now, r, from, from+length)
			}
		}
	}
}
