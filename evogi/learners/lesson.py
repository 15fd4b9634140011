"""One stage of a problem, as a learner sees it: training data and a model, and nothing of the task."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from evogi.kernels.drivers import population_driver, tape_loss_driver
from evogi.kernels.lanes import LANES
from evogi.kernels.losses import Loss, LossName, step_loss
from evogi.kernels.threads import spread
from evogi.kernels.views import tile
from evogi.models.architecture import Architecture
from evogi.models.network import Network
from evogi.samples.response import Link, Response
from evogi.samples.tape import Tape

# Multiply-adds, about 0.3 ms' worth: less than this does not pay for waking a thread.
_WORK_PER_THREAD = 4_000_000


@dataclass(frozen=True)
class Lesson:
    architecture: Architecture
    loss_name: LossName
    tape: Tape
    stage: int
    first: bool
    """Whether this is the curriculum's first stage."""
    threads: int = 1
    """How many threads `loss` may use."""

    @property
    def size(self) -> int:
        """The length of a network's flat vector of weights."""
        return self.architecture.size

    @property
    def step_loss(self) -> Loss:
        return step_loss(self.loss_name, self.architecture.model.squashing())

    def loss(self, population: ArrayLike) -> np.ndarray:
        """(P, size) → (P,): each network's mean loss over the scored steps, in float32. NaN comes back as infinity."""
        with np.errstate(over="ignore"):
            rows = np.require(self.architecture.rows(population, 2), np.float32, ["C", "W"])
        rows = np.rint(rows) if self.architecture.model.integer else rows
        losses = np.empty(len(rows))
        driver = population_driver(self.architecture.circuit, self.step_loss)

        def evaluate(span: tuple[int, int]) -> None:
            work, sizes = self.architecture.workspace(self.tape)
            driver(rows[slice(*span)], losses[slice(*span)], tile(self.size), work, sizes, self.tape)

        tiles = -(-len(rows) // LANES)
        parts = max(1, min(self.threads, tiles, rows.size * self.tape.steps // _WORK_PER_THREAD))
        spread(evaluate, list(pairwise(part * tiles // parts * LANES for part in range(parts + 1))), parts)
        return losses

    def network(self, weights: ArrayLike) -> Network:
        """One flat vector as a float64 network. The losses that work on raw scores leave outputs to a softmax."""
        link: Link = self.architecture.model.squashing() if self.loss_name == "squared" else "softmax"
        return Network(self.architecture, weights, link)

    def loss_of(self, response: Response) -> float:
        """The float64 loss of a recorded response."""
        return tape_loss_driver(self.step_loss)(response.scores, response.tape)
