name: Policy iteration
doc: >
  Find what the policy is worth, then make it greedy for those values, until it stays as it is.
  Modified policy iteration is the same loop with only a few sweeps of evaluation. Policy
  evaluation leaves it after the first.

params:
  problem: car-rental   # a shipped problem, a problem file or a CSV table
  sweeps: 0             # of each evaluation, at most; 0 solves exactly
  tolerance: 1.0e-9     # with sweeps, the error allowed in a value, as a share of it
  policy: sensible      # to start from; or given, uniform
  improve: true         # false only evaluates it

predicates:
  Improve: {means: a better policy is wanted, when: improve}
  Stable: {means: no action can be improved on, when: Z3.values.converged}

places:
  given: {doc: the problem}
  first:
    doc: a first policy π
    set: {values: Z1.values}
    keep: [values]
  evaluated:
    doc: the values V of following π
    set:
      values: Z2.values
      value: values.value
      charts: mdp.charts(values)
  improved:
    doc: π(s) ← the action that is best by V
    set:
      values: Z3.values
      improvements: values.iterations
      changed: values.changed
  stable:
    doc: the last policy
    set:
      values: if(improve, Z3.values, values)
  answer:
    doc: the policy, and its true value
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, charts]

transitions:
  Z1:
    doc: Lists every state and action with its outcomes, and picks a policy to start from.
    action:
      values: mdp.first_policy(mdp.model(given.process), policy)
    matrix:
      given: {first: true}
  Z2:
    doc: Policy evaluation.
    action:
      values: mdp.evaluate(first.values ?? improved.values, if(improve, sweeps, 0), tolerance)
    matrix:
      first: {evaluated: true}
      improved: {evaluated: true}
  Z3:
    doc: Policy improvement.
    action:
      values: mdp.improve(evaluated.values, tolerance)
    matrix:
      evaluated: {stable: not Improve or Stable, improved: Improve and not Stable}
  Z4:
    doc: Hands over the policy.
    action:
      solution: mdp.solution(stable.values)
    matrix:
      stable: {answer: true}

tokens:
  - {name: π, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(evaluated.values ?? improved.values ?? stable.values)
