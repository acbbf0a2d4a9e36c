package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

const movesUnit = "M moves/s"

// runNet times a net for some steps.
func (b *bench) runNet(text string, steps int, flags ...string) (run, error) {
	path, err := b.write("workload.gn.yaml", text)
	if err != nil {
		return run{}, err
	}
	return b.time(b.built("gnrun", append([]string{"run", path, "--steps", strconv.Itoa(steps)}, flags...)...))
}

// moveRate runs a workload for about so many moves, and returns millions of moves a second.
func (b *bench) moveRate(w workload, moves int, flags ...string) (float64, run, error) {
	r, err := b.runNet(w.net.String(), b.size(moves/w.perStep), append(flags, "--json")...)
	return r.figure("moves") / r.seconds / 1e6, r, err
}

func engine(b *bench) error {
	loop, err := b.time(b.built("loop"))
	if err != nil {
		return err
	}
	limit, err := strconv.ParseFloat(string(bytes.TrimSpace(loop.stdout)), 64)
	if err != nil {
		return err
	}
	comparisons("The engine beside its peers")
	var ringRate float64
	for _, c := range []struct {
		workload
		peer  string
		share float64
	}{
		{workload{"Ring: 100 transitions, 50 tokens", plainRing(), 50}, "ring", 1.0 / 8},
		{workload{"Sparse: 10,000 transitions, 1 token", ring(10_000, 1, "", "", ""), 1}, "sparse", 1.0 / 16},
	} {
		rate, r, err := b.moveRate(c.workload, 50_000_000)
		if err != nil {
			return err
		}
		if c.peer == "ring" {
			ringRate = rate
		}
		b.print(comparison{workload: c.name, figure: rate, unit: movesUnit, beside: "direct Go ring", other: limit / 1e6, target: atLeast(c.share), of: r})
		b.print(comparison{figure: rate, unit: movesUnit, beside: "SimPy, without set-up", other: b.peer("simpy_nets.py", c.peer).figure("rate") / 1e6})
	}
	customers := b.size(10_000_000)
	r, err := b.runNet(queue(customers), 1e18)
	if err != nil {
		return err
	}
	b.print(comparison{workload: "Queue: M/M/1, " + show(float64(customers)/1e6, "M customers"), figure: float64(customers) / r.seconds / 1e6, unit: "M customers/s",
		beside: "SimPy, without set-up", other: b.peer("simpy_nets.py", "queue").figure("rate") / 1e6, target: atLeast(20), of: r, memory: atMost(100)})

	r, err = b.runNet(resourceQueue(customers), 1e18)
	if err != nil {
		return err
	}
	b.print(comparison{workload: "The same with a resource and `mean_stay`", figure: float64(customers) / r.seconds / 1e6, unit: "M customers/s",
		beside: "SimPy, without set-up", other: b.peer("simpy_nets.py", "waits").figure("rate") / 1e6, target: atLeast(30), of: r, memory: atMost(100)})

	comparisons("The cost of a move")
	for _, w := range variations() {
		rate, r, err := b.moveRate(w, 20_000_000)
		if err != nil {
			return err
		}
		b.print(comparison{workload: w.name, figure: 1e3 / rate, unit: "ns", beside: "ring", other: 1e3 / ringRate, target: atMost(5), of: r})
	}
	if err := b.waiting(ringRate); err != nil {
		return err
	}
	return b.sizes()
}

// waiting times a ring beside a crowd. The time to make and print the crowd is taken off.
func (b *bench) waiting(ringRate float64) error {
	n, steps := b.size(1_000_000), b.size(1_000_000)
	comparisons("A ring's move, beside " + show(float64(n)/1e6, "M tokens") + " that wait on")
	for _, w := range crowds(n) {
		short, err := b.runNet(w.net.String(), 10)
		if err != nil {
			return err
		}
		long, err := b.runNet(w.net.String(), 10+steps)
		if err != nil {
			return err
		}
		b.print(comparison{workload: w.name, figure: 1e9 * (long.seconds - short.seconds) / float64(steps*w.perStep), unit: "ns",
			beside: "ring alone", other: 1e3 / ringRate, target: atMost(1.25), of: long})
	}
	return nil
}

func (b *bench) sizes() error {
	comparisons("Size and output")
	transitions := b.size(100_000)
	r, err := b.runNet(ring(transitions, 1, "", "", "").String(), 1)
	if err != nil {
		return err
	}
	b.print(comparison{workload: fmt.Sprintf("Load %d transitions", transitions), figure: r.seconds, unit: "s", target: atMost(5), of: r})

	tokens := b.size(1_000_000)
	var peaks [2]run
	for i, n := range []int{tokens, 3 * tokens} {
		peaks[i], err = b.runNet(crowds(n)[2].net.String(), 10)
		if err != nil {
			return err
		}
	}
	b.print(comparison{workload: "One more token with three numbers", figure: 1e6 * (peaks[1].megabytes - peaks[0].megabytes) / float64(2*tokens),
		unit: "bytes", target: atMost(150), of: peaks[1]})

	for _, name := range []string{"events.jsonl", "events.csv"} {
		path := filepath.Join(b.dir, name)
		rate, r, err := b.moveRate(workload{net: plainRing(), perStep: 50}, 3_000_000, "--events", path)
		if err != nil {
			return err
		}
		events, err := countLines(path)
		if err != nil {
			return err
		}
		b.print(comparison{workload: "Ring with `--events " + name + "`, at " + show(rate, movesUnit),
			figure: float64(events) / r.seconds / 1e6, unit: "M events/s", target: atLeast(1), of: r})
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// countLines counts the events in a log. A move is several in JSON lines, and one in CSV.
func countLines(path string) (n int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		n++
	}
	return n - 1, lines.Err() // less the header
}
