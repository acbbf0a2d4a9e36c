# optimum: 2.87501006
# P = 1 + γP/(1 + γP), and the noise adds γσ²P/(1 − γ).
states: {x: {initial: 1, range: [-2, 2]}}
controls: {u: [-4, 4]}
noise: {w: "normal(0, 0.3)"}
next: {x: x + u + w}
horizon: {discount: 0.9}
minimize: {running: x^2 + u^2}
