package transitions

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gnrun/gn"
)

// define makes a function from a signature such as "mdp.guess(model, value)", in which the last
// arguments are optional if they end in "?". The body reads the arguments in order, from the call.
func define(signature, doc string, body func(*call) (gn.Value, error)) gn.Func {
	name, rest, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	names := strings.Split(strings.ReplaceAll(rest, "?", ""), ", ")
	return gn.Func{
		Name: name, Doc: signature + ": " + doc, MinArgs: len(names) - strings.Count(rest, "?"), MaxArgs: len(names),
		Call: func(engine *gn.Call, args []gn.Value) (result gn.Value, err error) {
			defer func() {
				switch cause := recover().(type) {
				case nil:
				case badArgument:
					err = cause.error
				default:
					panic(cause)
				}
			}()
			return body(&call{Call: engine, ctx: engine.Context(), names: names, args: args})
		},
	}
}

// A call has the arguments that a function has yet to read.
type call struct {
	*gn.Call
	ctx   context.Context
	names []string
	args  []gn.Value
}

// A badArgument is the panic that leaves a function's body, and that define turns into its error.
// So a body needs no check after each argument.
type badArgument struct{ error }

// next converts the next argument, or ends the call with an error that says what it wants.
func next[T any](c *call, want string, convert func(gn.Value) (T, bool)) T {
	x, ok := convert(c.args[0])
	if !ok {
		panic(badArgument{fmt.Errorf("got %s for %s, want %s", c.args[0].Short(), c.names[0], want)})
	}
	c.names, c.args = c.names[1:], c.args[1:]
	return x
}

// optional reads the next argument if there is one.
func optional[T any](c *call, read func(*call) T, otherwise T) T {
	if len(c.args) == 0 {
		return otherwise
	}
	return read(c)
}

func (c *call) number() float64 { return next(c, "a number", gn.Value.Number) }
func (c *call) truth() bool     { return next(c, "true or false", gn.Value.Truth) }
func (c *call) text() string    { return next(c, "text", gn.Value.Text) }

// word reads any value as the name of a choice, since a net may write one as a value, such as none.
func (c *call) word() string {
	return next(c, "a name", func(v gn.Value) (string, bool) {
		if text, ok := v.Text(); ok {
			return text, true
		}
		return v.Short(), true
	})
}

func (c *call) whole() int {
	return next(c, "a whole number from 0", func(v gn.Value) (int, bool) {
		n, ok := v.Number()
		return int(n), ok && n == math.Trunc(n) && n >= 0 && n <= math.MaxInt32
	})
}

func (c *call) tolerance() float64 {
	return next(c, "a share from 0 to 1", func(v gn.Value) (float64, bool) {
		x, ok := v.Number()
		return x, ok && x >= 0 && x <= 1
	})
}

// oneOf gives the place of the next argument among some words.
func (c *call) oneOf(words ...string) int {
	return next(c, strings.Join(words, " or "), func(v gn.Value) (int, bool) {
		text, _ := v.Text()
		i := slices.Index(words, strings.ToLower(text))
		return i, i >= 0
	})
}

func opaque[T gn.Opaque](c *call, want string) T {
	return next(c, want, func(v gn.Value) (T, bool) {
		x, ok := v.Opaque().(T)
		return x, ok
	})
}

func (c *call) problem() *problemValue { return opaque[*problemValue](c, "a problem from ndp.problem") }

// seed draws the seed for a step.
func (c *call) seed() uint64 { return c.Rand().Uint64() }

// wrapped puts a step's result on a token, unless the step failed.
func wrapped(o gn.Opaque, err error) (gn.Value, error) {
	if err != nil {
		return gn.Value{}, err
	}
	return gn.Wrap(o), nil
}
