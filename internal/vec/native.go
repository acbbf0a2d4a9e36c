//go:build !purego && ((amd64 && (unix || windows)) || (arm64 && (linux || (darwin && !ios) || windows)))

package vec

import (
	"runtime"
	"unsafe"
)

// Accelerated reports whether this processor and build can run machine code.
var Accelerated = hasVectors

// native is machine code for one group of lanes.
type native struct {
	entry     uintptr
	constants [][4]uint64
	scratch   int
}

// maxRegisters keeps every address within 31 bits, those of spills and constants too.
const maxRegisters = 1 << 22

// compile returns nil if the code is too large, or the system gives no executable memory.
func compile(instrs []Instr, registers int, keep func(int) bool) *native {
	if max(registers, len(instrs)) > maxRegisters {
		return nil
	}
	l := lower(instrs, registers, keep)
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

// callGroups calls the code for each group of lanes, and returns the mask of register 0.
//
//go:noescape
func callGroups(entry uintptr, regs, scratch *Reg, constants *[4]uint64, n int) uint32
