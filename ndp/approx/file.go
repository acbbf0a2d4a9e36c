package approx

import (
	"encoding/json"
	"fmt"
)

// A saved model or guard is its exported fields, of which "kind" names the type.
type saved interface {
	// prepare reports whether the fields agree, and derives the unexported ones.
	prepare() bool
}

// LoadModel reads a model that encoding/json wrote.
func LoadModel(data []byte) (Model, error) {
	kinds := simpleModels()
	kinds["sum"] = new(sum)
	return load[Model]("approximator", data, kinds)
}

// simpleModels are those that hold no other model.
func simpleModels() map[string]saved {
	return map[string]saved{
		"linear":     new(polynomial),
		"neighbours": new(averager),
		"kernel":     new(averager),
		"rbf":        new(radial),
		"cmac":       new(tiles),
		"network":    new(network),
	}
}

// LoadGuard reads a guard that encoding/json wrote.
func LoadGuard(data []byte) (Guard, error) {
	return load[Guard]("guard", data, map[string]saved{
		"hull":    new(ellipsoid),
		"density": new(density),
	})
}

func load[T any](what string, data []byte, kinds map[string]saved) (T, error) {
	var none T
	var head struct {
		Kind string `json:"kind"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return none, fmt.Errorf("damaged %s: %w", what, err)
	}
	s, ok := kinds[head.Kind]
	if !ok {
		return none, fmt.Errorf("unknown kind of %s %q", what, head.Kind)
	}
	if err := json.Unmarshal(data, s); err != nil {
		return none, fmt.Errorf("damaged %s: %w", what, err)
	}
	if !s.prepare() {
		return none, fmt.Errorf("damaged %s: the numbers of the %s do not fit together", what, head.Kind)
	}
	return s.(T), nil
}

// fitted completes a model or guard that a fit has filled in.
func fitted[T any](s saved) (T, error) {
	if !s.prepare() {
		var none T
		return none, errTooLarge
	}
	return s.(T), nil
}
