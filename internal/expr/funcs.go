package expr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
)

// A Func is an entry in the table of functions.
type Func struct {
	Name             string
	Usage            string // such as "clamp(x, lo, hi)"
	MinArgs, MaxArgs int    // MaxArgs < 0: no limit
	Draws            bool

	// Call serves any arguments, and must not keep the slice.
	// It is nil for `if`, and where one of the forms below is the whole function.
	Call func(c *Call, args []Value) (Value, error)

	Unary  func(x float64) float64    // the function of one number
	Binary func(x, y float64) float64 // of two; min and max fold it over more
	Law    *Law                       // a distribution

	partial bool // it reads or changes only a part of a large value
}

// CheckArity says what is wrong with a call that has n arguments.
func (f *Func) CheckArity(n int) error {
	want := fmt.Sprint(f.MinArgs)
	switch {
	case n >= f.MinArgs && (n <= f.MaxArgs || f.MaxArgs < 0):
		return nil
	case f.MaxArgs < 0:
		want += " or more"
	case f.MaxArgs > f.MinArgs:
		want += fmt.Sprintf(" to %d", f.MaxArgs)
	}
	if n == 1 {
		return fmt.Errorf("%s got 1 argument, want %s", f.Name, want)
	}
	return fmt.Errorf("%s got %d arguments, want %s", f.Name, n, want)
}

// Builtin returns the function of that name, or nil.
func Builtin(name string) *Func { return builtins()[name] }

// Builtins returns every function of the language, by name.
func Builtins() []*Func {
	return slices.SortedFunc(maps.Values(builtins()), func(a, b *Func) int { return strings.Compare(a.Name, b.Name) })
}

var builtins = sync.OnceValue(func() map[string]*Func {
	table := map[string]*Func{}
	for _, f := range slices.Concat(mathFuncs(), listFuncs(), textFuncs(), randomFuncs()) {
		table[f.Name] = f
	}
	return table
})

// define reads a function's name and arity from its usage, in which "x?" is optional and "…" is any more.
func define(usage string, call func(*Call, []Value) (Value, error)) *Func {
	name, params, _ := strings.Cut(usage, "(")
	f := &Func{Name: name, Usage: usage, Call: call, MaxArgs: strings.Count(params, ",") + 1}
	f.MinArgs = f.MaxArgs - strings.Count(params, "?")
	if strings.Contains(params, "…") {
		f.MinArgs, f.MaxArgs = f.MinArgs-1, -1
	}
	return f
}

func pure(usage string, call func(args []Value) (Value, error)) *Func {
	return define(usage, func(_ *Call, args []Value) (Value, error) { return call(args) })
}

func partial(f *Func) *Func {
	f.partial = true
	return f
}

func mathFuncs() []*Func {
	funcs := []*Func{
		define("if(condition, a, b)", nil),
		numeric("clamp(x, lo, hi)", func(x []float64) float64 { return min(max(x[0], x[1]), x[2]) }),
		partial(pure("interp(x, xs, ys)", interpolate)),
		withOption("round(x, digits?)", math.Round, func(x, digits float64) float64 {
			scale := math.Pow(10, math.Round(digits))
			if !finite(x * scale) {
				return x
			}
			return math.Round(x*scale) / scale
		}),
		withOption("log(x, base?)", math.Log, func(x, base float64) float64 { return math.Log2(x) / math.Log2(base) }),
	}
	for name, fn := range map[string]func(float64) float64{
		"abs": math.Abs, "sign": sign, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"exp": math.Exp, "ln": math.Log, "log10": math.Log10, "log2": math.Log2,
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "erf": math.Erf, "factorial": factorial,
	} {
		f := define(name+"(x)", nil)
		f.Unary = fn
		funcs = append(funcs, f)
	}
	for usage, fn := range map[string]func(x, y float64) float64{
		"pow(x, y)": math.Pow, "hypot(x, y)": math.Hypot, "atan2(y, x)": math.Atan2, "mod(x, y)": Mod, "gcd(a, b)": gcd,
	} {
		f := define(usage, nil)
		f.Binary = fn
		funcs = append(funcs, f)
	}
	return funcs
}

func numeric(usage string, f func(x []float64) float64) *Func {
	return pure(usage, func(args []Value) (Value, error) {
		xs, err := numbers(args)
		if err != nil {
			return Value{}, err
		}
		return Number(f(xs)), nil
	})
}

// withOption defines a function of one number that takes an optional second.
func withOption(usage string, one func(float64) float64, two func(x, y float64) float64) *Func {
	f := numeric(usage, func(x []float64) float64 {
		if len(x) == 1 {
			return one(x[0])
		}
		return two(x[0], x[1])
	})
	f.Unary, f.Binary = one, two
	return f
}

// interpolate is piecewise linear through the points (xs[i], ys[i]), and constant outside them.
func interpolate(args []Value) (Value, error) {
	x, ok := args[0].Number()
	if !ok {
		return Value{}, mismatch(args[0], "a number")
	}
	if args[1].Kind() != KindList || args[1].box.size() == 0 {
		return Value{}, mismatch(args[1], "a list of one or more numbers for xs")
	}
	xs, ys, n := args[1].box, args[2].box, args[1].box.size()
	var err error
	if xs.large == nil {
		err = checkRising(xs.items)
	} else {
		err = xs.rope().checkRising()
	}
	if err != nil {
		return Value{}, err
	}
	if args[2].Kind() != KindList || ys.size() != n {
		return Value{}, mismatch(args[2], fmt.Sprintf("a list of %d numbers, one for each of xs", n))
	}
	above := sort.Search(n, func(i int) bool { return xs.at(i).num > x })
	i, j := max(above-1, 0), min(above, n-1)
	x0, x1, y0, y1 := xs.at(i), xs.at(j), ys.at(i), ys.at(j)
	for _, y := range [...]Value{y0, y1} {
		if y.box != nil {
			return Value{}, mismatch(y, "a number in ys")
		}
	}
	if i == j {
		return y0, nil
	}
	return Number(y0.num + (x-x0.num)/(x1.num-x0.num)*(y1.num-y0.num)), nil
}

func checkRising(xs []Value) error {
	for i, x := range xs {
		if x.box != nil {
			return mismatch(x, "a number in xs")
		}
		if i > 0 && x.num <= xs[i-1].num {
			return fmt.Errorf("xs must rise, but %s follows %s", x.Short(), xs[i-1].Short())
		}
	}
	return nil
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func factorial(n float64) float64 {
	if n < 0 || n != math.Trunc(n) {
		return math.NaN()
	}
	product := 1.0
	for k := 2.0; k <= n && finite(product); k++ {
		product *= k
	}
	return product
}

func gcd(a, b float64) float64 {
	if a != math.Trunc(a) || b != math.Trunc(b) || !finite(a+b) {
		return math.NaN()
	}
	for b != 0 {
		a, b = b, Mod(a, b)
	}
	return math.Abs(a)
}

func mismatch(v Value, want string) error {
	return fmt.Errorf("got %s (%s), want %s", v.Kind(), v.Short(), want)
}

func numbers(items []Value) ([]float64, error) {
	xs := make([]float64, len(items))
	for i, v := range items {
		if v.box != nil {
			return nil, mismatch(v, "a number")
		}
		xs[i] = v.num
	}
	return xs, nil
}

func whole(v Value) (int, error) {
	if v.box != nil || v.num != math.Trunc(v.num) {
		return 0, mismatch(v, "a whole number")
	}
	return int(max(min(v.num, math.MaxInt32), math.MinInt32)), nil
}
