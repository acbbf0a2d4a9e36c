# optimum: 138.155106
# Base stock, with the kink in the cost-to-go: each stage costs 10 ln 10.
states: {x: 0}
controls: {q: [0, 100]}
noise: {d: exponential(10)}
next: {x: x + q - d}
horizon: {stages: 6}
minimize: {running: "max(x, 0) + 9*max(-x, 0)", final: "max(x, 0) + 9*max(-x, 0)"}
