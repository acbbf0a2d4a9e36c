// Package sampled holds the steps of the methods that solve a problem from samples of its states,
// besides the Z1–Z4 net, whose steps are in package neuro.
//
// [Grid] and [Kernel] each replace a problem by a finite one, which package mdp solves. A [Learner]
// does approximate policy iteration, with or without an actor. All of them give a [Policy].
//
// Inside the package the objective is maximised, and called gain.
package sampled
