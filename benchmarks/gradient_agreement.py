"""For every differentiable model, how far RTRL, Schmidhuber's algorithm and finite differences are from BPTT.

Each figure is the largest difference, as a share of the gradient's largest entry. The exit status is 1 if an algorithm
is off by 1e-9, or finite differences by 1e-5.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np

import evogi
from evogi.registry import Registry
from harness import FIRST_SEED

TASKS = (
    {"name": "tomita", "grammar": 4, "size": 12, "max_length": 24},  # Longer than a block.
    {"name": "parentheses"},
    {"name": "stack"},
)
STEP = 1e-6


def problems(name: str) -> Iterator[Any]:
    for task in TASKS:
        try:
            yield evogi.problem(task=task, model=name)
        except evogi.InputError:
            continue


def differences(problem: Any) -> dict[str, float]:
    rng = np.random.default_rng(FIRST_SEED)
    # The noise takes the weights off any corner, such as a bound, at which a model starts them.
    weights = problem.architecture.initial(rng) + rng.normal(0, 0.01, problem.size)
    found = {method: problem.gradient(weights, method)[1] for method in ("bptt", "rtrl", "schmidhuber")}
    if problem.architecture.model.exact_gradient:
        nudges = STEP * np.eye(problem.size)
        rises = [problem.gradient(weights + nudge)[0] - problem.gradient(weights - nudge)[0] for nudge in nudges]
        found["finite differences"] = np.array(rises) / (2 * STEP)
    expected = found.pop("bptt")
    return {method: abs(gradient - expected).max() / abs(expected).max() for method, gradient in found.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(Registry().all(evogi.Model)))
    agreed = True
    for model in parser.parse_args().models:
        problem = next(problems(model), None)
        if problem is None or not problem.architecture.circuit.cell.differentiable:
            print(f"{model:10}{'has no gradient' if problem else 'takes none of these tasks'}")
            continue
        gaps = differences(problem)
        agreed &= all(gap < (1e-5 if method == "finite differences" else 1e-9) for method, gap in gaps.items())
        print(f"{model:10}{'   '.join(f'{method} {gap:.0e}' for method, gap in gaps.items())}", flush=True)
    raise SystemExit(not agreed)
