"""The gated recurrent unit (Cho et al., 2014), from its forward step alone: the backward forms are derived.

The reset gate acts on the recurrent sum, as in PyTorch. Each block holds the rows of the reset gates, the update gates
and the proposals in turn.
"""

from typing import Any, ClassVar

from pydantic import Field

from evogi.kernels import Cell, Net, View, sigmoid, tanh, weigh
from evogi.models import Ports
from evogi_plugins.networks.base import Recurrent


def step(net: Net, state: View, x: Any, new: View) -> None:
    n = len(state)
    for i in range(n):
        reset = net.bias[i] + weigh(net.input[i], x)
        update = net.bias[n + i] + weigh(net.input[n + i], x)
        recalled = net.recall_bias[i]
        for j in range(n):
            reset += net.recurrent[i, j] * state[j]
            update += net.recurrent[n + i, j] * state[j]
            recalled += net.recurrent[2 * n + i, j] * state[j]
        proposal = tanh(net.bias[2 * n + i] + weigh(net.input[2 * n + i], x) + sigmoid(reset) * recalled)
        new[i] = proposal + sigmoid(update) * (state[i] - proposal)


def output(net: Net, state: View, x: Any, scores: View) -> None:
    for k in range(len(scores)):
        total = net.output_bias[k]
        for j in range(len(state)):
            total += net.output[k, j] * state[j]
        scores[k] = total


class Gru(Recurrent):
    """Gated recurrent units, under an output layer."""

    name = "gru"
    gives_way: ClassVar[bool] = True
    drifts: ClassVar[bool] = True
    thrives_on_decay: ClassVar[bool] = True
    hidden: int = Field(8, ge=1, le=384, description="Hidden units.")

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        n = self.hidden
        gates = {"input": (3 * n, ports.inputs), "recurrent": (3 * n, n), "bias": (3 * n,), "recall_bias": (n,)}
        return gates | {"output": (ports.outputs, n), "output_bias": (ports.outputs,)}

    def cell(self) -> Cell:
        return Cell(step, output)
