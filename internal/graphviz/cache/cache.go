// Package cache gives go-graphviz a safe folder for its compiled code.
//
// Left alone, the library uses TMPDIR/go-graphviz, and panics before main if that belongs to
// another user or holds a damaged file. So TMPDIR names the user's own cache while the library
// starts, and files that do not match their checksums are removed first.
//
// Go initialises packages in the order of their paths as their imports become ready. This package
// comes before the library only because it does not import path/filepath, which the library
// waits for. Add no import without running the tests of the parent package.
package cache

import (
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"strconv"

	"gnrun/internal/graphviz/startup"
)

func init() {
	if !startup.Held() {
		Enter()
	}
}

const (
	keyLength = 64 // of the name of a file of compiled code
	sealName  = ".sum"
	room      = 8 << 20 // more than the compiled code takes
)

var (
	home     string          // "" if there is no cache
	sound    map[string]bool // the files whose seals held
	previous string
	wasSet   bool
)

// variable is the one that os.TempDir reads first.
func variable() string {
	if runtime.GOOS == "windows" {
		return "TMP"
	}
	return "TMPDIR"
}

// Enter points the library at the user's cache, or at none if that cannot be used.
func Enter() {
	previous, wasSet = os.LookupEnv(variable())
	base, err := os.UserCacheDir()
	home, sound = base+"/gnrun", map[string]bool{}
	if err != nil || os.MkdirAll(home+"/go-graphviz", 0o700) != nil || !check() {
		Disable()
		return
	}
	os.Setenv(variable(), home)
}

// Disable points the library at a folder that cannot exist, so that it compiles afresh.
func Disable() {
	home = ""
	os.Setenv(variable(), os.DevNull)
}

// Leave restores the environment, and seals what the library has written.
func Leave() {
	if wasSet {
		os.Setenv(variable(), previous)
	} else {
		os.Unsetenv(variable())
	}
	for _, folder := range folders() {
		for _, file := range files(folder) {
			if !sound[file] {
				os.WriteFile(file+sealName, []byte(checksum(file)), 0o600) // without a seal, it is only compiled again
			}
		}
	}
}

// check removes damaged files, and reports whether the library could write new ones.
func check() bool {
	for _, folder := range folders() {
		for _, file := range files(folder) {
			if seal, _ := os.ReadFile(file + sealName); len(seal) > 0 && string(seal) == checksum(file) {
				sound[file] = true
			} else if os.RemoveAll(file) != nil {
				return false
			}
		}
		if !writable(folder, 0) {
			return false
		}
	}
	return len(sound) > 0 || writable(home+"/go-graphviz", room)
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

// files leaves out seals, and the files that another process is still writing.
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
