name: Haldane culture
doc: Biomass on an inhibiting substrate, from a tiny inoculum to a large vessel. Scales run from 1e-3 to 1e4.
params: {Sf: 40, Y: 0.5}
states: {X: 0.005, S: 0.5, V: 2000}
controls: {F: [0, 800]}
let:
  mu: 0.8*S/(0.3 + S + S^2/2)
ode:
  X: mu*X - F/V*X
  S: -mu*X/Y + F/V*(Sf - S)
  V: F
horizon: {time: 20, stages: 25}
maximize: {final: X*V}
constraints: [V <= 10000]
