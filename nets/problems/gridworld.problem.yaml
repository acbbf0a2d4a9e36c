name: Gridworld
doc: >
  The 5×5 grid of Sutton and Barto. Any move from A jumps to the bottom row and earns 10, any move
  from B jumps to the middle row and earns 5, and walking into the edge costs 1.
states:
  row: {initial: 0, values: 0..4}
  column: {initial: 0, values: 0..4}
controls:
  move: {values: [up, down, left, right]}
let:
  A: row == 0 and column == 1
  B: row == 0 and column == 3
  r: row + if(move == 'down', 1, if(move == 'up', -1, 0))
  c: column + if(move == 'right', 1, if(move == 'left', -1, 0))
  inside: 0 <= r <= 4 and 0 <= c <= 4
next:
  row: if(A, 4, if(B, 2, if(inside, r, row)))
  column: if(A or B or not inside, column, c)
horizon: {discount: 0.9}
maximize:
  running: if(A, 10, if(B, 5, if(inside, 0, -1)))
