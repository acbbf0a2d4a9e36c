# optimum: 460.494415
# Base stock: each stage costs 50mΦ(1 − z) − m, with m the mean demand and Φ(z) = 0.98.
states: {x: 0}
controls: {q: [0, 2000]}
noise: {d: "lognormal(2, 1)"}
let: {y: x + q - d}
next: {x: "y"}
horizon: {stages: 6}
minimize: {running: "max(y, 0) + 49*max(-y, 0)"}
