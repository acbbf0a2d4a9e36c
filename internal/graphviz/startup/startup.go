// Package startup can hold back the initialisation of go-graphviz, and run it later.
//
// The library offers no such choice, so this works on the records that the linker makes for the
// runtime: one for each package, with a state and its init functions. Their layout is private to
// Go, so it is relied on only with the releases that the tests have passed with. With any other,
// Hold does nothing and the library starts before main as usual.
package startup

import "unsafe"

// A task mirrors runtime.initTask. The addresses of count functions follow it in memory.
type task struct{ state, count uint32 }

// The states of a task. The runtime passes over one that is done.
const (
	waiting = 0
	done    = 2
)

var held bool

// Hold keeps the runtime from initialising the library, unless it has already begun to.
func Hold() {
	for _, t := range tasks() {
		if t.state != waiting || t.count == 0 {
			return
		}
	}
	for _, t := range tasks() {
		t.state, held = done, true
	}
}

// Held reports whether the library waits for Run.
func Held() bool { return held }

// Run initialises the library, and returns what that panicked with, if anything.
func Run() (failure any) {
	defer func() { failure = recover() }()
	for _, t := range tasks() {
		for i := range uintptr(t.count) {
			// A func value points at a word that holds the address of the code.
			word := unsafe.Add(unsafe.Pointer(t), unsafe.Sizeof(*t)+i*unsafe.Sizeof(i))
			(*(*func())(unsafe.Pointer(&word)))()
		}
	}
	return nil
}
