"""The simple recurrent network (Elman, 1990)."""

import numpy as np
from pydantic import Field

from evogi.kernels import Cell, Net, View, tanh, weigh
from evogi.kernels.losses import Squashing
from evogi.models.base import Model, Ports


def step(net: Net, state: View, x: int, new: View) -> None:
    for i in range(len(new)):
        total = weigh(net.input[i], x) + net.bias[i]
        for j in range(len(state)):
            total += net.recurrent[i, j] * state[j]
        new[i] = tanh(total)


def output(net: Net, state: View, x: int, scores: View) -> None:
    for k in range(len(scores)):
        total = net.output_bias[k]
        for j in range(len(state)):
            total += net.output[k, j] * state[j]
        scores[k] = total


class Srn(Model):
    """Elman's simple recurrent network: one recurrent layer and one output layer."""

    name = "srn"
    hidden: int = Field(3, ge=1, le=1024, description="Recurrent units.")
    output_activation: Squashing = Field("linear", description="Applied to the scores; the squared loss sees it.")
    init_scale: float | None = Field(
        None, gt=0, le=100, description="Standard deviation of the initial weights. Default: 0.5, less above 4 units."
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
        return Cell(step, output)

    def squashing(self) -> Squashing:
        return self.output_activation

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        scale = self.init_scale or min(0.5, self.hidden**-0.5)
        return {name: rng.normal(0, scale, shape) for name, shape in self.shapes(ports).items()}
