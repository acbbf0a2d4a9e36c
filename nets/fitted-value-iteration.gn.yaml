name: Fitted value iteration
doc: >
  Value iteration in which an approximator, fitted after each sweep, stands in for the table of
  values. With an averager the loop converges. With a global fit it may diverge, and then there is no answer.

params:
  problem: lattice       # a shipped problem, a problem file or a CSV table
  approximator: kernel   # or neighbours, network, rbf, cmac, linear, quadratic, features
  fit_ends: false        # true lets the approximator stand for terminal states too
  guess: 0               # the first value of every state
  tolerance: 1.0e-5      # the change in a value that counts as none, as a share of the largest

predicates:
  Converged: {means: the fit repeats the last one, when: Z3.values.converged}
  Diverged: {means: the values are far beyond any that a policy could have, when: Z3.values.diverged}

places:
  given: {doc: the problem}
  first:
    doc: a first guess
    set: {values: Z1.values}
    keep: [values]
  swept:
    doc: the backed-up value of each state
    set:
      values: Z2.values
      sweeps: values.iterations
  fitted:
    doc: the approximator's fit to those values
    set:
      values: Z3.values
      change: values.change
      charts: mdp.charts(values)
  settled:
    doc: values that a sweep and a fit leave as they are
    set: {values: Z3.values}
  diverged:
    doc: values that grow without bound, which end the run with an error
    set: {values: Z3.values}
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
      values: mdp.fitting(mdp.model(given.process), guess, fit_ends)
    matrix:
      given: {first: true}
  Z2:
    doc: Backs up every state by Bellman's equation.
    action:
      values: mdp.sweep(first.values ?? fitted.values, false, tolerance)
    matrix:
      first: {swept: true}
      fitted: {swept: true}
  Z3:
    doc: Fits the approximator.
    action:
      values: mdp.fit(swept.values, approximator, tolerance)
    matrix:
      swept: {settled: Converged, diverged: Diverged, fitted: not (Converged or Diverged)}
  Z4:
    doc: Takes the best action in each state, unless the values diverged.
    action:
      solution: mdp.solution(settled.values ?? diverged.values)
    matrix:
      settled: {answer: true}
      diverged: {answer: true}

tokens:
  - {name: V, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(swept.values ?? fitted.values ?? settled.values)
