package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
)

// plants closes the loop on plants that differ from their models, with gnrun's policies and with NMPC.
func plants(b *bench) error {
	var listed map[string]any
	data, err := os.ReadFile(filepath.Join("testdata", "problems", "plants.json"))
	if err == nil {
		err = json.Unmarshal(data, &listed)
	}
	if err != nil {
		return err
	}
	optima, err := b.problems()
	if err != nil {
		return err
	}
	heading("Control of 20 plants that differ from the model; a decision is the median, through the pipe for gnrun",
		"Problem", "Controller", "Mean objective", "Of the way from replay to NMPC", "Worst excess", "Plants over 0.5%", "Decision", "Times as fast as NMPC")
	for _, o := range optima {
		if listed[o.Problem] != nil {
			b.closeLoops(o)
		}
	}
	return nil
}

func (b *bench) closeLoops(o optimum) {
	loop := func(controller string, flags ...string) run {
		r, err := b.script("closed_loop.py", append([]string{o.file, controller, b.built("gnrun")[0]}, flags...)...).once()
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench: no figure from a closed loop:", err)
		}
		return r
	}
	replay, nmpc := loop("replay"), loop("nmpc")
	row := func(name string, r run, way, speed string) {
		cells(o.Problem, name, fmt.Sprintf("%.5g", r.figure("objective")), way, show(math.Round(1e4*r.figure("worst_excess"))/100, "%"),
			show(r.figure("broken"), ""), show(1000*r.figure("decision_s"), "ms"), speed)
	}
	row("replay", replay, "", "")
	row("NMPC", nmpc, "", "")
	for _, file := range []string{"plain", "declared"} {
		for _, c := range []struct {
			name  string
			flags []string
		}{{file, nil}, {file + ", without the network", []string{"--set", "net.W2=false"}}} {
			r := loop(file, c.flags...)
			way := math.NaN() // where replay is ahead of NMPC, as it may be by breaking limits
			if lead := replay.figure("cost") - nmpc.figure("cost"); lead > 0 {
				way = 100 * (replay.figure("cost") - r.figure("cost")) / lead
			}
			speed := nmpc.figure("decision_s") / r.figure("decision_s")
			row(c.name, r, show(way, "%"), show(speed, "")+" ("+b.judge(atLeast(20), speed, "")+")")
		}
	}
}
