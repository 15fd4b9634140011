"""The model protocol."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from evogi.kernels.cell import Cell, Evaluator
from evogi.kernels.losses import Squashing
from evogi.options import Choice, Plugin, Table
from evogi.samples.counters import IntegerNetwork
from evogi.samples.presentation import Presentation
from evogi.samples.response import Response
from evogi.samples.tape import Tape
from evogi.traits import ModelTraits

Network: TypeAlias = Any
"""An `evogi.models.Network`. That is built on `Model`, so only a model's own methods can name its type."""

PRIOR_OPTIONS = ("pda",)
"""What a model must call an option that names a file of prior knowledge, for a sweep to take it to other machines."""


class Ports(NamedTuple):
    """What a model is fitted to."""

    inputs: int
    outputs: int
    longest: int = 0
    """The most steps in one string, for a model with a stack. Weight shapes must not depend on it."""
    alphabet: tuple[str, ...] = ()
    """The symbols of the leading inputs, for a model that is given prior knowledge about them."""


class Model(ModelTraits, Plugin):
    """A network's architecture. Supply `shapes`, `state_size` and `cell`; the rest is optional."""

    kind: ClassVar[str] = "model"

    @abstractmethod
    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        """The named blocks of weights, each with one axis or more, in the order in which a flat vector holds them."""

    @abstractmethod
    def state_size(self, ports: Ports) -> int:
        """How many numbers one step hands to the next."""

    @abstractmethod
    def cell(self) -> Cell:
        """The equations. They learn sizes from their arguments, so that one compilation serves every size."""

    def unit_count(self, ports: Ports) -> int:
        """How many leading entries of the state are units, which extractors cluster and reports draw."""
        return self.state_size(ports)

    def scratch_size(self, ports: Ports) -> int:
        """The length of `net.scratch`."""
        return 0

    def fitted_evaluator(self, ports: Ports) -> Evaluator | None:
        """One that suits these sizes, to stand in for the cell's own."""
        return None

    def squashing(self) -> Squashing:
        """The activation that turns raw scores into outputs."""
        return "linear"

    def initial(self, ports: Ports, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Random weights from which to start."""
        return {name: rng.normal(0, 0.5, shape) for name, shape in self.shapes(ports).items()}

    def gain_axes(self) -> dict[str, tuple[int | None, int | None]]:
        """For units that are linear near zero: by block, the axes of the unit that a weight feeds and that it reads."""
        return {}

    def verify(self, network: Network, response: Response) -> None:
        """Correct, in place, any scores of a fresh response that float64 could not get right."""

    def python(self) -> str | None:
        """Exported source for `start(longest)`, `step(state, x)` and `output(state, x)`, if `cell` is not all of it."""
        return None

    def in_integers(self, network: Network) -> IntegerNetwork | None:
        """For a model that counts exactly: the equations of `network`, in the form that invariants are proved of."""
        return None

    def finished(self, network: Network, tape: Tape) -> bool:
        """Whether a network that has learned the final stage's `tape` is good enough for the search to end."""
        return True

    def describe(self, network: Network) -> str | None:
        """What `network` computes, in a few lines that a person can read, if that can be said."""
        return None

    def dot(self, network: Network) -> str | None:
        """A picture of how the units of `network` are wired, in Graphviz's language, if that is worth drawing."""
        return None

    def refusal(self, presentation: Presentation, ports: Ports) -> str | None:
        """Why this model cannot be used on such a task, if it cannot."""
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        """Settings that suit this model, laid out as in a recipe."""
        return {}
