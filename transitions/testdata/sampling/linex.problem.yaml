# optimum: 3
# A lopsided smooth cost. Aiming at −1/2 costs 1/2 in each stage.
states: {x: 0}
controls: {u: [-8, 8]}
noise: {w: "normal(0, 1)"}
let: {y: x + u + w}
next: {x: y}
horizon: {stages: 6}
minimize: {running: exp(y) - y - 1}
