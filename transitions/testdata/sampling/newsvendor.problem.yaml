# optimum: 359.48787
# Base stock: each stage costs 10 ln 20.
states: {x: 0}
controls: {q: [0, 100]}
noise: {d: "exponential(10)"}
let: {y: x + q - d}
next: {x: "y"}
horizon: {stages: 12}
minimize: {running: "max(y, 0) + 19*max(-y, 0)"}
