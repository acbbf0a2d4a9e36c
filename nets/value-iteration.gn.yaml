name: Value iteration
doc: >
  Back up every state, again and again, until the values settle; then act greedily. Asynchronous
  value iteration is the same loop, with each backup using the newest values. A finite horizon
  needs one sweep, from the last stage to the first.

params:
  problem: gridworld   # a shipped problem, a problem file or a CSV table
  in_place: false      # true for asynchronous value iteration
  tolerance: 1.0e-9    # the error allowed in a value, as a share of it

predicates:
  Converged: {means: no value can be wrong by more than the tolerance, when: values.converged}

places:
  given: {doc: the problem}
  guess:
    doc: a first guess, V = 0
    set: {values: Z1.values}
    keep: [values]
  swept:
    doc: V(s) ← the best, over the actions, of the reward plus the discounted V of what follows
    set:
      values: Z2.values
      sweeps: values.iterations
      change: values.change
      charts: mdp.charts(values)
  again: {doc: values that are still moving}
  settled: {doc: the optimal values}
  answer:
    doc: the greedy policy, and its true value
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, charts]

transitions:
  Z1:
    doc: Lists every state and action with its outcomes.
    action:
      values: mdp.guess(mdp.model(given.process), 0)
    matrix:
      given: {guess: true}
  Z2:
    doc: Backs up every state by Bellman's equation.
    action:
      values: mdp.sweep(guess.values ?? again.values, in_place, tolerance)
    matrix:
      guess: {swept: true}
      again: {swept: true}
  Z3:
    doc: Tests for convergence.
    matrix:
      swept: {settled: Converged, again: not Converged}
  Z4:
    doc: Takes the best action in each state.
    action:
      solution: mdp.solution(settled.values)
    matrix:
      settled: {answer: true}

tokens:
  - {name: V, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(swept.values ?? again.values ?? settled.values)
