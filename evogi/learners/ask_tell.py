"""A base for learners in plain NumPy."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from evogi.learners.base import Learner, State, Turn
from evogi.learners.landscape import turn_generator
from evogi.learners.lesson import Lesson

# Few enough that slow Python code still lets a run be interrupted or saved on time.
_GENERATIONS_PER_TURN = 8


class AskTell(Learner):
    """Supply `begin`, `ask` and `tell`. Evaluation runs at kernel speed, and is fastest in multiples of 64."""

    reads_whole_sample: ClassVar[bool] = True

    @abstractmethod
    def begin(self, weights: np.ndarray, lesson: Lesson, rng: np.random.Generator) -> State:
        """The state of a new attempt from `weights`."""

    @abstractmethod
    def ask(self, state: State, lesson: Lesson, rng: np.random.Generator) -> np.ndarray:
        """A population to evaluate, with a row of `lesson.size` weights for each network."""

    @abstractmethod
    def tell(self, state: State, population: np.ndarray, losses: np.ndarray) -> None:
        """Update `state` in place. No loss is NaN, but some may be infinite; they change scale as the stage rises."""

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        return self.begin(weights, lesson, np.random.default_rng(key))

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        rng = turn_generator(lesson, key)
        used = 0
        bests: list[tuple[float, np.ndarray]] = []
        while len(bests) < _GENERATIONS_PER_TURN and used < steps:
            population = np.asarray(self.ask(state, lesson, rng))
            losses = lesson.loss(population)
            bests.append((losses[lowest := losses.argmin()], population[lowest].copy()))
            self.tell(state, population, losses)
            used += len(population) * lesson.tape.steps
        return Turn(min(bests, key=lambda best: best[0])[1], used, len(bests), promising=True)
