# optimum: 4.5627521
# SciPy's solve_discrete_are.
states: {x0: {initial: 1.0, range: [-1, 1]}, x1: {initial: -0.5, range: [-1, 1]}}
controls: {u0: [-10, 10]}
next: {x0: 1.5*x0 + 1.0*x1, x1: 1.2*x1 + 1.0*u0}
horizon: {discount: 1}
minimize: {running: x0^2 + x1^2 + 1*u0^2}
