# optimum: 12
# n equal steps cost n + 36/n.
states: {x: 0}
controls: {u: [0, 3]}
next: {x: x + u}
terminal: x >= 6
horizon: {discount: 1}
minimize: {running: 1 + u^2}
