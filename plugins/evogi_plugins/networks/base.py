"""What the networks of this family share."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from evogi.kernels.activations import ActivationName
from evogi.kernels.losses import Squashing
from evogi.models import Model, Ports
from evogi.options import Choice, Table

MAX_UNITS = 1024

HiddenActivation = Annotated[ActivationName, Field(description="The activation function of the hidden units.")]
LearnStart = Annotated[bool, Field(description="Learn the initial state (Forcada and Carrasco, 1995).")]
Bias = Annotated[bool, Field(description="Give each recurrent unit a bias weight.")]
ORDER = "1 adds up the input and the state; 2 has a weight for each pair of an input and a unit."


class Recurrent(Model):
    """A network of real weights whose outputs are sigmoid units, trained by gradient unless told otherwise."""

    predicting_units: ClassVar[int] = 8
    """The default of `hidden` where the network must predict symbols, which takes more than one verdict does."""

    hidden: int = Field(4, ge=1, le=MAX_UNITS, description="Hidden units.")
    init_scale: float = Field(0.5, gt=0, le=100, description="Standard deviation of the initial weights.")

    def state_size(self, ports: Ports) -> int:
        return self.hidden

    def squashing(self) -> Squashing:
        return "sigmoid"

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return {name: rng.normal(0, self.init_scale, shape) for name, shape in self.shapes(ports).items()}

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        predicting = choice.presentation.ports(choice.symbols)[1] > 1
        size = {"hidden": cls.predicting_units} if predicting else {}
        return {"model": size, "learner": "bptt", "loss": "cross-entropy"}
