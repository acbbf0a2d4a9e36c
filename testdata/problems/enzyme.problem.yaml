name: Enzyme
doc: Fed-batch conversion by an enzyme that binds fast, is inhibited by its substrate and decays. Stiff throughout.
params: {kon: 150, koff: 150, kcat: 150, Sf: 20}
states: {S: 0.2, E: 0.03, C: 0, P: 0, V: 1}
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
horizon: {time: 5, stages: 10}
maximize: {final: (P - 0.8*S)*V}
