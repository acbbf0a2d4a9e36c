package chart

import "gnrun/internal/expr"

// An Offer is the charts that a Go value can draw of itself. It costs nothing until a page or a plot
// asks, and a page asks once, at the step in which it first meets the value.
type Offer struct {
	Draw func(Memory) []Chart
}

// A Memory lasts as long as one page. In it a drawing leaves what later ones need, such as a curve
// that grows. Its keys are the drawer's own.
type Memory map[any]any

// Offered returns the offer of a Go value that has the method Offer, or nil.
func Offered(v expr.Value) *Offer {
	if value, ok := v.Opaque().(interface{ Offer() *Offer }); ok {
		return value.Offer()
	}
	return nil
}
