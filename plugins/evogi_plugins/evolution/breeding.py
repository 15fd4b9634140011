"""Tournament selection, blend crossover (Eshelman and Schaffer, 1993) and Gaussian mutation: vectorised, and DEAP's.

Both draw children from one distribution. Parents come sorted from best to worst, so a tournament's lowest row wins.
"""

import math
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from evogi.kernels import LANES, select
from evogi.kernels.compile import inline, kernel, leaf
from evogi.kernels.random import chance, normal, uniform
from evogi.kernels.views import tile, view

_ALPHA = 0.5
"""A blended weight may lie beyond either parent's by this share of their difference."""
_LOG_SCALES = 4.0
"""A child's mutations are smaller than `sigma` by up to e to this power."""

_global_random = threading.Lock()


class Operators(NamedTuple):
    """As the options of `learner=ga` describe them."""

    elite: int
    tournament: int
    crossover: float
    mutation: float
    sigma: float


@inline
def _blend(mother: np.ndarray, father: np.ndarray, noise: np.ndarray, key: int, counter: int) -> int:
    for first in range(0, len(mother), LANES):
        view(noise)[0] = (1 + 2 * _ALPHA) * uniform(key, counter) - _ALPHA
        counter += 1
        hers, his = mother[first : first + LANES], father[first : first + LANES]
        for i in range(len(hers)):
            shift = noise[0, i] * (his[i] - hers[i])
            hers[i] += shift
            his[i] -= shift
    return counter


@inline
def _mutate(child: np.ndarray, operators: Operators, noise: np.ndarray, key: int, counter: int) -> int:
    scale = operators.sigma * math.exp(-_LOG_SCALES * chance(key, counter))
    for first in range(0, len(child), LANES):
        view(noise)[0] = select(uniform(key, counter + 1) < operators.mutation, normal(key, counter + 2), 0.0)
        counter += 2
        genes = child[first : first + LANES]
        for i in range(len(genes)):
            genes[i] += scale * noise[0, i]
    return counter + 1


@leaf
def breed(ranked: np.ndarray, children: np.ndarray, operators: Operators, noise: np.ndarray, key: int, at: int) -> int:
    """Fill `children` by the random numbers from `at` on, and return the next that is unused. `noise` is a tile."""
    population, size = children.shape
    for row in range(population):
        # The least of t uniform draws exceeds x with the chance (1 − x)ᵗ, so one draw holds a whole tournament.
        least = 1 - chance(key, at + row) ** (1 / operators.tournament)
        parent = row if row < operators.elite else min(int(least * population), population - 1)
        for i in range(size):
            children[row, i] = ranked[parent, i]
    at += population
    for row in range(operators.elite, population - 1, 2):
        crossed = chance(key, at) < operators.crossover
        at = _blend(children[row], children[row + 1], noise, key, at + 1) if crossed else at + 1
    for row in range(operators.elite, population):
        at = _mutate(children[row], operators, noise, key, at)
    return at


@kernel
def _breed_once(ranked: np.ndarray, children: np.ndarray, operators: Operators, noise: np.ndarray, key: int) -> None:
    breed(ranked, children, operators, noise, key, 0)


def offspring(ranked: np.ndarray, operators: Operators, rng: np.random.Generator) -> np.ndarray:
    """The next generation: the elite, and then a child for each other row."""
    ranked = np.require(ranked, np.float64, ["C", "W"])
    children = np.empty_like(ranked)
    _breed_once(ranked, children, operators, tile(1), int(rng.integers(2**63)))
    return children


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


def deap_offspring(ranked: np.ndarray, operators: Operators, rng: np.random.Generator) -> np.ndarray:
    """The same by DEAP's operators, which take a weight at a time."""
    from deap import tools

    entrants = [_Entrant(-row, row) for row in range(len(ranked))]
    with _seeded(int(rng.integers(2**63))):
        winners = tools.selTournament(entrants, len(ranked) - operators.elite, operators.tournament)
        children = ranked[[winner.row for winner in winners]].tolist()
        for mother, father in zip(children[::2], children[1::2], strict=False):
            if random.random() < operators.crossover:
                tools.cxBlend(mother, father, alpha=_ALPHA)
        scales = operators.sigma * np.exp(-_LOG_SCALES * rng.random(len(children)))
        for child, scale in zip(children, scales, strict=True):
            tools.mutGaussian(child, mu=0.0, sigma=float(scale), indpb=operators.mutation)
    return np.concatenate([ranked[: operators.elite], children])
