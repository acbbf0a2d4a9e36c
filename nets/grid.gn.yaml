name: Grid and kernel-based Q-learning
doc: >
  Replace a continuous problem by a finite one, and solve that by value iteration. Classical dynamic
  programming puts a grid over the states and interpolates between its nodes, whose number grows
  exponentially with the dimension. Kernel-based Q-learning samples transitions instead, and averages
  over the nearest ones. Both are averagers, so both converge.

params:
  problem: pendulum   # a shipped problem, or a problem file
  kernel: false       # true for kernel-based Q-learning
  points: 0           # of the grid along each state, or the sampled states of each stage; 0 lets the problem decide
  levels: 0           # of each continuous control; 0 lets the problem decide
  tolerance: 1.0e-6   # the error allowed in a value of the finite problem, as a share of it

predicates:
  Sampled: {means: the transitions are sampled rather than laid on a grid, when: kernel}
  Converged: {means: no value can be wrong by more than the tolerance, when: values.converged}

places:
  given: {doc: the problem}
  gridded:
    doc: a finite model over the nodes of a grid, and V = 0
    set: {values: Z1.values, nodes: Z1.model.nodes}
    keep: [values, nodes]
  sampled:
    doc: a finite model over sampled transitions, and Q = 0
    set: {values: Z1.values, nodes: Z1.model.nodes}
    keep: [values, nodes]
  swept:
    doc: each value backed up from the weighted mean of those near the next state
    set:
      values: Z2.values
      sweeps: values.iterations
      change: values.change
      charts: mdp.charts(values)
  again: {doc: values that are still moving}
  settled: {doc: the finite model's optimal values}
  answer:
    doc: the greedy policy, and what it achieves on the real problem
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, nodes, charts]

transitions:
  Z1:
    doc: Finds where the states lie, and tries every control at every node.
    action:
      model: if(kernel, mdp.sample(given.process, points, levels), mdp.grid(given.process, points, levels))
      values: mdp.guess(Z1.model, 0)
    matrix:
      given: {gridded: not Sampled, sampled: Sampled}
  Z2:
    doc: Backs up every node by Bellman's equation.
    action:
      values: mdp.sweep(gridded.values ?? sampled.values ?? again.values, false, tolerance)
    matrix:
      gridded: {swept: true}
      sampled: {swept: true}
      again: {swept: true}
  Z3:
    doc: Tests for convergence.
    matrix:
      swept: {settled: Converged, again: not Converged}
  Z4:
    doc: Runs the greedy policy on the real problem.
    action:
      solution: mdp.solution(settled.values)
    matrix:
      settled: {answer: true}

tokens:
  - {name: V, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  nodes: answer.nodes   # in each stage
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(swept.values ?? again.values ?? settled.values)
