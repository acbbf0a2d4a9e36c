name: Gambler
doc: >
  From Sutton and Barto. Stake money on a coin that is not fair, until it is all gone or the goal is
  reached. A state's value is the chance of reaching the goal.
params: {goal: 100, p: 0.4}
states:
  capital: {initial: goal // 2, values: 0..goal}
controls:
  stake:
    values: 1..goal // 2
    allowed: stake <= min(capital, goal - capital)
noise:
  heads: {values: [1, 0], probabilities: [p, 1 - p]}
next:
  capital: if(heads == 1, capital + stake, capital - stake)
terminal: capital == 0 or capital == goal
horizon: {discount: 1}
maximize:
  final: if(capital == goal, 1, 0)
