name: Enzyme
doc: Fed-batch conversion by an enzyme that binds fast, is inhibited by its substrate and decays. Stiff throughout.
params: {kon: 2000, koff: 400, kcat: 600, Sf: 20}
states: {S: 0.2, E: 0.002, C: 0, P: 0, V: 1}
controls: {F: [0, 0.3]}
let:
  bind: kon*E*S - koff*C
  turn: kcat*C/(1 + S/3)
  d: F/V
ode:
  S: d*(Sf - S) - bind
  E: -bind + turn - 0.15*E - d*E
  C: bind - turn - d*C
  P: turn - d*P
  V: F
horizon: {time: 10, stages: 10}
maximize: {final: (P - 0.8*S)*V}
