package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// heading starts a table. Rows are printed as they are measured.
func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	cells(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func cells(texts ...string) { fmt.Println("| " + strings.Join(texts, " | ") + " |") }

// show writes a number to three digits, and nothing for NaN.
func show(x float64, unit string) string {
	if math.IsNaN(x) {
		return ""
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64)
	return strings.TrimSpace(strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit)
}

// A target bounds a figure. The zero target asks nothing.
type target struct {
	bound float64
	upper bool
}

func atLeast(x float64) target { return target{x, false} }
func atMost(x float64) target  { return target{x, true} }

// judge words a target, and marks and counts a miss.
func (b *bench) judge(t target, x float64, unit string) string {
	if t.bound == 0 {
		return ""
	}
	text, missed := "≥ "+show(t.bound, unit), x < t.bound
	if t.upper {
		text, missed = "≤ "+show(t.bound, unit), x > t.bound
	}
	if missed {
		b.missed++
		text += " **missed**"
	}
	return text
}

func comparisons(title string) {
	heading(title, "Workload", "gnrun", "Beside", "Ratio", "Target", "Peak memory")
}

// A comparison is one row. Its target is for figure/other if it is beside something, and otherwise
// for the figure.
type comparison struct {
	workload      string
	figure, other float64
	unit, beside  string
	target        target
	of            run
	memory        target
}

func (b *bench) print(c comparison) {
	beside, ratio, goal := "", "", ""
	if c.beside == "" {
		goal = b.judge(c.target, c.figure, c.unit)
	} else {
		beside, ratio, goal = c.beside+": "+show(c.other, c.unit), show(c.figure/c.other, ""), b.judge(c.target, c.figure/c.other, "")
	}
	memory := ""
	if c.of.megabytes > 0 {
		memory = show(c.of.megabytes, "MB")
		if c.memory.bound > 0 {
			memory += " (" + b.judge(c.memory, c.of.megabytes, "MB") + ")"
		}
	}
	cells(c.workload, show(c.figure, c.unit), beside, ratio, goal, memory)
}
