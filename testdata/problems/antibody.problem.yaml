name: Antibody
doc: Hybridoma cells fed glucose and glutamine, inhibited by their own lactate and ammonia.
params: {Gin: 25, Nin: 4}
states: {X: 0.2, G: 25, N: 4, L: 0, A: 0, M: 0, V: 0.79}
controls: {Fg: [0, 0.5], Fn: [0, 0.5]}
let:
  mu: 1.09*G/(1 + G)*N/(0.3 + N)
  kd: 0.09*(1 + L/40)*(1 + A/5)*(0.2 + 0.05/(0.05 + N))
  qg: mu/0.109 + 1.7*G/(19 + G)
  qn: mu/0.38
  qm: 25.6*mu/(0.02 + mu) + 3.5
  d: (Fg + Fn)/V
ode:
  X: (mu - kd - d)*X
  G: Fg/V*Gin*4 - d*G - qg*X
  N: Fn/V*Nin*4 - d*N - qn*X
  L: 1.8*qg*X - d*L
  A: 0.85*qn*X - d*A
  M: qm*X - d*M
  V: Fg + Fn
horizon: {time: 10, stages: 10}
maximize: {final: M*V}
constraints: [V <= 2]
