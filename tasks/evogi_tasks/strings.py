"""Ways to make and combine sets of strings. New strings are unlabelled."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError
from evogi.samples import UNLABELLED, Sample
from evogi.samples.sample import bounds_of, gather

MAX_SYMBOLS = 20_000_000
"""The most symbols that one generated sample may hold."""


def unlabelled(alphabet: Sequence[str], symbols: np.ndarray, lengths: ArrayLike) -> Sample:
    """The strings of these lengths that lie end to end in `symbols`."""
    bounds = bounds_of(lengths)
    return Sample(tuple(alphabet), symbols, bounds, np.full(len(bounds) - 1, UNLABELLED))


def labelled(sample: Sample, members: np.ndarray) -> Sample:
    """The same strings, positive where `members` is true and otherwise negative."""
    return replace(sample, labels=members)


def count_strings(symbols: int, lengths: range) -> int:
    """How many strings have one of these lengths, over an alphabet of this size."""
    return sum(symbols**length for length in lengths)


def all_strings(alphabet: Sequence[str], lengths: range) -> Sample:
    """Every string of these lengths, shorter ones first and then in alphabet order."""
    base, total = len(alphabet), 0
    for length in lengths:
        if (total := total + length * base**length) > MAX_SYMBOLS:
            raise InputError(
                f"All strings up to length {lengths[-1]:,} over {base:,} symbols pass the limit of "
                f"{MAX_SYMBOLS:,} symbols. Ask for shorter strings, or for a random sample."
            )
    digits = [np.arange(base**n)[:, None] // base ** np.arange(n)[::-1] % base for n in lengths]
    symbols = np.concatenate([np.zeros(0, np.int32), *(block.ravel() for block in digits)])
    return unlabelled(alphabet, symbols, np.repeat(lengths, [len(block) for block in digits]))


def random_strings(alphabet: Sequence[str], lengths: ArrayLike, rng: np.random.Generator) -> Sample:
    """A string of uniformly drawn symbols for each of `lengths`. Strings may repeat."""
    total = int(np.sum(lengths))
    check_size(total)
    return unlabelled(alphabet, rng.integers(len(alphabet), size=total), lengths)


def near_misses(sample: Sample, rng: np.random.Generator) -> Sample:
    """Each string with one symbol replaced, inserted or deleted at random. It may come out unchanged."""
    lengths = sample.lengths
    growth = np.where(lengths > 0, rng.integers(-1, 2, len(sample)), 1)
    places = sample.bounds[:-1] + rng.integers(lengths + (growth > 0))
    dropped, added = places[growth <= 0], places[growth >= 0]
    symbols = sample.symbols.copy()
    symbols[dropped] = -1
    symbols = np.insert(symbols, added, rng.integers(len(sample.alphabet), size=len(added)))
    return unlabelled(sample.alphabet, symbols[symbols >= 0], lengths + growth)


def pumped(sample: Sample, most: int, rng: np.random.Generator) -> Sample:
    """Each string with a random stretch of it written from 1 to `most` times."""
    cuts = np.sort(rng.integers(sample.lengths + 1, size=(2, len(sample))), axis=0) + sample.bounds[:-1]
    pieces = np.append(np.vstack([sample.bounds[:-1], cuts]).T, sample.bounds[-1])
    repeats = np.ones((len(sample), 3), np.int64)
    repeats[:, 1] += rng.integers(most, size=len(sample))
    lengths = (np.diff(pieces).reshape(-1, 3) * repeats).sum(axis=1)
    check_size(lengths.sum())
    positions, _ = gather(pieces, np.repeat(np.arange(repeats.size), repeats.ravel()))
    return unlabelled(sample.alphabet, sample.symbols[positions], lengths)


def swapped(sample: Sample, rng: np.random.Generator) -> Sample:
    """With two symbols of each string exchanged, so that counting alone does not tell it from what it was."""
    filled = sample.lengths > 0
    places = sample.bounds[:-1][filled] + rng.integers(sample.lengths[filled], size=(2, np.count_nonzero(filled)))
    symbols = sample.symbols.copy()
    symbols[places] = symbols[places[::-1]]
    return unlabelled(sample.alphabet, symbols, sample.lengths)


def joined(first: Sample, *others: Sample) -> Sample:
    """The strings of samples over one alphabet, one sample after the other."""
    symbols, lengths, labels = (
        np.concatenate([getattr(sample, name) for sample in (first, *others)])
        for name in ("symbols", "lengths", "labels")
    )
    return Sample(first.alphabet, symbols, bounds_of(lengths), labels)


def distinct(sample: Sample, excluded: Sample | None = None) -> Sample:
    """The first copy of each string, in order, but for those in `excluded`, which is over the same alphabet."""
    firsts: dict[bytes, int] = {} if excluded is None else dict.fromkeys(_keys(excluded), -1)
    return sample.take([row for row, key in enumerate(_keys(sample)) if firsts.setdefault(key, row) == row])


def without(sample: Sample, excluded: Sample) -> Sample:
    """Every copy of each string that is not in `excluded`, which is over the same alphabet."""
    barred = set(_keys(excluded))
    return sample.take([key not in barred for key in _keys(sample)])


def shortest_first(sample: Sample) -> Sample:
    return sample.take(np.argsort(sample.lengths, kind="stable"))


def check_size(symbols: float) -> None:
    """Refuse a sample of about this many symbols if it is past the limit."""
    if symbols > MAX_SYMBOLS:
        raise InputError(
            f"A sample of about {symbols:,.0f} symbols passes the limit of {MAX_SYMBOLS:,}. "
            "Ask for fewer strings or shorter ones."
        )


def _keys(sample: Sample) -> list[bytes]:
    flat = sample.symbols.tobytes()
    return [flat[start:end] for start, end in pairwise((sample.bounds * sample.symbols.itemsize).tolist())]
