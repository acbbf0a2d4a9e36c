name: Van der Pol
doc: Damp an oscillator with a bounded force, without letting x fall below a limit.
states: {x: 0, y: 1}
controls: {u: [-0.3, 1]}
ode:
  x: (1 - y^2)*x - y + u
  y: x
horizon: {time: 5, stages: 50}
minimize: {running: x^2 + y^2 + u^2}
constraints: [x >= -0.4]
