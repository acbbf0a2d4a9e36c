name: Real-time dynamic programming
doc: >
  Start from values that are too good to be true. Run the process from its initial state, and back
  up each state just before acting greedily in it. Hope draws the trials to whatever might be
  better, and states that no good policy visits are never solved.

params:
  problem: cliff      # a shipped problem, a problem file or a CSV table
  tolerance: 1.0e-9   # the error allowed in the initial state's value, as a share of it

predicates:
  Solved: {means: no state that the greedy policy can reach has a value that moves, when: Z3.values.solved}

places:
  given: {doc: the problem}
  hopeful:
    doc: optimistic values
    set: {values: Z1.values}
    keep: [values]
  tried:
    doc: values backed up along a greedy trial
    set:
      values: Z2.values
      trials: values.trials
      value: values.value
      charts: mdp.charts(values)
  unsolved:
    doc: values backed up wherever the greedy policy can go
    set:
      values: Z3.values
      residual: values.residual
  solved:
    doc: values that are optimal wherever the greedy policy can go
    set:
      values: Z3.values
      visited: values.visited
  answer:
    doc: the greedy policy, and its true value
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, visited, charts]

transitions:
  Z1:
    doc: Finds a value that no state can exceed.
    action:
      values: mdp.planner(mdp.model(given.process))
    matrix:
      given: {hopeful: true}
  Z2:
    doc: Runs a trial; later on, several.
    action:
      values: mdp.try(hopeful.values ?? unsolved.values)
    matrix:
      hopeful: {tried: true}
      unsolved: {tried: true}
  Z3:
    doc: Checks the states that the greedy policy can reach.
    action:
      values: mdp.check(tried.values, tolerance)
    matrix:
      tried: {solved: Solved, unsolved: not Solved}
  Z4:
    doc: Hands over the policy.
    action:
      solution: mdp.solution(solved.values)
    matrix:
      solved: {answer: true}

tokens:
  - {name: V, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  states_visited: answer.visited
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(tried.values ?? unsolved.values ?? solved.values)
