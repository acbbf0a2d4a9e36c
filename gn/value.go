package gn

import "gnrun/internal/expr"

type (
	// A Value is a number, truth value, text, list, record or opaque Go value. It never changes.
	// Its methods Number, Truth, Text, List, Numbers, Fields, Field and Opaque look inside;
	// String, Short and MarshalJSON write it; Equal compares.
	Value = expr.Value

	// A Field is a Name and a Value: a characteristic, or part of a record.
	Field = expr.Field

	// An Opaque is a Go value carried by a token. It has one method, Describe() string,
	// and must not change once wrapped.
	Opaque = expr.Opaque
)

// A Saver is an Opaque that a snapshot can hold. Library.Loaders has the way back, under kind.
type Saver interface {
	Opaque
	Save() (kind string, data []byte, err error)
}

// Absent marks an empty cell of a Table: the token does not get that characteristic.
var Absent = expr.Missing

// Number makes a number.
func Number(x float64) Value { return expr.Number(x) }

// Truth makes a truth value.
func Truth(b bool) Value { return expr.Truth(b) }

// Text makes a text value.
func Text(s string) Value { return expr.Text(s) }

// List makes a list, which then owns items.
func List(items ...Value) Value { return expr.List(items...) }

// Numbers makes a list of numbers.
func Numbers(xs []float64) Value { return expr.Numbers(xs) }

// Record makes a record whose fields keep their order.
func Record(fields ...Field) Value { return expr.Record(fields...) }

// Wrap makes an opaque value.
func Wrap(o Opaque) Value { return expr.Wrap(o) }
