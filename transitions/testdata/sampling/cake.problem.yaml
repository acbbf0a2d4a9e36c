# optimum: 2.29415734
# Eating the share 1 − γ² is worth 1/√(1 − γ²).
states: {k: 1}
controls: {c: {range: [0, 1], allowed: c <= k}}
next: {k: k - c}
horizon: {discount: 0.9}
maximize: {running: sqrt(c)}
