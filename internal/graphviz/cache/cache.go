// Package cache gives go-graphviz a safe folder for its compiled code.
//
// Left alone, the library uses TMPDIR/go-graphviz, and panics before main if that belongs to
// another user or holds a damaged file. So TMPDIR names the user's own cache while the library
// starts, and files that do not match their checksums are removed first.
//
// This package must be initialised before the library. Go takes packages in the order of their
// paths, each as soon as its imports are done. The library waits for path/filepath, and this
// package does not. So add no import without running the tests of the parent package.
package cache

import (
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"strconv"
)

const (
	keyLength = 64 // of the name of a file of compiled code
	sumSuffix = ".sum"
	room      = 8 << 20 // more than the compiled code takes
)

var (
	home     string              // "" if there is no cache
	verified = map[string]bool{} // the files that match their checksums
	previous string              // the variable's own value
	wasSet   bool
)

// variable is the one that os.TempDir reads first.
func variable() string {
	if runtime.GOOS == "windows" {
		return "TMP"
	}
	return "TMPDIR"
}

// init points the library at the user's cache. If that cannot be used, it names a folder that
// cannot exist, so that the library compiles afresh.
func init() {
	previous, wasSet = os.LookupEnv(variable())
	base, err := os.UserCacheDir()
	home = base + "/gnrun"
	if err != nil || os.MkdirAll(home+"/go-graphviz", 0o700) != nil || !check() {
		home = ""
		os.Setenv(variable(), os.DevNull)
		return
	}
	os.Setenv(variable(), home)
}

// Leave restores the environment, and stores checksums of what the library has written.
// A failed write only means more work at the next start.
func Leave() {
	if wasSet {
		os.Setenv(variable(), previous)
	} else {
		os.Unsetenv(variable())
	}
	for _, folder := range folders() {
		for _, file := range files(folder) {
			if !verified[file] {
				os.WriteFile(file+sumSuffix, []byte(checksum(file)), 0o600)
				verified[file] = true
			}
		}
	}
	if home != "" && !holds(home+"/last-start", stamp()) {
		os.WriteFile(home+"/last-start", []byte(stamp()), 0o600)
	}
}

// check removes damaged files, and reports whether the library can use the cache.
func check() bool {
	for _, folder := range folders() {
		for _, file := range files(folder) {
			if holds(file+sumSuffix, checksum(file)) {
				verified[file] = true
			} else if os.RemoveAll(file) != nil {
				return false
			}
		}
		if !writable(folder, 0) {
			return false
		}
	}
	// The library panics if it has code to store and the disk is full. It has none if the last
	// start was like this one, which saves testing for room every time.
	return holds(home+"/last-start", stamp()) || writable(home+"/go-graphviz", room)
}

// stamp describes this start: the machine, the program and how many files the cache holds.
func stamp() string {
	host, _ := os.Hostname()
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return host + " " + strconv.FormatInt(info.Size(), 10) + " " + info.ModTime().UTC().String() + " " + strconv.Itoa(len(verified))
}

// holds reports whether a file has exactly this text, which must not be empty.
func holds(path, text string) bool {
	stored, _ := os.ReadFile(path)
	return text != "" && string(stored) == text
}

func writable(folder string, size int) bool {
	probe, err := os.CreateTemp(folder, "probe")
	if err != nil {
		return false
	}
	defer os.Remove(probe.Name())
	_, err = probe.Write(make([]byte, size))
	return probe.Close() == nil && err == nil
}

// folders lists the cache's folders, one for each version of the compiler.
func folders() (paths []string) {
	if home == "" {
		return nil
	}
	entries, _ := os.ReadDir(home + "/go-graphviz")
	for _, e := range entries {
		if e.IsDir() {
			paths = append(paths, home+"/go-graphviz/"+e.Name())
		}
	}
	return paths
}

// files lists the compiled code in a folder, but for what another process is still writing.
func files(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		if len(e.Name()) == keyLength {
			paths = append(paths, folder+"/"+e.Name())
		}
	}
	return paths
}

// checksum returns "" if the file cannot be read.
func checksum(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return strconv.FormatUint(uint64(sum.Sum32()), 16)
}
