name: Random walk
doc: >
  The 19-state walk of Sutton and Barto. Leaving on the left earns −1 and on the right 1, so under
  random steps the values rise in a straight line from −0.9 to 0.9. The method td learns them.
states:
  position: {initial: 10, values: 0..20}
controls:
  move: {values: [-1, 1]}
next: {position: position + move}
terminal: position == 0 or position == 20
horizon: {discount: 1}
maximize:
  final: if(position == 20, 1, -1)
