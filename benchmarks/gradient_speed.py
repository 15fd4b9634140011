"""Strings a second in training 64 restarts by BPTT on Tomita 4, beside JAX with vmap, jit and optax.

Every contender trains the same networks, second-order ones or GRUs, by Adam with clipping, on the same minibatches,
and must end its first epoch with the losses that evogi has. They take turns, and each keeps its best time. Compiling is
left out.
"""

import argparse
import itertools
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from evogi.engine.config import resolve
from evogi.registry import Registry
from harness import FIRST_SEED, machine

RESTARTS = 64
Epoch = Callable[[], Any]
"""Trains for one more epoch, and gives the weights, a row for each restart."""


def setting(model: str, hidden: int, batch: int) -> tuple[Any, Any]:
    options = {
        "task": {"name": "tomita", "grammar": 4, "max_length": 9, "end_symbol": False},
        "model": {"name": model, "hidden": hidden, "init_scale": hidden**-0.5},
        "learner": {"name": "bptt", "batch_size": batch, "shuffle": False, "rate": 0.01, "decay": 0, "clip": 1},
        "loss": "cross-entropy",
        "threads": 1,
    }
    config = resolve(options, Registry())
    return config.learner, config.problem().lesson(1)


def evogi_epoch(learner: Any, lesson: Any, state: Any) -> Epoch:
    def epoch() -> np.ndarray:
        left = RESTARTS * lesson.tape.steps
        while left > 0:
            left -= learner.advance(state, lesson, 0, left).steps
        return state["weights"].T

    return epoch


def minibatches(tape: Any, batch: int) -> tuple[np.ndarray, ...]:
    """Symbols (batches, longest, batch), padded with -1; labels and shares (batches, batch)."""
    count = -(-tape.strings // batch)
    symbols, labels, shares = np.full((count * batch, tape.longest), -1, np.int32), *np.zeros((2, count * batch))
    for s in range(tape.strings):
        first, end = tape.bounds[s : s + 2]
        symbols[s, : end - first] = tape.symbols[first:end]
        labels[s], shares[s] = tape.targets[end - 1] == 0, tape.shares[s] * count
    return symbols.reshape(count, batch, -1).swapaxes(1, 2), labels.reshape(count, -1), shares.reshape(count, -1)


def by_matrix(w: Any, state: Any, x: Any) -> Any:
    """One product with both symbols' matrices, and then a choice."""
    import jax.numpy as jnp

    both = jnp.einsum("kcj,jb->ckb", w["recurrent"], state)
    return jnp.where(x == 1, both[1], both[0])


def by_outer_product(w: Any, state: Any, x: Any) -> Any:
    """One product with the state times the one-hot input."""
    import jax.numpy as jnp

    return w["recurrent"].reshape(len(state), -1) @ jnp.concatenate([state * (x == 0), state * (x == 1)])


def by_columns(w: Any, state: Any, x: Any) -> Any:
    """Products unrolled, so that XLA fuses them."""
    import jax.numpy as jnp

    matrix = w["recurrent"][..., None]
    return sum(jnp.where(x == 1, matrix[:, 1, j], matrix[:, 0, j]) * state[j] for j in range(len(state)))


def gates_by_matrix(w: Any, state: Any, x: Any) -> Any:
    return w["recurrent"] @ state


def gates_by_columns(w: Any, state: Any, x: Any) -> Any:
    return sum(w["recurrent"][:, j, None] * state[j] for j in range(len(state)))


def second_order(w: Any, state: Any, x: Any, sums: Any) -> Any:
    import jax.numpy as jnp

    return jnp.tanh(sums + w["bias"][:, None])


def gated(w: Any, state: Any, x: Any, sums: Any) -> Any:
    import jax
    import jax.numpy as jnp

    n, columns = len(state), w["input"] + w["bias"][:, None]
    given = jnp.where(x == 1, columns[:, 1:], columns[:, :1])
    gates = jax.nn.sigmoid(given[: 2 * n] + sums[: 2 * n])
    proposal = jnp.tanh(given[2 * n :] + gates[:n] * (sums[2 * n :] + w["recall_bias"][:, None]))
    return proposal + gates[n:] * (state - proposal)


CELLS = {"aslrnn": (second_order, np.tanh(1)), "gru": (gated, 0.0)}
"""The new state, given the recurrent sums; and the initial value of a unit."""
PRODUCTS = {
    "aslrnn": [*itertools.product((by_matrix, by_outer_product), (False, True)), (by_columns, False)],
    "gru": [(gates_by_matrix, False), (gates_by_matrix, True), (gates_by_columns, False)],
}
"""The ways to the recurrent sums, each with whether the steps are unrolled."""


def jax_epoch(learner: Any, lesson: Any, rows: np.ndarray, product: Callable[..., Any], unroll: bool) -> Epoch:
    """A whole epoch of every restart in one compiled call."""
    import jax
    import jax.numpy as jnp
    import optax

    optimiser = optax.chain(optax.clip_by_global_norm(learner.clip), optax.adam(learner.rate, learner.momentum))
    cell, initial = CELLS[lesson.architecture.model.name]
    batches = jax.device_put(minibatches(lesson.tape, learner.batch_size))

    def loss(flat: Any, symbols: Any, labels: Any, shares: Any) -> Any:
        shapes = lesson.architecture.shapes
        blocks = jnp.split(flat, np.cumsum([np.prod(shape) for shape in shapes.values()])[:-1])
        w = {name: block.reshape(shapes[name]) for name, block in zip(shapes, blocks, strict=True)}

        def step(state: Any, x: Any) -> Any:
            return jnp.where(x < 0, state, cell(w, state, x, product(w, state, x))), None

        state = jax.lax.scan(step, jnp.full((w["output"].shape[1], len(labels)), initial), symbols, unroll=unroll)[0]
        scores = (w["output"] @ state)[0] + w["output_bias"]
        return jnp.sum(shares * optax.sigmoid_binary_cross_entropy(scores, labels))

    def update(carry: Any, batch: Any) -> Any:
        change, moments = optimiser.update(jax.grad(loss)(carry[0], *batch), carry[1])
        return (optax.apply_updates(carry[0], change), moments), None

    train = jax.jit(jax.vmap(lambda carry: jax.lax.scan(update, carry, batches)[0]), donate_argnums=0)
    carry = jnp.array(rows), jax.vmap(optimiser.init)(rows)

    def epoch() -> Any:
        nonlocal carry
        carry = jax.block_until_ready(train(carry))
        return carry[0]

    return epoch


def race(model: str, hidden: int, batch: int, rounds: int, clock: Callable[[], float]) -> None:
    learner, lesson = setting(model, hidden, batch)
    state = learner.start(lesson, lesson.architecture.initial(np.random.default_rng(FIRST_SEED)), FIRST_SEED)
    contenders = {"evogi": evogi_epoch(learner, lesson, state)}
    for product, unroll in PRODUCTS[model]:
        name = f"JAX {product.__name__.replace('_', ' ')}{', unrolled' * unroll}"
        contenders[name] = jax_epoch(learner, lesson, state["weights"].T.copy(), product, unroll)

    losses = {name: lesson.loss(np.array(epoch())) for name, epoch in contenders.items()}
    for name in contenders:
        if np.median(abs(losses[name] / losses["evogi"] - 1)) > 1e-2:
            raise SystemExit(f"{name} trains to something else")
    best = dict.fromkeys(contenders, 0.0)
    for _ in range(rounds):
        for name, epoch in contenders.items():
            start = clock()
            epoch()
            best[name] = max(best[name], RESTARTS * lesson.tape.strings / (clock() - start) / 1e6)
    for name, rate in best.items():
        print(f"batch {batch:4}  {name:32}{rate:7.2f} M strings/s   evogi is {best['evogi'] / rate:.1f}× this")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=CELLS, default="aslrnn")
    parser.add_argument("--hidden", type=int, default=8)
    parser.add_argument("--batches", type=int, nargs="+", default=[16, 128, 1024])
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--all-cores", action="store_true", help="Let JAX use every core, and go by the wall clock.")
    given = parser.parse_args()
    print(machine())
    if not given.all_cores:
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before JAX starts its threads.
    for size in given.batches:
        race(given.model, given.hidden, size, given.rounds, time.perf_counter if given.all_cores else time.process_time)
