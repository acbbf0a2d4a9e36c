package transitions

import (
	"fmt"

	"gnrun/gn"
	"gnrun/ndp"
)

// A Method is a way of solving problems: a shipped net, with some of its parameters set.
type Method struct {
	Name, Doc string
	Net       string
	Params    map[string]gn.Value
}

// Methods lists the methods by name.
func Methods() []Method {
	return []Method{{"ndp", "neuro-dynamic programming, by the Z1–Z4 net", "ndp", nil}}
}

// MethodFor returns the method of that name, or the default one.
func MethodFor(name string, _ *ndp.Problem) (Method, error) {
	if name != "" && name != "ndp" {
		return Method{}, fmt.Errorf("unknown method %q", name)
	}
	return Methods()[0], nil
}

func mdpLibrary(*shelf) gn.Library { return gn.Library{} }
