name: Lee-Ramirez with limits
doc: Costly inducer, a small vessel and a least glucose level. The best path ends on both limits at once.
params: {Sf: 100, Y: 0.51, If: 4, Q: 5}
states: {V: 1, X: 0.1, S: 40, P: 0, I: 0, Ks: 1, Kr: 0}
controls: {u1: [0, 1], u2: [0, 1]}
let:
  m: S/(14.35+S+S^2/111.5)
  mu: m*(Ks+Kr*0.22/(0.22+I))
  R: 0.233*m*(0.0005+I)/(0.022+I)
  k: 0.09*I/(0.034+I)
  d: (u1+u2)/V
ode:
  V: u1+u2
  X: mu*X - d*X
  S: u1*Sf/V - d*S - mu*X/Y
  P: R*X - d*P
  I: u2*If/V - d*I
  Ks: -k*Ks
  Kr: k*(1-Kr)
horizon: {time: 10, stages: 20}
maximize: {running: -Q*u2, final: P*V}
constraints: [V <= 1.5, S >= 30]
