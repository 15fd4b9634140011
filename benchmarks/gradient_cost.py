"""How the cost of `problem.gradient` grows with the units and with the length of the sequence, by algorithm.

The network is an Elman network, and the sequence the unbroken aⁿbⁿ stream.
"""

import argparse
import math
import time
import tracemalloc
from typing import Any

import numpy as np

import evogi
from harness import FIRST_SEED, machine

METHODS = ("bptt", "schmidhuber", "rtrl")
TIMED_DEPTHS = {"bptt": 100, "schmidhuber": 50, "rtrl": 8}
"""Long enough to hide the cost of a call, and for many of Schmidhuber's blocks."""


def setting(hidden: int, depth: int) -> tuple[Any, np.ndarray, int]:
    model = {"name": "srn", "hidden": hidden}
    problem = evogi.problem(task={"name": "anbn", "depth": depth}, model=model, loss="cross-entropy")
    return problem, problem.architecture.initial(np.random.default_rng(FIRST_SEED)), problem.lesson(depth).tape.steps


def microseconds_a_step(method: str, hidden: int, seconds: float) -> float:
    problem, weights, steps = setting(hidden, TIMED_DEPTHS[method])
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < seconds:
        start = time.process_time()
        problem.gradient(weights, method)
        times.append(time.process_time() - start)
    return min(times) / steps * 1e6


def peak_kibibytes(method: str, depth: int) -> str:
    problem, weights, steps = setting(8, depth)
    tracemalloc.start()
    problem.gradient(weights, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1024:7,.0f} KiB at {steps:,} steps"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, nargs="+", default=[8, 16, 32, 64])
    parser.add_argument("--seconds", type=float, default=1.0, help="How long to repeat each measurement for.")
    given = parser.parse_args()
    print(machine())
    print(f"CPU µs a step at {given.units} units; the power of N between the last two; peak memory with 8 units")
    for name in METHODS:
        costs = [microseconds_a_step(name, units, given.seconds) for units in given.units]
        power = math.log(costs[-1] / costs[-2], given.units[-1] / given.units[-2])
        memory = "".join(peak_kibibytes(name, depth) for depth in (100, 317))
        print(f"{name:12}{''.join(f'{cost:10.2f}' for cost in costs)}   N^{power:.1f} {memory}", flush=True)
