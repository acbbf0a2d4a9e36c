name: Linear programming
doc: >
  The optimal values are the least that are no worse than any action's backup, which is a linear
  program with a constraint for each state and action. The dual simplex method solves it. In
  approximate linear programming, the values are a weighted sum of a few basis functions.

params:
  problem: gridworld   # a shipped problem, a problem file or a CSV table
  approximate: false
  degree: 0            # of the polynomials in the basis; 0 lets the problem decide

predicates:
  Approximate: {means: the values are a weighted sum of basis functions, when: approximate}
  Feasible: {means: every constraint holds, when: Z2.program.violated == 0}

places:
  given: {doc: the problem}
  exact:
    doc: a program with one unknown for each state
    set: {program: Z1.program}
    keep: [program]
  reduced:
    doc: a program with one unknown for each basis function
    set: {program: Z1.program}
    keep: [program]
  violated:
    doc: in each state, the constraint that is broken most
    set:
      program: Z2.program
      violation: program.violation
      charts: mdp.charts(program)
  pivoted:
    doc: the corner at which those constraints are tight
    set:
      program: Z3.program
      pivots: program.pivots
  optimal:
    doc: the program's solution
    set: {program: Z2.program}
  answer:
    doc: the greedy policy, and its true value
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, charts]

transitions:
  Z1:
    doc: Writes down the program, and starts at a corner.
    action:
      program: if(approximate, mdp.approximate_program(mdp.model(given.process), degree), mdp.program(mdp.model(given.process)))
    matrix:
      given: {exact: not Approximate, reduced: Approximate}
  Z2:
    doc: Looks through all the constraints.
    action:
      program: mdp.price(exact.program ?? reduced.program ?? pivoted.program)
    outputs:   [optimal,  violated]
    matrix:
      exact:   [Feasible, not Feasible]
      reduced: [Feasible, not Feasible]
      pivoted: [Feasible, not Feasible]
  Z3:
    doc: Brings each broken constraint into the basis, and lets another go.
    action:
      program: mdp.pivot(violated.program)
    matrix:
      violated: {pivoted: true}
  Z4:
    doc: Takes the best action in each state.
    action:
      solution: mdp.solution(optimal.program)
    matrix:
      optimal: {answer: true}

tokens:
  - {name: LP, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(violated.program ?? pivoted.program ?? optimal.program)
