name: Short corridor
doc: >
  From Sutton and Barto. In the second of three cells, left and right are swapped. The only feature
  is a constant, so a parametric policy cannot tell the cells apart, and the best one is random: it
  goes right with the chance 2 − √2 = 0.586. The method policy-gradient finds it.
states:
  cell: {initial: 0, values: 0..3}
controls:
  move: {values: [left, right]}
next:
  cell: max(0, cell + if(move == 'right', 1, -1) * if(cell == 1, -1, 1))
features: {same: 1}
terminal: cell == 3
horizon: {discount: 1}
maximize: {running: -1}
