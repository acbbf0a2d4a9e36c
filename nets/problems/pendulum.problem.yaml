name: Pendulum
doc: >
  Swing a pendulum up from hanging (angle π) to upright (angle 0), with a motor too weak to lift
  it directly. The motor pushes one way, the other way, or not at all.
params: {gravity: 4, friction: 0.1, dt: 0.2}
states:
  angle: {initial: 3.14159, range: [-3.1416, 3.1416], unit: rad}
  speed: {initial: 0, range: [-4.5, 4.5], unit: rad/s}
controls:
  torque: {values: [-2, 0, 2]}
let:
  v: max(-6, min(6, speed + dt * (gravity * sin(angle) - friction * speed + torque)))
next:
  angle: (angle + dt * v + 3.141592653589793) % 6.283185307179586 - 3.141592653589793
  speed: v
horizon: {discount: 0.95}
minimize:
  running: dt * (1 - cos(angle) + 0.01 * speed^2)
