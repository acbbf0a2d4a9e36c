package gn

import (
	"fmt"

	"gnrun/internal/expr"
)

// A Call is handed to a Go function. Its method Context returns the run's context, and Rand
// the calling expression's own random stream.
type Call = expr.Call

// A Func is a Go function that a net's expressions may call. Its result must depend only on its
// arguments and on c.Rand(), as the engine reuses results. It must not keep the slice args.
// If it returns the error of a cancelled context, the run ends as Interrupted, before that step.
type Func struct {
	Name             string // may have one dot, as in ndp.fit
	Doc              string
	MinArgs, MaxArgs int // MaxArgs < 0: no limit
	Call             func(c *Call, args []Value) (Value, error)
}

// A Library is what Go adds to a net: functions, and the way back from each kind of Saver.
type Library struct {
	Funcs   []Func
	Loaders map[string]func(data []byte) (Value, error)
}

// compiled returns the function as expressions see it, with a panic turned into an error.
func (f Func) compiled() *expr.Func {
	return &expr.Func{
		Name: f.Name, Usage: f.Doc, MinArgs: f.MinArgs, MaxArgs: f.MaxArgs, Draws: true,
		Call: func(c *Call, args []Value) (v Value, err error) {
			defer func() {
				if r := recover(); r != nil {
					err = fmt.Errorf("the Go function panicked: %v", r)
				}
			}()
			return f.Call(c, args)
		},
	}
}
