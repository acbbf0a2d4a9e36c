name: Uncertain reactor
doc: >
  The Park-Ramirez reactor when each batch has its own growth rate, unknown to the operator, and the
  feed's strength varies by the hour. Feedback earns much more here than the best fixed profile.
params: {Sf: 20, Y: 7.3}
states:
  Pm: {initial: 0, unit: units/L, doc: secreted protein}
  Pt: {initial: 0, unit: units/L, doc: total protein}
  X:  {initial: 1, unit: g/L, doc: cell density}
  S:  {initial: 5, unit: g/L, doc: glucose}
  V:  {initial: 1, unit: L, doc: volume}
controls:
  u: {range: [0, 2], unit: L/h, doc: feed rate}
noise:
  vigour: {draw: "normal(1, 0.1)", per: episode}
  strength: normal(1, 0.03)
let:
  mu: vigour*21.87*S/((S+0.4)*(S+62.5))
  fp: S*exp(-5*S)/(0.1+S)
  phi: 4.75*mu/(0.12+mu)
ode:
  Pm: phi*(Pt-Pm) - u/V*Pm
  Pt: fp*X - u/V*Pt
  X: mu*X - u/V*X
  S: -Y*mu*X + u/V*(strength*Sf-S)
  V: u
horizon: {time: 15, stages: 15, unit: h}
maximize: {final: Pm*V, unit: units, doc: protein harvested}
