//go:build !purego && (linux || (darwin && !ios))

package vec

import "runtime"

// syncCaches makes new code visible to instruction fetch, which on arm64 does not see the data cache.
func syncCaches(start, end uintptr) {
	// macOS does not let programs read the cache type. Its sys_icache_invalidate
	// cleans no data, and invalidates lines of 64 bytes.
	dataLine, codeLine := uintptr(0), uintptr(64)
	if runtime.GOOS != "darwin" {
		const noCleaning, noInvalidating = 1 << 28, 1 << 29
		ctr := cacheType()
		dataLine, codeLine = 4<<(ctr>>16&15), 4<<(ctr&15)
		if ctr&noCleaning != 0 {
			dataLine = 0
		}
		if ctr&noInvalidating != 0 {
			codeLine = 0
		}
	}
	syncLines(start, end, dataLine, codeLine)
}

// cacheType reads the register CTR_EL0.
func cacheType() uint64

// syncLines cleans the data cache and invalidates the instruction cache, from the start of a page.
// It passes over a cache whose line is 0.
func syncLines(start, end, dataLine, codeLine uintptr)
