name: Cliff walking
doc: >
  From Sutton and Barto. Walk from one bottom corner to the other, at −1 a step. The cells between
  them are a cliff: stepping there earns −100 and leads back to the start.
states:
  row: {initial: 3, values: 0..3}
  column: {initial: 0, values: 0..11}
controls:
  move: {values: [up, down, left, right]}
let:
  r: max(0, min(3, row + if(move == 'down', 1, if(move == 'up', -1, 0))))
  c: max(0, min(11, column + if(move == 'right', 1, if(move == 'left', -1, 0))))
  falls: r == 3 and 0 < c < 11
next:
  row: r
  column: if(falls, 0, c)
terminal: row == 3 and column == 11
horizon: {discount: 1}
maximize:
  running: if(falls, -100, -1)
