//go:build !linux

package engine

import "math"

// systemMemory knows no limit here, so only GOMEMLIMIT and the run's options set one.
func systemMemory() int64 { return math.MaxInt64 }
