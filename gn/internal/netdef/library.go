package netdef

import "gnrun/internal/expr"

// A Func is a Go function that a net's expressions may call. gn.Func gives the rules for one.
type Func struct {
	Name             string // may have one dot, as in ndp.fit
	Doc              string
	MinArgs, MaxArgs int // MaxArgs < 0: no limit
	Call             func(c *expr.Call, args []expr.Value) (expr.Value, error)
}

// A Library is what Go adds to a net: functions, and the way back from each kind of Saver.
type Library struct {
	Funcs   []Func
	Loaders map[string]func(data []byte) (expr.Value, error)
}

// A Saver is an Opaque that a snapshot can hold. Library.Loaders has the way back, under kind.
type Saver interface {
	expr.Opaque
	Save() (kind string, data []byte, err error)
}
