// Package ndp says what an optimal-control problem is, simulates it, and scores policies for it.
// It solves nothing: packages neuro, mdp and sampled have the steps of the methods, and package
// transitions runs them.
//
// A [Problem] is written as Go functions, or read by package problemfile. [Compile] checks it and
// gives a [Model]. A [Stepper] takes many states of a model through one stage at once, each in its
// own lane of a [Batch]. [Model.Simulate] makes whole runs, and [Model.Score] says what a policy
// achieves. Every method's answer is a [Controller].
//
// A "gain" is the objective times the problem's sign, so more is always better. Scores and
// decisions are in the problem's own sign.
package ndp
