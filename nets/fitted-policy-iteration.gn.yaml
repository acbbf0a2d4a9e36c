name: Approximate policy iteration, on a finite problem
doc: >
  Policy iteration in which the policy is improved by an approximator's fit to its values. An
  improvement may then make things worse, and the loop may go round for ever, so the best policy is kept.

params:
  problem: car-rental   # a shipped problem, a problem file or a CSV table
  approximator: network # or rbf, neighbours, kernel, cmac, linear, quadratic, features
  patience: 10          # policies in a row that may be no better than the best

predicates:
  Stable: {means: the policy stays as it is, when: Z4.values.changed == 0}
  Stalled: {means: the policies have stopped getting better, when: values.stale >= patience}

places:
  given: {doc: the problem}
  first:
    doc: a first policy π
    set: {values: Z1.values}
    keep: [values]
  evaluated:
    doc: the values of following π
    set:
      values: Z2.values
      value: values.value
  fitted:
    doc: the approximator's fit to those values
    set:
      values: Z3.values
      charts: mdp.charts(values)
  improved:
    doc: π(s) ← the action that is best by the fit
    set:
      values: Z4.values
      changed: values.changed
  best: {doc: the best policy that was seen}
  answer:
    doc: the policy, and its true value
    set:
      solution: Z5.solution
      charts: mdp.charts(solution)
    keep: [solution, charts]

transitions:
  Z1:
    doc: Lists every state and action with its outcomes, and picks a policy to start from.
    action:
      values: mdp.first_policy(mdp.model(given.process), 'sensible')
    matrix:
      given: {first: true}
  Z2:
    doc: Policy evaluation.
    action:
      values: mdp.evaluate(first.values ?? improved.values, 0, 0)
    matrix:
      first: {evaluated: true}
      improved: {evaluated: true}
  Z3:
    doc: Fits the approximator.
    action:
      values: mdp.project(evaluated.values, approximator)
    matrix:
      evaluated: {fitted: true}
  Z4:
    doc: Policy improvement.
    action:
      values: mdp.follow(fitted.values)
    matrix:
      fitted: {best: Stable or Stalled, improved: not (Stable or Stalled)}
  Z5:
    doc: Hands over the policy.
    action:
      solution: mdp.solution(best.values)
    matrix:
      best: {answer: true}

tokens:
  - {name: π, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(evaluated.values ?? fitted.values ?? improved.values ?? best.values)
