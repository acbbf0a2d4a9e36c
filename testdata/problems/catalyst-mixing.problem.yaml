name: Catalyst mixing
doc: The blend of two catalysts along a tubular reactor, for A <-> B -> C. The best blend has a singular arc.
states: {A: 1, B: 0}
controls: {u: [0, 1]}
ode:
  A: u*(10*B - A)
  B: u*(A - 10*B) - (1 - u)*B
horizon: {time: 1, stages: 40}
maximize: {final: 1 - A - B}
