"""One stage of a problem, as a learner sees it: training data and a model, and nothing of the task."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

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
from evogi.samples.response import Link, Response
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

    @property
    def loss_formula(self) -> str | None:
        """The name of the usual loss that this one is, or is a subclass of."""
        return self._objective.formula if isinstance(self._objective, losses.Usual) else None

    @cached_property
    def on_one_thread(self) -> "Lesson":
        return self if self.threads == 1 else replace(self, threads=1)

    @cached_property
    def _objective(self) -> losses.Loss:
        given = self.objective
        return given if given and given.name == self.loss_name else losses.USUAL_LOSSES[self.loss_name]()

    @cached_property
    def _longest(self) -> int:
        return self.architecture.check(self.tape).longest

    @cached_property
    def _link(self) -> Link:
        return self._objective.link(self.architecture.model.squashing())

    @cached_property
    def _population_driver(self) -> Callable[..., None]:
        return population_driver(self.architecture.circuit, self.step_loss)

    @cached_property
    def _tape_loss_driver(self) -> Callable[..., float]:
        return tape_loss_driver(self.step_loss)

    def workspace(self) -> tuple[np.ndarray, np.ndarray]:
        """That of the architecture for this tape."""
        return self.architecture.workspace_for(self._longest)

    def loss(self, population: ArrayLike) -> np.ndarray:
        """(P, size) → (P,): each network's mean loss over the scored steps, in float32. NaN comes back as infinity."""
        rows = self.architecture.rows(population, 2)
        if not (rows.dtype == np.float32 and rows.flags.carray):
            with np.errstate(over="ignore"):
                rows = np.array(rows, np.float32, order="C")
        rows = np.rint(rows) if self.architecture.model.integer else rows
        figures, driver = np.empty(len(rows)), self._population_driver
        tiles = -(-len(rows) // LANES)
        parts = max(1, min(self.threads, tiles, rows.size * self.tape.steps // _WORK_PER_THREAD))

        def evaluate(part: int) -> None:
            span = slice(part * tiles // parts * LANES, (part + 1) * tiles // parts * LANES)
            driver(rows[span], figures[span], tile(self.size), *self.workspace(), self.tape)

        spread(evaluate, range(parts), parts)
        return figures

    def network(self, weights: ArrayLike) -> Network:
        """One flat vector as a float64 network."""
        return Network(self.architecture, weights, self._link)

    def loss_of(self, response: Response) -> float:
        """The float64 loss of a recorded response, without `penalty`."""
        return self._tape_loss_driver(response.scores, response.tape, np.empty(response.tape.strings, np.bool_))

    def examine(self, network: Network) -> tuple[Response, float]:
        """The response of one of this lesson's networks to the tape, and `loss_of` it."""
        response, predicted = network.read_checked(self.tape, self._longest), np.empty(self.tape.strings, np.bool_)
        loss = self._tape_loss_driver(response.scores, self.tape, predicted)
        if response.scores.shape[1] > 1:
            response.known_predicted.append(predicted)
        return response, loss

    def penalty(self, weights: np.ndarray) -> float:
        """What the loss adds for one flat float64 vector."""
        penalty = self.step_loss.penalty
        return penalty_driver(penalty)(np.ascontiguousarray(weights, np.float64), self.tape) if penalty else 0.0
