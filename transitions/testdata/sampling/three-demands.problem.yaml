# optimum: 47.254372
# Base stock: each stage costs (h + p)σφ(z), with z the normal quantile of p/(h + p).
states: {x: 0}
controls: {q: [0, 100]}
noise: {d: "normal(10, 2)", e: "normal(10, 3)", f: "normal(15, 4)"}
let: {y: x + q - d - e - f}
next: {x: y}
horizon: {stages: 5}
minimize: {running: "max(y, 0) + 9*max(-y, 0)"}
