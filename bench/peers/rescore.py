"""Score gnrun's answers without its own integrator, and print them as JSON.

usage: rescore.py FILE RESULT...              each RESULT is what gnrun solve --json printed
       rescore.py FILE --policies GNRUN POLICY...   for the newsvendor, whose answer is a policy
"""

import json
import sys

import numpy as np
from closed_loop import answers
from ocp import Problem


def profile(p: Problem, path: str) -> tuple[float, float]:
    with open(path) as file:
        result = json.load(file)
    controls = np.array([result["controls"][c] for c in p.controls], float).T
    objective, excess, _ = p.simulate(lambda k, _: controls[k], duration=result.get("duration", 0))
    return objective, excess


def newsvendor(p: Problem, gnrun: str, path: str) -> tuple[float, float]:
    """Each stage counts with its exact expected cost, so chance enters only through the states visited."""
    runs, mean, backlog = 200, 10, 19
    rng, total = np.random.default_rng(0), 0.0
    with answers(p, gnrun, path) as law:
        for _ in range(runs):
            x = p.start
            for k in range(p.stages):
                y = x[0] + law(k, x)[0]
                short = mean * np.exp(-y / mean) if y > 0 else mean - y
                total += y - mean + (1 + backlog) * short
                x = np.array([y - rng.exponential(mean)])
    return total / runs, 0.0


def main(path: str, *args: str) -> None:
    p = Problem(path)
    scores = [newsvendor(p, args[1], a) for a in args[2:]] if args[0] == "--policies" else [profile(p, a) for a in args]
    print(json.dumps([{"objective": objective, "excess": excess, "minimize": p.sign > 0} for objective, excess in scores]))


if __name__ == "__main__":
    main(*sys.argv[1:])
