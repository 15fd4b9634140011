"""Long short-term memory (Hochreiter and Schmidhuber, 1997), with forget gates (Gers et al., 2000).

The state holds the outputs h and then the cells c. Each block of weights holds the rows of the input gates, the forget
gates, the output gates and the proposals in turn.
"""

import functools
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from evogi.kernels import Cell, Net, Number, View, inline, sigmoid, tanh
from evogi.models import Network, Ports
from evogi.samples.tape import Tape
from evogi_plugins.networks.base import Recurrent
from evogi_plugins.networks.layers import output_shapes, read_out, read_out_back, recurrent_layer, recurrent_shapes

_net_input, _net_input_back = recurrent_layer(1)
_SATURATED = 1e-6
"""A forget gate that is this far from 1 loses half a count in about a thousand steps."""


@inline
def _gates(net: Net, state: View, x: Any, k: int) -> View:
    """Cell k's three gates and its proposal."""
    gates = net.scratch[:4]
    for gate in range(4):
        total = _net_input(net, state, x, gate * (len(state) // 2) + k)
        gates[gate] = sigmoid(total) if gate < 3 else tanh(total)
    return gates


@inline
def _through_gate(gate: Number) -> Number:
    return gate * (1.0 - gate)


def step(net: Net, state: View, x: Any, new: View) -> None:
    cells = len(state) // 2
    for k in range(cells):
        gates = _gates(net, state, x, k)
        admit, keep, show, proposal = gates[0], gates[1], gates[2], gates[3]
        new[cells + k] = keep * state[cells + k] + admit * proposal
        new[k] = show * tanh(new[cells + k])


def step_back(net: Net, state: View, x: Any, new: View, d_new: View, d_net: Net, d_state: View) -> None:
    cells = len(state) // 2
    for k in range(cells):
        deltas = _gates(net, state, x, k)
        admit, keep, show, proposal = deltas[0], deltas[1], deltas[2], deltas[3]
        squashed = tanh(new[cells + k])
        d_cell = d_new[cells + k] + d_new[k] * show * (1.0 - squashed * squashed)
        d_state[cells + k] += d_cell * keep
        deltas[0] = d_cell * proposal * _through_gate(admit)
        deltas[1] = d_cell * state[cells + k] * _through_gate(keep)
        deltas[2] = d_new[k] * squashed * _through_gate(show)
        deltas[3] = d_cell * admit * (1.0 - proposal * proposal)
        for gate in range(4):
            _net_input_back(net, state, x, gate * cells + k, deltas[gate], d_net, d_state)


@functools.cache
def _equations(saturation: float) -> Cell:
    def step_cost(net: Net, state: View, x: Any, new: View) -> Number:
        """The slopes of the gates, and of the proposal scaled to a gate's range: 0 only at their limits."""
        cells, total = len(state) // 2, 0.0
        for k in range(cells):
            gates = _gates(net, state, x, k)
            total += 0.25 * (1.0 - gates[3] * gates[3])
            for gate in range(3):
                total += _through_gate(gates[gate])
        return saturation / cells * total

    cell = Cell(step, read_out, step_back=step_back, output_back=read_out_back)
    return replace(cell, step_cost=step_cost) if saturation else cell


class Lstm(Recurrent):
    """Long short-term memory with forget gates, under an output layer."""

    name = "lstm"
    drifts: ClassVar[bool] = True
    forget_bias: float = Field(1.0, ge=-20, le=20, description="Added to the initial bias of each forget gate.")
    saturation: float = Field(
        0.0,
        ge=0,
        le=100,
        description="Prior knowledge: the weight in the loss of gates and proposals that are short of their limits. "
        "Above 0, a run is solved only once all are within 1e-6 of a limit on the training strings.",
    )

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        gates = recurrent_shapes(1, 4 * self.hidden, ports.inputs, self.hidden, bias=True)
        return gates | output_shapes(ports.outputs, self.hidden)

    def state_size(self, ports: Ports) -> int:
        return 2 * self.hidden

    def scratch_size(self, ports: Ports) -> int:
        return 4

    def cell(self) -> Cell:
        return _equations(self.saturation)

    def finished(self, network: Network, tape: Tape) -> bool:
        """Saturated gates make each cell a counter, which adds 1, takes 1, keeps or clears, and never drifts."""
        if not self.saturation:
            return True
        weights, outputs = network.weights, network.respond(tape, states=True).states[:, : self.hidden]
        before = np.vstack([np.zeros(self.hidden), outputs[:-1]])
        before[tape.bounds[:-1][tape.resets]] = 0
        sums = weights["input"].T[tape.symbols] + before @ weights["recurrent"].T + weights["bias"]
        sums[:, 3 * self.hidden :] *= 2  # tanh(z) = 2 sigmoid(2z) − 1
        return bool((np.abs(sums[tape.symbols >= 0]) > -np.log(_SATURATED)).all())

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        weights = super().initial(ports, rng)
        weights["bias"][self.hidden : 2 * self.hidden] += self.forget_bias
        return weights
