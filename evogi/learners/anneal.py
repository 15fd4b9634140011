"""Simulated annealing (Chalup and Blair, 1999, section 6)."""

import numpy as np
from pydantic import Field

from evogi.learners.base import State, Turn
from evogi.learners.climbing import Climber
from evogi.learners.lesson import Lesson


class Anneal(Climber):
    """Hill climbing that also takes backward steps, less often as it cools."""

    name = "anneal"
    temperature: float = Field(
        0.04, ge=0, le=10, description="A mutant that is worse by this share wins about one time in three."
    )
    half_life: int = Field(
        5000, ge=0, le=10**12, description="Generations in which it halves; each stage starts hot. 0 keeps it constant."
    )

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        return super().start(lesson, weights, key) | {"stage": np.array(lesson.stage), "age": np.array(0)}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        if state["stage"] != lesson.stage:
            state["stage"][...], state["age"][...] = lesson.stage, 0
        cooling = 0.5 ** (int(state["age"]) / self.half_life) if self.half_life else 1.0
        turn = self.climb(state, lesson, lesson.tape, key, steps, self.temperature * cooling)
        state["age"] += turn.generations
        return turn
