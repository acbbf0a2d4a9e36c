package expr

import (
	"strconv"
	"strings"
)

// maxText is the longest text, in bytes, that a function will build.
const maxText = bytesPerItem * MaxItems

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
		affix("starts_with(s, prefix)", func(int, int) int { return 0 }, strings.HasPrefix),
		affix("ends_with(s, suffix)", func(all, part int) int { return max(all-part, 0) }, strings.HasSuffix),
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

// affix defines a test of one end of a text, which reads no more of a large one. start is where that end begins.
func affix(usage string, start func(all, part int) int, has func(s, part string) bool) *Func {
	f := onText(usage, func(s []string) (Value, error) { return Truth(has(s[0], s[1])), nil })
	whole := f.Call
	f.Call = func(c *Call, args []Value) (Value, error) {
		if s, part := args[0], args[1]; s.Kind() == KindText && part.Kind() == KindText && s.box.large != nil {
			from := start(s.box.length(), part.box.length())
			args = []Value{s.Slice(from, from+part.box.length()), part}
		}
		return whole(c, args)
	}
	return partial(f)
}

// plain writes a value as text, without quotes.
func plain(v Value) string {
	if s, ok := v.Text(); ok {
		return s
	}
	return v.String()
}

func joined(items []Value, separator string) (Value, error) {
	var rest strings.Builder // what follows the last large text
	var large *rope
	for i, v := range items {
		if i > 0 {
			rest.WriteString(separator)
		}
		if v.Kind() == KindText && v.box.large != nil {
			large = large.join(ropeOfText(rest.String())).join(v.box.rope())
			rest.Reset()
		} else {
			rest.WriteString(plain(v))
		}
		if rest.Len() > maxText || large != nil && large.weight+int64(rest.Len()) > maxText {
			return Value{}, errTooLarge
		}
	}
	if large == nil {
		return Text(rest.String()), nil
	}
	return fromRope(KindText, large.join(ropeOfText(rest.String()))), nil
}

func texts(parts []string) []Value {
	items := make([]Value, len(parts))
	for i, s := range parts {
		items[i] = Text(s)
	}
	return items
}
