package expr

import (
	"strconv"
	"strings"
)

// maxText is the longest text, in bytes, that a function will build.
const maxText = 16 * MaxItems

func textFuncs() []*Func {
	return []*Func{
		pure("text(x, …)", func(args []Value) (Value, error) { return joined(args, "") }),
		onList("join(xs, separator?)", func(items, rest []Value) (Value, error) {
			if len(rest) == 0 {
				return joined(items, "")
			}
			return joined(items, plain(rest[0]))
		}),
		onText("number(s)", func(s []string) (Value, error) {
			x, err := strconv.ParseFloat(strings.TrimSpace(s[0]), 64)
			if err != nil {
				return Value{}, mismatch(Text(s[0]), "the digits of a number")
			}
			return Number(x), nil
		}),
		onText("upper(s)", func(s []string) (Value, error) { return Text(strings.ToUpper(s[0])), nil }),
		onText("lower(s)", func(s []string) (Value, error) { return Text(strings.ToLower(s[0])), nil }),
		onText("trim(s)", func(s []string) (Value, error) { return Text(strings.TrimSpace(s[0])), nil }),
		onText("starts_with(s, prefix)", func(s []string) (Value, error) { return Truth(strings.HasPrefix(s[0], s[1])), nil }),
		onText("ends_with(s, suffix)", func(s []string) (Value, error) { return Truth(strings.HasSuffix(s[0], s[1])), nil }),
		onText("split(s, separator)", func(s []string) (Value, error) {
			if strings.Count(s[0], s[1]) > MaxItems {
				return Value{}, errTooLarge
			}
			return List(texts(strings.Split(s[0], s[1]))...), nil
		}),
		onText("replace(s, old, new)", func(s []string) (Value, error) {
			if strings.Count(s[0], s[1])*len(s[2]) > maxText {
				return Value{}, errTooLarge
			}
			return Text(strings.ReplaceAll(s[0], s[1], s[2])), nil
		}),
	}
}

func onText(usage string, f func(s []string) (Value, error)) *Func {
	return pure(usage, func(args []Value) (Value, error) {
		s := make([]string, len(args))
		for i, v := range args {
			var ok bool
			s[i], ok = v.Text()
			if !ok {
				return Value{}, mismatch(v, "text")
			}
		}
		return f(s)
	})
}

// plain writes a value as text, without quotes.
func plain(v Value) string {
	if s, ok := v.Text(); ok {
		return s
	}
	return v.String()
}

func joined(items []Value, separator string) (Value, error) {
	var b strings.Builder
	for i, v := range items {
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(plain(v))
		if b.Len() > maxText {
			return Value{}, errTooLarge
		}
	}
	return Text(b.String()), nil
}

func texts(parts []string) []Value {
	items := make([]Value, len(parts))
	for i, s := range parts {
		items[i] = Text(s)
	}
	return items
}
