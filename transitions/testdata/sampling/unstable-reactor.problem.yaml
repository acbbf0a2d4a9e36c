# optimum: 3.81597
# A direct method's optimum. The terminal condition only keeps second-order backups away.
states: {C: 0.8, T: 330}
controls: {Tc: [250, 350]}
let: {r: 7.2e10*exp(-8750/T)*C}
ode: {C: 1 - C - r, T: 350 - T + 209.2*r + 2.092*(Tc - T)}
horizon: {time: 5, stages: 50}
minimize: {running: 100*(C - 0.5)^2 + 0.01*(T - 350)^2 + 0.001*(Tc - 300)^2}
constraints: [T <= 360]
terminal: stage >= 50
