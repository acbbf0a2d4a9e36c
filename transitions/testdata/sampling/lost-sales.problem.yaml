# optimum: 160.943791
# Base stock: each stage costs 10 ln 5.
states: {x: 0}
controls: {q: [0, 100]}
noise: {d: "exponential(10)"}
let: {y: x + q - d}
next: {x: "max(y, 0)"}
horizon: {stages: 10}
minimize: {running: "max(y, 0) + 4*max(-y, 0)"}
