//go:build !purego && (amd64 || arm64)

package vec

import "golang.org/x/sys/windows"

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// executable copies machine code to memory of its own, which is never writable and executable at once.
func executable(text []byte) (entry uintptr, release func(), err error) {
	size := uintptr(len(text))
	entry, err = windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return 0, nil, err
	}
	release = func() { _ = windows.VirtualFree(entry, 0, windows.MEM_RELEASE) }
	var before uint32
	if err = windows.WriteProcessMemory(windows.CurrentProcess(), entry, &text[0], size, nil); err == nil {
		err = windows.VirtualProtect(entry, size, windows.PAGE_EXECUTE_READ, &before)
	}
	if err == nil {
		if flushed, _, failure := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), entry, size); flushed == 0 {
			err = failure
		}
	}
	if err != nil {
		release()
		return 0, nil, err
	}
	return entry, release, nil
}
