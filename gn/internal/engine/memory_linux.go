package engine

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path"
	"strings"
	"syscall"
)

// systemMemory returns how many bytes the machine, the process's control group and ulimit allow.
func systemMemory() int64 {
	limit := int64(math.MaxInt64)
	if kB, ok := readNumber("/proc/meminfo", "MemAvailable:"); ok {
		resident, _ := readNumber("/proc/self/status", "VmRSS:")
		limit = (kB + resident) << 10
	}
	files := []string{"/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory.max"}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(string(groups), "0::")
	for group = strings.TrimSpace(group); len(group) > 1; group = path.Dir(group) {
		files = append(files, path.Join("/sys/fs/cgroup", group, "memory.max"))
	}
	for _, file := range files {
		if most, ok := readNumber(file, ""); ok {
			limit = min(limit, most)
		}
	}
	// Go reserves address space that it never uses, which counts against these limits too.
	for resource, field := range map[int]string{syscall.RLIMIT_AS: "VmSize:", syscall.RLIMIT_DATA: "VmData:"} {
		var r syscall.Rlimit
		if syscall.Getrlimit(resource, &r) == nil && r.Cur < math.MaxInt64 {
			reserved, _ := readNumber("/proc/self/status", field)
			limit = min(limit, max(int64(r.Cur)-reserved<<10, 0)+heapSize("/memory/classes/total:bytes"))
		}
	}
	return limit
}

// readNumber reads the number that follows a label in a file.
func readNumber(file, label string) (n int64, ok bool) {
	data, _ := os.ReadFile(file)
	_, rest, _ := bytes.Cut(data, []byte(label))
	_, err := fmt.Sscan(string(rest), &n)
	return n, err == nil
}
