"""A recurrent network of any topology, within room for so many units.

Units are updated in order. A link from an earlier unit carries that unit's new value, and any other link its last one.
So a unit can be put into a link without delaying what the link carries, which is how NEAT grows a network.
"""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from evogi.kernels import Cell, Net, Number, View, inline, select, tanh, weigh
from evogi.kernels.losses import Squashing
from evogi.models import Model, Network, Ports
from evogi.options import Choice, Table
from evogi_plugins.neat import picture
from evogi_plugins.neat.wiring import Layout, matrix_of

SCORE_RANGE = 6.0
"""A score is this times its unit's value. A classifier is then sure only where the unit is saturated, and stable."""


@inline
def _carried(weight: Number, value: Number) -> Number:
    """The test keeps absent links out of a traced formula, and keeps a gradient from making them."""
    return select(weight == 0.0, 0.0, weight * value)


def start(net: Net, state: View) -> None:
    for i in range(len(state)):
        state[i] = tanh(_carried(net.start[i], 1.0))


def step(net: Net, state: View, x: Any, new: View) -> None:
    for i in range(len(new)):
        total = _carried(weigh(net.input[i], x), 1.0) + _carried(net.bias[i], 1.0)
        for j in range(i, len(state)):
            total += _carried(net.links[i, j], state[j])
        for j in range(i):
            total += _carried(net.links[i, j], new[j])
        new[i] = tanh(total)


def output(net: Net, state: View, x: Any, scores: View) -> None:
    for k in range(len(scores)):
        scores[k] = SCORE_RANGE * state[len(state) - len(scores) + k]


class Graph(Model):
    """A graph of tanh units, of which the last are the outputs. A weight of zero is no link."""

    name = "graph"
    gives_way: ClassVar[bool] = True
    drifts: ClassVar[bool] = True

    hidden: int = Field(12, ge=0, le=256, description="Hidden units. With learner=neat, the most that it may add.")
    connected: bool = Field(
        False, description="Start with every link, and not just those into the outputs from outside."
    )

    def layout(self, ports: Ports) -> Layout:
        return Layout(ports.inputs, self.hidden, ports.outputs)

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        units = self.state_size(ports)
        return {"input": (units, ports.inputs), "bias": (units,), "start": (units,), "links": (units, units)}

    def state_size(self, ports: Ports) -> int:
        return self.hidden + ports.outputs

    def cell(self) -> Cell:
        return Cell(step, output, start)

    def squashing(self) -> Squashing:
        return "sigmoid"

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        weights = super().initial(ports, rng)
        if not self.connected:
            for block in weights.values():
                block[: self.hidden] = 0
            weights["links"][...] = 0
        return weights

    def describe(self, network: Network) -> str:
        return picture.summary(matrix_of(network.weights), self.layout(network.architecture.ports))

    def dot(self, network: Network) -> str:
        return picture.dot(network, self.layout(network.architecture.ports))

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        if choice.learner and not choice.learner_traits.adds_units:
            return {"model": {"hidden": 5, "connected": True}, "loss": "cross-entropy"}
        return {"learner": "neat", "loss": "cross-entropy"}
