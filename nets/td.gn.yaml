name: Temporal-difference learning
doc: >
  TD(λ) watches a fixed policy and learns its values, with no model. After each step, the temporal
  difference r + γV(s′) − V(s) corrects every state by its eligibility trace, which fades by γλ a step.

params:
  problem: random-walk   # a shipped problem, a problem file or a CSV table
  policy: given   # to watch: the problem's initial one, else a random one; or uniform
  lambda: 0.8
  traces: accumulating   # or replacing
  rate: 0         # of learning; 0 lets each state's rate fall as it is visited
  episodes: 0     # from the initial state; 0 lets the problem decide
  anywhere: 0.5   # the share of steps spent on short runs from random states

predicates:
  More: {means: there are episodes left, when: not estimates.finished}

places:
  given: {doc: the problem}
  blank:
    doc: a policy to watch, and the estimates V = 0
    set: {estimates: Z1.estimates}
    keep: [estimates]
  corrected:
    doc: V ← V + rate · temporal difference · trace, after each step of an episode
    set:
      estimates: Z2.estimates
      watched: estimates.episodes
      estimate: estimates.estimate
      error: estimates.error
      charts: mdp.charts(estimates)
  again: {doc: the estimates so far}
  learned: {doc: the last estimates}
  answer:
    doc: the estimates, and the policy's true value
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, estimate, error, charts]

transitions:
  Z1:
    doc: Sets up the process and the policy.
    action:
      estimates: mdp.predictor(mdp.first_policy(mdp.model(given.process), policy), episodes, anywhere, rate, lambda, traces)
    matrix:
      given: {blank: true}
  Z2:
    doc: Clears the traces and watches an episode; later on, several.
    action:
      estimates: mdp.watch(blank.estimates ?? again.estimates)
    matrix:
      blank: {corrected: true}
      again: {corrected: true}
  Z3:
    doc: Counts the episodes.
    matrix:
      corrected: {learned: not More, again: More}
  Z4:
    doc: Hands over the estimates.
    action:
      solution: mdp.solution(learned.estimates)
    matrix:
      learned: {answer: true}

tokens:
  - {name: V, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  estimate: answer.estimate   # of the initial state's value
  rms_error: answer.error
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(corrected.estimates ?? again.estimates ?? learned.estimates)
