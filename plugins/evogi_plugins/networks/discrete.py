"""The second-order network with discrete states (Zeng, Goodman and Smyth, 1993; Alquézar, 1997, 4.54 to 4.62)."""

from typing import ClassVar

import numpy as np

from evogi.kernels import Cell, Number, inline, select, sigmoid
from evogi.kernels.activations import Activation
from evogi.models import Ports
from evogi_plugins.networks.base import Bias, LearnStart, Recurrent
from evogi_plugins.networks.layers import recurrent_layer, recurrent_shapes
from evogi_plugins.networks.units import single_layer

_OFF, _ON = 0.2, 0.8


@inline
def _threshold(net_input: Number) -> Number:
    """4.58, which passes NaN through."""
    return select(net_input >= 0.0, _ON, select(net_input < 0.0, _OFF, net_input))


@inline
def _pseudo_slope(net_input: Number, value: Number) -> Number:
    """The slope of the sigmoid stands in for that of the threshold, which is zero (4.61)."""
    analog = sigmoid(net_input)
    return analog * (1.0 - analog)


class Discrete(Recurrent):
    """Zeng's second-order network, whose units are 0.2 or 0.8, so that it is a finite automaton at all times.

    The outputs are read before the threshold, and gradient learners follow a pseudo-gradient.
    """

    name = "discrete"
    exact_gradient: ClassVar[bool] = False
    bias: Bias = True
    learn_start: LearnStart = False

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        units = self.unit_count(ports)
        start = {"start": (units if self.learn_start else ports.outputs,)}
        return recurrent_shapes(2, units, ports.inputs, units, self.bias) | start

    def unit_count(self, ports: Ports) -> int:
        return ports.outputs + self.hidden

    def state_size(self, ports: Ports) -> int:
        return self.unit_count(ports) + ports.outputs

    def cell(self) -> Cell:
        units = Activation(_threshold, _pseudo_slope)
        return single_layer(recurrent_layer(2), units, units)

    def discrete_states(self, weights: dict[str, np.ndarray], units: np.ndarray) -> np.ndarray:
        """For each row of units, a number that depends only on which are on: their bits, the first unit lowest."""
        bits = np.packbits(units > 0.5, axis=1, bitorder="little")
        return np.array([int.from_bytes(row.tobytes(), "little") for row in bits])
