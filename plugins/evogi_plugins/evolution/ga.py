"""A generational genetic algorithm with elitism, on DEAP's operators."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from pydantic import Field

from evogi.learners import AskTell, Lesson, State
from evogi.learners.base import PATIENCE
from evogi.models.architecture import Architecture

MAX_GENES = 10_000_000

_global_random = threading.Lock()


class _Entrant(NamedTuple):
    fitness: float
    row: int


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """DEAP's operators draw from the `random` module, whose state belongs to the user."""
    with _global_random:
        theirs = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(theirs)


class GeneticAlgorithm(AskTell):
    """A genetic algorithm: tournament selection, blend crossover and Gaussian mutation."""

    name = "ga"
    patience: int = Field(50, ge=0, le=10**12, description=PATIENCE)
    population: int = Field(64, ge=2, le=65536, description="Networks in a generation.")
    elite: int = Field(2, ge=0, le=65536, description="How many of the best go on unchanged.")
    tournament: int = Field(4, ge=1, le=1024, description="Entrants in the tournament that picks a parent.")
    crossover: float = Field(0.7, ge=0, le=1, description="The chance that two parents are blended.")
    mutation: float = Field(0.2, ge=0, le=1, description="The chance that a weight is mutated.")
    sigma: float = Field(0.3, gt=0, le=100, description="The largest mutation size; a child's is up to e⁴ smaller.")

    def refusal(self, architecture: Architecture) -> str | None:
        if self.elite >= self.population:
            return f"learner.elite ({self.elite}) must be less than learner.population ({self.population})"
        if self.population * architecture.size > MAX_GENES:
            return f"its population would hold {self.population * architecture.size:,} weights, over {MAX_GENES:,}"
        return None

    def begin(self, weights: np.ndarray, lesson: Lesson, rng: np.random.Generator) -> State:
        others = [lesson.architecture.initial(rng) for _ in range(self.population - 1)]
        return {"ranked": np.array([weights, *others]), "bred": np.array(False)}

    def ask(self, state: State, lesson: Lesson, rng: np.random.Generator) -> np.ndarray:
        from deap import tools

        if not state["bred"]:
            return state["ranked"]
        entrants = [_Entrant(-row, row) for row in range(self.population)]
        with _seeded(int(rng.integers(2**63))):
            winners = tools.selTournament(entrants, self.population - self.elite, self.tournament)
            children = state["ranked"][[winner.row for winner in winners]].tolist()
            for mother, father in zip(children[::2], children[1::2], strict=False):
                if random.random() < self.crossover:
                    tools.cxBlend(mother, father, alpha=0.5)
            for child, scale in zip(children, self.sigma * np.exp(-4 * rng.random(len(children))), strict=True):
                tools.mutGaussian(child, mu=0.0, sigma=float(scale), indpb=self.mutation)
        return np.concatenate([state["ranked"][: self.elite], children])

    def tell(self, state: State, population: np.ndarray, losses: np.ndarray) -> None:
        state["ranked"], state["bred"] = population[np.argsort(losses, kind="stable")], np.array(True)
