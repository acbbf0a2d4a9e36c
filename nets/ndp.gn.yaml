name: Neuro-dynamic programming
doc: >
  Neuro-dynamic programming (NDP) finds how best to control a process. It simulates the process, and
  learns from the runs what each state is worth: Bellman's function, or the cost-to-go.

  This is the generalized net of the algorithm by Ilkova, Roeva, Petrov and Vanags, with its index
  matrices and types as published. Only the marking is completed: l13, l14, l16 and l20 start with a
  token, l1 to l3 are refilled, and the tokens in a place unite. A round takes three steps (Z1, then
  Z2, then Z3 beside Z4) and makes one backup. When no next iteration is performed,
  Z4 judges the policy and Z1 simulates anew.

params:
  problem: park-ramirez   # a shipped problem, or a problem file
  approximator: network   # or neighbours, kernel, rbf, cmac, linear, quadratic
  guard: density          # against extrapolation; or hull, none
  size: 0                 # hidden units, neighbours, centres or tilings; 0 lets the problem decide
  samples: 0              # states or paths to learn from; 0 lets the problem decide
  starts: 0               # from which the optimal path is sought; 0 lets the search decide
  lookahead: 0            # stages that a decision optimises; 0 lets simulated plants decide
  tolerance: 0.0001       # stop when updates promise less than this share of the objective
  paper_rule: false       # stop instead when an update changes the values by under 5% of the largest
  max_updates: 150
  task: {expr: "ndp.task(ndp.problem(problem), approximator, guard, size, samples, starts, lookahead)"}

predicates:
  W1:
    means: the next iteration is performed
    when: not Z2.backup.last
  W2:
    means: there is a need of a neural network Bellman's function approximator
    when: Z2.backup.states > 0 and not Z2.backup.last
  W3:
    means: the NDP algorithm ends
    when: >-
      Z4.performance.updates >= max_updates or
      if(paper_rule, Z4.performance.feasible and Z4.performance.change < 0.05, Z4.performance.doubt < tolerance)

# The tokens of l13, l14 and l20 are marked with their place. Z3 and Z4 act on the marks that reach
# them, so what they do follows from which arcs W1 and W2 opened.
transitions:
  Z1:
    doc: >
      The first stage of evaluating Bellman's equations. It simulates the process, under suboptimal
      policies at first and then around the updated policy, and computes the cost-to-go of each state
      visited. While iterations go on, it passes the same states on.
    type: ∧(l1, l2, l3, l16)
    action:
      visited: >-
        if(l16.iteration > 0, l16.visited,
        ndp.explore(l16.visited, l16.performance) ?? ndp.simulate(l2.model, l1.criterion, l3.controls))
    outputs: [l4,    l5,    l6,   l7]
    matrix:
      l1:    [false, true,  true, false]
      l2:    [true,  false, true, false]
      l3:    [true,  true,  true, false]
      l16:   [true,  false, true, true]

  Z2:
    doc: >
      The second stage, based on the previous and the current evaluations. At each state visited it
      finds the control with the best stage cost plus cost-to-go.
    type: ∧(∧(l4, l5, l6, l7), ∨(∧(l13, l14), l20))
    action:
      backup: ndp.backup(l6.visited, l15.approximation ?? l20.bellman, l7.iteration)
    outputs: [l8,    l9,    l10,   l11,   l12,   l13,   l14]
    matrix:
      l4:    [false, true,  false, true,  false, true,  false]
      l5:    [false, true,  true,  false, true,  false, false]
      l6:    [false, false, true,  false, false, false, true]
      l7:    [true,  false, false, true,  false, false, false]
      l13:   [W1,    W1,    W1,    W1,    false, false, false]
      l14:   [false, false, W1,    false, W2,    false, false]
      l15:   [false, false, true,  true,  false, false, true]
      l20:   [false, false, false, W1,    false, false, true]

  Z3:
    doc: The fitting of Bellman's function to a neural network, if the token of l14 has come to l12.
    type: ∧(l12)
    action:
      approximation: if(l12.from14 ?? false, ndp.fit(l12.targets), l12.targets.bellman)
    outputs: [l15]
    matrix:
      l12:   [true]

  Z4:
    doc: >
      The policy update. If tokens have crossed all the arcs of W1, the iterations go on. Otherwise it
      scores the policy by simulation, keeps the best so far, and decides whether the algorithm ends.
    type: ∧(l8, l9, l10, l11)
    action:
      iterating: (l8.from13 and l9.from13 and l10.from13 and l10.from14 and l11.from13 and l11.from20) ?? false
      performance: if(Z4.iterating, l8.performance, ndp.judge(l8.performance, l10.visited, l10.bellman))
      solution: >-
        ndp.conclude(if(Z4.performance.updates > 0, Z4.performance,
        ndp.judge(l8.performance, l10.visited, l10.bellman)), tolerance)
    outputs: [l16,   l17,   l18,   l19,   l20]
    matrix:
      l8:    [true,  W3,    false, false, false]
      l9:    [false, false, W3,    false, false]
      l10:   [true,  false, false, W3,    true]
      l11:   [true,  false, false, W3,    false]

tokens:
  - {name: criterion, place: l1, when: count(l1) == 0, set: {criterion: task.criterion}}
  - {name: model, place: l2, when: count(l2) == 0, set: {model: task}}
  - {name: controls, place: l3, when: count(l3) == 0, set: {controls: task.controls}}
  - {name: policy, place: l16, chars: {iteration: 0}, set: {performance: task.performance}}
  - {name: Bellman, place: l20, chars: {from20: true}, set: {bellman: task.bellman}}
  - {name: performance, place: l13, chars: {from13: true}}
  - {name: Bellman, place: l14, chars: {from14: true}}

stop: count(l17) > 0

places:
  l1:
    doc: optimization criterion
    merge: true
    keep: [criterion]
  l2:
    doc: discrete mathematical model with initial model conditions
    merge: true
    keep: [model]
  l3:
    doc: initial vector of control variables
    merge: true
    keep: [controls]

  l4:
    doc: no new characteristic; the model and the performance so far pass on
    name: model
    merge: true
    keep: [model, performance]
  l5:
    doc: optimization criterion value based on data in place l2
    name: criterion
    merge: true
    set: {objective: Z1.visited.best}
    keep: [criterion, objective]
  l6:
    doc: calculated Bellman's equations
    name: Bellman
    merge: true
    set: {visited: Z1.visited}
    keep: [visited]
  l7:
    doc: calculated control value
    name: controls
    merge: true
    set: {controls: "if(iteration > 0, controls, Z1.visited.controls)"}
    keep: [controls, iteration, performance]

  l8:
    doc: current system performance
    name: performance
    merge: true
    keep: [performance, from13]
  l9:
    doc: current optimization criterion value
    name: criterion
    merge: true
    set: {objective: performance.objective ?? objective}
    keep: [criterion, objective, from13]
  l10:
    doc: current Bellman's functions
    name: Bellman
    merge: true
    set: {bellman: Z2.backup.bellman}
    keep: [visited, bellman, from13, from14]
  l11:
    doc: current control value
    name: controls
    merge: true
    set: {controls: Z2.backup.controls}
    keep: [controls, iteration, from13, from20]
  l12:
    doc: value of Bellman's functions for a neural network approximation
    name: Bellman
    merge: true
    set: {targets: Z2.backup}
    keep: [targets, from14]
  l13:
    doc: stored system performance
    name: performance
    merge: true
    set: {from13: true}
    keep: [performance, from13]
  l14:
    doc: stored calculated Bellman's functions
    name: Bellman
    merge: true
    set: {from14: true}
    keep: [visited, approximation, from14]

  l15:
    doc: approximated Bellman's function
    name: Bellman
    merge: true
    set: {approximation: Z3.approximation}
    keep: [approximation]

  l16:
    doc: control value
    name: policy
    merge: true
    set:
      performance: Z4.performance
      iteration: if(Z4.iterating, iteration + 1, 0)
    keep: [controls, iteration, visited, performance]
  l17:
    doc: system performance at the end of the NDP algorithm
    name: performance
    merge: true
    set: {solution: Z4.solution, states: solution.states}
    keep: [solution, states]
  l18:
    doc: optimization criterion value at the end of the NDP algorithm
    name: criterion
    merge: true
    set: {objective: Z4.solution.objective}
    keep: [criterion, objective]
  l19:
    doc: control value at the end of the NDP algorithm
    name: controls
    merge: true
    set: {controls: Z4.solution.controls}
    keep: [controls]
  l20:
    doc: current Bellman's functions
    name: Bellman
    merge: true
    set: {from20: true}
    keep: [bellman, from20]

# A run that is stopped early reports the best policy so far, from wherever its token is.
report:
  solution: l17.solution ?? (l16.performance ?? l4.performance ?? l8.performance).solution
  objective: l18.objective ?? solution.objective
  converged: solution.converged ?? false
  controls: l19.controls ?? solution.controls
  states: solution.states

# The rest is for the page of a run. The values on the tokens draw the charts that it names.
tour:
  - title: The problem
    step: 0
    show: [l1, l2, l3]
    charts: [The problem]
    text: >
      We want a policy: a rule that gives the best controls in whatever state the process is. The tokens
      in l1, l2 and l3 bring the criterion, the model and the first controls.
  - title: Z1 simulates
    at: Z1
    show: [Z1, l6]
    charts: [Controls tried, States visited]
    text: >
      Dynamic programming would fill a grid over all the states. NDP runs the model under poor controls
      instead, and works only on the states that those runs visit.
  - title: The cost-to-go
    show: [l6]
    charts: [The cost-to-go]
    text: >
      Each visited state gets a number: how much of the objective, be it a cost or a gain, is still to come
      from there. That is Bellman's function B. Whoever knows it needs to look only one stage ahead.
  - title: Z2 backs up
    at: Z2
    show: [Z2, l10]
    charts: [Bellman's equation, Controls tried]
    text: >
      Bellman's equation picks the control with the best sum: what this stage gives, plus B of the state
      that it leads to. Solving it at the visited states is a backup, and improves both the controls and B.
  - title: Z4 goes round again
    at: Z4
    show: [Z4, l16, l20]
    charts: [The cost-to-go, What the backups gain]
    text: >
      That was one round. While there are backups left to make, W1 holds and Z4 sends the tokens round
      again. Press play to watch B sharpen, or go on.
  - title: Z4 judges
    at: Z4
    show: [Z4, l16]
    charts: [Convergence, What the backups gain, The cost-to-go]
    text: >
      When W1 fails, the backups have done what they can. Z4 scores the policy and keeps the best so far,
      and Z1 will simulate anew.
  - title: Z3 fits the network
    at: Z3
    show: [Z3, l12, l15]
    charts: [The fit, Error of the fit]
    text: >
      A real plant strays, so B is needed between the visited states too. When W2 holds, Z3 fits a neural
      network to the backed-up values. Near an optimal path B is almost a quadratic, and the network learns
      the rest.
  - title: The network learns
    step: last
    show: [Z3]
    charts: [Error of the fit, Policies compared, The fit]
    text: >
      Each fit starts from the last, on newer values. Z4 trusts no fit for its error alone: it runs the
      policies in simulation, and keeps a new one only if it does better.
  - title: B at work
    show: [l15, l20]
    charts: [One decision, The cost-to-go]
    text: >
      B now covers the region where the process will be, and no more. That is how NDP escapes the curse
      of dimensionality. A decision tries controls on the model, and lets B stand for all that follows.
  - title: The answer is a policy
    at: Z4
    show: [l17, l18, l19]
    charts: [Policy beside replay, On each plant]
    text: >
      W3 holds, and the answer leaves by l17, l18 and l19. A replay of the best controls is blind. The
      policy measures the state at each stage, so it can steer a plant that differs from the model.
