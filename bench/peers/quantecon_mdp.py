"""QuantEcon's DiscreteDP on a sparse random model. usage: quantecon_mdp.py STATES

Prints, as JSON, the seconds and the first state's value for value iteration and for modified policy
iteration. Building the model and compiling QuantEcon's kernels are not timed.

The generator is splitmix64, so that Go can build the same model. Each pair of a state and an action
takes eleven draws in turn: five successors, their five weights, and the reward.
"""

import json
import sys
import time

import numpy as np
import scipy.sparse as sp
from quantecon.markov import DiscreteDP

ACTIONS, SUCCESSORS = 10, 5


def model(states: int) -> DiscreteDP:
    """Return the random model with so many states."""
    pairs, k = states * ACTIONS, SUCCESSORS
    z = np.arange(1, pairs * (2 * k + 1) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    draws = (z ^ (z >> np.uint64(31))).reshape(pairs, -1)
    uniform = (draws[:, k:] >> np.uint64(11)) / 2.0**53
    weights = uniform[:, :k] / uniform[:, :k].sum(1, keepdims=True)
    successors = (draws[:, :k] % np.uint64(states)).astype(np.int32)
    matrix = sp.csr_matrix((weights.ravel(), successors.ravel(), np.arange(0, pairs * k + 1, k)), shape=(pairs, states))
    matrix.sum_duplicates()
    state_of, action_of = np.repeat(np.arange(states), ACTIONS), np.tile(np.arange(ACTIONS), states)
    return DiscreteDP(uniform[:, k].copy(), matrix, 0.95, state_of, action_of)


def main() -> None:
    """Time both methods."""
    problem, figures = model(int(sys.argv[1])), dict[str, float]()
    for method in ("vi", "mpi"):
        model(20).solve(method)
        began = time.process_time()
        result = problem.solve(method, epsilon=1e-6, max_iter=10_000)
        figures |= {f"{method}_seconds": time.process_time() - began, f"{method}_value": float(result.v[0])}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
