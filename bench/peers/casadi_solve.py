"""Solve a finite-horizon ODE problem file by multiple shooting with CasADi and IPOPT.

Prints each start's objective and CPU seconds on standard error, then the best as JSON.
"""

import argparse
import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import casadi as ca
import numpy as np
import yaml

Profile = list[list[float]]  # control by control


@dataclass
class Model:
    """A problem file as CasADi functions."""

    sign: int  # -1 to maximise
    stages: int
    span: float  # of a stage
    start: list[float]
    controls: dict[str, list[float]]
    rates: Any  # (x, u) -> (dx/dt, running term)
    final: Any
    slacks: Any


def read(path: Path, starts: dict[str, float]) -> Model:
    """Read a trusted problem file: its formulas are evaluated as Python."""
    problem = yaml.safe_load(path.read_text(encoding="utf-8"))
    sign, goal = (-1, problem["maximize"]) if "maximize" in problem else (1, problem["minimize"])
    states = {name: s["initial"] if isinstance(s, dict) else s for name, s in problem["states"].items()} | starts
    controls = {name: c["range"] if isinstance(c, dict) else c for name, c in problem["controls"].items()}
    x, u = ca.SX.sym("x", len(states)), ca.SX.sym("u", len(controls))
    names = {"exp": ca.exp, "log": ca.log, "sqrt": ca.sqrt, **problem.get("params", {})}
    names |= dict(zip(states, ca.vertsplit(x), strict=True)) | dict(zip(controls, ca.vertsplit(u), strict=True))

    def value(text: object) -> Any:
        return ca.SX(eval(str(text).replace("^", "**"), {}, names))

    def slack(constraint: str) -> Any:
        low, high = constraint.split("<=") if "<=" in constraint else reversed(constraint.split(">="))
        return value(high) - value(low)

    for name, text in problem.get("let", {}).items():
        names[name] = value(text)
    rates = ca.vertcat(*[value(problem["ode"][s]) for s in states])
    horizon = problem["horizon"]
    return Model(
        sign=sign,
        stages=horizon["stages"],
        span=horizon["time"] / horizon["stages"],
        start=list(states.values()),
        controls=controls,
        rates=ca.Function("f", [x, u], [rates, value(goal.get("running", 0))]),
        final=ca.Function("final", [x], [value(goal.get("final", 0))]),
        slacks=ca.Function("slacks", [x], [ca.vertcat(ca.SX(1), *map(slack, problem.get("constraints", [])))]),
    )


def runge_kutta(model: Model, substeps: int) -> Any:
    """Return one stage by fixed steps of the classical method."""
    x, u = ca.SX.sym("x", len(model.start)), ca.SX.sym("u", len(model.controls))
    y, cost, h = x, 0, model.span / substeps
    for _ in range(substeps):
        k1, q1 = model.rates(y, u)
        k2, q2 = model.rates(y + h / 2 * k1, u)
        k3, q3 = model.rates(y + h / 2 * k2, u)
        k4, q4 = model.rates(y + h * k3, u)
        y, cost = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), cost + h / 6 * (q1 + 2 * q2 + 2 * q3 + q4)
    return ca.Function("stage", [x, u], [y, cost])


def cvodes(model: Model) -> Any:
    """Return one stage by CVODES, to about ten digits."""
    x, u = ca.MX.sym("x", len(model.start)), ca.MX.sym("u", len(model.controls))
    rates, running = model.rates(x, u)
    options = {"abstol": 1e-14, "reltol": 1e-12, "quad_err_con": True, "max_num_steps": 1_000_000}
    end = ca.integrator("end", "cvodes", {"x": x, "p": u, "ode": rates, "quad": running}, 0, model.span, options)(
        x0=x, p=u
    )
    return ca.Function("stage", [x, u], [end["xf"], end["qf"]])


def rescore(model: Model, controls: Profile) -> float:
    """Return the objective of a profile under accurate integration."""
    path, costs = cvodes(model).mapaccum(model.stages)(model.start, np.array(controls))
    return float(model.final(path[:, -1]) + ca.sum2(costs))


def solve(model: Model, stage: Any, starts: int, first: Profile) -> tuple[float, Profile, float]:
    """Return the best objective and controls over some starts, and the CPU seconds that the last took."""
    sign, stages, x0 = model.sign, model.stages, ca.DM(model.start)
    xs, us = ca.MX.sym("X", len(model.start), stages), ca.MX.sym("U", len(model.controls), stages)
    ends, costs = stage.map(stages)(ca.horzcat(x0, xs[:, :-1]), us)
    gaps, room = ca.vec(ends - xs), ca.vec(model.slacks.map(stages)(xs))
    objective = sign * (model.final(xs[:, -1]) + ca.sum2(costs))
    program = {"x": ca.veccat(xs, us), "f": objective, "g": ca.vertcat(gaps, room)}
    options = {"print_time": 0, "show_eval_warnings": False, "ipopt": {"print_level": 0, "sb": "yes", "max_iter": 250}}
    solver = ca.nlpsol("solver", "ipopt", program, options)

    low, high = np.array(list(model.controls.values()), float).T
    floor = -1e-6 if sign < 0 else -np.inf  # the maximised problems are all in concentrations
    bounds = {
        "lbx": np.r_[np.full(xs.numel(), floor), np.tile(low, stages)],
        "ubx": np.r_[np.full(xs.numel(), np.inf), np.tile(high, stages)],
        "lbg": 0,
        "ubg": np.r_[np.zeros(gaps.numel()), np.full(room.numel(), np.inf)],
    }
    rng, found = np.random.default_rng(0), []
    for start in range(starts):
        share = np.full((stages, len(low)), 0.25) if start == 0 else rng.random((stages, len(low))) * rng.random()
        guess = np.array(first).T if first and start == 0 else low + share * (high - low)
        path = np.array(stage.mapaccum(stages)(x0, guess.T)[0])
        began = time.process_time()
        result = solver(x0=np.r_[path.T.ravel(), guess.ravel()], **bounds)
        success, seconds = solver.stats()["success"], time.process_time() - began
        print(sign * float(result["f"]), success, f"{seconds:.2f} s", file=sys.stderr)
        if success:
            found.append((float(result["f"]), np.array(result["x"])[xs.numel() :].reshape(stages, -1).T.tolist()))
    if not found:
        sys.exit("no start converged")
    best, controls = min(found)
    return sign * best, controls, seconds


def main() -> None:
    """Solve the file on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("substeps", type=int, help="Runge-Kutta steps per stage")
    parser.add_argument("starts", type=int, nargs="?", default=1)
    parser.add_argument("--initial", type=json.loads, default={}, help="other initial states, as JSON")
    parser.add_argument("--guess", type=json.loads, default=[], help="the first guess: a JSON list per control")
    parser.add_argument("--rescore", action="store_true", help="score the best controls with CVODES")
    args = parser.parse_args()
    model = read(args.file, args.initial)
    objective, controls, seconds = solve(model, runge_kutta(model, args.substeps), args.starts, args.guess)
    if args.rescore:
        objective = rescore(model, controls)
    profile = dict(zip(model.controls, controls, strict=True))
    print(json.dumps({"objective": objective, "seconds": seconds, "controls": profile}))


if __name__ == "__main__":
    main()
