package approx_test

import (
	"fmt"
	"log"
	"math"

	"gnrun/ndp/approx"
)

// A network learns a sine from 0 to 3, and a guard knows not to trust it at 9.
func Example() {
	var x, y []float64
	for i := range 61 {
		x, y = append(x, float64(i)/20), append(y, math.Sin(float64(i)/20))
	}
	model, err := approx.Network{}.Fit(approx.Samples{X: [][]float64{x}, Y: y}, approx.Options{})
	if err != nil {
		log.Fatal(err)
	}
	guard, err := approx.Density{}.Fit([][]float64{x})
	if err != nil {
		log.Fatal(err)
	}
	values := make([]float64, 2)
	model.Predict(values, [][]float64{{math.Pi / 6, math.Pi / 2}})
	fmt.Printf("%.3f\n", values)
	fmt.Println(guard.Outside([]float64{1.234}), guard.Outside([]float64{9}))
	// Output:
	// [0.500 1.000]
	// false true
}
