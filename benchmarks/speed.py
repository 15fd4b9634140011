"""Steps a second of `problem.loss` beside JAX and DEAP, of `hillclimb` end to end, and of two threads over one.

Every contender computes the squared loss of the same 4,096 networks on the depth-12 stream, and is checked against
evogi's figures. They take turns on one core, and each keeps its best time.
"""

import os
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import evogi
from evogi.kernels.compile import kernel
from evogi.kernels.strips import as_strips, register_lanes
from evogi.kernels.views import shared, tile, view
from harness import FIRST_SEED, machine, runs

TASK = {"name": "anbncn", "depth": 12}
POPULATION = 4096
WIDTH = 4 * register_lanes()
"""For the bounds, whose three chains must stay in registers."""
strips = as_strips(WIDTH)


def blocks(problem: Any, population: np.ndarray) -> dict[str, np.ndarray]:
    """The named weights, with the population on the first axis."""
    named = [problem.architecture.name(row) for row in population]
    return {name: np.stack([weights[name] for weights in named]) for name in named[0]}


def jax_vmap(weights: dict[str, np.ndarray], tape: Any) -> Callable[[], Any]:
    """One network's scan under vmap, as an evosax user writes it."""
    import jax
    import jax.numpy as jnp

    wanted, scored = jax.nn.one_hot(tape.targets, 3), jnp.asarray(tape.targets >= 0)

    def loss(w: Any) -> Any:
        def step(state: Any, now: Any) -> Any:
            state = jnp.tanh(w["input"][:, now[0]] + w["recurrent"] @ state + w["bias"])
            return state, now[2] * jnp.sum((w["output"] @ state + w["output_bias"] - now[1]) ** 2)

        return jax.lax.scan(step, jnp.zeros_like(w["bias"]), (tape.symbols, wanted, scored))[1].sum() / scored.sum()

    compiled, on_device = jax.jit(jax.vmap(loss)), jax.device_put(weights)
    return lambda: compiled(on_device).block_until_ready()


def jax_by_hand(weights: dict[str, np.ndarray], tape: Any, chunk: int) -> Callable[[], Any]:
    """The population on the last axis, products unrolled so that XLA fuses them, in chunks that stay in cache."""
    import jax
    import jax.numpy as jnp

    wanted, scored = jax.nn.one_hot(tape.targets, 3)[..., None], jnp.asarray(tape.targets >= 0)

    def times(matrix: Any, state: Any) -> Any:
        return sum(matrix[j] * state[j] for j in range(len(state)))

    def losses(w: Any) -> Any:
        drive = w["input"] + w["bias"]

        def step(carry: Any, now: Any) -> Any:
            state = jnp.tanh(drive[now[0]] + times(w["recurrent"], carry[0]))
            miss = times(w["output"], state) + w["output_bias"] - now[1]
            return (state, carry[1] + now[2] * miss * miss), None

        start = (jnp.zeros_like(w["bias"]), jnp.zeros_like(w["output_bias"]))
        return jax.lax.scan(step, start, (tape.symbols, wanted, scored))[0][1].sum(axis=0) / scored.sum()

    chunked = {
        name: np.stack([part.T for part in np.split(block, POPULATION // chunk)]) for name, block in weights.items()
    }
    compiled, on_device = jax.jit(lambda w: jax.lax.map(losses, w).ravel()), jax.device_put(chunked)
    return lambda: compiled(on_device).block_until_ready()


def numpy_one_by_one(problem: Any, population: np.ndarray, tape: Any) -> Callable[[], Any]:
    """A DEAP toolbox that maps a NumPy function over individuals."""
    from deap import base

    scored = tape.targets >= 0
    wanted = np.eye(3)[tape.targets[scored]]

    def evaluate(individual: np.ndarray) -> tuple[float]:
        w = problem.architecture.name(individual)
        states, state = (w["input"].T + w["bias"])[tape.symbols], np.zeros_like(w["bias"])
        for row in states:
            state = np.tanh(row + w["recurrent"] @ state, out=row)
        return (np.sum((states[scored] @ w["output"].T + w["output_bias"] - wanted) ** 2) / len(wanted),)

    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    return lambda: np.ravel(list(toolbox.map(toolbox.evaluate, population)))


def race(contenders: dict[str, Callable[[], Any]], expected: np.ndarray, steps: int, rounds: int) -> dict[str, float]:
    """Millions of steps a second."""
    best = dict.fromkeys(contenders, 0.0)
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = time.perf_counter()
            losses = contender()
            best[name] = max(best[name], len(losses) * steps / (time.perf_counter() - start) / 1e6)
            if np.median(abs(losses / expected[: len(losses)] - 1)) > 1e-4:
                raise SystemExit(f"{name} computes something else")
    return best


def setting(hidden: int, threads: int) -> tuple[Any, np.ndarray, Any]:
    problem = evogi.problem(task=TASK, model={"name": "srn", "hidden": hidden}, loss="squared", threads=threads)
    population = np.random.default_rng(0).normal(0, hidden**-0.5, (POPULATION, problem.size)).astype(np.float32)
    return problem, population, problem.lesson(12).tape


def threads() -> None:
    for hidden in (3, 8, 32):
        (one, population, tape), (two, _, _) = setting(hidden, 1), setting(hidden, 2)
        calls = {"one": partial(one.loss, population), "two": partial(two.loss, population)}
        rate = race(calls, one.loss(population), tape.steps, 200)
        print(f"problem.loss, {hidden} units: {rate['one']:.0f} M/s on one thread, {rate['two']:.0f} on two")
    options = {"task": {"name": "anbncn", "depth": 500}, "learner": "hillclimb", "budget": {"steps": 4e9}}
    ends = [(n, run.steps / run.seconds / 1e6) for n in (1, 2) * 2 for run in runs([FIRST_SEED], threads=n, **options)]
    single, double = (max(speed for n, speed in ends if n == count) for count in (1, 2))
    print(f"hillclimb end to end: {single:.0f} M/s on one thread, {double:.0f} on two ({double / single:.2f}×)")


@kernel
def multiply_add(numbers: np.ndarray, count: int) -> None:
    chains, factor = strips(view(numbers)), shared(numbers)[3, 0]
    a, b, c = chains[0], chains[1], chains[2]
    for _ in range(count // 3):  # Enough independent chains to hide the latency.
        a, b, c = a * factor + factor, b * factor + factor, c * factor + factor
    chains[0], chains[1], chains[2] = a, b, c


@kernel
def divide(numbers: np.ndarray, count: int) -> None:
    chains, factor = strips(view(numbers)), shared(numbers)[3, 0]
    a, b, c = chains[0], chains[1], chains[2]
    for _ in range(count // 3):
        a, b, c = factor / a, factor / b, factor / c
    chains[0], chains[1], chains[2] = a, b, c


def millions_a_second(loop: Callable[[np.ndarray, int], None], count: int = 300_000) -> float:
    numbers = tile(4)
    numbers[:] = 0.5
    return WIDTH * count / min(timeit.repeat(lambda: loop(numbers, count), number=1, repeat=200)) / 1e6


def bound(hidden: int, rate: float) -> None:
    """A tanh takes a division, and 11 multiplications or multiply-adds in its usual form, or 8 in that of `srn`.

    Each of 3 outputs is weighed, and squared.
    """
    by_products, by_divisions = map(millions_a_second, (multiply_add, divide))
    for tanh in (11, 8):
        products = hidden * (hidden + tanh + 3) + 3
        print(
            f"{hidden:3} units  {products} multiply-adds a step, with {tanh} for a tanh, allow "
            f"{by_products / products:.0f} M/s; evogi reaches {rate * products / by_products:.0%}"
        )
    print(f"{hidden:3} units  {hidden} divisions allow {by_divisions / hidden:.0f} M/s")


def peers(hidden: int) -> float:
    """Returns evogi's rate."""
    problem, population, tape = setting(hidden, 1)
    weights = blocks(problem, population)
    contenders = {
        "evogi": lambda: problem.loss(population),
        **{f"JAX by hand, chunks of {n}": jax_by_hand(weights, tape, n) for n in (64, 512, POPULATION)},
        "JAX vmap": jax_vmap(weights, tape),
        "DEAP with NumPy": numpy_one_by_one(problem, population[:32], tape),
    }
    rates = race(contenders, problem.loss(population), tape.steps, max(5, 300 // hidden))
    for name, rate in rates.items():
        print(f"{hidden:3} units  {name:28}{rate:8.1f} M/s   evogi is {rates['evogi'] / rate:.1f}× this", flush=True)
    return rates["evogi"]


if __name__ == "__main__":
    print(machine())
    threads()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before JAX starts its threads.
    for units in (3, 8, 32):
        bound(units, peers(units))
