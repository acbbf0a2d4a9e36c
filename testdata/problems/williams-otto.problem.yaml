name: Williams-Otto
doc: A semi-batch reactor with three reactions, two feeds and a temperature, and a limit on the waste G.
states: {A: 1, B: 0, C: 0, P: 0, E: 0, G: 0, V: 0.5}
controls: {Fa: [0, 8], Fb: [0, 12], T: [300, 350]}
let:
  r1: 5976*exp(-6666.7/T)*1e6*A*B
  r2: 2596*exp(-8333.3/T)*1e9*B*C
  r3: 9628*exp(-11111/T)*1e12*C*P
  d: (Fa + Fb)/V
ode:
  A: Fa/V - d*A - r1
  B: Fb/V - d*B - r1 - r2
  C: -d*C + 2*r1 - 2*r2 - r3
  P: -d*P + r2 - 0.5*r3
  E: -d*E + 2*r2
  G: -d*G + 1.5*r3
  V: Fa + Fb
horizon: {time: 0.6, stages: 12}
maximize: {final: (5.5*P + 0.125*E)*V, running: -0.1*Fa - 0.15*Fb}
constraints: [V <= 4.5, G <= 0.02]
