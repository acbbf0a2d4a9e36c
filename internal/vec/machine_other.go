//go:build !amd64 || purego

package vec

// Accelerated reports whether the AVX2 and FMA kernels are in use.
var Accelerated = false

func runThreaded(*thread, *Reg, int) uint32 { panic("vec: no kernels in this build") }

func threadCode([]Instr) []thread { return nil }
