package ndp

import "gnrun/internal/expr"

// Value returns v as users write it: its label if it has one, and otherwise the number.
func (d *Domain) Value(v float64) expr.Value {
	if label, ok := d.Label(v); ok {
		return expr.Text(label)
	}
	return expr.Number(v)
}
