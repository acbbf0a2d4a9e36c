# optimum: 0.849821407
# Nine times v ← (1 + v²)/2, from 0.
states: {offer: 0, sold: {initial: 0, values: [0, 1]}}
controls: {sell: {values: [0, 1]}}
noise: {w: "uniform(0, 1)"}
next: {offer: w, sold: sell}
terminal: sold == 1
horizon: {stages: 10}
maximize: {running: sell*offer}
