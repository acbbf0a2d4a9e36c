name: Lattice
doc: >
  After Boyan and Moore. Cross the unit square to the corner (1, 1), in steps of 0.05 that cost 0.5
  each. The cost-to-go is the plane 20 − 10x − 10y, which a quadratic could match exactly; yet
  fitted value iteration with a quadratic diverges.
states:
  y: {initial: 0, values: "[i / 20 for i in 0..20]"}
  x: {initial: 0, values: "[i / 20 for i in 0..20]"}
controls:
  move: {values: [up, down, left, right]}
next:
  y: max(0, min(1, y + if(move == 'down', 0.05, if(move == 'up', -0.05, 0))))
  x: max(0, min(1, x + if(move == 'right', 0.05, if(move == 'left', -0.05, 0))))
terminal: x == 1 and y == 1
horizon: {discount: 1}
minimize: {running: 0.5}
