//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// Accelerated reports whether the AVX2 and FMA kernels are in use.
var Accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func runThreaded(code *thread, regs *Reg, n int) uint32

func handlers() *[opCount]uintptr

func threadCode(instrs []Instr) []thread {
	const size = Width * 8
	table := handlers()
	code := make([]thread, 0, len(instrs)+1)
	for _, in := range instrs {
		code = append(code, thread{table[in.Op], uint32(in.A * size), uint32(in.B * size)})
	}
	return append(code, thread{handler: table[halt]})
}
