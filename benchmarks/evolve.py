"""`evogi.evolve` beside the `cmaes` package: evaluations to reach a loss, and the processor time spent on each.

Both start from the same point with the same step size and population, and both restart from a random point with twice
the population. The package restarts by its own `should_stop`, as its manual shows. The time leaves out the function's.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cmaes
import numpy as np

import evogi
from harness import arguments, machine

Function = Callable[[np.ndarray], np.ndarray]

TARGET, SCALE, BUDGET = 1e-8, 2.0, 300_000


def sphere(x: np.ndarray) -> np.ndarray:
    return (x**2).sum(axis=1)


def ellipsoid(x: np.ndarray) -> np.ndarray:
    return x**2 @ np.geomspace(1, 1e6, x.shape[1])


def discus(x: np.ndarray) -> np.ndarray:
    return 1e6 * x[:, 0] ** 2 + sphere(x[:, 1:])


def cigar(x: np.ndarray) -> np.ndarray:
    return x[:, 0] ** 2 + 1e6 * sphere(x[:, 1:])


def rosenbrock(x: np.ndarray) -> np.ndarray:
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def ackley(x: np.ndarray) -> np.ndarray:
    return 20 - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=1))) + np.e - np.exp(np.cos(2 * np.pi * x).mean(axis=1))


def rastrigin(x: np.ndarray) -> np.ndarray:
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


FUNCTIONS = {each.__name__: each for each in (sphere, ellipsoid, discus, cigar, rosenbrock, ackley, rastrigin)}


class Timed:
    """A function, turned by a random rotation so that no method gains from its axes."""

    def __init__(self, function: Function, rotation: np.ndarray) -> None:
        self.function, self.rotation, self.evaluations, self.seconds = function, rotation, 0, 0.0

    def __call__(self, population: np.ndarray) -> np.ndarray:
        began = time.process_time()
        losses = self.function(population @ self.rotation)
        self.evaluations, self.seconds = self.evaluations + len(population), self.seconds + time.process_time() - began
        return losses


class Trial(NamedTuple):
    reached: bool
    evaluations: int
    overhead: float


def ours(learner: str, fitness: Timed, start: np.ndarray, seed: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        options = {"learner": learner, "seed": seed, "target": TARGET, "budget": {"evaluations": BUDGET}}
        return evogi.evolve(fitness, len(start), start=start, scale=SCALE, out=Path(folder, "run"), **options).solved


def theirs(fitness: Timed, start: np.ndarray, seed: int) -> bool:
    rng, optimiser = np.random.default_rng(seed), cmaes.CMA(start, SCALE, seed=seed)
    while fitness.evaluations + optimiser.population_size <= BUDGET:
        population = [optimiser.ask() for _ in range(optimiser.population_size)]
        losses = fitness(np.array(population))
        if losses.min() <= TARGET:
            return True
        optimiser.tell(list(zip(population, losses.tolist(), strict=True)))
        if optimiser.should_stop():
            mean, doubled = rng.normal(start, SCALE), 2 * optimiser.population_size
            optimiser = cmaes.CMA(mean, SCALE, seed=int(rng.integers(2**31)), population_size=doubled)
    return False


def trial(method: Callable[[Timed, np.ndarray, int], bool], function: Function, size: int, seed: int) -> Trial:
    rng = np.random.default_rng([seed, size])
    fitness, start = Timed(function, np.linalg.qr(rng.normal(size=(size, size)))[0]), rng.uniform(-4, 4, size)
    began = time.process_time()
    reached = method(fitness, start, seed)
    return Trial(reached, fitness.evaluations, time.process_time() - began - fitness.seconds)


def steady_overhead(learner: str | None, size: int, evaluations: int = 20_000) -> float:
    """Microseconds for each evaluation of a long run with no restart."""
    rng = np.random.default_rng(0)
    fitness, began = Timed(lambda x: sphere(x) * rng.lognormal(0, 3, len(x)), np.eye(size)), time.process_time()
    if learner:
        with tempfile.TemporaryDirectory() as folder:
            options = {"learner": {"name": learner, "patience": 0}, "budget": {"evaluations": evaluations}}
            evogi.evolve(fitness, size, out=Path(folder, "run"), **options)
    else:
        optimiser = cmaes.CMA(np.ones(size), 1.0, seed=0)
        while fitness.evaluations < evaluations:
            population = [optimiser.ask() for _ in range(optimiser.population_size)]
            optimiser.tell(list(zip(population, fitness(np.array(population)).tolist(), strict=True)))
    return 1e6 * (time.process_time() - began - fitness.seconds) / fitness.evaluations


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("--size", type=int, default=8)
    parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS))
    options = parser.parse_args()
    methods = {"cmaes package": theirs, "cmaes": partial(ours, "cmaes"), "maes": partial(ours, "maes")}
    for method in methods.values():  # Imports are not counted.
        trial(method, sphere, 2, 0)

    print(f"{machine()}; {options.size} dimensions, to a loss of {TARGET}\n")
    print(
        "| Function | Method | Reached | Median evaluations | Beside the package | µs for each |\n" + "|---" * 6 + "|"
    )
    for name in options.functions:
        medians = []
        for label, method in methods.items():
            trials = [trial(method, FUNCTIONS[name], options.size, seed) for seed in options.seeds]
            medians.append(statistics.median(each.evaluations if each.reached else np.inf for each in trials))
            overhead = 1e6 * sum(each.overhead for each in trials) / sum(each.evaluations for each in trials)
            reached = f"{sum(each.reached for each in trials)}/{len(trials)}"
            cost = f"{medians[-1]:,.0f} | {medians[-1] / medians[0]:.2f} | {overhead:.0f}"
            print(f"| {name} | {label} | {reached} | {cost} |")

    steady = (f"{name or 'the package'} {steady_overhead(name, options.size):.0f}" for name in (None, "cmaes", "maes"))
    print(f"\nµs for each of 20,000 evaluations of a noisy sphere, with no restart: {', '.join(steady)}")

    with tempfile.TemporaryDirectory() as folder:
        plain = partial(evogi.evolve, rosenbrock, size=8, learner="cmaes", budget={"evaluations": 60_000})
        losses = [plain(seed=seed, out=Path(folder, str(seed))).loss for seed in options.seeds]
    under = f"{sum(loss < 1e-6 for loss in losses)}/{len(losses)}"
    print(
        f"\nRosenbrock in 8 dimensions, all defaults, 60,000 evaluations: {under} under 1e-6, worst {max(losses):.1e}"
    )


if __name__ == "__main__":
    main()
