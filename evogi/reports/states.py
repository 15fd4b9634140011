"""The states that a network passes through on its training strings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evogi.models import Network
from evogi.samples import Sample
from evogi.samples.response import Response

_LARGEST = 1e100
_ROUNDING = 1e-12
"""A component with less of the variance than this holds only rounding errors."""


@dataclass(frozen=True)
class Walk:
    """A network's units at each step of a tape, in at most three coordinates."""

    network: Network
    response: Response
    """With scores at every step, be it scored in training or not."""
    centre: np.ndarray
    basis: np.ndarray
    """A column for each coordinate: the units themselves or, above three, their principal components."""
    axes: list[str]

    @classmethod
    def of(cls, network: Network, sample: Sample) -> Self | None:
        """None if there is nothing to draw, or the units overflow."""
        tape = network.presentation.tape(sample)
        if tape.steps < 2:
            return None
        response = network.respond(tape._replace(targets=np.maximum(tape.targets, 0)), states=True)
        units = response.states.shape[1]
        if not units or not (np.abs(response.states) < _LARGEST).all():
            return None
        if units <= 3:
            return cls(network, response, np.zeros(units), np.eye(units), [f"unit {i + 1}" for i in range(units)])
        centre = response.states.mean(axis=0)
        centred = response.states - centre
        variances, directions = np.linalg.eigh(centred.T @ centred)
        shares = np.maximum(variances[::-1], 0) / (variances.sum() or 1)
        count = max(1, int(np.count_nonzero(shares[:3] > _ROUNDING)))
        names = [f"component {i + 1} ({shares[i]:.0%})" for i in range(count)]
        return cls(network, response, centre, directions[:, ::-1][:, :count], names)

    @property
    def points(self) -> np.ndarray:
        return self.project(self.response.states)

    def project(self, states: np.ndarray) -> np.ndarray:
        """The coordinates of rows of units, or of whole states, which begin with their units."""
        return (states[:, : len(self.centre)] - self.centre) @ self.basis
