//go:build !purego && (unix || windows)

package vec

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Accelerated reports whether the processor has AVX2 and FMA, and this build may use them.
var Accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// native is machine code for eight lanes.
type native struct {
	entry     uintptr
	constants [][4]uint64
	scratch   int
}

// compile returns nil if the system gives no executable memory.
func compile(instrs []Instr, keep func(int) bool) *native {
	l := lower(instrs, keep)
	text, spills := encode(l)
	entry, release, err := executable(text)
	if err != nil {
		return nil
	}
	n := &native{entry: entry, constants: l.constants, scratch: (spills*groupBytes + regBytes - 1) / regBytes}
	runtime.AddCleanup(n, func(release func()) { release() }, release)
	return n
}

func (c *native) run(regs, scratch []Reg, n int) uint32 {
	mask := callGroups(c.entry, &regs[0], unsafe.SliceData(scratch[:c.scratch]), unsafe.SliceData(c.constants), n)
	runtime.KeepAlive(c)
	return mask & uint32(1<<uint64(n)-1)
}

//go:noescape
func callGroups(entry uintptr, regs, scratch *Reg, constants *[4]uint64, n int) uint32
