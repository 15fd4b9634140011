"""A task, a model and a loss, put together."""

import bisect
import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError
from evogi.learners.lesson import Lesson
from evogi.learners.losses import USUAL_LOSSES, Loss
from evogi.models.architecture import Architecture
from evogi.models.network import Network
from evogi.tasks import Task


class Problem:
    """What any optimiser needs in order to train a network: `size`, `loss`, `gradient` and `network`."""

    def __init__(self, task: Task, architecture: Architecture, loss: Loss | str, seed: int, threads: int) -> None:
        self.task, self.architecture, self.seed, self.threads = task, architecture, seed, threads
        self.objective = USUAL_LOSSES[loss]() if isinstance(loss, str) else loss
        self.loss_name = self.objective.name
        self.size = architecture.size
        self.stages = task.stages()
        # Islands are at different stages, and a restart goes through the early ones again.
        self.lesson: Callable[[int], Lesson] = functools.lru_cache(32)(self._lesson)

    def loss(self, population: ArrayLike) -> np.ndarray:
        """(P, size) → (P,): the mean loss over the final stage's scored steps, in float32. NaN comes back as inf."""
        return self.lesson(self.stages[-1]).loss(population)

    def gradient(self, weights: ArrayLike, method: str = "bptt") -> tuple[float, np.ndarray]:
        """That loss of one row, and its gradient, in float64. `method` is "bptt", "rtrl" or "schmidhuber"."""
        from evogi.learners.differentiation import differentiate

        return differentiate(self.lesson(self.stages[-1]), weights, method)

    def network(self, weights: ArrayLike) -> Network:
        """One row of a population as a float64 network with named weights."""
        return self.lesson(self.stages[0]).network(weights)

    def stage_after(self, passed: int) -> int:
        """The stage to work on once `passed` is passed, which is 0 at first. After the last stage, the last."""
        return self.stages[min(bisect.bisect(self.stages, passed), len(self.stages) - 1)]

    def _lesson(self, stage: int) -> Lesson:
        tape = self.architecture.check(self.task.tape(stage, self.seed))
        if not tape.steps:
            raise InputError(f"task={self.task.name} has no training strings at stage {stage}.")
        first = stage == self.stages[0]
        return Lesson(self.architecture, self.loss_name, tape, stage, first, self.threads, self.objective)
