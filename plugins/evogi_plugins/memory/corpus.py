"""A sample as evolution reads it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from evogi.samples.sample import POSITIVE, Sample, gather
from evogi_plugins.inference.evidence import evidence_of
from evogi_plugins.memory.stepping import WeightedStrings

_MOST_SYMBOLS, _MOST_WEIGHT = 150_000, 2**18
"""Of the accepted strings, and of the rejected ones. The judge reads the rest."""
LONGEST = 5000
_MEAN_COPIES = 4
"""Copies count for no more than this on average. Many copies of few strings would pay for learning those by heart."""
NO_GUESS = Fraction(0)


@dataclass(frozen=True, eq=False)
class Corpus:
    """The different accepted and rejected strings.

    While a machine that guesses evolves, it is told where to guess, by a mark at the share `cut` of each string.
    There is a mark for each remainder of that division. A finished machine tries every mark at every place.
    """

    accepted: WeightedStrings
    rejected: WeightedStrings
    cut: Fraction

    @classmethod
    def of(cls, sample: Sample, cut: Fraction, rng: np.random.Generator) -> Self:
        evidence = evidence_of(sample)
        strings, sides = evidence.strings, []
        for side in (strings.labels == POSITIVE, strings.labels != POSITIVE):
            rows = rng.permutation(np.flatnonzero(side & (strings.lengths <= LONGEST)))
            rows = rows[np.cumsum(strings.lengths[rows] + 2) <= _MOST_SYMBOLS]
            weights, sizes = (
                (evidence.weights if evidence.votes is None else evidence.votes)[rows],
                strings.lengths[rows] + 2,
            )
            excess = max(1, weights.sum() / (_MEAN_COPIES * len(rows) + 1), weights @ sizes / _MOST_WEIGHT)
            sides.append(_spelt(strings.take(rows), np.ceil(weights / excess), cut))
        return cls(sides[0], sides[1], cut)

    @property
    def width(self) -> int:
        return width_of(self.accepted.end, self.cut)

    @cached_property
    def nothing(self) -> WeightedStrings:
        return taken(self.rejected, np.zeros(0, np.int64))


def width_of(symbols: int, cut: Fraction) -> int:
    return symbols + 1 + (cut.denominator if cut else 0)


def _spelt(sample: Sample, weights: np.ndarray, cut: Fraction) -> WeightedStrings:
    end, lengths = len(sample.alphabet), sample.lengths
    places, extras = sample.bounds[1:, None], np.full((len(sample), 1), end)
    if cut:
        before, remainders = np.divmod(lengths * cut.numerator, cut.denominator)
        places, extras = np.c_[sample.bounds[:-1] + before, places], np.c_[end + 1 + remainders, extras]
    symbols = np.insert(sample.symbols, places.ravel(), extras.ravel()).astype(np.uint8)
    return WeightedStrings(
        symbols, sample.bounds + np.arange(len(sample) + 1) * places.shape[1], weights.astype(np.int64), end
    )


def taken(strings: WeightedStrings, rows: np.ndarray) -> WeightedStrings:
    positions, bounds = gather(strings.bounds, rows)
    return WeightedStrings(strings.symbols[positions], bounds, strings.weights[rows], strings.end)


def drawn(
    strings: WeightedStrings, rows: np.ndarray, symbols: int, rng: np.random.Generator, brevity: float = 0
) -> np.ndarray:
    """Some of `rows` with about so many symbols, in random order. Their chances fall with length to this power."""
    lengths = np.diff(strings.bounds)[rows]
    order = np.argsort(rng.exponential(size=len(rows)) * lengths**brevity, kind="stable")
    return rng.permutation(rows[order[np.cumsum(lengths[order]) - lengths[order] < symbols]])
