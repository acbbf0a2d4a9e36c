name: Small gridworld
doc: >
  The 4×4 grid of Sutton and Barto. Each move earns −1 until one of two opposite corners is reached.
  The method policy-evaluation gives the values of moving at random.
states:
  row: {initial: 0, values: 0..3}
  column: {initial: 3, values: 0..3}
controls:
  move: {values: [up, down, left, right]}
let:
  r: max(0, min(3, row + if(move == 'down', 1, if(move == 'up', -1, 0))))
  c: max(0, min(3, column + if(move == 'right', 1, if(move == 'left', -1, 0))))
next: {row: r, column: c}
terminal: row + column == 0 or row + column == 6
horizon: {discount: 1}
maximize: {running: -1}
