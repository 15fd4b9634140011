"""Training a RAAM: after each push, the decoder must give back what the encoder was given (Pollack, 1990)."""

import functools
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from evogi.kernels import Net, View, inline, sigmoid, tanh
from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel
from evogi.kernels.views import tile, view
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import PATIENCE
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi.samples.tape import Tape
from evogi_plugins.sketches.raam import Raam, decode, push

_SCALAR_SLOWDOWN = 8
"""A turn's allowance of steps is meant for lanes."""


class _Deltas(NamedTuple):
    """Room for the gradients at the decoder's two layers, and at the code."""

    top: View
    rest: View
    code: View


@inline
def _descend(weights: View, bias: View, code: View, deltas: View, rate: float, d_code: View) -> None:
    """Pass one decoder layer's deltas back to the code, and move its weights."""
    for i in range(len(deltas)):
        bias[i] -= rate * deltas[i]
        for j in range(len(code)):
            d_code[j] += deltas[i] * weights[i, j]
            weights[i, j] -= rate * deltas[i] * code[j]


@inline
def _learn_push(net: Net, stack: View, symbol: int, code: View, deltas: _Deltas, rate: float) -> None:
    """One step down half the squared error. `stack` is both input and target, and no gradient flows into it."""
    top, rest, d_code = deltas
    push(net, stack, symbol, code)
    decode(net.pop, net.pop_bias, code, rest)
    decode(net.top, net.top_bias, code, top)
    for i in range(len(rest)):
        value = tanh(rest[i])
        rest[i], d_code[i] = (value - stack[i]) * (1.0 - value * value), 0.0
    for k in range(len(top)):
        value = sigmoid(top[k])
        top[k] = (value - (k == symbol)) * value * (1.0 - value)
    _descend(net.pop, net.pop_bias, code, rest, rate, d_code)
    _descend(net.top, net.top_bias, code, top, rate, d_code)
    for i in range(len(code)):
        change = rate * d_code[i] * (1.0 - code[i] * code[i])
        net.push_symbol[i, symbol] -= change
        for j in range(len(stack)):
            net.push_stack[i, j] -= change * stack[j]


@functools.cache
def _driver(wiring: Circuit) -> Callable[..., int]:
    bind, start = wiring.bind, wiring.cell.start

    @kernel
    def train(
        weights: np.ndarray,
        workspace: tuple[np.ndarray, np.ndarray],
        spare: np.ndarray,
        tape: Tape,
        rows: np.ndarray,
        rate: float,
    ) -> int:
        """Learn from the pushes that open each of the strings `rows`, and return their number."""
        work, sizes = workspace
        net, stack, code, top = bind(view(weights), view(work), sizes)
        deltas, pushes = _Deltas(top, view(spare)[0], view(spare)[1]), 0
        for row in rows:
            start(net, stack)
            for t in range(tape.bounds[row], tape.bounds[row + 1]):
                if 0 <= tape.symbols[t] < len(top):
                    _learn_push(net, stack, tape.symbols[t], code, deltas, rate)
                    stack, code, pushes = code, stack, pushes + 1
        return pushes

    return train


class Autoassociate(Learner):
    """Backpropagation through one push at a time, so that a pop undoes it. No run of pops is ever trained."""

    name = "autoassociate"
    compiled: ClassVar[bool] = True
    takes_any_loss: ClassVar[bool] = False
    takes_penalties: ClassVar[bool] = False

    patience: int = Field(5000, ge=0, le=10**12, description=PATIENCE)
    rate: float = Field(0.05, gt=0, le=10, description="The learning rate.")

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        return {"weights": weights}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        architecture, tape, weights = lesson.architecture, lesson.tape, state["weights"]
        epochs = max(1, steps // (_SCALAR_SLOWDOWN * tape.steps))
        rows = np.random.default_rng(key).permuted(np.tile(np.arange(tape.strings), (epochs, 1)), axis=1).ravel()
        workspace = architecture.workspace(tape, exact=True)
        spare = tile(2, *architecture.shapes["pop_bias"], exact=True)
        pushes = _driver(architecture.circuit)(weights.reshape(-1, 1), workspace, spare, tape, rows, self.rate)
        return Turn(weights, pushes, epochs, promising=True)

    def refusal(self, architecture: Architecture) -> str | None:
        return None if isinstance(architecture.model, Raam) else "it trains the encoder and decoder of model=raam"

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"model": "raam"}
