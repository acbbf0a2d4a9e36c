name: Two states
doc: >
  The example of Tsitsiklis and Van Roy. Both states lead to the second and nothing is ever earned,
  yet a least-squares fit to the one feature multiplies the values by 6/5 of the discount in each
  sweep. Fitted value iteration thus diverges for any discount above 5/6.
params: {gamma: 0.9}
states:
  s: {initial: 1, values: [1, 2]}
controls:
  wait: {values: [1]}
next: {s: 2}
features: {size: s}
horizon: {discount: gamma}
maximize: {running: 0}
