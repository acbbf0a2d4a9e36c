package expr

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

var errEmpty = errors.New("the list is empty")

// sequence returns the items of a list, or the letters of a text.
func sequence(v Value) ([]Value, error) {
	if items, ok := v.List(); ok {
		return items, nil
	}
	if text, ok := v.Text(); ok && len(text) <= MaxItems {
		return texts(strings.Split(text, "")), nil
	}
	return nil, mismatch(v, "a list")
}

func isSequence(v Value) bool { return v.Kind() == KindList || v.Kind() == KindText }

// onList defines a function whose first argument is a list. With "…", the items may be given one by one.
func onList(usage string, f func(items, rest []Value) (Value, error)) *Func {
	spread := strings.Contains(usage, "…")
	return pure(usage, func(args []Value) (Value, error) {
		if spread && (len(args) > 1 || args[0].Kind() != KindList) {
			return f(args, nil)
		}
		items, err := sequence(args[0])
		if err != nil {
			return Value{}, err
		}
		return f(items, args[1:])
	})
}

func summary(name string, least int, f func([]float64) float64) *Func {
	return onList(name+"(xs, …)", func(items, _ []Value) (Value, error) {
		xs, err := numbers(items)
		switch {
		case err != nil:
			return Value{}, err
		case len(xs) == 0 && least > 0:
			return Value{}, errEmpty
		case len(xs) < least:
			return Value{}, fmt.Errorf("got %d numbers, want at least %d", len(xs), least)
		}
		return Number(f(xs)), nil
	})
}

func listFuncs() []*Func {
	return []*Func{
		partial(pure("len(xs)", length)),
		summary("sum", 0, floats.Sum),
		summary("product", 0, floats.Prod),
		summary("mean", 1, func(xs []float64) float64 { return stat.Mean(xs, nil) }),
		summary("sd", 2, func(xs []float64) float64 { return stat.StdDev(xs, nil) }),
		summary("median", 1, func(xs []float64) float64 {
			slices.Sort(xs)
			return (xs[(len(xs)-1)/2] + xs[len(xs)/2]) / 2
		}),
		extreme("min", -1, math.Min), extreme("max", 1, math.Max),
		onList("argmin(xs)", func(items, _ []Value) (Value, error) { return position(best(items, -1)) }),
		onList("argmax(xs)", func(items, _ []Value) (Value, error) { return position(best(items, 1)) }),
		extremeBy("min_by", -1), extremeBy("max_by", 1),
		quantifier("any", true), quantifier("all", false),
		partial(pure("first(xs)", func(args []Value) (Value, error) { return pick(args[0], func(int) int { return 0 }) })),
		partial(pure("last(xs)", func(args []Value) (Value, error) { return pick(args[0], func(n int) int { return n - 1 }) })),
		onList("sort(xs, keys?)", sorted),
		onList("reverse(xs)", func(items, _ []Value) (Value, error) {
			items = slices.Clone(items)
			slices.Reverse(items)
			return List(items...), nil
		}),
		onList("unique(xs)", unique),
		onList("flatten(lists)", flatten),
		pure("find(xs, x)", func(args []Value) (Value, error) {
			xs, err := asList(args[0])
			if err != nil {
				return Value{}, err
			}
			return position(xs.position(args[1]), nil)
		}),
		partial(pure("put(xs, i, x)", put)),
		partial(pure("swap(xs, i, j)", swap)),
		pure("repeat(x, n)", func(args []Value) (Value, error) {
			n, err := whole(args[1])
			if err != nil || n < 0 || n > MaxItems {
				return Value{}, mismatch(args[1], fmt.Sprintf("a whole number from 0 to %d", MaxItems))
			}
			return List(slices.Repeat(args[:1], n)...), nil
		}),
		pure("contains(xs, x)", func(args []Value) (Value, error) {
			found, err := contains(args[0], args[1])
			return Truth(found), err
		}),
	}
}

func length(args []Value) (Value, error) {
	if v := args[0]; isSequence(v) || v.Kind() == KindRecord {
		return Number(float64(v.box.length())), nil
	}
	return Value{}, mismatch(args[0], "a list or text")
}

// asList is sequence for a function that leaves a large list in the form that it has.
func asList(v Value) (*box, error) {
	if v.Kind() == KindList {
		return v.box, nil
	}
	letters, err := sequence(v)
	return List(letters...).box, err
}

func put(args []Value) (Value, error) {
	if args[0].Kind() == KindRecord {
		name, ok := args[1].Text()
		if !ok {
			return Value{}, mismatch(args[1], "text as the name of a field")
		}
		return args[0].box.putField(name, args[2]), nil
	}
	xs, err := asList(args[0])
	if err != nil {
		return Value{}, err
	}
	i, err := index(xs, args[1])
	if err != nil {
		return Value{}, err
	}
	return xs.put(i, args[2]), nil
}

func swap(args []Value) (Value, error) {
	xs, err := asList(args[0])
	if err != nil {
		return Value{}, err
	}
	i, erri := index(xs, args[1])
	j, errj := index(xs, args[2])
	if err := errors.Join(erri, errj); err != nil {
		return Value{}, err
	}
	if xs.large != nil {
		return xs.put(i, xs.at(j)).box.put(j, xs.at(i)), nil
	}
	items := slices.Clone(xs.items)
	items[i], items[j] = items[j], items[i]
	return List(items...), nil
}

// contains looks for an item in a list, a part of a text, or the name of a field in a record.
func contains(within, x Value) (bool, error) {
	if within.Kind() == KindList {
		return within.box.position(x) >= 0, nil
	}
	part, ok := x.Text()
	switch {
	case within.Kind() != KindText && within.Kind() != KindRecord:
		return false, mismatch(within, "a list or text")
	case !ok:
		return false, mismatch(x, "text")
	case within.Kind() == KindText:
		return strings.Contains(within.box.flat().text, part), nil
	}
	_, ok = within.Field(part)
	return ok, nil
}

func position(i int, err error) (Value, error) { return Number(float64(i)), err }

// pick returns the item or letter whose position follows from the length.
func pick(xs Value, position func(n int) int) (Value, error) {
	if !isSequence(xs) {
		return Value{}, mismatch(xs, "a list")
	}
	n := xs.box.length()
	if n == 0 {
		return Value{}, errEmpty
	}
	return xs.box.at(position(n)), nil
}

func index(xs *box, v Value) (int, error) {
	i, err := whole(v)
	if err == nil && (i < 0 || i >= xs.size()) {
		err = fmt.Errorf("a list of %d has no item %d (items count from 0)", xs.size(), i)
	}
	return i, err
}

// best returns the position of the first least (direction -1) or greatest (1) item.
func best(items []Value, direction int) (int, error) {
	if len(items) == 0 {
		return 0, errEmpty
	}
	at := 0
	for i, v := range items {
		order, err := Order(v, items[at])
		if err != nil {
			return 0, err
		}
		if order == direction {
			at = i
		}
	}
	return at, nil
}

func extreme(name string, direction int, ofTwo func(x, y float64) float64) *Func {
	f := onList(name+"(xs, …)", func(items, _ []Value) (Value, error) {
		i, err := best(items, direction)
		if err != nil {
			return Value{}, err
		}
		return items[i], nil
	})
	f.Binary = ofTwo
	return f
}

// extremeBy defines a function that picks the record with the least or greatest value of a field.
func extremeBy(name string, direction int) *Func {
	return onList(name+"(records, field)", func(items, rest []Value) (Value, error) {
		keys := make([]Value, len(items))
		for i, v := range items {
			var ok bool
			keys[i], ok = v.Field(plain(rest[0]))
			if !ok {
				return Value{}, mismatch(v, "a record with the field "+rest[0].Short())
			}
		}
		i, err := best(keys, direction)
		if err != nil {
			return Value{}, err
		}
		return items[i], nil
	})
}

func quantifier(name string, decisive bool) *Func {
	return onList(name+"(truths, …)", func(items, _ []Value) (Value, error) {
		for _, v := range items {
			truth, ok := v.Truth()
			if !ok {
				return Value{}, mismatch(v, "a truth value")
			}
			if truth == decisive {
				return v, nil
			}
		}
		return Truth(!decisive), nil
	})
}

func sorted(items, rest []Value) (Value, error) {
	keys := items
	if len(rest) > 0 {
		var ok bool
		keys, ok = rest[0].List()
		if !ok || len(keys) != len(items) {
			return Value{}, mismatch(rest[0], fmt.Sprintf("a list of %d keys", len(items)))
		}
	}
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	var failed error
	slices.SortFunc(order, func(i, j int) int {
		o, err := Order(keys[i], keys[j])
		if err != nil {
			failed = err
		}
		if o == 0 {
			return i - j
		}
		return o
	})
	out := make([]Value, len(items))
	for i, from := range order {
		out[i] = items[from]
	}
	return List(out...), failed
}

func unique(items, _ []Value) (Value, error) {
	var out []Value
	seen := map[string]bool{}
	for _, v := range items {
		if key := v.Key(); !seen[key] {
			seen[key] = true
			out = append(out, v)
		}
	}
	return List(out...), nil
}

// Key returns a string that is the same for two values exactly if they are Equal.
func (v Value) Key() string {
	var parts []string
	switch v.Kind() {
	case KindText:
		return fmt.Sprintf("%q", v.box.flat().text)
	case KindOpaque:
		return fmt.Sprintf("%p", v.box)
	case KindList:
		for _, item := range v.box.flat().items {
			parts = append(parts, item.Key())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case KindRecord:
		for i, name := range v.names() {
			parts = append(parts, fmt.Sprintf("%q:%s", name, v.box.flat().items[i].Key()))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return v.String()
}

func flatten(lists, _ []Value) (Value, error) {
	var rest []Value // what follows the last large list
	out := List()
	for _, v := range lists {
		switch {
		case v.Kind() != KindList:
			rest = append(rest, v)
		case v.box.large == nil:
			rest = append(rest, v.box.items...)
		default:
			out, rest = Concat(Concat(out, List(rest...)), v), nil
		}
	}
	if out.box.large == nil {
		return List(rest...), nil
	}
	return Concat(out, List(rest...)), nil
}
