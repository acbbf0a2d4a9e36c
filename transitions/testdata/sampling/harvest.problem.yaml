# optimum: 2.1
# Fish down to the limit at once, and stay there.
states: {x: 0.9}
controls: {h: [0, 1]}
next: {x: x + 0.8*x*(1 - x) - h}
constraints: [x >= 0.6]
horizon: {discount: 0.9}
maximize: {running: h}
