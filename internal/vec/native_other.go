//go:build purego || !((amd64 && (unix || windows)) || (arm64 && (linux || (darwin && !ios) || windows)))

package vec

// Accelerated reports whether this processor and build can run machine code.
var Accelerated = false

type native struct{ scratch int }

func compile([]Instr, int, func(int) bool) *native { return nil }

func (*native) run(_, _ []Reg, _ int) uint32 { panic("vec: no native code in this build") }
