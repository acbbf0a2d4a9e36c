package expr

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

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
		pure("len(xs)", length),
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
		onList("first(xs)", func(items, _ []Value) (Value, error) { return item(items, 0) }),
		onList("last(xs)", func(items, _ []Value) (Value, error) { return item(items, len(items)-1) }),
		onList("sort(xs, keys?)", sorted),
		onList("reverse(xs)", func(items, _ []Value) (Value, error) {
			items = slices.Clone(items)
			slices.Reverse(items)
			return List(items...), nil
		}),
		onList("unique(xs)", unique),
		onList("flatten(lists)", flatten),
		onList("find(xs, x)", func(items, rest []Value) (Value, error) {
			return position(slices.IndexFunc(items, rest[0].Equal), nil)
		}),
		onList("put(xs, i, x)", func(items, rest []Value) (Value, error) {
			i, err := index(items, rest[0])
			if err != nil {
				return Value{}, err
			}
			items = slices.Clone(items)
			items[i] = rest[1]
			return List(items...), nil
		}),
		onList("swap(xs, i, j)", func(items, rest []Value) (Value, error) {
			i, erri := index(items, rest[0])
			j, errj := index(items, rest[1])
			if err := errors.Join(erri, errj); err != nil {
				return Value{}, err
			}
			items = slices.Clone(items)
			items[i], items[j] = items[j], items[i]
			return List(items...), nil
		}),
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
	switch v := args[0]; v.Kind() {
	case KindText:
		return Number(float64(utf8.RuneCountInString(v.box.text))), nil
	case KindList, KindRecord:
		return Number(float64(len(v.box.items))), nil
	}
	return Value{}, mismatch(args[0], "a list or text")
}

// contains looks for an item in a list, a part of a text, or the name of a field in a record.
func contains(within, x Value) (bool, error) {
	if items, ok := within.List(); ok {
		return slices.ContainsFunc(items, x.Equal), nil
	}
	part, ok := x.Text()
	switch {
	case within.Kind() != KindText && within.Kind() != KindRecord:
		return false, mismatch(within, "a list or text")
	case !ok:
		return false, mismatch(x, "text")
	case within.Kind() == KindText:
		return strings.Contains(within.box.text, part), nil
	}
	_, ok = within.Field(part)
	return ok, nil
}

func position(i int, err error) (Value, error) { return Number(float64(i)), err }

func item(items []Value, i int) (Value, error) {
	if len(items) == 0 {
		return Value{}, errEmpty
	}
	return items[i], nil
}

func index(items []Value, v Value) (int, error) {
	i, err := whole(v)
	if err == nil && (i < 0 || i >= len(items)) {
		err = fmt.Errorf("a list of %d has no item %d (items count from 0)", len(items), i)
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
		return fmt.Sprintf("%q", v.box.text)
	case KindOpaque:
		return fmt.Sprintf("%p", v.box)
	case KindList:
		for _, item := range v.box.items {
			parts = append(parts, item.Key())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case KindRecord:
		for i, name := range v.names() {
			parts = append(parts, fmt.Sprintf("%q:%s", name, v.box.items[i].Key()))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return v.String()
}

func flatten(lists, _ []Value) (Value, error) {
	var out []Value
	for _, v := range lists {
		items, ok := v.List()
		if !ok {
			items = []Value{v}
		}
		out = append(out, items...)
	}
	return List(out...), nil
}
