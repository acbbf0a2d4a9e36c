//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMegabytes is never below this program's own size on Linux, which counts the moments before
// exec. So this program leaves all heavy work to others.
func peakMegabytes(p *os.ProcessState) float64 {
	peak := float64(p.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}
