//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// Accelerated reports whether the AVX2 and FMA kernels are in use.
var Accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA
