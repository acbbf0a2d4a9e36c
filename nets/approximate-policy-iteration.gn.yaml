name: Approximate policy iteration and the neural actor-critic
doc: >
  Simulate the policy from many states, fit a critic to what it earned, and improve the policy by
  the critic. In approximate policy iteration the new policy looks one stage ahead whenever it
  decides. In the actor-critic a second network, the actor, learns those decisions, and is the policy.

params:
  problem: lqr            # a shipped problem, or a problem file
  actor: false            # true for the actor-critic
  approximator: network   # of the critic; or neighbours, kernel, rbf, cmac, linear, quadratic
  samples: 0              # states in each stage; 0 lets the problem decide
  patience: 4             # policies in a row that may be no better than the best
  max_updates: 30

predicates:
  HasActor: {means: the policy is a network of its own, when: actor}
  Better:
    means: the policies are still getting better
    when: Z5.learner.stale < patience and Z5.learner.updates < max_updates

places:
  given: {doc: the problem}
  visited:
    doc: the states that simple policies visit, and what they earn from there
    set: {learner: Z1.learner}
    keep: [learner]
  critic:
    doc: the policy's cost-to-go, fitted to simulations from the states
    set: {learner: Z2.learner}
  greedy:
    doc: the policy that looks one stage ahead, and asks the critic
    set: {learner: Z3.learner}
  taught:
    doc: an actor fitted to the controls that the critic favours
    set: {learner: Z3.learner}
  explored:
    doc: the states that the new policy visits, with a little noise
    set: {learner: Z4.learner}
  again:
    doc: the new policy's score
    set:
      learner: Z5.learner
      score: learner.score
      charts: mdp.charts(learner)
  best:
    doc: the best policy that was seen
    set: {learner: Z5.learner}
  answer:
    doc: the policy, and what it achieves under accurate integration
    set:
      solution: Z6.solution
      charts: mdp.charts(solution)
    keep: [solution, charts]

transitions:
  Z1:
    doc: Simulates the process under simple policies.
    action:
      learner: mdp.survey(given.process, approximator, samples)
    matrix:
      given: {visited: true}
  Z2:
    doc: Policy evaluation.
    action:
      learner: mdp.fit_critic(visited.learner ?? again.learner)
    matrix:
      visited: {critic: true}
      again: {critic: true}
  Z3:
    doc: Policy improvement.
    action:
      learner: if(actor, mdp.fit_actor(critic.learner), mdp.look_ahead(critic.learner))
    matrix:
      critic: {greedy: not HasActor, taught: HasActor}
  Z4:
    doc: Explores around the new policy.
    action:
      learner: mdp.explore(greedy.learner ?? taught.learner)
    matrix:
      greedy: {explored: true}
      taught: {explored: true}
  Z5:
    doc: Scores the new policy, and keeps the best.
    action:
      learner: mdp.judge(explored.learner)
    matrix:
      explored: {best: not Better, again: Better}
  Z6:
    doc: Hands over the policy.
    action:
      solution: mdp.solution(best.learner)
    matrix:
      best: {answer: true}

tokens:
  - {name: π, place: given, set: {process: ndp.problem(problem)}}

stop: count(answer) > 0
report:
  objective: answer.solution.objective
  # A run that is stopped early reports the policy so far.
  solution: answer.solution ?? mdp.solution(critic.learner ?? greedy.learner ?? taught.learner ?? explored.learner ?? again.learner ?? best.learner)
