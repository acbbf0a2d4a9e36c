// Package gn runs generalized nets: Petri-style nets whose tokens carry data, and whose transitions
// route them through matrices of predicates. docs/net-files.md says what a net means.
//
// Describe a [Net] in Go, or read one with package netfile. [Compile] checks it and resolves its
// names, with any Go functions in a [Library]. The [Program] that it returns can be run any number
// of times, at once if need be: to the end with [Program.Run], or by [Run.Step]. An observer sees
// each [Step], and [Run.Snapshot] saves a run for [Program.Resume].
//
// The work is done under gn/internal. To learn how a step is taken, read package reference there
// first. Types that are aliases list their fields and methods here; for the full declaration of
// one, ask go doc for its target, as in go doc netdef.Place.
package gn
