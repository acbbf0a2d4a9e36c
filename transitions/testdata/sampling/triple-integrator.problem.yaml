# optimum: 13.6314489
# SciPy's solve_discrete_are.
states: {x0: {initial: 1.0, range: [-1, 1]}, x1: {initial: 0.0, range: [-1, 1]}, x2: {initial: 0.0, range: [-1, 1]}}
controls: {u0: [-10, 10]}
next: {x0: 1.0*x0 + 0.2*x1, x1: 1.0*x1 + 0.2*x2, x2: 1.0*x2 + 0.2*u0}
horizon: {discount: 1}
minimize: {running: x0^2 + x1^2 + x2^2 + 1*u0^2}
