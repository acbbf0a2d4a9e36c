package expr

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func evalWith(t testing.TB, text string, names Constants) Value {
	t.Helper()
	v, err := names.Eval(Source{Text: text}, "a test")
	if err != nil {
		t.Errorf("%s: %v", text, err)
	}
	return v
}

func (r *rope) check(t *testing.T) {
	if r == nil || r.leaf != nil {
		return
	}
	if d := r.left.height - r.right.height; d < -1 || d > 1 {
		t.Fatalf("a rope has children of heights %d and %d", r.left.height, r.right.height)
	}
	r.left.check(t)
	r.right.check(t)
}

// Any earlier version may be changed again, and all must stay as they were made.
func TestListsMatchSlices(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		item := func() Value {
			return [...]Value{Number(float64(r.IntN(500))), Text(strings.Repeat("a", r.IntN(40))), List(List())}[max(r.IntN(30)-27, 0)]
		}
		plain := [][]Value{make([]Value, 1+r.IntN(600))}
		lists := []Value{List(slices.Clone(plain[0])...)}
		for range 300 {
			k, other := max(r.IntN(len(lists)), r.IntN(len(lists))), r.IntN(len(lists))
			xs, x := slices.Clone(plain[k]), item()
			i, j := r.IntN(len(xs)), r.IntN(len(xs))
			names := Constants{"xs": lists[k], "ys": lists[other], "i": Number(float64(i)), "j": Number(float64(j)), "x": x}
			var text string
			switch r.IntN(8) {
			case 0:
				text, xs[i] = "put(xs, i, x)", x
			case 1:
				text, xs[i], xs[j] = "swap(xs, i, j)", xs[j], xs[i]
			case 2:
				text, xs = "xs + [x]", append(xs, x)
			case 3:
				text, xs = "xs[:i] + [x] + xs[i:]", slices.Insert(xs, i, x)
			case 4:
				text, xs = "[x] + xs[i:j]", append([]Value{x}, xs[i:max(i, j)]...)
			case 5:
				text, xs = "flatten([x, xs[1:], [x], ys[:400]])", slices.Concat(xs[1:], []Value{x}, plain[other][:min(400, len(plain[other]))])
				if inner, isList := x.List(); isList {
					xs = slices.Concat(inner, xs)
				} else {
					xs = slices.Insert(xs, 0, x)
				}
			default:
				text, xs = "xs[:2000] + ys", append(xs[:min(2000, len(xs))], plain[other]...)
			}
			v := evalWith(t, text, names)
			names["v"], names["i"] = v, Number(float64(i%len(xs)))
			want := List(Number(float64(len(xs))), xs[0], xs[len(xs)-1], xs[i%len(xs)], Number(float64(slices.IndexFunc(xs, x.Equal))))
			if got := evalWith(t, "[len(v), first(v), last(v), v[i], find(v, x)]", names); !got.Equal(want) {
				t.Fatalf("after %s: got %v, want %v", text, got, want)
			}
			v.box.madeRope().check(t)
			lists, plain = append(lists, v), append(plain, xs)
		}
		for k, v := range lists {
			got, _ := v.List()
			if want := List(plain[k]...).box; !slices.EqualFunc(got, plain[k], Value.Equal) || v.box.weight != want.weight || v.box.depth != want.depth {
				t.Fatalf("seed %d: version %d differs from its model", seed, k)
			}
		}
	}
}

func TestTextsMatchRunes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	plain := [][]rune{[]rune(strings.Repeat("aж€😀", 300))}
	texts := []Value{Text(string(plain[0]))}
	for range 2000 {
		k, other := r.IntN(len(texts)), r.IntN(len(texts))
		s, u := plain[k], plain[other]
		i, j := r.IntN(len(s)), r.IntN(len(u))
		names := Constants{"s": texts[k], "u": texts[other], "i": Number(float64(i)), "j": Number(float64(j))}
		want := slices.Concat(s[:i], u[j:j+1], []rune("7"), u[j:])
		names["v"] = evalWith(t, [...]string{"s[:i] + u[j] + '7' + u[j:]", "text(s[:i], u[j:j+1], 7, u[j:99999])"}[r.IntN(2)], names)
		text := fmt.Sprintf("len(v) == %d and last(v) == last(u) and starts_with(v, s[:i]) and ends_with(v, u[j:]) and not starts_with(v, v + 'a')", len(want))
		if evalWith(t, text, names) != Truth(true) {
			t.Fatalf("%s does not hold", text)
		}
		texts, plain = append(texts, names["v"]), append(plain, want)
	}
	for k, v := range texts {
		if got, _ := v.Text(); got != string(plain[k]) || !v.Equal(Text(got)) {
			t.Fatalf("version %d differs from its model", k)
		}
	}
}

func TestRecordsMatchFields(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	plain, records := [][]Field{nil}, []Value{Record()}
	for n := range 1500 {
		k := max(len(records)-1-r.IntN(3), 0)
		f := Field{fmt.Sprint("k", r.IntN(400)), Number(float64(n))}
		fields := slices.Clone(plain[k])
		i := slices.IndexFunc(fields, func(g Field) bool { return g.Name == f.Name })
		names := Constants{"r": records[k], "name": Text(f.Name), "x": f.Value}
		if evalWith(t, "name in r", names) != Truth(i >= 0) || i >= 0 && evalWith(t, "r[name]", names) != fields[i].Value {
			t.Fatalf("version %d is wrong about %s", k, f.Name)
		}
		if i >= 0 {
			fields[i] = f
		} else {
			fields = append(fields, f)
		}
		records, plain = append(records, evalWith(t, "put(r, name, x)", names)), append(plain, fields)
	}
	for k, v := range records {
		if got, _ := v.Fields(); !slices.Equal(got, plain[k]) || !v.Equal(Record(plain[k]...)) {
			t.Fatalf("version %d differs from its model", k)
		}
	}
}

// The runs of a study share their parameters, each of which gains its second form when first needed.
func TestLargeValuesAreSharedSafely(t *testing.T) {
	names := Constants{"flat": evalWith(t, "1..1000", nil), "s": Text(strings.Repeat("ab", 1000)), "r": Record()}
	names["changed"] = evalWith(t, "put(1..1000, 0, 0)", nil)
	for i := range 300 {
		names["r"] = evalWith(t, fmt.Sprintf("put(r, 'k%d', %[1]d)", i), names)
	}
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			text := fmt.Sprintf("sum(flat + [%d]) - sum(changed) + len(s[1:]) + put(r, 'new', 1).k7 + interp(2.5, changed, flat) + len(text(r)[:1])", i)
			if got := evalWith(t, text, names); got != Number(float64(i)+1+1999+7+2.5+1) {
				t.Errorf("got %v", got)
			}
		})
	}
	wg.Wait()
}

// A copy of the value, or a flat form of it, would take over 100 kB.
func TestAChangeCopiesLittle(t *testing.T) {
	names := Constants{"xs": evalWith(t, "1..100000", nil), "s": Text(strings.Repeat("ж", 100000))}
	fields := make([]Field, 20000)
	for i := range fields {
		fields[i].Name = fmt.Sprint("k", i)
	}
	names["r"] = Record(fields...)
	for _, text := range []string{
		"put(xs, 500, 0)[7]", "last(xs + [1])", "first([1] + xs)", "len(xs[1:])", "xs[:len(xs) - 1] == []", "swap(xs, 0, 99999)",
		"xs[:500] + xs[501:]", "flatten([xs, [1]])", "1 in xs + [1]", "len(s + 'a')", "s[1:][70000]", "text(s, 1) != ''",
		"starts_with(s[1:], 'ж')", "put(r, 'new', 1).k5", "'k1' in put(r, 'k9', 1)",
	} {
		evalWith(t, text, names)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		evalWith(t, text, names)
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 30_000 {
			t.Errorf("%s allocates %d bytes", text, bytes)
		}
	}
	if got := evalWith(t, "sum(len(xs) for x in xs)", names); got != Number(1e10) {
		t.Errorf("got %v", got)
	}
}

func TestInterpOnAGrowingTable(t *testing.T) {
	xs := List(Number(0))
	for i := 1.0; i < 400; i++ {
		xs = Concat(xs, List(Number(i)))
		if got, err := interpolate([]Value{Number(i / 2), xs, xs}); err != nil || got != Number(i/2) {
			t.Fatalf("got %v and %v, want %v", got, err, i/2)
		}
	}
	if xs.box.large.flat.Load() != nil {
		t.Error("interp copied the whole table")
	}
	for i := 1; i < 400; i++ {
		if _, err := interpolate([]Value{Number(0), xs.box.put(i, Number(float64(i-1))), xs}); err == nil {
			t.Fatalf("item %d does not rise, and passed", i)
		}
	}
}

func TestInterp(t *testing.T) {
	const points = ", [0, 2, 6], [10, 20, 0])"
	for text, want := range map[string]string{
		"interp(-1" + points: "10", "interp(0" + points: "10", "interp(0.5" + points: "12.5", "interp(2" + points: "20",
		"interp(5" + points: "5", "interp(6" + points: "0", "interp(9" + points: "0", "interp(3, [1], [4])": "4",
		"interp(1, [0, 2, 2], [1, 2, 3])": "2 follows 2", "interp(1, [0, 2], [1])": "a list of 2 numbers", "interp(1, [], [])": "one or more",
		"interp(1, [0, 'a'], [1, 2])": "a number in xs", "interp(1, [0, 2], [1, true])": "a number in ys", "interp([1], [0], [1])": "want a number",
	} {
		if got, err := eval(text); err == nil && got.String() != want || err != nil && (len(want) < 5 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
}
