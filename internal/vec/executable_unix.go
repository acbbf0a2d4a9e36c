//go:build !purego && ((amd64 && unix) || (arm64 && (linux || (darwin && !ios))))

package vec

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// executable copies machine code to memory of its own, which is never writable and executable at once.
// That is also why macOS does not ask for MAP_JIT.
func executable(text []byte) (entry uintptr, release func(), err error) {
	memory, err := unix.Mmap(-1, 0, len(text), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return 0, nil, err
	}
	release = func() { _ = unix.Munmap(memory) }
	copy(memory, text)
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		release()
		return 0, nil, err
	}
	entry = uintptr(unsafe.Pointer(&memory[0]))
	syncCaches(entry, entry+uintptr(len(text)))
	return entry, release, nil
}
