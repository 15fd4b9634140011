"""The simple recurrent network (Elman, 1990)."""

import functools
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from evogi.kernels import Cell, Net, Number, View, channels, inline, signal, weigh
from evogi.kernels.activations import ActivationName, activation
from evogi.kernels.cell import Evaluator
from evogi.kernels.losses import Squashing
from evogi.models import srn_narrow, srn_unbiased, srn_wide
from evogi.models.base import Model, Ports
from evogi.models.srn_units import QUICK_TANH, Unit


@inline
def net_input(net: Net, state: View, x: int, i: int) -> Number:
    total = weigh(net.input[i], x) + net.bias[i]
    for j in range(len(state)):
        total += net.recurrent[i, j] * state[j]
    return total


@functools.cache
def equations(name: ActivationName) -> Cell:
    apply, slope = activation(name)

    def step(net: Net, state: View, x: int, new: View) -> None:
        for i in range(len(new)):
            new[i] = apply(net_input(net, state, x, i))

    def step_back(net: Net, state: View, x: int, new: View, d_new: View, d_net: Net, d_state: View) -> None:
        for i in range(len(new)):
            delta = d_new[i] = d_new[i] * slope(net_input(net, state, x, i), new[i])
            d_net.bias[i] += delta
            for channel in channels(x):
                d_net.input[i, channel] += delta * signal(x, channel)
            for j in range(len(state)):
                d_net.recurrent[i, j] += delta * state[j]
        for j in range(len(state)):
            total = d_state[j]
            for i in range(len(new)):
                total += net.recurrent[i, j] * d_new[i]
            d_state[j] = total

    return Cell(step, output, step_back=step_back, output_back=output_back)


def output(net: Net, state: View, x: int, scores: View) -> None:
    for k in range(len(scores)):
        total = net.output_bias[k]
        for j in range(len(state)):
            total += net.output[k, j] * state[j]
        scores[k] = total


def output_back(net: Net, state: View, x: int, d_scores: View, d_net: Net, d_state: View) -> None:
    for k in range(len(d_scores)):
        delta = d_scores[k]
        d_net.output_bias[k] += delta
        for j in range(len(state)):
            d_net.output[k, j] += delta * state[j]
            d_state[j] += delta * net.output[k, j]


class Srn(Model):
    """Elman's simple recurrent network: one recurrent layer and one output layer."""

    name = "srn"
    drifts: ClassVar[bool] = True
    starts_small: ClassVar[bool] = True
    hidden: int = Field(3, ge=1, le=1024, description="Recurrent units.")
    activation: ActivationName = Field("tanh", description="That of the recurrent units.")
    output_activation: Squashing = Field("linear", description="Applied to the scores; the squared loss sees it.")
    init_scale: float | None = Field(
        None, gt=0, le=100, description="Standard deviation of the initial weights. Default: 0.5, less above 4 units."
    )
    init_gain: float = Field(
        1.0, ge=1e-6, le=100, description="Multiplies the initial input weights and biases, and divides the outputs'."
    )
    ranking_tanh: Literal["quick", "usual", "unbiased"] = Field(
        "quick", description="The float32 tanh that ranks networks. `unbiased` is the slowest, and best near zero."
    )

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        return {
            "input": (self.hidden, ports.inputs),
            "recurrent": (self.hidden, self.hidden),
            "bias": (self.hidden,),
            "output": (ports.outputs, self.hidden),
            "output_bias": (ports.outputs,),
        }

    def state_size(self, ports: Ports) -> int:
        return self.hidden

    def cell(self) -> Cell:
        cell = equations(self.activation)
        if self.ranking_tanh == "unbiased" and self.activation == "tanh":
            return replace(cell, evaluator=functools.partial(srn_unbiased.evaluator, net_input))
        return cell

    def fitted_evaluator(self, ports: Ports) -> Evaluator | None:
        """These stand in for the equations above, and so not for those of a subclass that has its own."""
        if any(getattr(type(self), name) is not getattr(Srn, name) for name in ("cell", "shapes", "state_size")):
            return None
        usual = Unit(activation(self.activation).apply)
        tanhs = {"quick": QUICK_TANH, "usual": usual, "unbiased": Unit(srn_unbiased.unbiased_tanh)}
        unit = tanhs[self.ranking_tanh] if self.activation == "tanh" else usual
        return (srn_wide if self.hidden >= srn_wide.MIN_HIDDEN else srn_narrow).evaluator(unit, self.hidden, ports)

    def squashing(self) -> Squashing:
        return self.output_activation

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        scale = self.init_scale or min(0.5, self.hidden**-0.5)
        gains = {"input": self.init_gain, "bias": self.init_gain, "output": 1 / self.init_gain}
        return {name: rng.normal(0, scale * gains.get(name, 1), shape) for name, shape in self.shapes(ports).items()}

    def gain_axes(self) -> dict[str, tuple[int | None, int | None]]:
        axes = {"input": (0, None), "recurrent": (0, 1), "bias": (0, None), "output": (None, 1)}
        return axes if self.activation in ("tanh", "sine") else {}
