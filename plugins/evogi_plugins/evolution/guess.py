"""Random weight guessing (Schmidhuber and Hochreiter, 1996)."""

import numpy as np
from pydantic import Field

from evogi.learners import AskTell, Lesson, State
from evogi.learners.base import PATIENCE
from evogi.models.architecture import Architecture

MAX_GUESSED = 50_000_000


class Guess(AskTell):
    """Fresh random weights every time: the control that any other result should beat."""

    name = "guess"
    patience: int = Field(0, ge=0, le=10**12, description=PATIENCE)
    population: int = Field(256, ge=1, le=65536, description="Guesses in a generation.")
    scale: float = Field(2.0, gt=0, le=1e6, description="The standard deviation of the weights.")

    def refusal(self, architecture: Architecture) -> str | None:
        if self.population * architecture.size > MAX_GUESSED:
            return f"its population would hold {self.population * architecture.size:,} weights, over {MAX_GUESSED:,}"
        return None

    def begin(self, weights: np.ndarray, lesson: Lesson, rng: np.random.Generator) -> State:
        return {}

    def ask(self, state: State, lesson: Lesson, rng: np.random.Generator) -> np.ndarray:
        return self.scale * rng.standard_normal((self.population, lesson.size), np.float32)

    def tell(self, state: State, population: np.ndarray, losses: np.ndarray) -> None:
        """A guess learns nothing. The engine keeps the best."""
