package study_test

import (
	"context"
	"fmt"
	"log"

	"gnrun/gn"
	"gnrun/gn/netfile"
	"gnrun/gn/study"
	"gnrun/nets"
)

// Customers who bring 0.8 units of work in each unit of time keep c servers busy for 0.8/c of it.
func ExampleRun() {
	net, err := netfile.LoadFS(nets.Nets.FS(), nets.Nets.File("queue"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := study.Run(context.Background(), net, study.Plan{
		Run:   gn.RunOptions{Seed: 1, Warmup: 100},
		Sweep: []study.Axis{{Name: "servers", Values: []gn.Value{gn.Number(2), gn.Number(4)}}},
		Last:  10,
	})
	if err != nil {
		log.Fatal(err)
	}
	for i, setting := range result.Settings {
		busy, _ := result.Estimate(i, "utilisation")
		fmt.Printf("%v servers: %.2f\n", setting.Params[0].Value, busy.Mean)
	}
	// Output:
	// 2 servers: 0.40
	// 4 servers: 0.20
}
