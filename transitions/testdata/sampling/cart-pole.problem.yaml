# optimum: 12.7716721
# An unstable regulator. SciPy's solve_discrete_are.
states: {x0: 0.2, x1: 0.0, x2: 0.1, x3: 0.0}
controls: {u0: [-30, 30]}
next: {x0: 1.0*x0 + 0.05*x1, x1: 1.0*x1 + -0.05*x2 + 0.05*u0, x2: 1.0*x2 + 0.05*x3, x3: 0.8*x2 + 1.0*x3 + -0.075*u0}
horizon: {discount: 1}
minimize: {running: x0^2 + x1^2 + x2^2 + x3^2 + 0.1*u0^2}
