package netfile_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"gnrun/gn"
	"gnrun/gn/netfile"
)

func ExampleCompileFS() {
	files := fstest.MapFS{
		"orders.csv": {Data: []byte("Amount;At\n12,5;0\n30;2\n")},
		"till.gn.yaml": {Data: []byte(`
params: {tax: 0.1}
places:
  till: {merge: {paid: sum}}
  taxed: {set: {paid: amount * (1 + tax)}}
transitions:
  Tax: {matrix: {order: {taxed: true}}}
  Pay: {matrix: {taxed: {till: true}}}
tokens: [{place: order, from: orders.csv}]
report: {takings: till.paid}
`)},
	}
	program, err := netfile.CompileFS(files, "till.gn.yaml", gn.Options{}, "tax=0.2")
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Run(context.Background(), gn.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Report[0].Name, result.Report[0].Value)
	// Output: takings 51
}
