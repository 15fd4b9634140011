"""For every model with backward forms of its own: the derived ones, against finite differences and for speed.

A twin of the model keeps only its forward forms. The error is the largest difference, as a share of the gradient's
largest entry. Speed is the twin's as a share of the model's, by the best CPU time of each, in float64
(`problem.gradient`) and on lanes (`learner=bptt`). The exit status is 1 for an error of 1e-5, or under half the speed.
"""

import argparse
import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import evogi
from evogi.engine.config import resolve
from evogi.registry import Registry
from harness import FIRST_SEED, machine

TASKS = ({"name": "tomita", "grammar": 4, "max_length": 8}, {"name": "parentheses"})
STEP, DIRECTIONS = 1e-6, 40


def twin_of(model: Any) -> Any:
    class Twin(model):
        def cell(self) -> Any:
            cell = super().cell()
            return dataclasses.replace(cell, **{name: None for name in vars(cell) if name.endswith("_back")})

    return Twin


def configured(model: Any, hidden: int) -> Any:
    size = {"hidden": hidden} if "hidden" in model.model_fields else {}
    for task in TASKS:
        try:
            options = {"task": task, "model": {"name": model, **size}, "learner": "bptt", "loss": "cross-entropy"}
            return resolve(options, Registry())
        except evogi.InputError as error:
            refusal = error
    raise refusal


def error_of(problem: Any, weights: np.ndarray) -> float:
    gradient = problem.gradient(weights)[1]
    places = np.random.default_rng(FIRST_SEED).permutation(problem.size)[:DIRECTIONS]
    nudges = STEP * (np.arange(problem.size) == places[:, None])
    rises = [problem.gradient(weights + nudge)[0] - problem.gradient(weights - nudge)[0] for nudge in nudges]
    return abs(np.array(rises) / (2 * STEP) - gradient[places]).max() / abs(gradient).max()


def workloads(config: Any, weights: np.ndarray) -> list[Callable[[], int]]:
    """In float64 and on lanes. Each returns its steps."""
    problem, learner = config.problem(), config.learner
    lesson = problem.lesson(problem.stages[-1])
    state = learner.start(lesson, weights, FIRST_SEED)
    return [
        lambda: problem.gradient(weights) and lesson.tape.steps,
        lambda: learner.advance(state, lesson, 0, 64 * 2000).steps,
    ]


def speeds(configs: list[Any], weights: np.ndarray, rounds: int) -> np.ndarray:
    calls, best = [workloads(config, weights) for config in configs], np.zeros((2, 2))
    for _ in range(rounds + 1):
        for who, how in np.ndindex(2, 2):
            start = time.process_time()
            best[who, how] = max(best[who, how], calls[who][how]() / (time.process_time() - start))
    return best[1] / best[0]


if __name__ == "__main__":
    models = Registry().all(evogi.Model)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(models))
    parser.add_argument("--hidden", type=int, nargs="+", default=[4, 16])
    parser.add_argument("--rounds", type=int, default=10)
    given, met = parser.parse_args(), True
    print(machine())
    for name, hidden in ((name, hidden) for name in given.models for hidden in given.hidden):
        try:
            if not configured(models[name], hidden).architecture.circuit.cell.differentiable:
                continue
            both = [configured(model, hidden) for model in (models[name], twin_of(models[name]))]
        except evogi.InputError as error:
            print(f"{name:10}{hidden:3}  {str(error).partition(' These can')[0]}")
            continue
        if models[name].exact_gradient:
            rng, architecture = np.random.default_rng(FIRST_SEED), both[0].architecture
            weights = 0.5 * architecture.initial(rng) + rng.normal(0, 0.01, architecture.size)
            error, (alone, on_lanes) = error_of(both[1].problem(), weights), speeds(both, weights, given.rounds)
            met &= error < 1e-5 and min(alone, on_lanes) >= 0.5
            print(f"{name:10}{hidden:3}  error {error:.0e}  float64 {alone:.2f}  lanes {on_lanes:.2f}", flush=True)
    raise SystemExit(not met)
