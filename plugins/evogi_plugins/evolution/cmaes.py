"""The covariance matrix adaptation evolution strategy (Hansen and Ostermeier, 2001): DEAP's, or the active one."""

import copy
import functools
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from evogi.learners import AskTell, Lesson, State
from evogi.learners.base import GAIN, PATIENCE
from evogi.learners.gains import GAINS, gains_of
from evogi.models.architecture import Architecture
from evogi.options import Table
from evogi_plugins.evolution import active
from evogi_plugins.evolution.standard import standard_defaults

MAX_WEIGHTS = 2500
_SAVED = ("centroid", "sigma", "pc", "ps", "C", "B", "diagD", "update_count")


class _Ranked(list[Any]):
    """Rows that are in order already. DEAP would sort them by a `fitness` attribute, at a Python object for each."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows

    def sort(self, **_: Any) -> None:
        pass

    def __getitem__(self, span: Any) -> Any:
        return self.rows[span]


@functools.lru_cache(4)
def _blank_strategy(size: int, population: int, parents: int) -> Any:
    from deap import cma

    return cma.Strategy(np.zeros(size), 1.0, lambda_=population, mu=parents)


class CmaEs(AskTell):
    """CMA-ES, which keeps its covariance from stage to stage."""

    name = "cmaes"
    searches_gains: ClassVar[bool] = True
    patience: int = Field(10, ge=0, le=10**12, description=PATIENCE)
    gain: float = Field(0.05, ge=0, lt=1, description=GAIN)
    population: int = Field(128, ge=2, le=16384, description="Networks in a generation.")
    elite: float = Field(0.5, gt=0, le=1, description="The share of them from which the distribution is updated.")
    sigma: float = Field(0.2, gt=0, le=100, description="The initial step size.")
    gains: bool = Field(True, description=GAINS)
    active: bool = Field(False, description="Also shrink the covariance along the worst moves, which DEAP's does not.")

    @classmethod
    def fitness_defaults(cls, size: int) -> Table:
        return standard_defaults(size, active=True)

    def refusal(self, architecture: Architecture) -> str | None:
        if architecture.size > MAX_WEIGHTS:
            return f"it keeps a full covariance, for up to {MAX_WEIGHTS:,} weights, and there are {architecture.size:,}"
        return None

    @property
    def _parents(self) -> int:
        return max(1, round(self.elite * self.population))

    def _strategy(self, size: int) -> Any:
        return copy.copy(_blank_strategy(size, self.population, self._parents))

    def begin(self, weights: np.ndarray, lesson: Lesson, rng: np.random.Generator) -> State:
        centroid = gains_of(lesson.architecture, self.gains).genome(weights)
        if self.active:
            return active.begin(centroid, self.sigma)
        strategy = self._strategy(len(centroid))
        strategy.centroid, strategy.sigma = centroid, self.sigma
        return {name: np.array(getattr(strategy, name)) for name in _SAVED}

    def ask(self, state: State, lesson: Lesson, rng: np.random.Generator) -> np.ndarray:
        axes = state["B"] * (state["sigma"] * state["diagD"])
        state["genomes"] = state["centroid"] + rng.standard_normal((self.population, len(axes))) @ axes.T
        return gains_of(lesson.architecture, self.gains).weights(state["genomes"])

    def tell(self, state: State, population: np.ndarray, losses: np.ndarray) -> None:
        ranked = state.pop("genomes")[losses.argsort(kind="stable")]
        # A distribution that has collapsed or blown up stays as it was, until patience runs out.
        with suppress(FloatingPointError, np.linalg.LinAlgError), np.errstate(all="raise", under="ignore"):
            state |= active.updated(state, ranked, self._parents) if self.active else self._updated(state, ranked)

    def _updated(self, state: State, ranked: np.ndarray) -> State:
        strategy = self._strategy(ranked.shape[1])
        vars(strategy).update({name: array.copy()[()] for name, array in state.items()})
        strategy.update(_Ranked(ranked))
        return {name: np.array(getattr(strategy, name), order="C") for name in _SAVED}
