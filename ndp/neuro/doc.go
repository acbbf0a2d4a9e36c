// Package neuro holds the steps of neuro-dynamic programming. It has no loop of its own: the
// Z1–Z4 net strings the steps together, and package transitions runs that net in one call.
//
// An [ndp.Model] with its [Settings] is a [Task]. The steps are
// the task's methods, and each is a pure function from immutable values to a new one:
//
//   - [Task.Simulate] runs the process under suboptimal policies, and [Task.Explore] under a
//     learned policy with noise on its controls. Both give [Samples]: the visited states, each
//     with its cost-to-go.
//   - [Task.Backup] solves Bellman's equation at the samples of one stage, giving [Targets].
//   - [Task.Fit] fits the approximator to the targets, giving the next [Bellman] function.
//   - [Task.Judge] scores the policy that is greedy for a Bellman function, and keeps the best
//     in a [Performance], which also says when to stop.
//   - [Task.Conclude] gives the [Result]: the [Policy], its score and the baselines.
//
// A finite horizon has one approximator per stage, and a sweep of backups goes from the last
// stage to the first. An infinite horizon has a single one, and a sweep repeats the backup
// until the values settle. After each sweep the policy is updated and explores a narrower band
// around its own path, so that a small network can be exact where it matters.
//
// Inside the package every objective is maximised: a "gain" is the objective times the
// problem's sign. Scores and decisions are in the problem's own sign.
package neuro
