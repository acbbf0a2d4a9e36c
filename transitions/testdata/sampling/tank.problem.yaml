# optimum: 21.0597998
# Base stock: each stage costs (h + p)σφ(z), with z the normal quantile of p/(h + p).
states: {x: 0}
controls: {q: [0, 30]}
noise: {d: "normal(10, 2)"}
ode: {x: q - d}
horizon: {time: 6, stages: 6}
minimize: {per_stage: "max(x, 0) + 9*max(-x, 0)", final: "max(x, 0) + 9*max(-x, 0)"}
