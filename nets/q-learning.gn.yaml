name: Q-learning, SARSA and Dyna
doc: >
  Learn the value Q(s, a) of each action by trying it, acting greedily but for a chance ε.
  Q-learning moves Q towards the best next action, and so learns the optimal policy. SARSA moves it
  towards the action really taken, and so allows for its own exploring. Dyna is Q-learning that also
  remembers what happened, and rehearses it between episodes.

params:
  problem: cliff     # a shipped problem, a problem file or a CSV table
  on_policy: false   # true for SARSA
  planning: 0     # for Dyna, updates from the learned model for each real step
  epsilon: 0.1
  rate: 0         # of learning; 0 lets each pair's rate fall as it is tried
  episodes: 0     # from the initial state; 0 lets the problem decide
  anywhere: 0.5   # the share of steps spent on short runs from random states

predicates:
  OnPolicy: {means: the target is the action that is taken next, when: on_policy}
  Plans: {means: the agent has a learned model to plan with, when: planning > 0}
  More: {means: there are episodes left, when: not Q.finished}

places:
  given: {doc: the problem}
  blank:
    doc: the table Q = 0
    set: {Q: Z1.Q}
    keep: [Q]
  greedy:
    doc: Q(s, a) moves towards r + γ · max Q(s′, ·), after each step of an episode
    set:
      Q: Z2.Q
      done: Q.episodes
      earned: Q.earned
      charts: mdp.charts(Q)
  sarsa:
    doc: Q(s, a) moves towards r + γ · Q(s′, a′), after each step of an episode
    set:
      Q: Z2.Q
      done: Q.episodes
      earned: Q.earned
      charts: mdp.charts(Q)
  planned:
    doc: Q backed up at remembered pairs, by the learned model
    set: {Q: Z3.Q}
  again: {doc: the table as it is}
  learned:
    doc: the last table
    set: {Q: Z3.Q}
  answer:
    doc: the greedy policy, and its true value
    set:
      solution: Z4.solution
      charts: mdp.charts(solution)
    keep: [solution, earned, charts]

transitions:
  Z1:
    doc: Sets up the process, which the agent can only try.
    action:
      Q: mdp.learner(mdp.model(given.process), episodes, anywhere, rate, epsilon, planning > 0)
    matrix:
      given: {blank: true}
  Z2:
    doc: Acts ε-greedily for an episode; later on, for several.
    action:
      Q: mdp.act(blank.Q ?? again.Q ?? planned.Q, on_policy)
    outputs:   [greedy,       sarsa]
    matrix:
      blank:   [not OnPolicy, OnPolicy]
      again:   [not OnPolicy, OnPolicy]
      planned: [not OnPolicy, OnPolicy]
  Z3:
    doc: Plans, if the agent has a model, and counts the episodes.
    action:
      Q: mdp.plan(greedy.Q ?? sarsa.Q, planning)
    outputs:  [learned,  again,              planned]
    matrix:
      greedy: [not More, More and not Plans, More and Plans]
      sarsa:  [not More, More and not Plans, More and Plans]
  Z4:
    doc: Stops exploring, and takes the best action in each state.
    action:
      solution: mdp.solution(learned.Q)
    matrix:
      learned: {answer: true}

tokens:
  - {name: agent, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  online_return: answer.earned   # of recent episodes, exploring included
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(greedy.Q ?? sarsa.Q ?? again.Q ?? planned.Q ?? learned.Q)
