//go:build !amd64 || purego || !(unix || windows)

package vec

// Accelerated reports whether the processor has AVX2 and FMA, and this build may use them.
var Accelerated = false

type native struct{ scratch int }

func compile([]Instr, func(int) bool) *native { return nil }

func (*native) run(_, _ []Reg, _ int) uint32 { panic("vec: no native code in this build") }
