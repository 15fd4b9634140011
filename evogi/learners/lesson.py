"""One stage of a problem, as a learner sees it: training data and a model, and nothing of the task."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from evogi.kernels.drivers import penalty_driver, population_driver, tape_loss_driver
from evogi.kernels.lanes import LANES
from evogi.kernels.losses import Loss
from evogi.kernels.threads import spread
from evogi.kernels.views import tile
from evogi.learners import losses
from evogi.models.architecture import Architecture
from evogi.models.network import Network
from evogi.samples.response import Response
from evogi.samples.tape import Tape

# Multiply-adds, about 0.3 ms' worth: less than this does not pay for waking a thread.
_WORK_PER_THREAD = 4_000_000


@dataclass(frozen=True)
class Lesson:
    architecture: Architecture
    loss_name: str
    tape: Tape
    stage: int
    first: bool
    """Whether this is the curriculum's first stage."""
    threads: int = 1
    """How many threads `loss` may use."""
    objective: losses.Loss | None = None
    """The loss of that name, with its options. One of the usual three, without any, may be left out."""

    @property
    def size(self) -> int:
        """The length of a network's flat vector of weights."""
        return self.architecture.size

    @property
    def step_loss(self) -> Loss:
        return self.compiled_loss.step

    @cached_property
    def compiled_loss(self) -> losses.Compiled:
        return losses.compiled(self._objective, self.architecture.model.squashing())

    @cached_property
    def on_one_thread(self) -> "Lesson":
        return replace(self, threads=1)

    @cached_property
    def _objective(self) -> losses.Loss:
        given = self.objective
        return given if given and given.name == self.loss_name else losses.USUAL_LOSSES[self.loss_name]()

    def loss(self, population: ArrayLike) -> np.ndarray:
        """(P, size) → (P,): each network's mean loss over the scored steps, in float32. NaN comes back as infinity."""
        with np.errstate(over="ignore"):
            rows = np.require(self.architecture.rows(population, 2), np.float32, ["C", "W"])
        rows = np.rint(rows) if self.architecture.model.integer else rows
        figures = np.empty(len(rows))
        driver = population_driver(self.architecture.circuit, self.step_loss)

        def evaluate(span: tuple[int, int]) -> None:
            work, sizes = self.architecture.workspace(self.tape)
            driver(rows[slice(*span)], figures[slice(*span)], tile(self.size), work, sizes, self.tape)

        tiles = -(-len(rows) // LANES)
        parts = max(1, min(self.threads, tiles, rows.size * self.tape.steps // _WORK_PER_THREAD))
        spread(evaluate, list(pairwise(part * tiles // parts * LANES for part in range(parts + 1))), parts)
        return figures

    def network(self, weights: ArrayLike) -> Network:
        """One flat vector as a float64 network."""
        return Network(self.architecture, weights, self._objective.link(self.architecture.model.squashing()))

    def loss_of(self, response: Response) -> float:
        """The float64 loss of a recorded response, without `penalty`."""
        return tape_loss_driver(self.step_loss)(response.scores, response.tape)

    def penalty(self, weights: np.ndarray) -> float:
        """What the loss adds for one flat float64 vector."""
        penalty = self.step_loss.penalty
        return penalty_driver(penalty)(np.ascontiguousarray(weights, np.float64), self.tape) if penalty else 0.0
