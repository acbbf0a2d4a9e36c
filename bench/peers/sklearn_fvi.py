"""Fitted value iteration on Park-Ramirez, as a user of NumPy and scikit-learn would write it.

It has vectorised RK4, a grid of 21 controls, one warm-started MLPRegressor per stage and four policy
updates. It prints, as JSON, the best objective and the seconds of one decision with its plant step.

usage: sklearn_fvi.py adam|lbfgs PENALTY(0|1) SEED
"""

import copy
import json
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from sklearn.neural_network import MLPRegressor

Array = np.ndarray[Any, Any]

STAGES = 15
GRID = np.linspace(0, 2, 21)
SOLVER, PENALTY, SEED = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rng = np.random.default_rng(SEED)


@dataclass
class Fit:
    """One stage's network, with its scales and the samples that it saw."""

    network: MLPRegressor
    mean: Array
    scale: Array
    value_mean: float
    value_scale: float
    samples: cKDTree
    spacing: float


def rates(x: Array, u: Array) -> Array:
    """Return the derivatives of the states, which are rows."""
    secreted, total, cells, glucose, volume = x
    mu = 21.87 * glucose / ((glucose + 0.4) * (glucose + 62.5))
    dilution = u / volume
    return np.array(
        [
            4.75 * mu / (0.12 + mu) * (total - secreted) - dilution * secreted,
            glucose * np.exp(-5 * glucose) / (0.1 + glucose) * cells - dilution * total,
            (mu - dilution) * cells,
            -7.3 * mu * cells + dilution * (20 - glucose),
            u,
        ]
    )


def step(x: Array, u: Array, substeps: int = 10) -> Array:
    """Take each row of x through a stage."""
    x, h = x.T, 1 / substeps
    for _ in range(substeps):
        a = rates(x, u)
        b = rates(x + h / 2 * a, u)
        c = rates(x + h / 2 * b, u)
        x = x + h / 6 * (a + 2 * b + 2 * c + rates(x + h * c, u))
    return x.T


def backup(fits: dict[int, Fit], stage: int, x: Array) -> tuple[Array, Array]:
    """Return the best control and value for each row of x."""
    y = step(np.repeat(x, len(GRID), 0), np.tile(GRID, len(x)))
    if stage == STAGES - 1:
        q = y[:, 0] * y[:, 4]
    else:
        fit = fits[stage + 1]
        z = (y - fit.mean) / fit.scale
        q = fit.value_mean + fit.value_scale * fit.network.predict(z)
        if PENALTY:
            q -= fit.value_scale * np.maximum(fit.samples.query(z)[0] / fit.spacing - 1, 0) ** 2
    q = q.reshape(len(x), -1)
    return GRID[q.argmax(1)], q.max(1)


def greedy(fits: dict[int, Fit], noise: float, stage: int, x: Array) -> Array:
    """Return the policy's controls, with noise to explore."""
    u = backup(fits, stage, x)[0]
    return u + noise * rng.normal(size=len(u)) * (0.6 + 1.4 * u) if noise else u


def simulate(runs: int, law: Callable[[int, Array], Array], substeps: int = 10) -> Array:
    """Return the states by stage and run."""
    path = [np.tile([0, 0, 1, 5, 1.0], (runs, 1))]
    for stage in range(STAGES):
        path.append(step(path[-1], np.clip(law(stage, path[-1]), 0, 2), substeps))
    return np.array(path)


def sweep(states: Array) -> dict[int, Fit]:
    """Back up and fit from the last stage to the first."""
    fits: dict[int, Fit] = {}
    layers = (8,) if SOLVER == "lbfgs" else (32, 32)
    network = MLPRegressor(
        hidden_layer_sizes=layers, activation="tanh", solver=SOLVER, max_iter=200, warm_start=True, random_state=SEED
    )
    for stage in range(STAGES - 1, 0, -1):
        x = states[stage]
        y = backup(fits, stage, x)[1]
        mean, scale = x.mean(0), x.std(0) + 1e-12
        z = (x - mean) / scale
        network = copy.deepcopy(network)
        network.best_loss_, network._no_improvement_count = np.inf, 0
        network.fit(z, (y - y.mean()) / y.std())
        tree = cKDTree(np.unique(z, axis=0))
        fits[stage] = Fit(network, mean, scale, y.mean(), y.std(), tree, np.quantile(tree.query(z, 2)[0][:, 1], 0.95))
    return fits


def main() -> None:
    """Learn a policy."""
    warnings.simplefilter("ignore")
    a, b, c = rng.random((3, 200))
    generations = [simulate(200, lambda k, _: 2 * c * (a + (b - a) * k / 14) * (1 + 0.2 * rng.normal(size=200)))]
    best, noise, decision = -1.0, 0.15, 0.0
    best_fits: dict[int, Fit] = {}
    for update in range(5):
        fits = sweep(np.concatenate(generations[-2:], 1))
        began = time.process_time()
        end = simulate(1, partial(greedy, fits, 0), 20)[-1, 0]
        decision = (time.process_time() - began) / STAGES
        if end[0] * end[4] > best:
            best, best_fits = float(end[0] * end[4]), fits
        if update < 4:
            generations.append(simulate(100, partial(greedy, best_fits, noise)))
            noise *= 0.6
    print(json.dumps({"objective": best, "decision": decision}))


if __name__ == "__main__":
    main()
