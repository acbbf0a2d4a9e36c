//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMegabytes returns a child's peak memory. Linux includes what the child shared with this program
// before exec, so this program must stay small, and does no heavy work itself.
func peakMegabytes(p *os.ProcessState) float64 {
	peak := float64(p.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}
