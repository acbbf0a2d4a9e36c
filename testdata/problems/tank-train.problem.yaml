name: Tank train
doc: Five stirred tanks in a row with a second-order reaction. The feeds bring the outlet to a new set point.
params: {k: 40, target: 0.004}
states: {A1: 0.01, A2: 0.008, A3: 0.006, A4: 0.005, A5: 0.004, B1: 0.002, B2: 0.002, B3: 0.001, B4: 0.001, B5: 0.001}
controls: {a: [0, 0.04], b: [0, 0.02]}
ode:
  A1: a - A1 - k*A1*B1
  A2: A1 - A2 - k*A2*B2
  A3: A2 - A3 - k*A3*B3
  A4: A3 - A4 - k*A4*B4
  A5: A4 - A5 - k*A5*B5
  B1: 0.002 - B1 - k*A1*B1
  B2: B1 - B2 - k*A2*B2
  B3: b + B2 - B3 - k*A3*B3
  B4: B3 - B4 - k*A4*B4
  B5: B4 - B5 - k*A5*B5
horizon: {time: 15, stages: 30}
minimize: {running: 1e4*((A5 - 2*target)^2 + (B5 - target)^2 + 0.05*(a - 0.01)^2 + 0.05*b^2)}
