"""For any length, members of a language and strings that just fail to be."""

import functools
from typing import NamedTuple

import numpy as np

from evogi.automata.samplers import Sampler, outsiders_of
from evogi.errors import InputError
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.samples import NEGATIVE, POSITIVE, Sample

_MOST_ROUNDS, _MOST_IN_VAIN = 24, 4
"""A round edits each member of the length, and of those next to it. The search ends early if the first find nothing."""
_AT_THE_ENDS = 0.25
"""The share of edits that fall on the first or the last few symbols, which alone decide in many languages."""


class Strings(NamedTuple):
    members: Sample
    near_misses: Sample


class Examiner:
    """Draws `count` of each kind. The strings of a length depend on the seed, and not on the other lengths."""

    def __init__(self, language: Machine, sampler: Sampler, count: int, seed: int) -> None:
        self._language, self._sampler, self._outsiders = language, sampler, outsiders_of(language)
        self._count, self._seed = count, seed
        self._members = functools.lru_cache(3)(self._drawn)

    def strings(self, length: int) -> Strings:
        """All have just this length. A near miss is a member with one edit, of one symbol more or fewer if need be."""
        rng, members = generator(self._seed, "near misses", length), self._members(length)
        neighbours = (self._members(size) for size in range(max(length - 1, 0), length + 2))
        sources = [sample.symbols.reshape(len(sample), sample.lengths[0]) for sample in neighbours if len(sample)]
        misses = np.zeros((0, length), np.int32)
        for done in range(_MOST_ROUNDS if sources else 0):
            edited = np.vstack([_edited(rows, length, len(members.alphabet), rng) for rows in sources])
            edited = edited[rng.permutation(len(edited))]
            misses = np.vstack([misses, edited[~self._language.classify(_sample(members.alphabet, edited))]])
            if len(misses) >= self._count or (done + 1 == _MOST_IN_VAIN and not len(misses)):
                break
        if len(misses) < self._count and self._outsiders:
            others = self._outsiders(length, self._count - len(misses), rng).over(members.alphabet)[0]
            misses = np.vstack([misses, others.symbols.reshape(len(others), length)])
        return Strings(members, _sample(members.alphabet, misses[: self._count]))

    def _drawn(self, length: int) -> Sample:
        members = self._sampler(length, self._count, generator(self._seed, "members", length))
        if (members.lengths != length).any():
            raise InputError(f"The task's sampler was asked for strings of {length:,} symbols, and gave others.")
        return Sample(members.alphabet, members.symbols, members.bounds, np.full(len(members), POSITIVE))


def _sample(alphabet: tuple[str, ...], rows: np.ndarray) -> Sample:
    return Sample(alphabet, rows.ravel(), rows.shape[1] * np.arange(len(rows) + 1), np.full(len(rows), NEGATIVE))


def _edited(rows: np.ndarray, length: int, symbols: int, rng: np.random.Generator) -> np.ndarray:
    """Each row with an edit that brings it to `length`.

    Half of the edits that could do otherwise only change the lengths of runs, which nothing but counting can tell.
    """
    if rows.shape[1] > length:
        return _dropped(rows, _places(rows, rng))
    strays, ways = rng.integers(symbols, size=(len(rows), 1), dtype=np.int32), rng.random((len(rows), 1))
    if not rows.shape[1]:
        return strays[:, :length]
    here = _places(rows, rng)
    if rows.shape[1] < length:
        return np.where(ways < 0.5, _doubled(rows, here), _put(_doubled(rows, here), here + (ways < 0.75), strays))
    there = _places(rows, rng)
    swapped = _put(_put(rows, here, np.take_along_axis(rows, there, 1)), there, np.take_along_axis(rows, here, 1))
    moved = _dropped(_doubled(rows, here), there)
    return np.where(ways < 0.5, moved, np.where(ways < 0.75, swapped, _put(rows, here, strays)))


def _places(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A column of places, one in each row."""
    shape, width = (len(rows), 1), rows.shape[1]
    inwards = rng.geometric(0.4, shape)
    at_an_end = np.where(rng.random(shape) < 0.5, inwards - 1, -inwards) % width
    return np.where(rng.random(shape) < _AT_THE_ENDS, at_an_end, rng.integers(width, size=shape))


def _dropped(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.where(np.arange(rows.shape[1] - 1) < places, rows[:, :-1], rows[:, 1:])


def _doubled(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    columns = np.arange(rows.shape[1] + 1)
    return np.take_along_axis(rows, columns - (columns > places), 1)


def _put(rows: np.ndarray, places: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    return np.where(np.arange(rows.shape[1]) == places, symbols, rows)
