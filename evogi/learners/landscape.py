"""A user's fitness, as a learner sees it: a lesson with no strings and no network in it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import EvogiError
from evogi.samples.tape import Tape
from evogi.traits import ModelTraits

_ODD = 0x9E3779B97F4A7C15F39CC0605CEDC835
"""2¹²⁸ over the golden ratio. A key is a hash already, and needs only to be spread over PCG's state."""


class NeedsNetwork(AttributeError):
    """A learner has asked a landscape for something that only a network's lesson has."""


class _WithoutNetwork:
    if not TYPE_CHECKING:  # Or any misspelt name would pass the type checker.

        def __getattr__(self, name: str) -> Any:
            raise NeedsNetwork(name)


class _NoModel(_WithoutNetwork, ModelTraits):
    def gain_axes(self) -> dict[str, Any]:
        return {}


class Vector(_WithoutNetwork):
    """It stands in for an `Architecture`, and has one block of weights."""

    model = _NoModel()

    def __init__(self, size: int, initial: Callable[[np.random.Generator], np.ndarray]) -> None:
        self.size, self.shapes, self.initial = size, {"vector": (size,)}, initial
        self.rng = np.random.Generator(np.random.PCG64(0))

    def name(self, flat: np.ndarray) -> dict[str, np.ndarray]:
        return {"vector": flat}


class Landscape(_WithoutNetwork):
    """It stands in for a `Lesson`. Its tape has one step, so a learner that counts steps counts evaluations."""

    stage, first, threads = 1, True, 1
    tape = Tape.of(np.zeros(1), np.zeros(1), np.arange(2), True)

    def __init__(self, vector: Vector, evaluate: Callable[[np.ndarray], np.ndarray]) -> None:
        self.architecture, self.size, self._evaluate = vector, vector.size, evaluate

    def loss(self, population: ArrayLike) -> np.ndarray:
        """(P, size) → (P,), in float64. NaN comes back as infinity."""
        rows = np.asarray(population, np.float64)
        if rows.ndim != 2 or rows.shape[1] != self.size or not len(rows):
            raise EvogiError(f"The learner should ask for a population of shape (P, {self.size}), not {rows.shape}.")
        return self._evaluate(rows)


def turn_generator(lesson: object, key: int) -> np.random.Generator:
    """The random numbers of a turn. On a landscape that is one generation, and seeding would add a tenth to it."""
    if not isinstance(lesson, Landscape):
        return np.random.default_rng(key)
    rng, words = lesson.architecture.rng, {"state": key * _ODD % 2**128, "inc": _ODD}
    rng.bit_generator.state = {"bit_generator": "PCG64", "state": words, "has_uint32": 0, "uinteger": 0}
    return rng
