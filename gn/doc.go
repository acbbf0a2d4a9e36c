// Package gn runs generalized nets: Petri-style nets whose tokens carry data, and whose transitions
// route them through matrices of predicates. docs/net-files.md says what a net means.
//
// Describe a [Net] in Go, or read one with package netfile. [Compile] checks it and resolves its
// names, with any Go functions in a [Library]. The [Program] that it returns can be run any number
// of times, at once if need be: to the end with [Program.Run], or by [Run.Step]. An observer sees
// each [Step], and [Run.Snapshot] saves a run for [Program.Resume].
//
// # How a step is taken
//
// A step has four phases. Transitions decide where their tokens go (fire.go, quick.go, join.go). The arriving
// tokens are united and given their characteristics (settle.go). Only then does the marking change,
// so the first two phases read it as it stood. Last, entries bring new tokens (enter.go).
//
// The cost of a step follows the tokens that move. Every evaluation notes what it looked at
// (depend.go). A transition, entry or stop condition with nothing to do sleeps until one of those
// things changes (schedule.go), and a token that stays joins a class of tokens refused by the same
// cells, which is passed over whole (waiting.go). Steps in which everything sleeps are skipped.
// [RunOptions.EveryStep] turns all of that off, and tests hold the two ways to the same results.
package gn
