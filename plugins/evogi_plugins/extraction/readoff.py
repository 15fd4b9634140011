"""Extraction from a network whose states are already discrete (Alquézar, 1997, section 4.3)."""

from collections.abc import Iterator
from typing import ClassVar, Protocol, cast, runtime_checkable

import numpy as np

from evogi.models.architecture import Architecture
from evogi_plugins.extraction.base import Quantising
from evogi_plugins.extraction.exploring import MaxStates, explore
from evogi_plugins.extraction.machines import Machine
from evogi_plugins.extraction.visits import Visits


@runtime_checkable
class SelfClustering(Protocol):
    def discrete_states(self, weights: dict[str, np.ndarray], units: np.ndarray) -> np.ndarray:
        """A number for each row of units, which rows share if they are the same state."""


class Readoff(Quantising):
    """Lists the states and arcs of a network that clusters its own states, such as model=discrete or model=dolce."""

    name = "readoff"
    priority: ClassVar[int] = 2
    max_states: MaxStates = 20_000

    def refusal(self, architecture: Architecture) -> str | None:
        if not isinstance(architecture.model, SelfClustering):
            return "it needs a network with discrete states, such as model=discrete or model=dolce"
        return super().refusal(architecture)

    def rounds(self, visits: Visits, rng: np.random.Generator) -> Iterator[list[Machine]]:
        network = visits.dynamics.network
        model, weights = cast(SelfClustering, network.model), network.weights

        def states_of(units: np.ndarray) -> list[int]:
            return model.discrete_states(weights, units).tolist()

        yield [explore(visits, states_of, self.max_states, "extractor=readoff")]
