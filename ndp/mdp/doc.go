// Package mdp holds finite Markov decision processes and the steps of the methods that solve them.
//
// A [Model] is enumerated from a finite problem by [Of]. A [Table] written in Go, or a CSV file
// read by [ReadTable], gives a problem whose model is ready made.
//
// A step is a sweep over the states or a batch of episodes. It returns a new value and leaves the
// old one as it was. The loops around the steps are the shipped nets, which package transitions runs.
//
//	value iteration          Model.Guess, Iterate.Sweep
//	policy iteration         Model.FirstPolicy, Iterate.Evaluate, Iterate.Improve
//	fitted value iteration   Model.Fitting, Iterate.Sweep, Iterate.Fit
//	fitted policy iteration  Iterate.Evaluate, Iterate.Project, Iterate.Follow
//	linear programming       Model.Program, Program.Price, Program.Pivot
//	TD(λ)                    Model.Predictor, Predictor.Watch
//	Q-learning, SARSA, Dyna  Model.Learner, Learner.Act, Learner.Plan
//	real-time DP             Model.Planner, Planner.Try, Planner.Check
//	policy space             Model.Actor, Actor.Act, Actor.Criticise, Actor.Climb
//
// Every one of these values is a [Step], which can give its [Policy] with that policy's true values.
//
// Inside the package rewards are maximised, so costs are stored negated. With a finite horizon a
// state is a pair of a stage and one of the problem's states.
package mdp
