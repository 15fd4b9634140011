"""What can be said of strings without their labels. A wrong machine errs on strings that have something in common."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from evogi.samples.sample import Sample, bounds_of

_LONGEST_FACTOR = 5
_COUNTED_SYMBOLS, _ORDERED_SYMBOLS = 6, 16
"""Of the commonest, how many are counted against each other, and how many are looked at in order."""
_MOST_COUNTS = 48


class Marks(NamedTuple):
    """String `owners[i]` has the property `codes[i]`. A pair may stand more than once."""

    subject: str
    owners: np.ndarray
    codes: np.ndarray


class Measures(NamedTuple):
    subject: str
    values: np.ndarray
    """A row for each string, and a column for each measure."""


def features(sample: Sample, states: np.ndarray | None, groups: np.ndarray) -> Iterator[Marks | Measures]:
    """`states` are the machine's after each symbol. What is usual is worked out within each of the `groups`."""
    rows, lengths, width = np.arange(len(sample)), sample.lengths, len(sample.alphabet)
    owners = np.repeat(rows, lengths)
    yield Measures("length", lengths[:, None])
    yield Marks("length", np.tile(rows, 2), np.concatenate([lengths % 2, 2 + lengths % 3]))

    framed = np.insert(np.insert(sample.symbols, sample.bounds[1:], width), bounds_of(lengths + 1)[:-1], width + 1)
    factors = list(ngrams(framed, np.repeat(rows, lengths + 2), _LONGEST_FACTOR))
    yield from (Marks("substrings", *each) for each in factors)
    yield Measures("substrings", np.column_stack([_rarest(*each, groups) for each in factors[:3]]))

    ranks = frequency_ranks(sample.symbols, width)[sample.symbols]
    yield Marks("order of symbols", *_ordered_pairs(ranks, owners, len(sample)))
    yield Measures("counts of symbols", np.column_stack(list(_balances(ranks, sample.bounds))))
    yield Measures("symmetry", _symmetries(sample, owners))

    counted = ranks
    if states is not None:
        paths = list(ngrams(counted := arcs_taken(sample, states), owners, 2))
        ends = np.where(lengths > 0, np.append(states, 0)[sample.bounds[1:] - 1] + 1, 0)
        for marks in ((rows, ends), (owners, states), *paths):
            yield Marks("way through the machine", *marks)
        yield Measures("way through the machine", np.column_stack([_rarest(*each, groups) for each in paths]))
    counts = _commonest_counts(counted, owners, len(sample))
    yield Measures("counts of symbols", counts)
    yield Measures("counts of symbols", _oddness(counts, groups)[:, None])


def step_features(
    sample: Sample, states: np.ndarray | None, wrong: np.ndarray, steps: np.ndarray
) -> Iterator[Marks | Measures]:
    """Likewise for some of the steps, in the place of strings. Each knows its past, `wrong` outputs included."""
    rows, firsts = np.arange(len(steps)), sample.bounds[np.searchsorted(sample.bounds, steps, "right") - 1]
    places = steps - firsts
    yield Measures("length", places[:, None])
    yield Marks("length", np.tile(rows, 2), np.concatenate([places % 2, 2 + places % 3]))

    def so_far(flags: np.ndarray, reach: np.ndarray) -> np.ndarray:
        sums = bounds_of(flags)
        return sums[steps] - sums[steps - reach]

    recent = [so_far(wrong, np.minimum(places, reach)) > 0 for reach in (1, 3, len(wrong))]
    yield Marks("earlier exceptions", *np.nonzero(np.column_stack(recent)))

    histories = {"substrings": sample.symbols}
    if states is not None:
        histories["way through the machine"] = arcs_taken(sample, states)
    for subject, codes in histories.items():
        run = np.zeros(len(steps), np.int64)
        for back in range(_LONGEST_FACTOR):
            earlier = np.where(places >= back, codes[np.maximum(steps - back, 0)] + 1, 0)
            run = np.unique(run * (int(codes.max()) + 2) + earlier, return_inverse=True)[1]
            yield Marks(subject, rows, run)
        yield Measures(subject, np.bincount(codes)[codes[steps], None])

    commonest = np.argsort(-np.bincount(sample.symbols), kind="stable")[:_COUNTED_SYMBOLS]
    counts = [so_far(sample.symbols == symbol, places) for symbol in commonest]
    yield Measures("counts of symbols", np.column_stack([*counts, *(a - b for a, b in combinations(counts, 2))]))


def arcs_taken(sample: Sample, states: np.ndarray) -> np.ndarray:
    """A number for each step, which steps share if they read one symbol in one state. The start counts as state 0."""
    before = np.roll(states, 1).astype(np.int64)
    before[sample.bounds[:-1][sample.lengths > 0]] = 0
    return np.unique(before * len(sample.alphabet) + sample.symbols, return_inverse=True)[1]


def frequency_ranks(codes: np.ndarray, fewest: int = 0) -> np.ndarray:
    """For each code, and for so many at least: its place by how often it occurs, from 0 for the commonest."""
    return np.argsort(np.argsort(-np.bincount(codes, minlength=fewest), kind="stable"))


def ngrams(symbols: np.ndarray, owners: np.ndarray, longest: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each n from 1: the owner and a code for every run of n symbols within a string."""
    codes, base = np.zeros(len(symbols), np.int64), int(symbols.max(initial=0)) + 1
    for n in range(longest):
        starts = max(len(symbols) - n, 0)
        codes = np.unique(codes[:starts] * base + symbols[n:], return_inverse=True)[1]
        within = owners[:starts] == owners[n:]
        yield owners[:starts][within], codes[within]


def _rarest(owners: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each string, how often its rarest property occurs in its group."""
    keys, rarest = (groups.max(initial=0) + 1) * codes + groups[owners], np.full(len(groups), len(codes))
    np.minimum.at(rarest, owners, np.bincount(keys)[keys])
    return rarest


def _ordered_pairs(ranks: np.ndarray, owners: np.ndarray, strings: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether one symbol stands anywhere before another."""
    steps = np.flatnonzero(ranks < _ORDERED_SYMBOLS)
    first, last = np.full((strings, _ORDERED_SYMBOLS), len(ranks)), np.full((strings, _ORDERED_SYMBOLS), -1)
    np.minimum.at(first, (owners[steps], ranks[steps]), steps)
    np.maximum.at(last, (owners[steps], ranks[steps]), steps)
    owner, code = np.nonzero((first[:, :, None] < last[:, None, :]).reshape(strings, -1))
    return owner, code


def _balances(ranks: np.ndarray, bounds: np.ndarray) -> Iterator[np.ndarray]:
    """What a counter for two symbols would show: at the end, at its highest and at its lowest."""
    for up, down in combinations(range(max(2, min(int(ranks.max(initial=0)) + 1, _COUNTED_SYMBOLS))), 2):
        sums = bounds_of((ranks == up).astype(np.int64) - (ranks == down))
        start, end = sums[bounds[:-1]], sums[bounds[1:]]
        yield from (end - start, np.abs(end - start))
        for extreme in (np.maximum, np.minimum):
            yield extreme(extreme.reduceat(sums, bounds)[:-1], end) - start


def _symmetries(sample: Sample, owners: np.ndarray) -> np.ndarray:
    """What a stack and a queue would see: the share of symbols that match their mirror image, and the other half."""
    first, length = sample.bounds[owners], sample.lengths[owners]
    place = np.arange(len(owners)) - first
    half = (length + 1) // 2
    partners = (length - 1 - place, np.where(place + half < length, place + half, np.abs(place - half) % length))
    matches = [np.bincount(owners, sample.symbols == sample.symbols[first + other], len(sample)) for other in partners]
    return np.column_stack(matches) / np.maximum(sample.lengths, 1)[:, None]


def _commonest_counts(codes: np.ndarray, owners: np.ndarray, strings: int) -> np.ndarray:
    ranks = frequency_ranks(codes, 1)
    kept, width = ranks[codes] < _MOST_COUNTS, min(len(ranks), _MOST_COUNTS)
    return np.bincount(owners[kept] * width + ranks[codes[kept]], minlength=strings * width).reshape(strings, width)


def _oddness(counts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Mahalanobis's distance, which is large for a string that breaks a linear relation that most of its group keep."""
    oddness = np.zeros(len(counts))
    for group in np.unique(groups):
        centred = counts[groups == group] - counts[groups == group].mean(axis=0)
        spread = centred.T @ centred + np.eye(counts.shape[1])
        oddness[groups == group] = (centred * np.linalg.solve(spread, centred.T).T).sum(axis=1)
    return oddness.round(9)
