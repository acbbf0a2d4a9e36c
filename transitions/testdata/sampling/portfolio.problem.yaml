# optimum: 0.498292443
# Merton's constant share, by Gauss–Hermite quadrature of one stage.
states: {W: 1}
controls: {a: [0, 1]}
noise: {R: "lognormal(0.06, 0.2)"}
next: {W: W*(1.02 + a*(R - 1.02))}
horizon: {stages: 10}
minimize: {final: 1/W^2}
