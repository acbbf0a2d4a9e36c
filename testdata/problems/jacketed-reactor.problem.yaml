name: Jacketed reactor
doc: An exothermic batch reaction A -> P -> S, cooled through a jacket, with a limit on temperature.
params: {Tmax: 360}
states:
  A: {initial: 1, unit: mol/L}
  P: {initial: 0, unit: mol/L}
  S: {initial: 0, unit: mol/L}
  T: {initial: 320, unit: K}
controls:
  Tj: {range: [290, 390], unit: K}
let:
  r1: 2.0*exp(6000*(1/350 - 1/T))*A
  r2: 0.4*exp(4000*(1/350 - 1/T))*P
ode:
  A: -r1
  P: r1 - r2
  S: r2
  T: 40*r1 + 20*r2 + 6*(Tj - T)
horizon: {time: 1.5, stages: 15}
maximize: {final: P}
constraints: [T <= Tmax]
