name: Actor-critic and policy gradient
doc: >
  Search among random policies, each a softmax of preferences. Run the policy, find which actions
  did better than usual, and prefer them more. Policy gradient (REINFORCE with a baseline) judges an
  action by the whole return that followed. The actor-critic lets a learned critic stand in for
  most of that return, which is less noisy.

params:
  problem: maze   # a shipped problem, a problem file or a CSV table
  lambda: -1      # the weight of real returns against the critic: 1 for policy gradient; -1 lets the problem decide
  rate: 0         # the size of a gradient step; 0 lets it shrink as training ends
  episodes: 0     # from the initial state; 0 lets the problem decide
  anywhere: 0.5   # the share of steps spent on short runs from random states

predicates:
  Bootstraps: {means: the critic's values may stand in for later rewards, when: lambda != 1}
  More: {means: there are episodes left, when: not actor.finished}

places:
  given: {doc: the problem}
  uniform:
    doc: a policy that takes every action with equal chance
    set: {actor: Z1.actor}
    keep: [actor]
  experience:
    doc: the states, actions and rewards of some episodes
    set:
      actor: Z2.actor
      earned: actor.earned
      charts: mdp.charts(actor)
  criticised:
    doc: each action's advantage, by the critic's temporal differences
    set: {actor: Z3.actor}
  returns:
    doc: each action's advantage, by the whole return less a baseline
    set: {actor: Z3.actor}
  improved:
    doc: preferences moved along the gradient
    set:
      actor: Z4.actor
      updates: actor.updates
  trained:
    doc: the last preferences
    set: {actor: Z4.actor}
  answer:
    doc: the policy, and its true value
    set:
      solution: Z5.solution
      charts: mdp.charts(solution)
    keep: [solution, earned, charts]

transitions:
  Z1:
    doc: Sets up the process, which the actor can only try.
    action:
      actor: mdp.actor(mdp.model(given.process), episodes, anywhere, rate)
    matrix:
      given: {uniform: true}
  Z2:
    doc: The actor runs its policy.
    action:
      actor: mdp.perform(uniform.actor ?? improved.actor)
    matrix:
      uniform: {experience: true}
      improved: {experience: true}
  Z3:
    doc: The critic judges the actions, and learns the values.
    action:
      actor: mdp.criticise(experience.actor, lambda)
    matrix:
      experience: {criticised: Bootstraps, returns: not Bootstraps}
  Z4:
    doc: The actor takes a gradient step.
    action:
      actor: mdp.climb(criticised.actor ?? returns.actor)
    outputs:      [trained,  improved]
    matrix:
      criticised: [not More, More]
      returns:    [not More, More]
  Z5:
    doc: Keeps the random policy, or its likeliest actions if those do better.
    action:
      solution: mdp.solution(trained.actor)
    matrix:
      trained: {answer: true}

tokens:
  - {name: actor, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  online_return: answer.earned   # of recent episodes
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(experience.actor ?? criticised.actor ?? returns.actor ?? improved.actor ?? trained.actor)
