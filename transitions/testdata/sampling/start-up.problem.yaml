# optimum: 5
# Running for n stages costs 1 + n/2 + 8/n.
states: {x: 0, on: {initial: 0, values: [0, 1]}}
controls: {run: {values: [0, 1]}, u: [0, 3]}
next: {x: x + run*u, on: run}
horizon: {stages: 8}
finally: [x >= 4]
minimize: {running: "run*(0.5 + 0.5*u^2) + max(run - on, 0)"}
