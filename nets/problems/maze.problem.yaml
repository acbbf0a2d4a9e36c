name: Dyna maze
doc: From Sutton and Barto. Only the step into the top right corner earns anything.
params:
  walls: [[0, 7], [1, 2], [1, 7], [2, 2], [2, 7], [3, 2], [4, 5]]
states:
  row: {initial: 2, values: 0..5}
  column: {initial: 0, values: 0..8}
controls:
  move:
    values: [up, down, left, right]
    allowed: not ([row, column] in walls)
let:
  r: max(0, min(5, row + if(move == 'down', 1, if(move == 'up', -1, 0))))
  c: max(0, min(8, column + if(move == 'right', 1, if(move == 'left', -1, 0))))
  blocked: "[r, c] in walls"
next:
  row: if(blocked, row, r)
  column: if(blocked, column, c)
terminal: row == 0 and column == 8
horizon: {discount: 0.95}
maximize:
  running: if(r == 0 and c == 8, 1, 0)
