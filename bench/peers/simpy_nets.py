"""The engine's workloads in SimPy. usage: simpy_nets.py ring|sparse|queue|waits

Prints, as JSON, the moves per CPU second, or customers for the queue. Set-up is not timed.
"""

import json
import random
import sys
import time
from collections.abc import Generator
from typing import Any

import simpy

Process = Generator[simpy.Event, Any, None]


def ring(env: simpy.Environment, places: int, tokens: int, moves: int = 200_000) -> int:
    """Pass counters round a circle of stores, and return the number of moves."""
    stores = [simpy.Store(env) for _ in range(places)]

    def transition(source: simpy.Store, target: simpy.Store) -> Process:
        while True:
            n = yield source.get()
            if n < moves // tokens:
                target.put(n + 1)

    for i in range(places):
        env.process(transition(stores[i], stores[(i + 1) % places]))
    env.run()
    for k in range(tokens):
        stores[2 * k].put(0)
    return moves


def queue(env: simpy.Environment, waits: list[float] | None, customers: int = 200_000) -> int:
    """Set up M/M/1 with arrival rate 0.9 and service rate 1, and return the number of customers.

    Each customer's wait is added to waits, if that is a list.
    """
    server = simpy.Resource(env)

    def customer() -> Process:
        came = env.now
        with server.request() as turn:
            yield turn
            if waits is not None:
                waits.append(env.now - came)
            yield env.timeout(random.expovariate(1.0))

    def source() -> Process:
        for _ in range(customers):
            yield env.timeout(random.expovariate(0.9))
            env.process(customer())

    env.process(source())
    return customers


def main() -> None:
    """Time the workload on the command line."""
    env, rings = simpy.Environment(), {"ring": (100, 50), "sparse": (10_000, 1)}
    name = sys.argv[1]
    work = ring(env, *rings[name]) if name in rings else queue(env, [] if name == "waits" else None)
    began = time.process_time()
    env.run()
    print(json.dumps({"rate": work / (time.process_time() - began)}))


if __name__ == "__main__":
    main()
