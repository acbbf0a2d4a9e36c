//go:build !unix

package main

import (
	"math"
	"os"
)

// peakMegabytes is not known here once a process has ended.
func peakMegabytes(*os.ProcessState) float64 { return math.NaN() }
