"""Rectified linear units with integer weights, which count without error (after Lan and others, 2022)."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from evogi.kernels import Cell, Net, View, inline, maximum, select, weigh
from evogi.models import Model, Network, Ports
from evogi.options import Choice, Table
from evogi.samples.presentation import Presentation
from evogi.samples.response import Response
from evogi_plugins.counters.equations import equations
from evogi_plugins.counters.exact import IN_INTEGERS, LARGEST_COUNT, InIntegers, recount


@inline
def step(net: Net, state: View, x: int, new: View) -> None:
    """A count too large to be sure of becomes NaN, and spreads to every later score of its string."""
    for i in range(len(new)):
        total = weigh(net.input[i], x)
        for j in range(len(state)):
            total += net.recurrent[i, j] * state[j]
        new[i] = select(total > LARGEST_COUNT, math.nan, maximum(total, 0.0))


@inline
def output(net: Net, state: View, x: int, scores: View) -> None:
    for k in range(len(scores)):
        total = weigh(net.direct[k], x)
        for j in range(len(state)):
            total += net.output[k, j] * state[j]
        scores[k] = total


class Counter(Model):
    """Rectified linear units with integer weights, which count exactly and print as equations.

    h ← max(0, input[:, x] + recurrent h), and scores = output h + direct[:, x].
    """

    name = "counter"
    integer: ClassVar[bool] = True
    hidden: int = Field(4, ge=1, le=64, description="Units. Those that the language does not need are left at zero.")

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        return {
            "input": (self.hidden, ports.inputs),
            "recurrent": (self.hidden, self.hidden),
            "output": (ports.outputs, self.hidden),
            "direct": (ports.outputs, ports.inputs),
        }

    def state_size(self, ports: Ports) -> int:
        return self.hidden

    def cell(self) -> Cell:
        return Cell(step, output)

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return {name: rng.choice([-1, 0, 1], shape, p=[0.1, 0.8, 0.1]) for name, shape in self.shapes(ports).items()}

    def verify(self, network: Network, response: Response) -> None:
        recount(network.weights, response)

    def python(self) -> str:
        return IN_INTEGERS

    def in_integers(self, network: Network) -> InIntegers | None:
        return InIntegers(network.weights) if np.isfinite(network.flat).all() else None

    def describe(self, network: Network) -> str:
        return equations(network.weights, network.alphabet)

    def refusal(self, presentation: Presentation, ports: Ports) -> str | None:
        if presentation.is_stream:
            return "it reads one string at a time, between markers. Add task.framing=marked"
        if not (presentation.is_counting or presentation.predicts):
            return "it predicts the next symbol, so it needs a counting task or positive strings alone"
        if not presentation.starts_afresh:
            return "it starts each string from zero, so it needs a reset for each"
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"learner": "mdl", "loss": "margin" if choice.presentation.is_counting else "cross-entropy"}
