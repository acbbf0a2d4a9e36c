name: Divergence
doc: >
  A lesson in choosing an approximator. Fitted value iteration runs twice on one problem. A
  global least-squares fit can stretch the differences between values, so that each sweep feeds on
  the last one's error and the values grow without bound. An averager cannot, and converges.

# For the smallest example: --set problem=two-states --set global=features --set guess=1
params:
  problem: lattice
  global: quadratic    # or linear, features, network, rbf
  averager: kernel     # or neighbours
  fit_ends: true       # the approximator stands for the goal too, as in Boyan and Moore
  guess: 0             # the first value of every state
  tolerance: 1.0e-5

predicates:
  Converged: {means: the fit repeats the last one, when: values.converged}
  Diverged: {means: the values are far beyond any that a policy could have, when: values.diverged}

places:
  given: {doc: the problem}
  global_guess:
    doc: a first guess, for the global fit
    name: global
    set: {values: Z1.values, approximator: global}
    keep: [values, approximator]
  local_guess:
    doc: the same guess, for the averager
    name: averager
    set: {values: Z1.values, approximator: averager}
    keep: [values, approximator]
  swept:
    doc: the backed-up value of each state
    set:
      values: mdp.sweep(values, false, tolerance)
      sweeps: values.iterations
  fitted:
    doc: the approximator's fit to those values
    set:
      values: mdp.fit(values, approximator, tolerance)
      largest: values.largest
      charts: mdp.charts(values, approximator)
  again: {doc: values that are still moving}
  converged:
    doc: values that a sweep and a fit leave as they are
    keep: [approximator, sweeps, largest, charts]
  diverged:
    doc: values that grow without bound, and are no answer
    keep: [approximator, sweeps, largest, charts]

transitions:
  Z1:
    doc: Lists every state and action, and starts both runs.
    action:
      values: mdp.fitting(mdp.model(given.process), guess, fit_ends)
    matrix:
      given: {global_guess: true, local_guess: true}
  Z2:
    doc: Backs up every state by Bellman's equation.
    batch: all
    matrix:
      global_guess: {swept: true}
      local_guess: {swept: true}
      again: {swept: true}
  Z3:
    doc: Fits the approximator.
    batch: all
    matrix:
      swept: {fitted: true}
  Z4:
    doc: Looks at how the values are going.
    batch: all
    matrix:
      fitted: {converged: Converged, diverged: Diverged, again: not (Converged or Diverged)}

tokens:
  - {name: V, place: given, set: {process: ndp.problem(problem)}}

stop: count(converged) + count(diverged) == 2
report:
  converged: "[{approximator: t.approximator, sweeps: t.sweeps, largest: t.largest} for t in tokens(converged)]"
  diverged: "[{approximator: t.approximator, sweeps: t.sweeps, largest: t.largest} for t in tokens(diverged)]"
