# optimum: 35.6518415
# SciPy's solve_discrete_are.
states: {x0: 1.0, x1: 0.0}
controls: {u0: [-4, 4]}
next: {x0: 1.0*x0 + 0.05*x1, x1: 1.0*x1 + 0.05*u0}
horizon: {discount: 1}
minimize: {running: x0^2 + x1^2 + 1*u0^2}
