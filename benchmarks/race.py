"""Time to depth 15 on aⁿbⁿcⁿ: evogi beside the CMA-ES of evosax and of DEAP.

All have the same network, margin loss, curriculum and restart rule, on one core. Each runs twice: on the plain weights,
and with evogi's gains and nearly linear initial units. The peers check a stage with the evaluation that they search
with; evogi checks it in float64 as well. By default it runs two searches, which take turns on the core.
"""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import evogi
from evogi.learners.gains import Gains
from harness import arguments, machine, runs

PROBLEM = evogi.problem(task="anbncn", learner="maes")
POPULATION, SIGMA, PATIENCE, GAIN = 64, 0.15, 3, 0.05
GENERATIONS_PER_CALL = 4


def climb_stages(
    start: Callable[..., Any], advance: Callable[..., Any], draw: Callable[..., np.ndarray], seed: int, limit: float
) -> float:
    """Seconds to pass the last stage, or `limit`. `advance(state, stage)` gives (state, best loss, flawless)."""
    rng, began = np.random.default_rng(seed), time.perf_counter()
    while True:
        state, stage = start(draw(rng), int(rng.integers(2**31))), PROBLEM.stages[0]
        mark, idle = np.inf, 0
        while idle <= PATIENCE * stage:
            state, loss, flawless = advance(state, stage)
            elapsed = time.perf_counter() - began
            if elapsed > limit or (flawless and stage == PROBLEM.stages[-1]):
                return min(elapsed, limit)
            if flawless:
                stage, mark, idle = stage + 1, np.inf, 0
            else:
                mark, idle = (loss, 0) if loss < mark * (1 - GAIN) else (mark, idle + GENERATIONS_PER_CALL)


def evosax_peer(gains: Gains) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The population on the last axis, and one compilation for all stages, as each is a prefix of the last."""
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import CMA_ES

    strategy = CMA_ES(population_size=POPULATION, solution=jnp.zeros(gains.size))
    params, tape = strategy.default_params.replace(std_init=SIGMA), PROBLEM.lesson(PROBLEM.stages[-1]).tape
    symbols, targets = jnp.asarray(tape.symbols), jnp.asarray(tape.targets)

    def evaluate(population: Any, steps: Any) -> Any:
        weights = population.T[: PROBLEM.size]
        if gains.count:
            factors = jnp.pad(jnp.exp(2 * population.T[PROBLEM.size :]), ((0, 1), (0, 0)), constant_values=1)
            weights = weights * factors[gains.ends[:, 0]] / factors[gains.ends[:, 1]]
        first, recurrent, bias, output, output_bias = jnp.split(weights, [9, 18, 21, 30])
        drive = first.reshape(3, 3, -1).swapaxes(0, 1) + bias
        recurrent, output = recurrent.reshape(3, 3, -1), output.reshape(3, 3, -1)

        def step(t: Any, carry: Any) -> Any:
            state = jnp.tanh(drive[symbols[t]] + sum(recurrent[:, j] * carry[0][j] for j in range(3)))
            scores = output_bias + sum(output[:, j] * state[j] for j in range(3))
            lead = scores[targets[t]] - jnp.maximum(scores[(targets[t] + 1) % 3], scores[(targets[t] + 2) % 3])
            lead = jnp.where(targets[t] >= 0, lead, 1.0)
            return state, carry[1] + jnp.maximum(1 - lead, 0) ** 2, jnp.minimum(carry[2], lead)

        _, total, least = jax.lax.fori_loop(0, steps, step, (jnp.zeros_like(bias), 0 * bias[0], 1 + 0 * bias[0]))
        return total / steps, least > 0

    @jax.jit
    def generations(carry: Any, steps: Any) -> Any:
        def generation(carry: Any, _: Any) -> Any:
            key, ask, tell = jax.random.split(carry[0], 3)
            population, state = strategy.ask(ask, carry[1], params)
            losses, flawless = evaluate(population, steps)
            return (key, strategy.tell(tell, population, losses, state, params)[0]), (losses.min(), flawless.any())

        carry, (losses, flawless) = jax.lax.scan(generation, carry, length=GENERATIONS_PER_CALL)
        return carry, losses.min(), flawless.any()

    @jax.jit
    def start(weights: Any, seed: Any) -> Any:
        return jax.random.key(seed), strategy.init(jax.random.key(seed), weights, params)

    def advance(carry: Any, stage: int) -> Any:
        carry, loss, flawless = generations(carry, PROBLEM.lesson(stage).tape.steps)
        return carry, float(loss), bool(flawless)

    return start, advance


def deap_peer(gains: Gains) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """NumPy over the whole population at once, which is far quicker than DEAP's usual one individual at a time."""
    from deap import cma

    class Individual(list[float]):
        fitness: float

    def evaluate(population: np.ndarray, tape: Any) -> tuple[np.ndarray, np.ndarray]:
        first, recurrent, bias, output, output_bias = np.split(gains.weights(population).T, [9, 18, 21, 30])
        states = (first.reshape(3, 3, -1).swapaxes(0, 1) + bias)[tape.symbols]
        recurrent, state = np.ascontiguousarray(recurrent.reshape(3, 3, -1)), np.zeros_like(bias)
        for row in states:
            state = np.tanh(row + np.einsum("ijp,jp->ip", recurrent, state), out=row)
        scores = np.einsum("kjp,tjp->tkp", output.reshape(3, 3, -1), states) + output_bias
        (steps,) = np.nonzero(tape.targets >= 0)
        target, second, third = (scores[steps, (tape.targets[steps] + k) % 3] for k in range(3))
        lead = target - np.maximum(second, third)
        return np.mean(np.maximum(1 - lead, 0) ** 2, axis=0), (lead > 0).all(axis=0)

    def start(weights: np.ndarray, seed: int) -> Any:
        np.random.seed(seed)
        return cma.Strategy(weights, SIGMA, lambda_=POPULATION)

    def advance(strategy: Any, stage: int) -> Any:
        lowest, passed = np.inf, False
        for _ in range(GENERATIONS_PER_CALL):
            population = strategy.generate(lambda row: Individual(row.tolist()))
            losses, flawless = evaluate(np.array(population), PROBLEM.lesson(stage).tape)
            for individual, loss in zip(population, losses.tolist(), strict=True):
                individual.fitness = -loss
            strategy.update(population)
            lowest, passed = min(lowest, losses.min()), passed or flawless.any()
        return strategy, lowest, passed

    return start, advance


PEERS = {"evosax": evosax_peer, "DEAP": deap_peer}


def contest(with_gains: bool, seeds: range, limit: float, peers: list[str]) -> dict[str, list[float]]:
    model = {"name": "srn", "init_gain": 0.05 if with_gains else 1}
    settings = {"task": "anbncn", "model": model, "learner": {"name": "maes", "gains": with_gains}, "threads": 1}
    single = settings | {"learner": {"name": "maes", "gains": with_gains, "islands": 1}}
    times = {
        name: [result.seconds for result in runs(seeds, **options, budget={"seconds": limit})]
        for name, options in (("evogi maes", settings), ("one island", single))
    }
    architecture = evogi.problem(**settings).architecture
    gains = Gains(architecture, with_gains)

    def draw(rng: np.random.Generator) -> np.ndarray:
        return gains.genome(architecture.initial(rng))

    for name in peers:
        began = time.perf_counter()
        start, advance = PEERS[name](gains)
        advance(advance(start(np.zeros(gains.size), 0), PROBLEM.stages[0])[0], PROBLEM.stages[0])
        print(f"{name} took {time.perf_counter() - began:.1f} s to import and compile", flush=True)
        times[name] = [climb_stages(start, advance, draw, seed, limit) for seed in seeds]
    return times


def main() -> None:
    parser = arguments(__doc__, seeds=10)
    parser.add_argument("--limit", type=float, default=30, help="seconds after which a run counts as that slow")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    print(machine())
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    times = {
        f"{name}, {'with gains' if with_gains else 'plain'}": seconds
        for with_gains in (True, False)
        for name, seconds in contest(with_gains, options.seeds, options.limit, options.peers).items()
    }
    for name, seconds in times.items():
        median, ours = statistics.median(seconds), statistics.median(times["evogi maes, with gains"])
        print(f"{name:24} median {median:6.3f} s, slowest {max(seconds):6.2f} s, {median / ours:.1f}× the first")


if __name__ == "__main__":
    main()
