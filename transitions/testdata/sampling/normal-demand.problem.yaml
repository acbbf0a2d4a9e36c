# optimum: 70.1993328
# Base stock: each stage costs (h + p)σφ(z), with z the normal quantile of p/(h + p).
states: {x: 0}
controls: {q: [0, 100]}
noise: {d: "normal(30, 5)"}
let: {y: x + q - d}
next: {x: "y"}
horizon: {stages: 8}
minimize: {running: "max(y, 0) + 9*max(-y, 0)"}
