"""Evolutionary hill climbing (Chalup and Blair, 1999, section 3)."""

from evogi.learners.base import State, Turn
from evogi.learners.climbing import Climber
from evogi.learners.lesson import Lesson


class HillClimb(Climber):
    """Hill climbing by Cauchy mutation: the best mutant replaces the champion if it is better."""

    name = "hillclimb"

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        return self.climb(state, lesson, lesson.tape, key, steps)
